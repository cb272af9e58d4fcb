import * as z from 'zod';
import type { KnownCondition } from '../contract/conditions';
import { LIMITS } from '../contract/limits';
import type { ScanType } from '../contract/vocabulary';
import {
  type Analyses,
  type Analysis,
  imageAnalysisSchema,
  type Outline,
  outlineSchema,
  skipped,
  type TextAnalysis,
  textAnalysisSchema,
  type VirusAnalysis,
  virusAnalysisSchema,
} from '../report/analysis';
import type { StoredGap } from '../report/gaps';
import { definitionsVersionOf, isInfected, latestDetection, matchesMissingFrom } from './detection';
import { forRequest } from './findings';

const keyed = <Value extends z.ZodType>(value: Value) => z.object({ key: z.string(), value }).optional();

/** What one account knows about one hash: the cache, the overrides and the copy that is kept for rescans. */
export const cacheEntrySchema = z.object({
  accountId: z.string(),
  hash: z.string(),
  expiresAt: z.int(),

  virus: virusAnalysisSchema.optional(),
  outline: keyed(outlineSchema),
  nsfw: keyed(imageAnalysisSchema),
  text: keyed(textAnalysisSchema),

  /** Conditions, such as `malware:NAME`. */
  dismissed: z.array(z.string()),
  /** Oldest first. One without a verdict removes all before it. */
  overrides: z.array(
    z.object({ at: z.int(), scanId: z.string(), verdict: z.string().optional(), reason: z.string() }),
  ),

  retained: z
    .object({
      scanId: z.string(),
      until: z.int(),
      judgedUnder: z.string(),
      rescansLeft: z.int(),
      /** Scanner time that rescans have taken, the failed ones too. */
      spentMs: z.int().optional(),
      rescan: z.object({ checkAt: z.int(), checks: z.int() }).optional(),
    })
    .optional(),
  /** The last rescan that was given up: scans that were judged under these definitions, or older ones, lack it. */
  abandonedRescan: z.object({ at: z.int(), judgedUnder: z.string() }).optional(),

  /** Every match under the latest definitions that had one, whether or not that result was cached. */
  detection: virusAnalysisSchema.optional(),
  /** Set while earlier scans may still show a verdict that this record has overtaken. */
  revisionDueAt: z.int().optional(),
});

export type CacheEntry = z.infer<typeof cacheEntrySchema>;
export type EntryKey = Pick<CacheEntry, 'accountId' | 'hash'>;

export interface EngineVersions {
  /** Of the readers, the built-in models, ClamAV and the other tools. */
  engineVersion: string;
  /** That version with each analysis's settings. */
  nsfw: string;
  text: string;
}

/** What has to be unchanged for a cached analysis to stand. */
export interface CacheKeys extends EngineVersions {
  /** Undefined when there are no usable definitions. */
  definitionsVersion: string | undefined;
}

export function newCacheEntry(identity: EntryKey, expiresAt: number): CacheEntry {
  return { ...identity, expiresAt, dismissed: [], overrides: [] };
}

/** Whether a match stands: it is not dismissed, and no later definitions have been tried without one. */
export const hasStandingMatch = ({ detection, virus, dismissed }: CacheEntry): boolean =>
  isInfected(detection, dismissed) && definitionsVersionOf(detection) >= definitionsVersionOf(virus);

const engineVersionOf = (virus: VirusAnalysis | undefined) =>
  virus?.status === 'done' ? virus.engineVersion : undefined;

const searchedFor = (text: TextAnalysis) => (text.status === 'done' ? (text.searchedFor ?? []) : []);

const askedFor = (text: TextAnalysis) => (text.status === 'done' ? (text.askedFor ?? []) : []);

/** Whether it was searched for all that is `needed`, and for no more than is `named`. A file without text has none to search. */
const answers = (text: TextAnalysis, needed: KnownCondition[], named = needed): boolean =>
  text.status !== 'done' ||
  (needed.every((condition) => searchedFor(text).includes(condition)) &&
    askedFor(text).every((condition) => named.includes(condition)));

