import * as z from 'zod';
import { detailsSchema } from './details';
import { fileHashSchema, nsfwResultSchema, textResultSchema, virusResultSchema } from './findings';
import { outputsSchema } from './outputs';
import { decisionSchema } from './policy';
import { PLAN_NAMES, SCAN_ID_PATTERN, SCAN_STATUSES, VERDICTS } from './vocabulary';

const scanFields = { scan_id: z.string().regex(SCAN_ID_PATTERN), details: detailsSchema.optional() };
/** `decision` is there exactly when the scan has a policy, and `outputs` when it asked for some. */
const endedFields = { ...scanFields, decision: decisionSchema.optional(), outputs: outputsSchema.optional() };
const resultFields = {
  virus: virusResultSchema,
  nsfw: nsfwResultSchema,
  text: textResultSchema.optional(),
  completed_at: z.iso.datetime(),
  metadata: z.record(z.string(), z.unknown()),
};

export const unfinishedScanSchema = z.strictObject({
  ...scanFields,
  status: z.enum(['awaiting_upload', 'pending', 'scanning']),
});

export const presignedScanSchema = z.strictObject({
  ...scanFields,
  status: z.literal('awaiting_upload'),
  upload_url: z.url(),
});

export const judgedScanSchema = z.strictObject({
  ...endedFields,
  status: z.literal('complete'),
  verdict: z.enum(VERDICTS).exclude(['failed']),
  ...resultFields,
  file_hash: fileHashSchema,
});

/** The file arrived but could not be inspected. */
export const uncheckedScanSchema = z.strictObject({
  ...endedFields,
  status: z.literal('complete'),
  verdict: z.literal('failed'),
});

/** No usable file arrived, or the service itself failed. */
export const failedScanSchema = z.strictObject({ ...endedFields, status: z.literal('failed') });

export const scanSchema = z.union([
  unfinishedScanSchema,
  judgedScanSchema,
  uncheckedScanSchema,
  failedScanSchema,
]);

/** The answer of `POST /v1/scan/async`, which never carries a result, even for a cache hit. */
export const scanReceiptSchema = z.strictObject({ ...scanFields, status: z.enum(SCAN_STATUSES) });

export const usageSchema = z.strictObject({
  plan: z.enum(PLAN_NAMES),
  scans_used: z.int().min(0),
  scans_quota: z.int().min(0),
  overage_scans: z.int().min(0),
  period_ends: z.iso.date(),
});

const eventFields = {
  ...endedFields,
  verdict: z.enum(VERDICTS),
  ...resultFields,
  file_hash: fileHashSchema.nullable(),
};

export const scanCompleteEventSchema = z.strictObject({ event: z.literal('scan.complete'), ...eventFields });

export const verdictUpdatedEventSchema = z.strictObject({
  event: z.literal('scan.verdict_updated'),
  ...eventFields,
  previous_verdict: z.enum(VERDICTS),
});

export const webhookEventSchema = z.discriminatedUnion('event', [
  scanCompleteEventSchema,
  verdictUpdatedEventSchema,
]);

export type Scan = z.infer<typeof scanSchema>;
export type JudgedScan = z.infer<typeof judgedScanSchema>;
export type PresignedScan = z.infer<typeof presignedScanSchema>;
export type ScanReceipt = z.infer<typeof scanReceiptSchema>;
export type Usage = z.infer<typeof usageSchema>;
export type WebhookEvent = z.infer<typeof webhookEventSchema>;
