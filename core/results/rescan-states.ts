// The rescans of a kept file. Each transition is pure, and safe to repeat.

import { LIMITS } from '../contract/limits';
import type { VirusAnalysis } from '../report/analysis';
import { checkDelayMs, earliest, SECOND_MS } from '../time';
import { type CacheEntry, hasStandingMatch, rememberVirus } from './cache-entry';

/** The definitions that a file was judged under, while newer ones could still change its verdict. */
export function watchedVersion(entry: CacheEntry): string | undefined {
  const { retained } = entry;
  if (!retained || retained.rescan || retained.rescansLeft <= 0 || hasStandingMatch(entry)) return undefined;
  return retained.judgedUnder;
}

export const entryDueAt = (entry: CacheEntry): number | undefined =>
  earliest(entry.revisionDueAt, entry.retained?.rescan?.checkAt);

export const forgetCopy = (entry: CacheEntry): CacheEntry =>
  entry.retained ? { ...entry, retained: undefined } : entry;

/** Gives up the pending rescan, and schedules a revision that notes this on the file's scans. */
export function abandonRescan(entry: CacheEntry, now: number): CacheEntry {
  const { retained } = entry;
  if (!retained?.rescan) return entry;
  return {
    ...forgetCopy(entry),
    abandonedRescan: { at: now, judgedUnder: retained.judgedUnder },
    // A revision reaches the scans that were still listening at its time.
    revisionDueAt: Math.min(now, retained.until),
  };
}

/** Schedules a rescan under this version, if it is still kept and was judged under an older one. */
export function scheduleRescan(entry: CacheEntry, version: string | undefined, now: number): CacheEntry {
  const { retained } = entry;
  if (!retained) return entry;
  if (retained.until <= now) return forgetCopy(abandonRescan(entry, now));
  if (!retained.rescan && !(version && (watchedVersion(entry) ?? version) < version)) return entry;
  // A change of definitions queues every retained file at once, so the backlog gets longer to clear.
  const checks = (retained.rescan?.checks ?? 1) + 1;
  return { ...entry, retained: { ...retained, rescan: { checks, checkAt: now + checkDelayMs(checks) } } };
}

/** For an operator, whatever the file's earlier rescans have used up. */
export function demandRescan(
  entry: CacheEntry,
  copy: NonNullable<CacheEntry['retained']>,
  now: number,
): CacheEntry {
  const rescan = { checks: 0, checkAt: now + checkDelayMs(0) };
  return { ...entry, retained: { ...copy, spentMs: undefined, rescan } };
}

export interface RescanLimits {
  /** What a rescan is charged before it starts, because one that crashes the scanner cannot report its time. */
  longestMs: number;
  /** Without it, a file that keeps failing its rescan would be tried again for as long as it is kept. */
  budgetMs: number;
}

export const RESCAN_LIMITS = {
  upload: { longestMs: LIMITS.scannerTimeoutSeconds * SECOND_MS, budgetMs: 600 * SECOND_MS },
  object: { longestMs: LIMITS.objectScannerTimeoutSeconds * SECOND_MS, budgetMs: 2000 * SECOND_MS },
} satisfies Record<string, RescanLimits>;

export function chargeRescan(
  entry: CacheEntry,
  ms: number,
  { budgetMs }: RescanLimits,
  now: number,
): CacheEntry {
  const { retained } = entry;
  if (!retained) return entry;
  const spentMs = Math.max((retained.spentMs ?? 0) + ms, 0);
  return spentMs > budgetMs ? abandonRescan(entry, now) : { ...entry, retained: { ...retained, spentMs } };
}

export function recordRescan(
  entry: CacheEntry,
  virus: VirusAnalysis,
  version: string,
  now: number,
): CacheEntry {
  // A file that has never been read whole shows that on its scans already.
  if (virus.status === 'failed' && entry.virus) return abandonRescan(entry, now);
  const remembered = rememberVirus(entry, virus, now);
  const { retained } = remembered;
  if (!retained) return remembered;
  if (retained.judgedUnder >= version) return { ...remembered, retained: { ...retained, rescan: undefined } };
  const rescansLeft = retained.rescansLeft - 1;
  return { ...remembered, retained: { ...retained, judgedUnder: version, rescansLeft, rescan: undefined } };
}
