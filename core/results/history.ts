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

/** A version is a ULID, whose first ten characters are the time of publishing. */
function publishedAt(version: string): number {
  const digits = [...version.slice(0, 10)].map((digit) => '0123456789ABCDEFGHJKMNPQRSTVWXYZ'.indexOf(digit));
  return digits.includes(-1) ? 0 : digits.reduce((time, digit) => time * 32 + digit, 0);
}

const overrideItem = (override: Override | undefined, result: ScanResult, at: number): HistoryItem => ({
  at,
  event: override && isRemoval(override) ? 'override_removed' : 'overridden',
  verdict: verdictOf(result),
  reason: override?.reason || undefined,
  overrideAt: override?.at,
});

/**
 * What the result itself tells. A match under definitions that came out after the scan was a rescan's, and a
 * dismissal was an override, whose time and reason only the file's cache entry has.
 */
function derivedHistory(result: ScanResult, file: CacheEntry | undefined): HistoryItem[] {
  const { completedAt, analyses } = result;
  const { virus } = analyses;
  const override = file?.overrides.findLast((each) => !isRemoval(each));
  const isOverridden = dismissedNames(result).length > 0;
  const isInherited = override !== undefined && override.at <= completedAt;
  let before = isInherited ? result : { ...result, dismissed: [] };

  const later: HistoryItem[] = [];
  if (virus.findings.length > 0) {
    const at = publishedAt(definitionsVersionOf(virus));
    if (at > completedAt) {
      later.push({ at, event: 'rescanned', verdict: verdictOf(before) });
      before = { ...before, analyses: { ...analyses, virus: { ...virus, findings: [] } } };
    }
  }
  if (isOverridden)
    later.push(overrideItem(override, result, Math.max(override?.at ?? 0, later[0]?.at ?? completedAt)));
  return [completed(before), ...later];
}

const completed = (result: ScanResult): HistoryItem => ({
  at: result.completedAt,
  event: 'completed',
  verdict: verdictOf(result),
});

export function historyOf({ history, result, source }: ScanRecord, file?: CacheEntry): HistoryItem[] {
  if (history || !result) return history ?? [];
  // The release that recorded no source kept no history either.
  return source ? [completed(result)] : derivedHistory(result, file);
}

/** An override that came before the scan is in its history, but has changed nothing since it ended. */
export function isRevised(scan: ScanRecord): boolean {
  const [first, ...later] = historyOf(scan);
  return later.some(
    ({ at, event, verdict }) =>
      event !== 'rescan_abandoned' && (at !== first?.at || verdict !== first.verdict),
  );
}

/** For a scan that is about to end with this result. Undefined unless an earlier override applies to it. */
export function firstHistory(result: ScanResult, file: CacheEntry): HistoryItem[] | undefined {
  if (dismissedNames(result).length === 0) return undefined;
  return [completed(result), overrideItem(file.overrides.at(-1), result, result.completedAt)];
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
  file: CacheEntry,
  now: number,
): HistoryItem[] | undefined {
  const known = historyOf(scan, file);
  const at = Math.max(now, (known.at(-1)?.at ?? 0) + 1);
  const afterRescan = { ...result, dismissed: previous.dismissed };
  const news: HistoryItem[] = [];
  // An override waits for its rescan, so that comes first.
  if (result.analyses.virus !== previous.analyses.virus)
    news.push({ at, event: 'rescanned', verdict: verdictOf(afterRescan) });
  if (dismissedNames(afterRescan).join() !== dismissedNames(result).join())
    news.push(overrideItem(file.overrides.at(-1), result, at));
  if (lacksAbandonedRescan(result, known, file))
    news.push({ at, event: 'rescan_abandoned', verdict: verdictOf(result) });

  const isForgotten = ({ reason, overrideAt }: HistoryItem) =>
    reason !== undefined && file.overrides.some((each) => each.at === overrideAt && each.reason === '');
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
