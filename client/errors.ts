import type { ScanDetails } from '../core/contract/details';
import type { ErrorCode } from '../core/contract/errors';
import type { Gap } from '../core/contract/findings';
import type { Decision } from '../core/contract/policy';
import type { FailureReason } from '../core/contract/vocabulary';

/** What the client's own errors extend. An abort rejects with its signal's reason instead. */
export class ScangateError extends Error {
  override name = 'ScangateError';
  /** Set once the service has accepted the scan, so that it can be followed up with `wait`. */
  scanId: string | undefined;
}

/** The API or the upload address refused the request, or answered with something that is not Scangate's. */
export class ApiError extends ScangateError {
  override name = 'ApiError';

  constructor(
    readonly status: number,
    message: string,
    /** Such as `key_expired`. Null if the answer was not the API's. */
    readonly code: ErrorCode | null = null,
  ) {
    super(message);
  }
}

/** No response came, on any attempt. */
export class ConnectionError extends ScangateError {
  override name = 'ConnectionError';
}

/** The file could not be read, changed while it was sent, or is larger than 200 MB. */
export class FileError extends ScangateError {
  override name = 'FileError';
}

/** The scan ended without checking the file. Treat the file as unsafe. */
export class ScanFailedError extends ScangateError {
  override name = 'ScanFailedError';
  /** Which parts were not checked, and why. Null if the file was never opened, or the service did not say. */
  readonly gaps: Gap[] | null;

  constructor(
    scanId: string,
    readonly reason: FailureReason,
    explanation?: string,
    /** Null after a 502, which has none: `get(scanId)` reads them. */
    readonly details: ScanDetails | null = null,
    /** Set when `wait` throws for a scan that has a policy. */
    readonly decision: Decision | null = null,
  ) {
    super(`The file could not be checked: ${reason}${explanation ? ` (${explanation})` : ''}`);
    this.scanId = scanId;
    this.gaps = details?.gaps ?? null;
  }
}

/** The delivery is not signed with this secret, or is more than five minutes old. */
export class WebhookError extends ScangateError {
  override name = 'WebhookError';
}
