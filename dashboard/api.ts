import { PAGE_HEADER } from '../core/contract/dashboard';
import type { ErrorCode } from '../core/contract/errors';
import { HEADERS } from '../core/contract/headers';
import { LIMITS } from '../core/contract/limits';
import type { Scan } from '../core/contract/responses';
import { plainRefusal } from './plain-messages';

/** What `/v1` is under, with its stage or base path. Only the browser knows that behind every kind of proxy. */
export const BASE_URL = location.origin + location.pathname.replace(/\/dashboard\/?$/, '');

export const SIGNED_OUT_EVENT = 'signed-out';

export class RequestError extends Error {
  /** `status` is 0 when there was no response. */
  constructor(
    message: string,
    readonly status = 0,
    readonly body?: unknown,
    readonly code?: ErrorCode,
  ) {
    super(message);
  }

  /** Its answer was lost, or the service failed midway. */
  get mayHaveActed(): boolean {
    return this.status === 0 || this.status >= 500;
  }

  /** A 429 without a code of ours is a proxy's throttling. */
  get isRetryable(): boolean {
    return this.mayHaveActed || (this.status === 429 && !this.code);
  }

  get isOverQuota(): boolean {
    return this.code === 'quota_exceeded';
  }
}

/** For a deletion. What is gone already went by a try whose answer was lost, or in another tab. */
export function unlessGone(error: RequestError): void {
  if (error.status !== 404) throw error;
}

let currentAccountId: string | undefined;

export function setCurrentAccount(accountId: string | undefined): void {
  currentAccountId = accountId;
}

/** What an upload adds to a request. It has no time limit: its sender watches the progress. */
export interface Transfer {
  signal: AbortSignal;
  onProgress(fraction: number): void;
  headers?: Record<string, string>;
}

/** By then the gateway has answered, or the connection is dead. */
const ANSWER_MS = (LIMITS.gatewaySeconds + 5) * 1000;

/** XMLHttpRequest, because `fetch` does not report an upload's progress. */
export function sendXhr(
  method: string,
  url: string,
  headers: Record<string, string>,
  body?: XMLHttpRequestBodyInit,
  transfer?: Transfer,
): Promise<XMLHttpRequest> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    for (const [name, value] of Object.entries({ ...headers, ...transfer?.headers }))
      request.setRequestHeader(name, value);
    if (transfer) {
      transfer.signal.throwIfAborted();
      transfer.signal.addEventListener('abort', () => request.abort());
      request.upload.onprogress = ({ loaded, total }) => transfer.onProgress(total ? loaded / total : 1);
    } else request.timeout = ANSWER_MS;
    request.onloadend = () =>
      request.status ? resolve(request) : reject(new RequestError('The service could not be reached'));
    request.send(body);
  });
}

function errorOf(response: XMLHttpRequest): RequestError {
  const { status, responseText } = response;
  const code = response.getResponseHeader(HEADERS.error) as ErrorCode;
  try {
    const body = JSON.parse(responseText);
    return new RequestError(plainRefusal(code, body.error.toString()), status, body, code);
  } catch {
    return new RequestError(`The service answered with HTTP ${status}`, status);
  }
}

async function send(
  method: string,
  path: string,
  body?: object,
  transfer?: Transfer,
): Promise<XMLHttpRequest> {
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await sendXhr(
    method,
    `${BASE_URL}/dashboard/${path}`,
    { [PAGE_HEADER]: currentAccountId ?? 'none', ...(isJson && { 'content-type': 'application/json' }) },
    isJson ? JSON.stringify(body) : (body as FormData | undefined),
    transfer,
  );
  if (response.status < 300) return response;
  const error = errorOf(response);
  // The event has the account read again, which must not start another round.
  if (error.status === 401 && currentAccountId && path !== 'account')
    dispatchEvent(new Event(SIGNED_OUT_EVENT));
  throw error;
}

export async function call<T>(method: string, path: string, body?: object, transfer?: Transfer): Promise<T> {
  const { status, responseText } = await send(method, path, body, transfer);
  return status === 204 ? (undefined as T) : JSON.parse(responseText);
}

export interface ScanResponse {
  scan: Scan;
  /** As it was sent, because parsing rounds 64-bit integers in the metadata. */
  json: string;
  warning: string | null;
}

export async function readScan(scanId: string): Promise<ScanResponse> {
  const response = await send('GET', `v1/scan/${encodeURIComponent(scanId)}?include=details`);
  const json = response.responseText;
  return { scan: JSON.parse(json), json, warning: response.getResponseHeader(HEADERS.warning) };
}
