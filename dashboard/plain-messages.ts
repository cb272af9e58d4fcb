// The API words its messages for programmers. These are the words for the page's own controls.
import type { ErrorCode } from '../core/contract/errors';

const MESSAGES: Partial<Record<ErrorCode, string>> = {
  invalid_time_range: 'The From date must not be after the To date',
  invalid_cursor: 'This link to a page of the list is incomplete, or no longer works',
  idempotency_in_progress: 'The earlier try is still being accepted. Retry in a moment',
  idempotency_mismatch: 'The file has changed since the earlier try',
  quota_exceeded: "The free plan's scans for the month were used up",
  no_webhook: 'This scan was submitted without a webhook URL',
  policy_needs_virus_scan: 'A policy needs the malware check. Turn it on under Options',
  policy_needs_content_scan: 'This policy needs the content checks. Turn them on under Options',
};

/** These errors begin with the name of their field. */
const FIELDS: Partial<Record<ErrorCode, string>> = {
  invalid_webhook_url: 'The webhook URL',
  invalid_url: 'The URL',
  invalid_subject: 'The subject',
  invalid_filename: 'The file name',
};

export const plainRefusal = (code: ErrorCode, message: string): string =>
  MESSAGES[code] ?? message.replace(/^\w+/, (name) => FIELDS[code] ?? name);

/** Why a download or a webhook attempt failed, without the code that ends it, such as `(UND_ERR_SOCKET)`. */
export const plainCause = (cause: string): string => cause.replace(/ \(\w+\)$/, '');
