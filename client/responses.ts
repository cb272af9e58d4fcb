import type { ErrorCode } from '../core/contract/errors';
import { HEADERS } from '../core/contract/headers';
import type { Outputs } from '../core/contract/outputs';
import { type FailureReason, SCAN_STATUSES, VERDICTS } from '../core/contract/vocabulary';
import { ApiError, ScanFailedError, ScangateError } from './errors';
import { type HttpResponse, isFailedScanResponse } from './transport';
import type { DecidedScan, ScanResult, ScanState } from './types';

function tryParseJson(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `isExpected` looks only at what the client relies on, so a newer service may add fields. */
export function parseBody<Body>(response: HttpResponse, isExpected: (body: Body) => boolean): Body {
  const { status, headers, bytes } = response;
  if (isFailedScanResponse(response)) {
    const reason = (headers.get(HEADERS.scanReason) ?? 'engine_unavailable') as FailureReason;
    throw new ScanFailedError(headers.get(HEADERS.scanId) ?? '', reason);
  }
  const body = tryParseJson(bytes.toString());
  const code = headers.get(HEADERS.error) as ErrorCode | null;
  if (status !== 200 && typeof body?.error === 'string')
    throw new ApiError(
      status,
      code === 'key_expired' ? `${body.error}: the key has expired` : body.error,
      code,
    );
  if (status === 200 && body && isExpected(body)) return body;
  throw new ApiError(status, `An answer with status ${status} is not Scangate's. Check the base URL.`);
}

/** For an answer whose status says it all. */
export function requireStatus(response: HttpResponse, status: 202 | 204): void {
  if (response.status !== status) parseBody(response, () => false);
}

/** The safe copy gets it too, so that `isAllowed` needs nothing else. */
export function withWarning<Body extends object>(body: Body, warning: string | null) {
  const { safe_copy: copy } = (body as { outputs?: Outputs }).outputs ?? {};
  if (copy && warning) Object.assign(copy, { warning });
  return { ...body, warning };
}

export function parseScan(response: HttpResponse): ScanState & { upload_url?: string } {
  const body = parseBody<ScanState>(
    response,
    (scan) =>
      typeof scan.scan_id === 'string' && SCAN_STATUSES.includes(scan.status) && Boolean(scan.details),
  );
  return withWarning(body, response.headers.get(HEADERS.warning));
}

export const hasEnded = ({ status }: ScanState): boolean => status === 'complete' || status === 'failed';

const decisionOf = (scan: ScanState) => ('decision' in scan ? scan.decision : undefined);

/** For a scan that has ended. Anything but a known verdict is a failure. */
export function requireResult(scan: ScanState): ScanResult {
  if (scan.status === 'complete' && scan.verdict !== 'failed' && VERDICTS.includes(scan.verdict)) return scan;
  const { scan_id, details } = scan;
  const reason = details.reason ?? 'internal_error';
  throw new ScanFailedError(scan_id, reason, details.cause, details, decisionOf(scan));
}

/** For a scan that has ended. */
export function requireDecision(scan: ScanState): DecidedScan {
  if (decisionOf(scan)) return scan as DecidedScan;
  const error = new ScangateError('The scan has no decision: it had no policy');
  error.scanId = scan.scan_id;
  throw error;
}
