import * as z from 'zod';
import { oldAnalysisSchema, oldDismissalSchema, upgradeAnalysis } from './analyses';

const oldEntrySchema = z.looseObject({
  virus: oldAnalysisSchema.optional(),
  detection: oldAnalysisSchema.optional(),
  dismissed: oldDismissalSchema,
  revisionOwedAt: z.int().optional(),
  overrides: z.array(z.looseObject({ verdict: z.string() })),
});

/** A cache entry of the first two releases in today's shape. Their engines' results would never be served again. */
export function upgradeCacheEntry(data: unknown): unknown {
  const { virus, detection, overrides, revisionOwedAt, ...entry } = oldEntrySchema.parse(data);
  // A match that was dismissed when it was found was not kept as a detection.
  const latestMatch = virus?.signatures.length ? virus : detection;
  return {
    ...entry,
    ...{ outline: undefined, nsfw: undefined, text: undefined },
    revisionDueAt: revisionOwedAt,
    virus: virus && upgradeAnalysis('virus', virus),
    detection: latestMatch && upgradeAnalysis('virus', latestMatch),
    overrides: overrides.map((each) => (each.verdict === 'removed' ? { ...each, verdict: undefined } : each)),
  };
}
