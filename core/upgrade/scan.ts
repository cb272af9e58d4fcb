import * as z from 'zod';
import type { Policy } from '../contract/policy';
import { actionFor, isListed } from '../policy/rules';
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

/** `allow_types` did not block a file for its name then, and a stored scan keeps its decision. */
function upgradePolicy(policy: Policy): Policy {
  const condition = 'trait:name_mismatch';
  if (!policy.allow_types || isListed(policy, condition)) return policy;
  const action = actionFor(policy, 'trait', 'name_mismatch');
  const list = action === 'allow' ? 'ignore' : action;
  return { ...policy, [list]: [...(policy[list] ?? []), condition] };
}

/** A scan of format 1 or 2 in today's shape. */
export function upgradeScan(data: unknown): ScanRecord {
  const stored = scanRecordSchema.parse(oldScanSchema.parse(data));
  const scan = stored.policy ? { ...stored, policy: upgradePolicy(stored.policy) } : stored;
  if (scan.source || isErased(scan)) return scan;
  return {
    ...scan,
    source: scan.mode === 'url' ? undefined : { kind: 'upload' },
    history: scan.history ?? (scan.result && derivedHistory(scan.result)),
  };
}
