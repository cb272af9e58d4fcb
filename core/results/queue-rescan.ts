import { logger, recordMetric } from '../aws/telemetry';
import { GUARD_ACCOUNT_ID } from '../contract/guard';
import type { ScanServices } from '../services';
import type { CacheEntry } from './cache-entry';

const MAX_SPARE_COPIES = 100;

/** A guarded object can be deleted at any time, so the message names other recent ones with the same bytes. */
export async function queueRescan({ cache, queues, clock }: ScanServices, entry: CacheEntry): Promise<void> {
  const spareScanIds: string[] = [];
  if (entry.accountId === GUARD_ACCOUNT_ID)
    for await (const { scanId } of cache.links(entry, clock()))
      if (scanId !== entry.retained?.scanId && spareScanIds.push(scanId) === MAX_SPARE_COPIES) break;
  await queues.rescan(entry, spareScanIds);
}

/** Call it with an entry before and after any change that can give a rescan up. */
export function reportIfAbandoned(
  before: CacheEntry | undefined,
  after: CacheEntry | undefined,
  cause: string,
): void {
  if (!before?.retained || !after?.abandonedRescan || after.abandonedRescan.at === before.abandonedRescan?.at)
    return;
  logger.warn('A rescan was given up', {
    scanId: before.retained.scanId,
    accountId: before.accountId,
    cause,
  });
  recordMetric('RescansAbandoned');
}
