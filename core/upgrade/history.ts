import type { CacheEntry } from '../results/cache-entry';
import { definitionsVersionOf } from '../results/detection';
import { completedItem, dismissedNames, overrideItem } from '../results/history';
import { isRemoval } from '../results/overrides';
import { type HistoryItem, judgeResult, type ScanResult } from '../scans/record';

/** A version is a ULID, whose first ten characters are the time of publishing. */
function publishedAt(version: string): number {
  const digits = [...version.slice(0, 10)].map((digit) => '0123456789ABCDEFGHJKMNPQRSTVWXYZ'.indexOf(digit));
  return digits.includes(-1) ? 0 : digits.reduce((time, digit) => time * 32 + digit, 0);
}

/**
 * Format 1 kept no history, but its result tells one. A match under definitions that came out after the scan was a rescan's, and a
 * dismissal was an override, whose time and reason only the file's cache entry has.
 */
export function derivedHistory(result: ScanResult, entry?: CacheEntry): HistoryItem[] | undefined {
  const { completedAt, analyses } = result;
  const { virus } = analyses;
  const override = entry?.overrides.findLast((each) => !isRemoval(each));
  const isOverridden = dismissedNames(result).length > 0;
  const isInherited = override !== undefined && override.at <= completedAt;
  let before = isInherited ? result : { ...result, dismissed: [] };

  const later: HistoryItem[] = [];
  if (virus.findings.length > 0) {
    const at = publishedAt(definitionsVersionOf(virus));
    if (at > completedAt) {
      later.push({ at, event: 'rescanned', verdict: judgeResult(before).verdict });
      before = { ...before, analyses: { ...analyses, virus: { ...virus, findings: [] } } };
    }
  }
  if (isOverridden)
    later.push(overrideItem(override, result, Math.max(override?.at ?? 0, later[0]?.at ?? completedAt)));
  return later.length > 0 ? [completedItem(before), ...later] : undefined;
}
