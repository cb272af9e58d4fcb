import * as z from 'zod';
import { isErased, type ScanRecord, scanRecordSchema } from '../scans/record';
import { oldAnalysisSchema, oldDismissalSchema, upgradeAnalysis } from './analyses';
import { derivedHistory } from './history';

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

const objectSchema = z
  .looseObject({ tagOwed: z.boolean().optional(), eventOwed: z.string().optional() })
  .transform(({ tagOwed, eventOwed, ...object }) => ({
    ...object,
    isTagPending: tagOwed,
    pendingEvent: eventOwed,
  }));

const oldScanSchema = z.looseObject({
  result: resultSchema.optional(),
  events: z.array(z.looseObject({ result: resultSchema.optional() })),
  object: objectSchema.optional(),
});

/** A scan of format 1 or 2 in today's shape. */
export function upgradeScan(data: unknown): ScanRecord {
  const scan = scanRecordSchema.parse(oldScanSchema.parse(data));
  if (scan.source || isErased(scan)) return scan;
  return {
    ...scan,
    source: scan.mode === 'url' ? undefined : { kind: 'upload' },
    history: scan.history ?? (scan.result && derivedHistory(scan.result)),
  };
}
