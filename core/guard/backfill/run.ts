import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { logger, recordMetric } from '../../aws/telemetry';
import { LIMITS } from '../../contract/limits';
import { LEASE_MS } from '../../scans/states';
import { SECOND_MS } from '../../time';
import { Listing } from './listing';
import { type Backfill, endBackfill, isAtEnd } from './record';
import { retrievalDollars } from './retrieval';
import { type BackfillServices, includeVersions, settlePending } from './steps';

/** The schedule's next call takes over. A function that called itself would be stopped as a loop. */
const RUN_MS = (LIMITS.backfillTimeoutSeconds - 60) * SECOND_MS;

/** So that a step ends well within its lease. */
const MAX_VERSIONS_A_STEP = 500;

const PAUSE_MS = { least: 250, most: 8 * SECOND_MS };

/** Each look at a pending scan is a read that is paid for, so the pause follows the scanners' pace. */
function nextPauseMs(pauseMs: number, before: Backfill, stillPending: number): number {
  const isEarly = stillPending > before.pending.length * 0.75 && stillPending > 5;
  return Math.min(Math.max(isEarly ? pauseMs * 2 : pauseMs / 2, PAUSE_MS.least), PAUSE_MS.most);
}

/** The pause between two steps is spent on counting, while anything is left to count. */
async function countAhead({ clock }: BackfillServices, backfill: Backfill, ahead: Listing, pauseMs: number) {
  const until = clock() + pauseMs;
  const total = { ...backfill.total };
  while (!isAtEnd(backfill, ahead.cursor) && clock() < until) {
    for (const version of await ahead.take()) {
      const { sizeBytes = 0 } = version;
      total.versions++;
      if (sizeBytes <= LIMITS.objectBytes) total.bytes += sizeBytes;
      total.retrievalDollars += retrievalDollars(version);
    }
  }
  await sleep(Math.max(until - clock(), 0));
  return { ...total, cursor: ahead.cursor };
}

/** Yields the backfill as it stands after each step. */
async function* steps(services: BackfillServices, start: Backfill): AsyncGenerator<Backfill> {
  const listing = new Listing(services.objects, start, start.cursor);
  const ahead = new Listing(services.objects, start, start.total.cursor);
  let pauseMs = PAUSE_MS.least;
  for (let backfill = start; ; ) {
    const total = await countAhead(services, backfill, ahead, pauseMs);
    const { pending, counts } = await settlePending(services, backfill);
    pauseMs = nextPauseMs(pauseMs, backfill, pending.length);

    const isListed = isAtEnd(backfill, listing.cursor);
    const isYielding = !isListed && (await services.queues.waiting('objects')) > 0;
    if (isYielding) pauseMs = Math.max(pauseMs, SECOND_MS);
    const room = isYielding ? 0 : Math.min(services.maxPending - pending.length, MAX_VERSIONS_A_STEP);
    const { scanIds, unread } = await includeVersions(
      services,
      backfill,
      room > 0 ? await listing.take(room) : [],
    );
    pending.push(...scanIds);

    backfill = {
      ...backfill,
      total,
      pending,
      counts,
      unread,
      cursor: listing.cursor,
      isYielding,
      problem: undefined,
    };
    const isDone = pending.length === 0 && [listing, ahead].every(({ cursor }) => isAtEnd(backfill, cursor));
    yield isDone ? endBackfill(backfill, 'done', services.clock()) : backfill;
  }
}

/** Takes the bucket's backfill further, if one is running and no other call holds its lease. */
export async function runBackfill(services: BackfillServices, bucket: string): Promise<void> {
  const { backfills, clock } = services;
  const token = randomUUID();
  const lease = () => ({ token, until: clock() + LEASE_MS });
  const isOurs = (backfill: Backfill | undefined): backfill is Backfill => backfill?.lease?.token === token;
  const stopAt = clock() + RUN_MS;
  let stored: Backfill | undefined;
  const store = async (change: (current: Backfill) => Backfill) => {
    stored = await backfills.change(bucket, stored, (current) =>
      isOurs(current) ? change(current) : current,
    );
  };

  try {
    stored = await backfills.change(bucket, await backfills.read(bucket), (current) =>
      current?.status === 'running' && (current.lease?.until ?? 0) <= clock()
        ? { ...current, startedAt: current.startedAt ?? clock(), lease: lease() }
        : current,
    );
    if (!isOurs(stored)) return;
    for await (const backfill of steps(services, stored)) {
      const goesOn = backfill.status === 'running' && clock() < stopAt;
      await store(() => ({ ...backfill, lease: goesOn ? lease() : undefined }));
      if (!isOurs(stored)) return;
    }
  } catch (error) {
    logger.error('A backfill broke off, and goes on at the next call', { bucket, error });
    recordMetric('GuardFailures');
    const problem = error instanceof Error ? `${error.name}: ${error.message}`.slice(0, 500) : String(error);
    // The lease stays, as a pause before the next try.
    await store((current) => ({ ...current, problem }));
  }
}
