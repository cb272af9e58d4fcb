// The words that the command line and the dashboard use for parts and gaps.

import type { ScanDetails } from '../core/contract/details';
import { UNCHECKED_BECAUSE } from '../core/contract/reason-words';
import type { AnalysisName, GapReason } from '../core/contract/vocabulary';

export const SUBJECTS: Record<AnalysisName, string> = { virus: 'malware', nsfw: 'images', text: 'text' };

/** A part that was not checked, and every analysis that missed it for the same reason. */
export interface UncheckedPart {
  path: string[];
  reason: GapReason;
  /** Such as "images or text". */
  missedFor: string;
  /** Such as "it is too large". */
  cause: string;
}

export function groupBy<Entry>(entries: Entry[], keyOf: (entry: Entry) => unknown): [Entry, ...Entry[]][] {
  const groups = new Map<string, [Entry, ...Entry[]]>();
  for (const entry of entries) {
    const key = JSON.stringify(keyOf(entry));
    if (!groups.get(key)?.push(entry)) groups.set(key, [entry]);
  }
  return [...groups.values()];
}

/** A newer service may send names that this release has no words for. They are shown as they are. */
export function uncheckedParts(gaps: ScanDetails['gaps'] | undefined): UncheckedPart[] {
  const either = new Intl.ListFormat('en-GB', { type: 'disjunction' });
  return groupBy(gaps ?? [], ({ path, reason }) => [path, reason]).map((group) => {
    const [{ path, reason }] = group;
    const missedFor = either.format(new Set(group.map(({ analysis }) => SUBJECTS[analysis] ?? analysis)));
    return { path, reason, missedFor, cause: UNCHECKED_BECAUSE[reason] ?? `of the gap ${reason}` };
  });
}
