import pMap from 'p-map';
import { logger, recordMetric } from '../aws/telemetry';
import { decisionOf } from '../policy/decision';
import { isErased, judgeResult } from '../scans/record';
import type { ScanServices } from '../services';
import type { CacheEntry } from './cache-entry';
import type { Link } from './cache-store';
import { dismissedNames } from './history';
import { hasRetractions } from './overrides';
import { outcomeOf, revise } from './revision';

/** False while the scan is still running: it may have read the file's record before the change. */
async function reviseScan(
  { scans, queues, clock }: ScanServices,
  entry: CacheEntry,
  { scanId, until }: Link,
): Promise<boolean> {
  const known = await scans.read(scanId);
  if (!known?.result) return !known || known.status === 'abandoned' || isErased(known);
  const isRecent = until >= (entry.revisionDueAt ?? 0);
  if (!isRecent && !known.history && dismissedNames(known.result).length === 0) return true;
  const scan = await scans.change(known, (current) => revise(current, entry, clock()));
  if (scan.result && outcomeOf(scan, scan.result) !== outcomeOf(known, known.result)) {
    const { verdict } = judgeResult(scan.result);
    logger.info('Verdict revised', { scanId, verdict, decision: decisionOf(scan)?.action });
    recordMetric('VerdictsRevised');
    await queues.wake(scan, clock());
  }
  return true;
}

/**
 * Brings every recent scan of a file into line with its record, and older ones too if they may hold something
 * that has been taken back. Until that is done, the sweeper repeats it.
 */
export async function reviseScans(services: ScanServices, entry: CacheEntry): Promise<void> {
  if (entry.revisionDueAt === undefined) return;
  const links = services.cache.links(entry, hasRetractions(entry) ? 0 : entry.revisionDueAt);
  const settled = await pMap(links, (link) => reviseScan(services, entry, link), { concurrency: 16 });
  if (!settled.every(Boolean)) return;
  await services.cache.change(entry, (current) =>
    current && current.revisionDueAt === entry.revisionDueAt
      ? { ...current, revisionDueAt: undefined }
      : current,
  );
}
