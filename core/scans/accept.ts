import pTimeout from 'p-timeout';
import { type Account, currentPeriod } from '../accounts/account';
import { periodId } from '../accounts/billing-periods';
import { readAccount } from '../accounts/manage-accounts';
import { hardLimit } from '../accounts/plans';
import { logger, recordMetric } from '../aws/telemetry';
import { ERRORS, Refusal } from '../contract/errors';
import { type CacheHit, findCacheHit } from '../results/find-cache-hit';
import { holdMs, linkScan, recordReport } from '../results/record-report';
import { lastSegment, shortFilename } from './filename';
import { timeOfId } from './ids';
import { isAccepted, isErased, type ScanRecord } from './record';
import { rollBackScan } from './roll-back';
import { withoutSecrets } from './source';
import { ACCEPTING_MS, accept } from './states';
import type { Deadlines, Submission, SubmitServices } from './submission';

/** Refusing here, before anything is written, is only a saving: the counter's own condition is the limit. */
export async function refuseIfUsedUp(
  { usage }: Pick<SubmitServices, 'usage'>,
  accountId: string,
  period: string,
  limit: number | undefined,
): Promise<void> {
  if (limit !== undefined && (await usage.read(accountId, period)).used >= limit)
    throw new Refusal(ERRORS.quotaExceeded);
}

export function refuseIfLate({ clock }: SubmitServices, { acceptBy }: Deadlines): void {
  if (clock() > acceptBy) throw new Refusal(ERRORS.busy);
}

/** Like `Promise.all`, but lets both end first, so that an undo cannot overtake a write. */
async function both<T>(first: Promise<T>, second: Promise<unknown> | undefined): Promise<T> {
  await Promise.allSettled([first, second]);
  await second;
  return first;
}

/** Accepts and ends a scan in one write. */
async function acceptHit(
  services: SubmitServices,
  scan: ScanRecord,
  hit: CacheHit,
  bytes: Uint8Array,
): Promise<ScanRecord> {
  async function storeCopy(): Promise<boolean> {
    // A rollback that has been and gone would not delete the bytes.
    if ((await services.scans.read(scan.id))?.status !== 'accepting') return false;
    await services.files.put(scan.id, bytes, hit.hash);
    return true;
  }
  // A file that is held outlasts the copy that others share.
  const isHeld = holdMs(services, scan, hit) > 0;
  return recordReport(services, scan, hit, {
    linkedAt: await linkScan(services, scan, hit.hash),
    hasBytes: hit.copy === 'own' || (isHeld && (await storeCopy())),
    storeCopy: hit.copy === 'shared' && !isHeld ? storeCopy : undefined,
    isOurs: ({ status }) => status === 'accepting',
  });
}

/** Writes the scan as not yet accepted, counts it, and accepts it. Whatever stops halfway is withdrawn. */
async function acceptUnderPlan(
  services: SubmitServices,
  account: Account,
  scanId: string,
  submission: Submission,
  deadlines: Deadlines,
  now: number,
): Promise<ScanRecord> {
  const { scans, usage, files, queues, clock } = services;
  const { file, url, filename, subject, policy, webhookUrl, webhookDetails, scanTypes, metadataJson } =
    submission;
  const period = currentPeriod(account, now);
  const limit = hardLimit(period.plan);
  const lookup = findCacheHit(services, account.id, submission);
  // It runs beside the first writes, and its failure is raised where it is awaited.
  lookup.catch(() => {});
  await refuseIfUsedUp(services, account.id, periodId(period), limit);
  const inTime = <T>(work: Promise<T>) =>
    pTimeout(work, { milliseconds: Math.max(deadlines.answerBy - clock(), 1) });

  refuseIfLate(services, deadlines);
  let scan = await scans.create({
    id: scanId,
    accountId: account.id,
    createdAt: now,
    expiresAt: now + services.retention.resultMs,
    periodId: periodId(period),
    mode: file ? 'direct' : url ? 'url' : 'presigned',
    source: url ? { kind: 'url', url: withoutSecrets(url) } : { kind: 'upload' },
    filename: shortFilename(filename ?? file?.name ?? (url && lastSegment(url))),
    ...{ url, subject, policy, webhookUrl, webhookDetails, scanTypes, metadataJson },
    ...{ wantedOutputs: submission.wantedOutputs, redact: submission.redact },
    status: 'accepting',
    // Until the cache has answered, a rollback has to reckon with bytes.
    stored: file !== undefined,
    sizeBytes: file?.bytes.length,
    fileHash: file?.hash,
    ...{ attempts: 0, deferrals: 0, checks: 0, checkAt: now + ACCEPTING_MS, events: [] },
  });

  let noted: string[] | undefined;
  try {
    const storing = lookup.then((hit) =>
      file && (!hit || hit.copy === 'own') ? files.put(scanId, file.bytes, file.hash) : undefined,
    );
    noted = await both(usage.count(scan, limit), storing);
    const hit = await lookup;
    if (!noted) throw new Refusal(ERRORS.quotaExceeded);
    refuseIfLate(services, deadlines);
    // If this runs out of time, the rollback's conditional write settles whether the scan was accepted.
    scan = await inTime(
      hit && file
        ? acceptHit(services, scan, hit, file.bytes)
        : scans.change(scan, (current) => accept(current, clock())),
    );
    if (!isAccepted(scan)) throw new Refusal(ERRORS.busy);
  } catch (error) {
    scan = await rollBackScan(services, scan);
    // After any other error a write may still be on its way, so the record stays for the sweeper to undo again.
    if (error instanceof Refusal) await scans.delete(scan.id);
    if (!isAccepted(scan)) throw error;
  }

  recordMetric('ScansAccepted');
  await inTime(
    both(usage.settle(scan, noted ?? []), scan.status === 'pending' ? queues.wake(scan, clock()) : undefined),
  ).catch((error: unknown) =>
    logger.warn('A queue message or a usage note is left for later', { scanId, error }),
  );
  if (isErased(scan)) throw new Refusal(ERRORS.scanErased);
  return scan;
}

export async function acceptScan(
  services: SubmitServices,
  account: Account,
  scanId: string,
  submission: Submission,
  deadlines: Deadlines,
): Promise<ScanRecord> {
  try {
    // With the time of its id, the list is in the order of `created_at` too.
    return await acceptUnderPlan(services, account, scanId, submission, deadlines, timeOfId(scanId));
  } catch (error) {
    if (!(error instanceof Refusal) || error.status !== ERRORS.quotaExceeded.status) throw error;
    // The account may have been upgraded since it was read, and a paid plan is never refused.
    const latest = await readAccount(services, account.id);
    if (hardLimit(currentPeriod(latest, services.clock()).plan) !== undefined) throw error;
    return acceptUnderPlan(services, latest, scanId, submission, deadlines, services.clock());
  }
}
