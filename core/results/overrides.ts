// An operator's overrides of one file. The cache entry lists each of them, and each removal, oldest first.
import type { Verdict } from '../contract/vocabulary';
import type { CacheEntry } from './cache-entry';

export type Override = CacheEntry['overrides'][number];

export const isRemoval = ({ verdict }: Override): boolean => verdict === undefined;

/** `at` only rises, whatever the operators' clocks say, because scans tell by it which change is the later. */
function append(entry: CacheEntry, override: Override, dismissed: string[]): CacheEntry {
  const at = Math.max(override.at, (entry.overrides.at(-1)?.at ?? 0) + 1);
  const overrides = [...entry.overrides, { ...override, at }];
  return { ...entry, overrides, dismissed, revisionDueAt: override.at };
}

export const addOverride = (
  entry: CacheEntry,
  override: Override & { verdict: Verdict },
  dismissed: string[],
): CacheEntry => append(entry, override, [...new Set([...entry.dismissed, ...dismissed])]);

export const removeOverrides = (entry: CacheEntry, removal: Omit<Override, 'verdict'>): CacheEntry =>
  append(entry, removal, []);

/** What an operator wrote about a scan goes with it. The dismissal stays, for the other scans of those bytes. */
export function forgetReasons(entry: CacheEntry, scanId: string, now: number): CacheEntry {
  if (!entry.overrides.some((override) => override.scanId === scanId)) return entry;
  const overrides = entry.overrides.map((override) =>
    override.scanId === scanId ? { ...override, scanId: '', reason: '' } : override,
  );
  return { ...entry, overrides, revisionDueAt: now };
}

/** Whether scans too old to be revised may still show a dismissal or a reason that has been taken back. */
export const hasRetractions = ({ overrides }: CacheEntry): boolean =>
  overrides.some((override) => isRemoval(override) || override.reason === '');
