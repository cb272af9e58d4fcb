// Most scans never change, so a record stores a history only once there is more to say than that it ended.
import { LIMITS } from '../contract/limits';
import { type HistoryItem, judgeResult, type ScanRecord, type ScanResult } from '../scans/record';
import type { CacheEntry } from './cache-entry';
import { definitionsVersionOf } from './detection';
import { conditionOf, findingsOf } from './findings';
import { isRemoval, type Override } from './overrides';

const verdictOf = (result: ScanResult) => judgeResult(result).verdict;

/** Those of the scan's own findings that an operator has dismissed. */
export function dismissedNames({ analyses, dismissed }: ScanResult): string[] {
  const findings = findingsOf(analyses).filter((finding) => dismissed.includes(conditionOf(finding)));
  return [...new Set(findings.map(({ name }) => name))];
}

export const overrideItem = (
  override: Override | undefined,
  result: ScanResult,
  at: number,
): HistoryItem => ({
  at,
  event: override && isRemoval(override) ? 'override_removed' : 'overridden',
  verdict: verdictOf(result),
  reason: override?.reason || undefined,
  overrideAt: override?.at,
});

export const completedItem = (result: ScanResult): HistoryItem => ({
  at: result.completedAt,
  event: 'completed',
  verdict: verdictOf(result),
});

export const historyOf = ({ history, result }: ScanRecord): HistoryItem[] =>
  history ?? (result ? [completedItem(result)] : []);

/** For a scan that is about to end with this result. Undefined unless an earlier override applies to it. */
export function firstHistory(result: ScanResult, entry: CacheEntry): HistoryItem[] | undefined {
  if (dismissedNames(result).length === 0) return undefined;
  return [completedItem(result), overrideItem(entry.overrides.at(-1), result, result.completedAt)];
}

/** Whether the scan's verdict would have been checked by a rescan that was given up, and does not say so yet. */
function lacksAbandonedRescan(
  result: ScanResult,
  history: HistoryItem[],
  { abandonedRescan }: CacheEntry,
): boolean {
  const { virus } = result.analyses;
  return (
    abandonedRescan !== undefined &&
    virus.status === 'done' &&
    result.completedAt <= abandonedRescan.at &&
    definitionsVersionOf(virus) <= abandonedRescan.judgedUnder &&
    !history.some(({ event }) => event === 'rescan_abandoned')
  );
}

/** The scan's history once its result has become `result`. The same array, or still none, if there is no news. */
export function revisedHistory(
  scan: ScanRecord,
  [previous, result]: [ScanResult, ScanResult],
  entry: CacheEntry,
  now: number,
): HistoryItem[] | undefined {
  const known = historyOf(scan);
  const at = Math.max(now, (known.at(-1)?.at ?? 0) + 1);
  const afterRescan = { ...result, dismissed: previous.dismissed };
  const news: HistoryItem[] = [];
  // An override waits for its rescan, so that comes first.
  if (result.analyses.virus !== previous.analyses.virus)
    news.push({ at, event: 'rescanned', verdict: verdictOf(afterRescan) });
  if (dismissedNames(afterRescan).join() !== dismissedNames(result).join())
    news.push(overrideItem(entry.overrides.at(-1), result, at));
  if (lacksAbandonedRescan(result, known, entry))
    news.push({ at, event: 'rescan_abandoned', verdict: verdictOf(result) });

  const isForgotten = ({ reason, overrideAt }: HistoryItem) =>
    reason !== undefined && entry.overrides.some((each) => each.at === overrideAt && each.reason === '');
  if (news.length === 0 && !known.some(isForgotten)) return scan.history;
  return withEvents(
    known.map((item) => (isForgotten(item) ? { ...item, reason: undefined } : item)),
    news,
  );
}

/** Keeps the first entry and the latest. */
export function withEvents(history: HistoryItem[], news: HistoryItem[]): HistoryItem[] {
  const all = [...history, ...news];
  return all.filter((_, index) => index === 0 || index > all.length - LIMITS.historyEntries);
}
