import * as z from 'zod';
import { failureReasonSchema, sourceSchema, verdictSchema, webhookStatusSchema } from './details';
import { analysisNameSchema, fileHashSchema, findingKindSchema } from './findings';
import { LIMITS } from './limits';
import { actionSchema, decisionSchema } from './policy';
import { SCAN_ID_PATTERN, SCAN_STATUSES, VERDICTS } from './vocabulary';

const TIME =
  'A date such as `2026-03-01`, which begins at midnight UTC, or a time such as `2026-03-01T09:30:00Z`.';

/** The query of `GET /v1/scans`. A scan has to meet every filter. */
export const scanQuerySchema = z
  .object({
    limit: z.int().min(1).max(LIMITS.scansPerPage).describe(`Default: ${LIMITS.scansPerPageByDefault}.`),
    cursor: z.string().describe("The previous page's `next_cursor`. Send the same filters with it."),
    status: z.enum(SCAN_STATUSES).describe('The status as it is now.'),
    verdict: z.enum(VERDICTS).describe('The verdict as it is now. `failed` also finds the status `failed`.'),
    finding: findingKindSchema.describe(
      'A kind of finding, whatever the verdict: `malware` finds `mixed` too.',
    ),
    decision: actionSchema.describe("The decision's action."),
    webhook: webhookStatusSchema.describe('As `webhook_status` has it.'),
    subject: z.string().max(LIMITS.subjectCharacters).describe('The whole subject, exactly.'),
    file_hash: z.string().describe('A SHA-256 in hex, with or without `sha256:`.'),
    filename: z.string().max(LIMITS.filenameCharacters).describe('A part of the name, in any letter case.'),
    since: z.string().describe(`Created at or after this. ${TIME}`),
    until: z.string().describe(`Created before this. ${TIME}`),
  })
  .partial();

/** Every member is always there, and null where the scan has no such thing, or not yet. */
export const listedScanSchema = z.strictObject({
  scan_id: z.string().regex(SCAN_ID_PATTERN),
  status: z.enum(SCAN_STATUSES),
  verdict: verdictSchema.nullable().describe('Null unless the status is `complete`.'),
  decision: decisionSchema.nullable(),
  filename: z.string().nullable().describe("The uploader's own text: never use it as a path."),
  created_at: z.iso.datetime(),
  subject: z.string().nullable(),
  file_hash: fileHashSchema.nullable(),
  webhook_status: webhookStatusSchema.describe(
    "`failed` if any event failed, else the latest event's status.",
  ),
  revised: z.boolean().describe('A rescan or an operator has changed the result since the scan ended.'),
  rescanned: z.boolean().describe('Malware was found in it after the scan had ended.'),
  overridden: z.boolean().describe('An operator has dismissed one of its findings.'),
  source: sourceSchema.nullable(),
  type: z.string().nullable(),
  media_type: z.string().nullable(),
  size_bytes: z.int().nullable(),
  reason: failureReasonSchema.nullable().describe('Why it failed.'),
  finding_kinds: z.array(findingKindSchema),
  checked: z
    .array(analysisNameSchema)
    .describe('The analyses that are `done`. With none, nothing was checked.'),
  has_gaps: z
    .boolean()
    .nullable()
    .describe('An analysis left something unchecked. Null where `details.gaps` is.'),
});

export const scanListSchema = z.strictObject({
  scans: z.array(listedScanSchema).describe('Newest first. A page may be short, or empty, before the end.'),
  next_cursor: z.string().nullable().describe('Null only at the end.'),
});

export const erasureReceiptSchema = z.strictObject({ status: z.literal('erasing') });

export type ScanQuery = z.infer<typeof scanQuerySchema>;
export type ListedScan = z.infer<typeof listedScanSchema>;
export type ScanList = z.infer<typeof scanListSchema>;
