import { setTimeout as sleep } from 'node:timers/promises';
import { HEADERS } from '../core/contract/headers';
import { KB } from '../core/contract/limits';
import { ConnectionError, FileError } from './errors';
import type { ScanOptions } from './types';

const CHUNK_BYTES = 256 * KB;
const MAX_DELAY_MS = 30_000;

export interface HttpRequest extends Pick<ScanOptions, 'signal'> {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: Blob;
  onSent?(bytes: number): void;
}

export interface HttpResponse {
  status: number;
  headers: Headers;
  bytes: Buffer;
}

/** Rejects with the signal's own reason, as `fetch` does. */
export const delay = (ms: number, signal: AbortSignal | undefined): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());

/** Reads a slice only when the socket wants one, which keeps memory flat and progress true. */
function chunksOf(
  body: Blob,
  onSent: HttpRequest['onSent'],
  onError: (error: unknown) => never,
): ReadableStream {
  let offset = 0;
  async function pull(controller: ReadableStreamDefaultController): Promise<void> {
    onSent?.(offset);
    if (offset === body.size) return controller.close();
    const chunk = await body
      .slice(offset, offset + CHUNK_BYTES)
      .arrayBuffer()
      .catch((cause: unknown) => {
        throw new FileError('The file changed or disappeared while it was being sent', { cause });
      });
    offset += chunk.byteLength;
    controller.enqueue(new Uint8Array(chunk));
  }
  return new ReadableStream({ pull: (controller) => pull(controller).catch(onError) }, { highWaterMark: 0 });
}

async function attempt({
  method,
  url,
  headers,
  body,
  onSent,
  signal,
}: HttpRequest): Promise<HttpResponse | ConnectionError> {
  let bodyError: unknown;
  const onError = (error: unknown): never => {
    bodyError = error;
    throw error;
  };
  try {
    const response = await fetch(url, {
      method,
      // Without a length a stream is sent chunked, which S3 refuses.
      headers: body ? { ...headers, 'content-length': `${body.size}` } : headers,
      body: body && chunksOf(body, onSent, onError),
      duplex: 'half',
      signal,
      // A redirect would take the key elsewhere. With these three, fetch also keeps no copy of the body for one.
      redirect: 'error',
      credentials: 'omit',
      window: null,
    });
    return {
      status: response.status,
      headers: response.headers,
      bytes: Buffer.from(await response.arrayBuffer()),
    };
  } catch (error) {
    signal?.throwIfAborted();
    if (bodyError) throw bodyError;
    const { code, message } = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
    return new ConnectionError(`No answer from ${new URL(url).origin} (${code ?? message})`, {
      cause: error,
    });
  }
}

/** A 502 that names a scan is that scan's end. One that names none comes from a gateway, as a 503 does. */
export const isFailedScanResponse = ({ status, headers }: HttpResponse): boolean =>
  status === 502 && headers.has(HEADERS.scanId);

const isRetryable = ({ headers }: HttpRequest, response: HttpResponse): boolean =>
  (response.status === 409 && HEADERS.idempotencyKey in headers) ||
  (response.status >= 500 && !isFailedScanResponse(response));

/** Repeats the very same request, so a submission keeps its Idempotency-Key. */
export async function send(request: HttpRequest, retries: number): Promise<HttpResponse> {
  for (let tries = 0; ; tries++) {
    const outcome = await attempt(request);
    const isLast = !(tries < retries);
    if (outcome instanceof ConnectionError) {
      if (isLast) throw outcome;
    } else if (isLast || !isRetryable(request, outcome)) return outcome;
    const retryAfterMs =
      outcome instanceof Error ? 0 : Number(outcome.headers.get('retry-after')) * 1000 || 0;
    // The default's seven delays outlast the 35 seconds for which a crashed request can hold its key.
    const backoffMs = 300 * 2 ** tries * (1 + Math.random() / 4);
    await delay(Math.min(Math.max(retryAfterMs, backoffMs), MAX_DELAY_MS), request.signal);
  }
}
