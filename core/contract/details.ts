import * as z from 'zod';
import { findingSchema, gapSchema, traitSchema } from './findings';
import { LIMITS } from './limits';
import {
  FAILURE_REASONS,
  GAP_REASONS,
  HISTORY_EVENTS,
  SKIP_REASONS,
  VERDICTS,
  WEBHOOK_EVENTS,
  WEBHOOK_STATUSES,
} from './vocabulary';

const EARLIER = 'for a scan that release 0.1.0 stored';
const UNREAD = `Null until the file has been read, and ${EARLIER}.`;
const BOUNDED = `At most ${LIMITS.listEntries} entries, with at least one for each`;

export const verdictSchema = z.enum(VERDICTS);
export const failureReasonSchema = z.enum(FAILURE_REASONS);
export const analysisStatusSchema = z.enum(['done', 'skipped', 'failed']);
export const analysisReasonSchema = z.enum([
  ...new Set([...FAILURE_REASONS, ...SKIP_REASONS, ...GAP_REASONS]),
]);
export const piiCountsSchema = z.record(z.string(), z.int());

const analysisFields = {
  status: analysisStatusSchema,
  reason: analysisReasonSchema.nullable(),
  complete: z
    .boolean()
    .nullable()
    .describe(
      `True only if the analysis was selected, is on, and has no gap. Null where it is not known, ${EARLIER}.`,
    ),
  engine: z.string().nullable(),
  /** Sentences about what this analysis could not see, or what an operator dismissed. */
  notes: z.array(z.string()),
};

export const webhookAttemptSchema = z.strictObject({
  event: z.enum(WEBHOOK_EVENTS),
  webhook_id: z.string(),
  at: z.iso.datetime(),
  /** The receiver's HTTP status, or null when it gave none. */
  status: z.int().nullable(),
  error: z.string().nullable(),
});

export const webhookStatusSchema = z.enum(WEBHOOK_STATUSES);

export const webhookEventStateSchema = z.strictObject({
  webhook_id: z.string(),
  event: z.enum(WEBHOOK_EVENTS),
  status: webhookStatusSchema.exclude(['none']),
  attempts: z.int(),
  next_attempt_at: z.iso
    .datetime()
    .nullable()
    .describe('Null unless it is `pending`, and while it waits for an earlier event.'),
});

export const historyEntrySchema = z.strictObject({
  at: z.iso.datetime(),
  event: z.enum(HISTORY_EVENTS),
  verdict: verdictSchema.describe('The verdict from then on.'),
  reason: z.string().nullable().describe("The operator's reason for an override, or the reviewer's note."),
});

export const sourceSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('upload') }),
  z.strictObject({ kind: z.literal('url'), url: z.string().describe('Without its query and credentials.') }),
  z.strictObject({
    kind: z.literal('bucket'),
    bucket: z.string(),
    key: z.string().describe("The uploader's own text."),
    version_id: z.string().nullable().describe('Null without versioning.'),
  }),
]);

export const analysesSchema = z.strictObject({
  virus: z.strictObject({
    ...analysisFields,
    definitions_version: z.string().nullable(),
    definitions_date: z.iso.datetime().nullable(),
    signatures: z.array(z.string()),
  }),
  nsfw: z.strictObject({ ...analysisFields, frames_analysed: z.int(), frames_total: z.int() }),
  text: z.strictObject({
    ...analysisFields,
    characters_read: z.int(),
    characters_sent: z.int(),
    language: z
      .string()
      .nullable()
      .describe(`The dominant one (ISO 639-1). Null if it cannot be detected, and ${EARLIER}.`),
    model: z.string().nullable().describe('The text model that judged toxicity. Null if none did.'),
    pii_counts: piiCountsSchema
      .nullable()
      .describe(`The full count for each PiiType that was found. Null ${EARLIER}.`),
  }),
});

export const detailsSchema = z.strictObject({
  filename: z.string().nullable().describe("The uploader's own text: never use it as a path."),
  source: sourceSchema.nullable().describe('Null for a URL scan that an earlier release stored.'),
  created_at: z.iso.datetime(),
  metadata: z.record(z.string(), z.unknown()),
  subject: z.string().nullable(),
  reason: failureReasonSchema.nullable(),
  /** What went wrong with a download, in words. */
  cause: z.string().optional(),
  cached: z.boolean(),
  size_bytes: z.int().nullable(),
  type: z
    .string()
    .nullable()
    .describe(`A short name from the bytes, such as \`pdf\`, \`zip\` or \`unknown\`. ${UNREAD}`),
  media_type: z.string().nullable().describe('From the bytes, never from the name or the declared type.'),
  parts_total: z.int().nullable().describe(`How many parts were found in the file, at all levels. ${UNREAD}`),
  findings: z
    .array(findingSchema)
    .nullable()
    .describe(`${BOUNDED} name (of signatures, the first ${LIMITS.signaturesListed}). ${UNREAD}`),
  traits: z.array(traitSchema).nullable().describe(`${BOUNDED} name. ${UNREAD}`),
  gaps: z.array(gapSchema).nullable().describe(`${BOUNDED} reason of each analysis. ${UNREAD}`),
  /** `status` and `attempts` describe the latest event; `history` lists the attempts of all events. */
  webhook: z.strictObject({
    status: webhookStatusSchema,
    attempts: z.int(),
    history: z.array(webhookAttemptSchema),
    url: z.string().nullable().describe('Without its query and credentials.'),
    events: z.array(webhookEventStateSchema).describe('Oldest first.'),
  }),
  history: z
    .array(historyEntrySchema)
    .describe(
      `Oldest first: the first entry and the latest, ${LIMITS.historyEntries} at most. Empty until the scan has ended.`,
    ),
  /** Null until the scan has ended. */
  analyses: analysesSchema.nullable(),
});

export type ScanDetails = z.infer<typeof detailsSchema>;
export type ScanSource = z.infer<typeof sourceSchema>;
export type HistoryEntry = z.infer<typeof historyEntrySchema>;
export type WebhookEventState = z.infer<typeof webhookEventStateSchema>;
export type WebhookAttempt = z.infer<typeof webhookAttemptSchema>;
