import * as z from 'zod';
import { sourceSchema } from '../contract/details';
import { redactionSchema } from '../contract/findings';
import { storedPolicySchema } from '../contract/policy';
import {
  HISTORY_EVENTS,
  OUTPUT_NAMES,
  SCAN_FAILURES,
  SCAN_STATUSES,
  SCAN_TYPES,
  VERDICTS,
  WEBHOOK_EVENTS,
} from '../contract/vocabulary';
import { guardedObjectSchema } from '../guard/object';
import { outputFilesSchema, storedOutputsSchema } from '../outputs/record';
import { type Analyses, analysesSchema, outlineSchema } from '../report/analysis';
import { dismiss } from '../results/findings';
import { type Judgement, judge } from '../results/verdict';
import { previewStateSchema, storedReviewSchema } from '../review/record';
import { earliest } from '../time';

const resultSchema = z.object({
  completedAt: z.int(),
  /** SHA-256 in hex; null when no file arrived. */
  fileHash: z.string().nullable(),
  mediaType: z.string().nullable(),
  /** Absent when no file arrived, or its parts were not recorded. */
  type: z.string().optional(),
  partsTotal: z.int().optional(),
  /** Of the bytes alone. `scanTraits` adds those of the scan's `filename`. */
  ...outlineSchema.pick({ traits: true, dormantTraits: true }).shape,
  cached: z.boolean(),
  /** As the engines reported them: `dismissed` is applied on reading. */
  analyses: analysesSchema,
  dismissed: z.array(z.string()),
  /** The time of the latest override, or removal of one, that `dismissed` follows. */
  overridesAsOf: z.int().optional(),
  review: storedReviewSchema.optional(),
  /** Set exactly when the status is `failed`. */
  failure: z.enum(SCAN_FAILURES).optional(),
  cause: z.string().optional(),
});

const attemptSchema = z.object({ at: z.int(), status: z.int().nullable(), error: z.string().nullable() });

const eventSchema = z.object({
  /** The `webhook-id`. */
  id: z.string(),
  type: z.enum(WEBHOOK_EVENTS),
  previousVerdict: z.enum(VERDICTS).optional(),
  /** What this event reports, kept only once the scan's own result has moved on. */
  result: resultSchema.optional(),
  status: z.enum(['pending', 'delivered', 'failed']),
  attempts: z.array(attemptSchema),
  /** Failed attempts since it was queued or resent. */
  failures: z.int(),
  nextAttemptAt: z.int(),
});

const historyItemSchema = z.object({
  at: z.int(),
  event: z.enum(HISTORY_EVENTS),
  verdict: z.enum(VERDICTS),
  reason: z.string().optional(),
  /** Which of the file's overrides the reason is from. */
  overrideAt: z.int().optional(),
});

const erasureSchema = z.object({
  /** Those whose index entries the next round deletes. */
  terms: z.array(z.string()),
  busyUntil: z.int().optional(),
  until: z.int(),
});

export const scanRecordSchema = z.object({
  id: z.string(),
  accountId: z.string(),
  createdAt: z.int(),
  expiresAt: z.int(),
  /** The usage counter that it is counted in. */
  periodId: z.string(),

  mode: z.enum(['direct', 'presigned', 'url', 'bucket']),
  url: z.string().optional(),
  /** Set exactly in the mode `bucket`. */
  object: guardedObjectSchema.optional(),
  /** Absent from a tombstone, and where a URL was not recorded. */
  source: sourceSchema.optional(),
  /** Null for a file without a name. Absent from a tombstone, and until `migrateScans` has been. */
  filename: z.string().nullish(),
  subject: z.string().optional(),
  webhookUrl: z.string().optional(),
  webhookDetails: z.boolean(),
  scanTypes: z.array(z.enum(SCAN_TYPES)),
  /** A named one is copied, so that redefining the name changes no earlier decision. */
  policy: storedPolicySchema.optional(),
  /** Absent if there are none. */
  wantedOutputs: z.array(z.enum(OUTPUT_NAMES)).optional(),
  redact: redactionSchema.optional(),
  /** Stored with the result, unless no file was read. */
  outputs: storedOutputsSchema.optional(),
  outputFiles: outputFilesSchema.optional(),
  preview: previewStateSchema.optional(),
  /** Compact JSON text, because parsing it would round 64-bit integers. */
  metadataJson: z.string(),

  /** Callers never see `accepting`, `abandoned` or `erased`. */
  status: z.enum(['accepting', 'abandoned', 'erased', ...SCAN_STATUSES]),
  /** Whether the bytes are under the scan's file key. */
  stored: z.boolean(),
  sizeBytes: z.int().optional(),
  /** The direct scanner found it to be much work for its size. Without this, it only finds that out again. */
  isHeavy: z.boolean().optional(),
  /** Until the result has it: an erasure has to find what a scanner stores under this hash. */
  fileHash: z.string().optional(),
  /** When the scan's bytes are to be deleted; absent before it ends and once they are gone. */
  discardAt: z.int().optional(),

  lease: z.object({ token: z.string(), until: z.int() }).optional(),
  attempts: z.int(),
  /** Tries that were throttled, and so not counted as attempts, and the time that they ran for. */
  deferrals: z.int(),
  deferredMs: z.int().optional(),
  /** When the sweeper should look for work that is still pending, and how often it has. */
  checkAt: z.int(),
  checks: z.int(),

  result: resultSchema.optional(),
  events: z.array(eventSchema),
  /** Read it with `historyOf`. */
  history: z.array(historyItemSchema).optional(),
  /** Of an erased scan, while rounds of deleting are pending. */
  erasure: erasureSchema.optional(),
});

export type ScanRecord = z.infer<typeof scanRecordSchema>;
export type ScanResult = z.infer<typeof resultSchema>;
export type EndedScan = ScanRecord & { result: ScanResult };
export type ScanEvent = z.infer<typeof eventSchema>;
export type HistoryItem = z.infer<typeof historyItemSchema>;
export type DeliveryAttempt = z.infer<typeof attemptSchema>;

export const isAccepted = ({ status }: ScanRecord): boolean =>
  status !== 'accepting' && status !== 'abandoned';

/** An erased scan was accepted, and stays counted. */
export const isErased = ({ status }: ScanRecord): boolean => status === 'erased';

export const isUnderway = (scan: ScanRecord): boolean => isAccepted(scan) && !isErased(scan) && !scan.result;

/** DynamoDB keeps an expired item readable for days, so expiry is decided here. */
export const isVisible = (scan: ScanRecord, now: number): boolean =>
  isAccepted(scan) && !isErased(scan) && scan.expiresAt > now;

/** Events go out one at a time, in order. */
export const nextEvent = (scan: ScanRecord): ScanEvent | undefined =>
  scan.events.find(({ status }) => status === 'pending');

export const shownAnalyses = (result: Pick<ScanResult, 'analyses' | 'dismissed'>): Analyses =>
  dismiss(result.analyses, result.dismissed);

export function judgeResult(result: ScanResult): Judgement {
  return result.failure ? { verdict: 'failed', reason: result.failure } : judge(shownAnalyses(result));
}

/** Undefined when nothing is pending, which keeps the scan out of the sweeper's index. */
export function scanDueAt(scan: ScanRecord): number | undefined {
  const isIdle = isErased(scan) ? !scan.erasure : scan.result && !nextEvent(scan);
  const checkAt = isIdle ? undefined : scan.checkAt;
  return earliest(
    checkAt,
    scan.discardAt,
    scan.outputFiles?.discardAt,
    scan.preview?.discardAt,
    scan.object?.checkAt,
    scan.object?.retryAt,
  );
}
