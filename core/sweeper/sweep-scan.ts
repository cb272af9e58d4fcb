import { logger, recordMetric } from '../aws/telemetry';
import { deleteRemains } from '../erasure/erase-scan';
import { checkObjectLater, isContested, releaseObject } from '../guard/states';
import { discardOutputs } from '../outputs/discard';
import { discardPreview } from '../review/preview';
import { discardBytes, failScan } from '../scans/finish';
import { routeOf } from '../scans/queues';
import { isAccepted, isErased, nextEvent, type ScanRecord, scanDueAt } from '../scans/record';
import { rollBackScan } from '../scans/roll-back';
import { checkLater, isLeased, MAX_ATTEMPTS, noteUpload, uploadDeadline } from '../scans/states';
import type { AccountServices, ScanServices } from '../services';
import { earliest, HOUR_MS } from '../time';
import type { Requeuer } from './requeuer';

type Services = ScanServices & AccountServices;

const postponeCheck = ({ scans, clock }: Services, scan: ScanRecord) =>
  scans.change(scan, (current) => (current.checkAt <= clock() ? checkLater(current, clock()) : current));

/** Not if S3's event never came, a worker took the message and died, or a retry was too far off for a queue. */
function mayBeWaiting(scan: ScanRecord): boolean {
  if (scan.status === 'awaiting_upload' || (scan.lease && scan.checks === 0)) return false;
  return scan.checkAt > (nextEvent(scan)?.nextAttemptAt ?? 0);
}

async function requeue(services: Services, known: ScanRecord, requeuer: Requeuer): Promise<void> {
  const { scans, queues, clock } = services;
  const scan = await (known.status === 'awaiting_upload'
    ? scans.change(known, (current) => noteUpload(current, clock()))
    : postponeCheck(services, known));
  function send(): Promise<void> {
    logger.info('Queued again', { scanId: scan.id, status: scan.status });
    recordMetric('Requeued');
    return queues.wake(scan, clock());
  }
  await (mayBeWaiting(known) ? requeuer.unlessWaiting(routeOf(scan), scan.checks, send) : send());
}

async function sweepUnfinished(services: Services, scan: ScanRecord, requeuer: Requeuer): Promise<void> {
  const now = services.clock();
  if (scan.status === 'awaiting_upload' && !(await services.files.findUpload(scan.id))) {
    if (now < uploadDeadline(scan)) await postponeCheck(services, scan);
    else
      await failScan(services, scan, {
        failure: 'upload_expired',
        isOurs: ({ status }) => status === 'awaiting_upload',
      });
    return;
  }
  const isSpent = (current: ScanRecord): boolean =>
    current.attempts >= MAX_ATTEMPTS && !isLeased(current, now);
  if (isSpent(scan)) await failScan(services, scan, { failure: 'internal_error', isOurs: isSpent });
  else await requeue(services, scan, requeuer);
}

/** Wakes the guard function for a tag, an event or a retry that is overdue. */
async function sweepObject(
  { scans, queues, clock }: Services,
  scan: ScanRecord,
  requeuer: Requeuer,
): Promise<ScanRecord> {
  const now = clock();
  // The last guard has been taken away, unless the deploy that adds the first has yet to reach this function.
  if (!queues.hasGuard)
    return scan.createdAt > now - HOUR_MS
      ? scan
      : scans.change(scan, (current) => releaseObject(current, now));
  const dueAt = earliest(scan.object?.checkAt, scan.object?.retryAt);
  if (dueAt === undefined || dueAt > now) return scan;
  const later = await scans.change(scan, (current) => checkObjectLater(current, now));
  const { isTagPending, retryAt = Number.POSITIVE_INFINITY, checks = 0 } = later.object ?? {};
  const send = () => queues.publish(later);
  // Only a tag that has just become pending was queued. For the rest, this is the first message.
  const wasQueued = isTagPending && retryAt > now && !isContested(later);
  await (wasQueued ? requeuer.unlessWaiting(routeOf(later, 'guard'), checks, send) : send());
  return later;
}

/** Does whatever this scan is overdue for. In a refill, its work is queued even before it is overdue. */
export async function sweepScan(services: Services, scanId: string, requeuer: Requeuer): Promise<void> {
  // The index is only eventually consistent, so the record decides.
  let scan = await services.scans.read(scanId);
  if (!scan) return;
  if (isErased(scan)) {
    if ((scanDueAt(scan) ?? Number.POSITIVE_INFINITY) <= services.clock())
      await deleteRemains(services, scan);
    return;
  }
  if (scan.object) scan = await sweepObject(services, scan, requeuer);
  const now = services.clock();
  const isOverdue = scan.checkAt <= now;

  if (!isAccepted(scan)) {
    if (isOverdue && !isAccepted(await rollBackScan(services, scan))) await services.scans.delete(scanId);
    return;
  }
  if (scan.discardAt !== undefined && scan.discardAt <= now) scan = await discardBytes(services, scan);
  if ((scan.outputFiles?.discardAt ?? Infinity) <= now) scan = await discardOutputs(services, scan);
  if ((scan.preview?.discardAt ?? Infinity) <= now) scan = await discardPreview(services, scan);
  if (!isOverdue && !requeuer.refill) return;
  if (!scan.result) await sweepUnfinished(services, scan, requeuer);
  else if (nextEvent(scan) && !scan.object?.isTagPending) await requeue(services, scan, requeuer);
}