/** The analyses that need no engine: those that were not selected, and those that are cached. */
export function settledAnalyses(
  entry: CacheEntry | undefined,
  { scanTypes, requested }: { scanTypes: ScanType[]; requested: KnownCondition[] },
  keys: CacheKeys,
): Partial<Analyses> {
  const { virus, nsfw, text, dismissed = [] } = (entry?.outline?.key === keys.engineVersion && entry) || {};
  const isVirusCurrent =
    definitionsVersionOf(virus) === keys.definitionsVersion &&
    engineVersionOf(virus) === keys.engineVersion &&
    // Without its matches it would be a failure, and those are not cached.
    (isInfected(virus, dismissed) || !virus?.gaps.some(({ fails }) => fails));
  const unselected = skipped('not_selected');
  return {
    virus: scanTypes.includes('virus') ? (isVirusCurrent ? virus : undefined) : unselected,
    ...(scanTypes.includes('nsfw')
      ? {
          nsfw: nsfw?.key === keys.nsfw ? nsfw.value : undefined,
          text:
            text?.key === keys.text && answers(text.value, requested)
              ? forRequest(text.value, requested)
              : undefined,
        }
      : { nsfw: unselected, text: unselected }),
  };
}

export function allAnalyses({ virus, nsfw, text }: Partial<Analyses>): Analyses | undefined {
  return virus && nsfw && text ? { virus, nsfw, text } : undefined;
}

const isLasting = (gaps: StoredGap[]): boolean => !gaps.some(({ transient }) => transient);

const isCacheable = <Each extends Analysis>(analysis: Each | undefined): analysis is Each =>
  analysis !== undefined && analysis.status !== 'failed' && isLasting(analysis.gaps);

/** The order in which results arrive changes no match that is kept. */
export function rememberVirus(entry: CacheEntry, fresh: VirusAnalysis, now: number): CacheEntry {
  if (fresh.status !== 'done') return entry;
  const [cachedUnder, freshUnder] = [definitionsVersionOf(entry.virus), definitionsVersionOf(fresh)];
  const saysMore =
    fresh.engineVersion !== engineVersionOf(entry.virus) || matchesMissingFrom(entry.virus, fresh).length > 0;
  const isBetter =
    isCacheable(fresh) && (freshUnder > cachedUnder || (freshUnder === cachedUnder && saysMore));
  const detection = latestDetection(entry.detection, fresh);
  if (!isBetter && detection === entry.detection) return entry;

  const hasEarlierScans = Boolean(entry.retained ?? entry.virus ?? entry.detection);
  const isNews = hasEarlierScans && detection !== entry.detection && isInfected(detection, entry.dismissed);
  return {
    ...entry,
    virus: isBetter ? fresh : entry.virus,
    detection,
    revisionDueAt: isNews ? now : entry.revisionDueAt,
  };
}

export interface FreshResults {
  outline: Outline;
  /** Where the outline may lack a part or a trait. */
  traitGaps: StoredGap[];
  fresh: Partial<Analyses>;
  keys: CacheKeys;
}

/** Caches what the engines have just found, but for failures and whatever another try could do better. */
export function remember(
  entry: CacheEntry,
  { outline, traitGaps, fresh, keys }: FreshResults,
  now: number,
): CacheEntry {
  const { virus, nsfw, text } = fresh;
  let changed = virus ? rememberVirus(entry, virus, now) : entry;
  if (isCacheable(nsfw) && entry.nsfw?.key !== keys.nsfw)
    changed = { ...changed, nsfw: { key: keys.nsfw, value: nsfw } };
  if (
    isCacheable(text) &&
    !(entry.text?.key === keys.text && answers(entry.text.value, searchedFor(text), askedFor(text)))
  )
    changed = { ...changed, text: { key: keys.text, value: text } };
  if (
    isLasting(traitGaps) &&
    [virus, nsfw, text].some(isCacheable) &&
    entry.outline?.key !== keys.engineVersion
  )
    changed = { ...changed, outline: { key: keys.engineVersion, value: outline } };
  return changed;
}

/** A recent copy with all its rescans ahead serves a repeat upload too, which then needs no copy of its own. */
export function hasFreshCopy(
  entry: CacheEntry | undefined,
  judgedUnder: string,
  retentionMs: number,
  now: number,
): boolean {
  const retained = entry?.retained;
  if (!retained || retained.judgedUnder < judgedUnder || retained.rescansLeft < LIMITS.rescansPerFile)
    return false;
  return retained.until - now >= retentionMs * 0.95;
}

export function retain(
  entry: CacheEntry,
  copy: { scanId: string; judgedUnder: string },
  retentionMs: number,
  now: number,
  rescans: number = LIMITS.rescansPerFile,
): CacheEntry {
  if (hasFreshCopy(entry, copy.judgedUnder, retentionMs, now)) return entry;
  // The copy that it replaces may be held for a review, which takes longer.
  const { until = 0, rescansLeft = 0 } = entry.retained && entry.retained.until > now ? entry.retained : {};
  return {
    ...entry,
    retained: {
      ...copy,
      until: Math.max(until, now + retentionMs),
      rescansLeft: Math.max(rescansLeft, rescans),
    },
  };
}
