import * as z from 'zod';
import { KB, LIMITS } from './limits';
import type { KeyScope } from './vocabulary';

export const errorBodySchema = z.strictObject({ error: z.string() });

/** Every error that the API words itself. Callers match on these messages, so they never change. */
export const ERRORS = {
  invalidJson: { status: 400, code: 'invalid_json', message: 'Invalid JSON body' },
  invalidScanTypes: { status: 400, code: 'invalid_scan_types', message: 'Invalid scan_types' },
  blankWebhookUrl: { status: 400, code: 'blank_webhook_url', message: 'webhook_url is required' },
  invalidMetadata: { status: 400, code: 'invalid_metadata', message: 'metadata must be a valid JSON object' },
  missingFile: {
    status: 400,
    code: 'missing_file',
    message: 'file is required: send it as a multipart part named "file"',
  },
  fileAsText: {
    status: 400,
    code: 'file_as_text',
    message: 'file must be sent as a file part, with a filename',
  },
  severalFiles: {
    status: 400,
    code: 'several_files',
    message: 'Only one file part is accepted in a request',
  },
  brokenMultipart: { status: 400, code: 'broken_multipart', message: 'Malformed multipart body' },
  unsupportedContentType: {
    status: 400,
    code: 'unsupported_content_type',
    message: 'Content-Type must be multipart/form-data or application/json',
  },
  invalidIdempotencyKey: {
    status: 400,
    code: 'invalid_idempotency_key',
    message: `Idempotency-Key must have 1 to ${LIMITS.idempotencyKeyCharacters} characters`,
  },
  invalidApiKey: { status: 401, code: 'invalid_api_key', message: 'Invalid or missing API key' },
  keyExpired: { status: 401, code: 'key_expired', message: 'Invalid or missing API key' },
  scanNotFound: { status: 404, code: 'scan_not_found', message: 'Scan not found' },
  routeNotFound: { status: 404, code: 'route_not_found', message: 'Not found' },
  methodNotAllowed: { status: 405, code: 'method_not_allowed', message: 'Method not allowed' },
  idempotencyInProgress: {
    status: 409,
    code: 'idempotency_in_progress',
    message: 'A request with this Idempotency-Key is still being accepted',
  },
  scanErased: {
    status: 410,
    code: 'scan_erased',
    message: 'The scan that this request made has been erased',
  },
  fileTooLarge: { status: 413, code: 'file_too_large', message: 'File too large for direct upload' },
  idempotencyMismatch: {
    status: 422,
    code: 'idempotency_mismatch',
    message: 'This Idempotency-Key was used with different content',
  },
  quotaExceeded: { status: 429, code: 'quota_exceeded', message: 'Monthly scan quota exceeded' },
  internal: { status: 500, code: 'internal', message: 'Internal server error' },
  engineUnavailable: { status: 502, code: 'engine_unavailable', message: 'Scan engine unavailable' },
  busy: { status: 503, code: 'busy', message: 'Service busy, try again shortly' },
} as const;

/** Those that only `POST /v1/text` has. */
export const TEXT_ERRORS = {
  textContentType: {
    status: 400,
    code: 'text_content_type',
    message: 'Content-Type must be application/json',
  },
  textEncoding: { status: 400, code: 'text_encoding', message: 'The JSON body must be UTF-8' },
  missingText: { status: 400, code: 'missing_text', message: 'text is required, and must be a string' },
  invalidRedact: {
    status: 400,
    code: 'invalid_redact',
    message: 'redact must be true or false, or a list of pii and secret conditions',
  },
  textEngineOff: {
    status: 400,
    code: 'text_engine_off',
    message: 'This service checks no text: it has textEngine off',
  },
  textTooLarge: {
    status: 413,
    code: 'text_too_large',
    message: `Text too large: the limit is ${LIMITS.textRequestBytes / KB} KB. Send a longer one as a file`,
  },
} as const;

