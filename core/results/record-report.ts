import { LIMITS } from '../contract/limits';
import type { StoredOutputs } from '../outputs/record';
import { decide } from '../policy/decision';
import type { Analyses } from '../report/analysis';
import { type FinishOptions, finishScan } from '../scans/finish';
import { isErased, type ScanRecord } from '../scans/record';
import type { ScanServices } from '../services';
import { DAY_MS } from '../time';
import { type CacheEntry, type FreshResults, newCacheEntry, remember, retain } from './cache-entry';
import { definitionsVersionOf } from './detection';
import { firstHistory } from './history';
import { revisedResult } from './revision';

/** `fresh` are those of the analyses that an engine has just made. With none, the scan is a cache hit. */
export interface Inspection extends FreshResults {
  hash: string;
  analyses: Analyses;
  /** The file's entry as it was read before the engines ran. */
  entry: CacheEntry | undefined;
  outputs?: StoredOutputs;
}

/** What has been stored for the scan so far. */
interface StoredSoFar {
  linkedAt: number;
  hasBytes: boolean;
  /** For a cache hit that counts on another scan's copy: stores its own, and says whether it did. */
  storeCopy?(): Promise<boolean>;
}

/**
 * Comes before the last look at the file's entry: a revision then either shows in that entry or finds the link.
 * Returns the time from which the scan hears of revisions, and its file is kept.
 */
export async function linkScan(
  { cache, retention, clock }: ScanServices,
  { id, accountId }: ScanRecord,
  hash: string,
  keepMs = retention.fileMs,
): Promise<number> {
  const now = clock();
  await cache.link({ accountId, hash }, id, {
    until: now + keepMs,
    expiresAt: now + retention.resultMs,
  });
  return now;
}

export function cacheAnalyses(
  { cache, retention, clock }: ScanServices,
  { accountId }: ScanRecord,
  inspection: Inspection,
  alsoChange: (entry: CacheEntry) => CacheEntry = (entry) => entry,
): Promise<CacheEntry> {
  const { hash, entry } = inspection;
  const now = clock();
  const expiresAt = now + Math.max(retention.resultMs, retention.fileMs);
  return cache.changeFrom({ accountId, hash }, entry, (current) => {
    const changed = alsoChange(
      remember(current ?? newCacheEntry({ accountId, hash }, expiresAt), inspection, now),
    );
    return changed === current ? current : { ...changed, expiresAt };
  });
}

/** A guarded object is its own kept copy. Rescanning the old ones that a backfill finds would triple its cost. */
const canBeRescanned = ({ object }: ScanRecord, hasBytes: boolean, recentSince: number): boolean =>
  object ? !object.isBackfill || (object.modifiedAt ?? 0) > recentSince : hasBytes;

/** How long its file is kept for a review. Zero unless it will wait for one. */
export function holdMs(
  { retention }: ScanServices,
  scan: ScanRecord,
  { outline, analyses, entry }: Inspection,
): number {
  const result = { ...outline, analyses, dismissed: entry?.dismissed ?? [] };
  return scan.policy && decide(scan.policy, scan, result).action === 'review' ? retention.reviewMs : 0;
}

/** Ends a scan whose bytes have been judged, by the engines or from the cache. */
export async function recordReport(
  services: ScanServices,
  scan: ScanRecord,
  inspection: Inspection,
  { linkedAt, hasBytes, storeCopy, isOurs }: StoredSoFar & Pick<FinishOptions, 'isOurs'>,
): Promise<ScanRecord> {
  const { cache, retention, clock } = services;
  const { hash, outline, analyses, fresh } = inspection;
  const identity = { accountId: scan.accountId, hash };

  const judgedUnder = definitionsVersionOf(analyses.virus);
  const heldMs = holdMs(services, scan, inspection);
  const keepMs = Math.max(heldMs, retention.fileMs);
  if (keepMs > retention.fileMs) await linkScan(services, scan, hash, keepMs);
  // Definitions change about once a day.
  const rescans = LIMITS.rescansPerFile * Math.max(1, Math.ceil(heldMs / DAY_MS));
  let earlierCopy: CacheEntry['retained'];
  const entry = await cacheAnalyses(services, scan, inspection, (current) => {
    earlierCopy = current.retained?.scanId === scan.id ? undefined : current.retained;
    return judgedUnder && canBeRescanned(scan, hasBytes, heldMs > 0 ? -1 : linkedAt - keepMs) && keepMs > 0
      ? retain(current, { scanId: scan.id, judgedUnder }, keepMs, linkedAt, rescans)
      : current;
  });

  // An erasure has taken that copy meanwhile.
  if (storeCopy && !entry.retained)
    return recordReport(
      services,
      scan,
      { ...inspection, entry },
      { linkedAt, hasBytes: await storeCopy(), isOurs },
    );

  const cached = !Object.values(fresh).some(Boolean);
  const result = {
    completedAt: clock(),
    fileHash: hash,
    ...outline,
    cached,
    analyses,
    dismissed: [],
  };
  const retainedUntil = entry.retained?.scanId === scan.id ? entry.retained.until : undefined;
  const heldUntil = heldMs > 0 ? result.completedAt + heldMs : undefined;
  const keepFileUntil = heldUntil ? Math.max(heldUntil, retainedUntil ?? 0) : retainedUntil;
  const revised = revisedResult(result, entry);
  const history = firstHistory(revised, entry);
  const ended = await finishScan(services, scan, {
    result: revised,
    history,
    outputs: inspection.outputs,
    keepFileUntil,
    heldUntil,
    hasBytes,
    isOurs,
  });
  // Its bytes are gone, and must not stand in for the copy that other scans share.
  if (isErased(ended) && retainedUntil !== undefined) {
    await cache.change(identity, (current) =>
      current?.retained?.scanId === scan.id ? { ...current, retained: earlierCopy } : current,
    );
  }
  return ended;
}
