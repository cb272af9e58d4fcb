import * as z from 'zod';
import { KB, LIMITS } from './limits';
import type { KeyScope } from './vocabulary';

export const errorBodySchema = z.strictObject({ error: z.string() });

/** Every error that the API words itself. Callers match on these messages, so they never change. */
export const ERRORS = {
  invalidJson: { status: 400, message: 'Invalid JSON body' },
  invalidScanTypes: { status: 400, message: 'Invalid scan_types' },
  blankWebhookUrl: { status: 400, message: 'webhook_url is required' },
  invalidMetadata: { status: 400, message: 'metadata must be a valid JSON object' },
  missingFile: { status: 400, message: 'file is required: send it as a multipart part named "file"' },
  fileAsText: { status: 400, message: 'file must be sent as a file part, with a filename' },
  severalFiles: { status: 400, message: 'Only one file part is accepted in a request' },
  brokenMultipart: { status: 400, message: 'Malformed multipart body' },
  unsupportedContentType: {
    status: 400,
    message: 'Content-Type must be multipart/form-data or application/json',
  },
  invalidIdempotencyKey: {
    status: 400,
    message: `Idempotency-Key must have 1 to ${LIMITS.idempotencyKeyCharacters} characters`,
  },
  invalidApiKey: { status: 401, message: 'Invalid or missing API key' },
  scanNotFound: { status: 404, message: 'Scan not found' },
  routeNotFound: { status: 404, message: 'Not found' },
  methodNotAllowed: { status: 405, message: 'Method not allowed' },
  idempotencyInProgress: {
    status: 409,
    message: 'A request with this Idempotency-Key is still being accepted',
  },
  scanErased: { status: 410, message: 'The scan that this request made has been erased' },
  fileTooLarge: { status: 413, message: 'File too large for direct upload' },
  idempotencyMismatch: { status: 422, message: 'This Idempotency-Key was used with different content' },
  quotaExceeded: { status: 429, message: 'Monthly scan quota exceeded' },
  internal: { status: 500, message: 'Internal server error' },
  engineUnavailable: { status: 502, message: 'Scan engine unavailable' },
  busy: { status: 503, message: 'Service busy, try again shortly' },
} as const;

/** Those that only `POST /v1/text` has. */
export const TEXT_ERRORS = {
  textContentType: { status: 400, message: 'Content-Type must be application/json' },
  textEncoding: { status: 400, message: 'The JSON body must be UTF-8' },
  missingText: { status: 400, message: 'text is required, and must be a string' },
  invalidRedact: {
    status: 400,
    message: 'redact must be true or false, or a list of pii and secret conditions',
  },
  textEngineOff: { status: 400, message: 'This service checks no text: it has textEngine off' },
  textTooLarge: {
    status: 413,
    message: `Text too large: the limit is ${LIMITS.textRequestBytes / KB} KB. Send a longer one as a file`,
  },
} as const;

export const missingScope = (scope: KeyScope, accountId: string) =>
  ({
    status: 403,
    message: `This API key lacks the scope '${scope}'. Make a key that has it in the dashboard's Settings, or with: scangate key create ${accountId} --name NAME --scopes ${scope}`,
  }) as const;

export const RETRY_AFTER_SECONDS = 2;

export type ErrorStatus = (typeof ERRORS)[keyof typeof ERRORS]['status'] | 403;

/** A refusal whose message is meant for the caller or the operator, and is safe to show. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly status: ErrorStatus;

  constructor({ status, message }: { status: ErrorStatus; message: string }) {
    super(message);
    this.status = status;
  }

  static badRequest(message: string): Refusal {
    return new Refusal({ status: 400, message });
  }
}
