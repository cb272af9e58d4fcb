import { randomUUID } from 'node:crypto';
import { logger } from '../aws/telemetry';
import { isTransient } from '../aws/transient-errors';
import type { ScanServices } from '../services';
import { failScan } from './finish';
import type { ScanRecord } from './record';
import { isLeased, LEASE_MS, postpone, renewLease } from './states';

export interface Lease {
  /** The record as last read or written under this lease. */
  readonly scan: ScanRecord;
  readonly takenAt: number;
  isOurs(current: ScanRecord): boolean;
  /** Writes nothing if the lease has passed to another worker. */
  change(decide: (current: ScanRecord) => ScanRecord): Promise<ScanRecord>;
}

/** Does `work` under a lease that is kept alive, if no one else holds one and `start` finds work to do. */
export async function withLease(
  { scans, clock }: ScanServices,
  known: ScanRecord,
  start: (current: ScanRecord) => ScanRecord | undefined,
  work: (lease: Lease) => Promise<void>,
): Promise<void> {
  const token = randomUUID();
  const isOurs = (current: ScanRecord): boolean => current.lease?.token === token;
  let scan = await scans.change(known, (current) => {
    const started = isOurs(current) || isLeased(current, clock()) ? undefined : start(current);
    return started ? renewLease(started, token, clock()) : current;
  });
  if (!isOurs(scan)) return;

  const change: Lease['change'] = async (decide) => {
    scan = await scans.change(scan, (current) => (isOurs(current) ? decide(current) : current));
    return scan;
  };
  const renewal = setInterval(() => {
    change((current) => renewLease(current, token, clock())).catch((error: unknown) =>
      logger.warn('A lease was not renewed', { scanId: known.id, error }),
    );
  }, LEASE_MS / 3);
  try {
    await work({
      get scan() {
        return scan;
      },
      takenAt: clock(),
      isOurs,
      change,
    });
  } finally {
    clearInterval(renewal);
  }
}

/** False when the scan has had all its tries, and the caller has to end it. */
export async function tryAgainLater(
  { queues, clock }: ScanServices,
  lease: Lease,
  throttled: boolean,
): Promise<boolean> {
  const now = clock();
  const thisTry = { throttled, ranMs: now - lease.takenAt };
  const later = postpone(lease.scan, thisTry, now);
  if (!later) return false;
  const scan = await lease.change((current) => postpone(current, thisTry, now)?.scan ?? current);
  await queues.wake(scan, now, later.delaySeconds);
  return true;
}

/** Wraps a scan's or a fetch's work so that an unexpected error leads to a retry, and at last to `internal_error`. */
export function retrying(
  services: ScanServices,
  work: (lease: Lease) => Promise<void>,
): (lease: Lease) => Promise<void> {
  return async (lease) => {
    try {
      await work(lease);
    } catch (error) {
      logger.error('An attempt failed', { scanId: lease.scan.id, attempt: lease.scan.attempts, error });
      if (await tryAgainLater(services, lease, isTransient(error))) return;
      await failScan(services, lease.scan, { failure: 'internal_error', isOurs: lease.isOurs });
    }
  };
}
