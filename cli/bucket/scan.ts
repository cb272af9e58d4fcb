import { setTimeout as sleep } from 'node:timers/promises';
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { pMapIterable } from 'p-map';
import { ulid } from 'ulid';
import { isTransient } from '../../core/aws/transient-errors';
import { ensureGuardAccount } from '../../core/guard/account';
import { type Backfill, endBackfill, narrowPrefixes, newBackfill } from '../../core/guard/backfill/record';
import { describeObject } from '../../core/guard/events';
import { SECOND_MS } from '../../core/time';
import type { Operator } from '../operator';
import type { OperatorOptions } from '../operator-command';
import { confirm, printable, printJson } from '../terminal';
import { backfillsOf, guardsOf } from './guards';
import { countLines, describeBackfill, progressLine, unreadLine } from './progress';

/** In a log, a line this often is enough. */
const LOGGED_EVERY_MS = 10 * SECOND_MS;

/** One that is running with the same options is joined. */
async function startBackfill(
  operator: Operator,
  name: string,
  { prefix = '', all = false, yes = false }: BucketScanOptions,
  startedAt?: number,
) {
  const guards = guardsOf(operator, name);
  const { bucket } = guards[0];
  const guarded = guards.flatMap((guard) => guard.prefixes);
  const prefixes = narrowPrefixes(guarded, prefix);
  if (prefixes.length === 0)
    throw new Error(
      `No guarded key starts with "${prefix}". The guarded prefixes are ${guarded.join(', ')}.`,
    );

  await ensureGuardAccount(operator);
  const wanted = newBackfill({ bucket, id: ulid(), prefixes, all, avoidsRetrieval: !yes, startedAt });
  const backfills = backfillsOf(operator);
  const backfill = await backfills.change(bucket, await backfills.read(bucket), (current) =>
    current?.status === 'running' ? current : wanted,
  );
  if (backfill.all !== all || JSON.stringify(backfill.prefixes) !== JSON.stringify(prefixes)) {
    throw new Error(
      `A scan of ${bucket} with other options is running. Watch it with "scangate bucket status", or end it with "scangate bucket stop".`,
    );
  }
  // This only saves the wait for the function's schedule.
  await new LambdaClient(operator.lambdaAccess)
    .send(new InvokeCommand({ FunctionName: operator.resources.BACKFILL_FUNCTION, InvocationType: 'Event' }))
    .catch(() => {});

  console.error(
    `${backfill.id === wanted.id ? 'Started a' : 'Joined the running'} scan of ${bucket}. It goes on in the service if this command ends; "scangate bucket stop" stops it.`,
  );
  if (guards.some(({ scanTypes }) => scanTypes.includes('nsfw')))
    console.error(
      'The estimate is for malware scans. Analysing images and text costs more: see docs/performance.md.',
    );
  return backfill;
}

async function watch(operator: Operator, started: Backfill): Promise<Backfill> {
  const { stderr } = process;
  const isTerminal = stderr.isTTY && process.env.TERM !== 'dumb';
  let shown = { line: '', at: 0 };
  let backfill = started;
  while (backfill.status === 'running') {
    await sleep(SECOND_MS);
    const latest = await backfillsOf(operator)
      .read(started.bucket)
      .catch((error: unknown) => (isTransient(error) ? backfill : Promise.reject(error)));
    if (latest?.id !== started.id)
      throw new Error('This scan has ended, and a later one has taken its place.');
    backfill = latest;

    const line = printable(progressLine(backfill));
    const isDue = isTerminal || backfill.status !== 'running' || Date.now() - shown.at >= LOGGED_EVERY_MS;
    if (line === shown.line || !isDue) continue;
    const staysOnLine = isTerminal && !backfill.problem;
    stderr.write(
      staysOnLine
        ? `\r${line.slice(0, (stderr.columns || 80) - 1)}\x1b[K`
        : `${isTerminal ? '\r' : ''}${line}\n`,
    );
    shown = { line, at: backfill.startedAt === undefined ? 0 : Date.now() };
  }
  if (isTerminal) stderr.write('\n');
  return backfill;
}

/** The keys come from the scans, so that an erased one is not named. */
async function* blockedObjects(operator: Operator, backfill: Backfill) {
  const scanIds = backfillsOf(operator).blockedScans(backfill);
  for await (const scan of pMapIterable(scanIds, (id) => operator.scans.read(id), { concurrency: 16 })) {
    const object = scan && describeObject(scan);
    if (object)
      yield {
        key: object.key,
        version_id: object.version_id,
        scan_id: object.scan_id,
        reason: object.reason,
      };
  }
}

export type BucketScanOptions = OperatorOptions & { prefix?: string; all?: boolean; yes?: boolean };

export async function scanBucket(
  operator: Operator,
  name: string,
  options: BucketScanOptions,
): Promise<void> {
  let backfill = await watch(operator, await startBackfill(operator, name, options));
  const hasUnread = backfill.status === 'done' && backfill.unread.versions > 0;
  if (hasUnread && (options.yes || (await confirm(`${unreadLine(backfill)} Scan them too?`)))) {
    // With the same start, what the first pass scanned counts as scanned, and --all does not repeat it.
    const rest = await startBackfill(operator, name, { ...options, yes: true }, backfill.startedAt);
    backfill = await watch(operator, rest);
  }
  if (backfill.status === 'stopped' || backfill.unread.versions > 0) process.exitCode = 1;
  if (options.json) {
    const blocked = [];
    for await (const object of blockedObjects(operator, backfill)) blocked.push(object);
    return printJson({ bucket: backfill.bucket, ...describeBackfill(backfill), blocked });
  }
  for (const line of countLines(backfill)) console.log(line);
  for await (const { key, version_id, reason } of blockedObjects(operator, backfill))
    console.log(
      printable(`block  ${key}${version_id ? `  version ${version_id}` : ''}  ${reason ?? '(overridden)'}`),
    );
}

export async function stopBackfill(
  operator: Operator,
  name: string,
  { json }: OperatorOptions,
): Promise<void> {
  const [{ bucket }] = guardsOf(operator, name);
  const backfills = backfillsOf(operator);
  const running = await backfills.read(bucket);
  if (running?.status !== 'running') throw new Error(`No scan of ${bucket} is running.`);
  const stopped = await backfills.change(bucket, running, (current = running) =>
    endBackfill(current, 'stopped', operator.clock()),
  );
  if (json) printJson({ bucket, ...describeBackfill(stopped) });
  else console.log([...countLines(stopped), 'The scans that were under way still end.'].join('\n'));
}
