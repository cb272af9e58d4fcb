import * as z from 'zod';
import { oldAnalysisSchema, oldDismissalSchema, upgradeAnalysis } from './analyses';

const resultSchema = z
  .looseObject({
    analyses: z.object({ virus: oldAnalysisSchema, nsfw: oldAnalysisSchema, text: oldAnalysisSchema }),
    dismissed: oldDismissalSchema,
  })
  .transform(({ analyses: { virus, nsfw, text }, ...result }) => ({
    ...result,
    analyses: {
      virus: upgradeAnalysis('virus', virus),
      nsfw: upgradeAnalysis('nsfw', nsfw),
      text: upgradeAnalysis('text', text),
    },
  }));

const oldScanSchema = z.looseObject({
  result: resultSchema.optional(),
  events: z.array(z.looseObject({ result: resultSchema.optional() })),
});

/** A scan of format 1 or 2 in today's shape. */
export const upgradeScan = (data: unknown): unknown => oldScanSchema.parse(data);