/** Those that only `GET /v1/scan/{id}/files/{name}` has. */
export const FILE_ERRORS = {
  noSuchFile: {
    status: 404,
    code: 'file_not_found',
    message: 'The scan has no such file: it was not asked for, was refused, or lies in a guarded bucket',
  },
  scanNotEnded: { status: 409, code: 'scan_not_ended', message: 'The scan has not ended yet' },
  fileWithheld: {
    status: 409,
    code: 'file_withheld',
    message: "The scan's result does not allow this file to be handed out",
  },
  fileGone: { status: 410, code: 'file_gone', message: 'The file is no longer kept' },
} as const;

const conflict = <Code extends string>(code: Code, message: string) => ({
  status: 409 as const,
  code,
  message,
});

export const REVIEW_ERRORS = {
  noPolicy: conflict('no_policy', 'The scan has no policy, and so no decision to review'),
  notReviewed: conflict('not_reviewed', 'The scan has no review to undo'),
  malware: conflict(
    'malware_found',
    "A review cannot allow malware. A false positive takes an operator's override",
  ),
  neverRead: conflict('file_not_read', 'A review cannot allow a file that never reached the scanner'),
  scanReplaced: conflict('scan_replaced', 'This object has been scanned again. Review its newer scan'),
  tooManyChanges: conflict('too_many_changes', "This scan's decision has been changed too often"),
  previewFailed: { status: 502, code: 'preview_failed', message: 'The preview could not be made. Try again' },
} as const;

export const missingRole = (role: string) =>
  ({
    status: 403,
    code: 'missing_role',
    message: `As a ${role}, you may not do this. Ask an admin of the account`,
  }) as const;

/** The same request can succeed a little later. */
export const PASSING_CONFLICTS: string[] = [ERRORS.idempotencyInProgress.code, FILE_ERRORS.scanNotEnded.code];

export const missingScope = (scope: KeyScope, accountId: string) =>
  ({
    status: 403,
    code: 'missing_scope',
    message: `This API key lacks the scope '${scope}'. Make a key that has it in the dashboard's Settings, or with: scangate key create ${accountId} --name NAME --scopes ${scope}`,
  }) as const;

export const RETRY_AFTER_SECONDS = 2;

/** Of the errors whose message is made for the occasion. */
const OTHER_CODES = [
  'invalid_request',
  'invalid_url',
  'invalid_webhook_url',
  'invalid_subject',
  'invalid_filename',
  'invalid_cursor',
  'invalid_time_range',
  'invalid_outputs',
  'invalid_policy',
  'unknown_policy',
  'policy_needs_virus_scan',
  'policy_needs_content_scan',
  'missing_scope',
  'missing_role',
  'invalid_review',
  'already_reviewed',
  'member_not_found',
  'gateway_error',
  'account_not_found',
  'key_not_found',
  'no_webhook',
  'too_many_rotations',
  'not_signed_in',
  'foreign_page',
] as const;

/** The values of `x-scangate-error`. */
export const ERROR_CODES = [
  ...[...Object.values({ ...ERRORS, ...TEXT_ERRORS, ...FILE_ERRORS, ...REVIEW_ERRORS })].map(
    ({ code }) => code,
  ),
  ...OTHER_CODES,
];

export type ErrorCode = (typeof ERROR_CODES)[number];
export type ErrorStatus = (typeof ERRORS)[keyof typeof ERRORS]['status'] | 403;

/** A refusal whose message is meant for the caller or the operator, and is safe to show. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly status: ErrorStatus;
  readonly code: ErrorCode;

  constructor({ status, code, message }: { status: ErrorStatus; code: ErrorCode; message: string }) {
    super(message);
    this.status = status;
    this.code = code;
  }

  static badRequest(message: string, code: ErrorCode = 'invalid_request'): Refusal {
    return new Refusal({ status: 400, code, message });
  }
}
