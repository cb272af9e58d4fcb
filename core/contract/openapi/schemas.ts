import * as z from 'zod';
import { auditEventSchema, auditPageSchema } from '../audit';
import * as details from '../details';
import { errorBodySchema } from '../errors';
import * as findings from '../findings';
import * as outputs from '../outputs';
import * as policy from '../policy';
import { scanFormSchema, scanRequestSchema } from '../requests';
import * as responses from '../responses';
import * as review from '../review';
import { erasureReceiptSchema, listedScanSchema, scanListSchema } from '../scan-list';
import { textCheckSchema, textRequestSchema } from '../text';

const SCHEMAS = {
  ScanRequest: [scanRequestSchema, 'Starts a presigned upload, or with `url` a download.'],
  ScanForm: [scanFormSchema, 'A direct upload.'],
  Scan: [responses.scanSchema, 'A scan as it stands. Only the verdict `clean` means that nothing was found.'],
  UnfinishedScan: [responses.unfinishedScanSchema, 'Not ended yet: ask again in 2 to 3 seconds.'],
  JudgedScan: [responses.judgedScanSchema, 'Ended with a result. `text` is there if text was analysed.'],
  UncheckedScan: [responses.uncheckedScanSchema, 'The file arrived, but could not be inspected.'],
  FailedScan: [responses.failedScanSchema, 'No usable file arrived, or the service itself failed.'],
  PresignedScan: [responses.presignedScanSchema, 'PUT the raw bytes to `upload_url`, with a Content-Length.'],
  ScanReceipt: [responses.scanReceiptSchema, 'An accepted scan. It never carries the result.'],
  TextRequest: [textRequestSchema, 'A text to check.'],
  TextCheck: [textCheckSchema, 'What was found in a text. Nothing of it is stored.'],
  ScanList: [scanListSchema, "One page of an account's scans."],
  ListedScan: [listedScanSchema, "A scan's identity and outcome. A member that does not apply is null."],
  ErasureReceipt: [erasureReceiptSchema, 'The erasure has been stored, and will be carried out.'],
  VirusResult: [
    findings.virusResultSchema,
    'Malware. Also has its clean shape when the analysis was skipped.',
  ],
  NsfwResult: [
    findings.nsfwResultSchema,
    'Image content. Also has its clean shape when the analysis was skipped.',
  ],
  TextResult: [findings.textResultSchema, 'Text content. Only toxicity makes `clean` false.'],
  Details: [details.detailsSchema, 'What was analysed, what was skipped, and why. Needs `?include=details`.'],
  // Generators name a member that can be null after its place, as in `DetailsSourceType0Type1`, unless it has a name.
  Analyses: [details.analysesSchema, 'How each analysis went.'],
  AnalysisStatus: [details.analysisStatusSchema, 'Whether the analysis ran.'],
  AnalysisReason: [details.analysisReasonSchema, 'Why it was skipped, or failed.'],
  PiiCounts: [details.piiCountsSchema, 'A count for each PiiType.'],
  UploadSource: [details.sourceSchema.options[0], 'A file that was sent.'],
  UrlSource: [details.sourceSchema.options[1], 'A file that was downloaded.'],
  BucketSource: [details.sourceSchema.options[2], 'An object of a guarded bucket.'],
  Verdict: [details.verdictSchema, 'Only `clean` means that nothing was found.'],
  FailureReason: [details.failureReasonSchema, 'Why a scan failed.'],
  WebhookStatus: [details.webhookStatusSchema, 'How a delivery stands.'],
  WebhookEventState: [details.webhookEventStateSchema, 'One event and its delivery.'],
  WebhookAttempt: [details.webhookAttemptSchema, 'One try at a delivery.'],
  HistoryEntry: [details.historyEntrySchema, 'The end of a scan, or a later change of its result.'],
  Finding: [findings.findingSchema, 'Something that was found, and the part that holds it.'],
  Trait: [findings.traitSchema, 'What the file or a part is or holds. It changes no verdict.'],
  Gap: [findings.gapSchema, 'A part that an analysis should have looked at, and did not.'],
  Path: [
    findings.pathSchema,
    "Names of parts from the outside in; `[]` is the file itself. They are the uploader's text, shortened if long.",
  ],
  FindingKind: [findings.findingKindSchema, 'What was found. `pii` and `secret` change no verdict.'],
  TraitName: [findings.traitNameSchema, 'What a policy can refuse in a file that is not malware.'],
  GapReason: [findings.gapReasonSchema, 'Why a part was not checked.'],
  AnalysisName: [findings.analysisNameSchema, 'Malware, images or text.'],
  PiiType: [findings.piiTypeSchema, 'The known types of personal data. Amazon Comprehend may add others.'],
  SecretType: [findings.secretTypeSchema, 'The names of findings of the kind `secret`.'],
  Policy: [policy.policySchema, 'What to do about what is found. It never changes a verdict.'],
  Condition: [findings.conditionSchema, 'A kind, or `kind:name`, which wins over its kind.'],
  Decision: [policy.decisionSchema, "What the scan's policy says about the file. Absent without a policy."],
  Action: [policy.actionSchema, 'The strictest action among the reasons.'],
  DecisionReason: [policy.reasonSchema, 'Why a file is blocked or needs review.'],
  Outputs: [outputs.outputsSchema, 'Those that the scan asked for. Download them by their names.'],
  OutputName: [outputs.outputNameSchema, 'What a scan can hand back.'],
  SafeCopy: [
    outputs.safeCopySchema,
    'A new file of what a person sees, with a verdict and a decision of its own.',
  ],
  Removed: [outputs.removedSchema, 'Something that a safe copy lacks, and the part that had it.'],
  TextOutput: [outputs.textOutputSchema, "The visible text of the file's parts, as UTF-8."],
  RefusedOutput: [outputs.refusedOutputSchema, 'An output that was not made.'],
  Download: [outputs.downloadSchema, 'An address that needs no key.'],
  ReviewRequest: [review.reviewRequestSchema, "A person's decision on one scan."],
  Review: [review.reviewSchema, 'Who decided. A later reason can have changed `decision.action` since.'],
  Preview: [review.previewSchema, 'What a reviewer is shown of a file.'],
  PreviewPart: [review.previewPartSchema, 'The file itself, or one of its parts.'],
  AuditPage: [auditPageSchema, "One page of an account's audit log."],
  AuditEvent: [auditEventSchema, 'Who did what. It holds ids, and nothing about an uploader.'],
  Usage: [responses.usageSchema, 'The current period. `scans_used` includes overage.'],
  ScanCompleteEvent: [responses.scanCompleteEventSchema, 'A scan has ended.'],
  VerdictUpdatedEvent: [responses.verdictUpdatedEventSchema, 'Replaces the earlier result of this scan.'],
  Error: [errorBodySchema, 'Why the request was refused.'],
} as const;

export type SchemaName = keyof typeof SCHEMAS;

const pointerTo = (name: string): string => `#/components/schemas/${name}`;

export const schemaRef = (name: SchemaName) => ({ $ref: pointerTo(name) });

export function componentSchemas(): Record<string, object> {
  const ids = z.registry<{ id: string }>();
  for (const [id, [schema]] of Object.entries(SCHEMAS)) ids.add(schema, { id });
  // As input, a request allows unknown fields, which the API ignores; the strict responses do not.
  const { schemas } = z.toJSONSchema(ids, { uri: pointerTo, io: 'input' });
  return Object.fromEntries(
    Object.entries(SCHEMAS).map(([name, [, description]]) => {
      const { $schema, $id, ...schema } = schemas[name] ?? {};
      return [name, { description, ...schema }];
    }),
  );
}
