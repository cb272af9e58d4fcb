// How an ended scan follows what becomes known about its bytes.

import { scheduleUpdate } from '../guard/states';
import { decisionOf } from '../policy/decision';
import { judgeResult, type ScanRecord, type ScanResult } from '../scans/record';
import { queueEvent } from '../webhooks/events';
import type { CacheEntry } from './cache-entry';
import { definitionsVersionOf, isInfected, withMatchesOf } from './detection';
import { revisedHistory } from './history';

/** A writer that read the file's entry before its latest override, or its removal, must not undo that. */
function withOverrides(result: ScanResult, { overrides, dismissed }: CacheEntry): ScanResult {
  const overridesAsOf = overrides.at(-1)?.at ?? 0;
  return overridesAsOf > (result.overridesAsOf ?? 0) ? { ...result, dismissed, overridesAsOf } : result;
}

/** A result with what has become known about its bytes. Only an override ever takes a finding away. */
export function revisedResult(known: ScanResult, entry: CacheEntry): ScanResult {
  const result = withOverrides(known, entry);
  const { dismissed, analyses } = result;
  const { virus } = analyses;
  const { detection } = entry;
  // Only a whole scan under later definitions shows that a signature has been withdrawn.
  const isUnfinished = virus.gaps.some(({ fails, transient }) => fails || transient);
  const isOvertaken =
    detection?.status === 'done' &&
    virus.status !== 'skipped' &&
    isInfected(detection, dismissed) &&
    !isInfected(virus, dismissed) &&
    (isUnfinished || definitionsVersionOf(virus) <= definitionsVersionOf(detection));
  return isOvertaken
    ? { ...result, analyses: { ...analyses, virus: withMatchesOf(detection, virus) } }
    : result;
}

/** What a caller acts on, as text to compare. When it changes, the caller is told. */
export const outcomeOf = (scan: ScanRecord, result: ScanResult): string =>
  JSON.stringify([judgeResult(result).verdict, decisionOf(scan, result)]);

/** Gives an ended scan another result, and schedules its tag and webhook if the outcome has changed. */
export function replaceResult(
  scan: ScanRecord,
  [previous, result]: [ScanResult, ScanResult],
  history: ScanRecord['history'],
  now: number,
): ScanRecord {
  if (result === previous && history === scan.history) return scan;
  if (outcomeOf(scan, result) === outcomeOf(scan, previous)) return { ...scan, result, history };
  const previousVerdict = judgeResult(previous).verdict;
  // An event that has not gone out yet still has to report the verdict that it was queued for.
  const events = scan.events.map((event) =>
    event.status === 'pending' ? { ...event, result: event.result ?? previous } : event,
  );
  const revised = scheduleUpdate({ ...scan, result, history, events }, now);
  return queueEvent(revised, { type: 'scan.verdict_updated', previousVerdict }, now);
}

export function revise(scan: ScanRecord, entry: CacheEntry, now: number): ScanRecord {
  const previous = scan.result;
  if (!previous || previous.fileHash !== entry.hash) return scan;
  const results: [ScanResult, ScanResult] = [previous, revisedResult(previous, entry)];
  return replaceResult(scan, results, revisedHistory(scan, results, entry, now), now);
}
