import { asOutboundError, OutboundError, type SendOutbound } from '../aws/outbound-http';
import { LIMITS } from '../contract/limits';
import { SECOND_MS } from '../time';

export class TooLargeError extends Error {
  override readonly name = 'TooLargeError';
}

export interface DownloadLimits {
  bytes: number;
  totalMs: number;
  silenceMs: number;
}

export const DOWNLOAD_LIMITS: DownloadLimits = {
  bytes: LIMITS.fileBytes,
  totalMs: LIMITS.downloadSeconds * SECOND_MS,
  silenceMs: 20 * SECOND_MS,
};

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** A browser would undo these and curl would not, so no one verdict fits. Both ignore a label such as `UTF-8`. */
const COMPRESSIONS = /\b(gzip|deflate|br|zstd|compress)\b/i;

/** A header is read as Latin-1, so raw UTF-8 would be encoded twice. Browsers and curl escape its bytes as they are. */
const escapeBytes = (header: string): string =>
  header.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);

async function open(request: SendOutbound, firstUrl: string, silenceMs: number, signal: AbortSignal) {
  let url = firstUrl;
  for (let redirects = 0; ; redirects++) {
    const response = await request(url, {
      method: 'GET',
      headers: { 'accept-encoding': 'identity' },
      silenceMs,
      signal,
    });
    // Any other success, such as 206, is not the whole file.
    if (response.statusCode === 200) return response;
    response.body.destroy();
    const header = response.headers.location;
    const location = typeof header === 'string' ? escapeBytes(header) : undefined;
    if (!REDIRECTS.has(response.statusCode) || location === undefined || !URL.canParse(location, url)) {
      throw new OutboundError(`The server answered HTTP ${response.statusCode}`);
    }
    if (redirects === LIMITS.downloadRedirects) throw new OutboundError(`More than ${redirects} redirects`);
    url = new URL(location, url).href;
  }
}

/** The file's bytes as they arrive. They are counted here, because `Content-Length` may be absent. */
export async function* download(
  request: SendOutbound,
  url: string,
  limits: DownloadLimits,
): AsyncGenerator<Buffer> {
  const signal = AbortSignal.timeout(limits.totalMs);
  try {
    const { body, headers } = await open(request, url, limits.silenceMs, signal);
    if (Number(headers['content-length']) > limits.bytes) {
      body.destroy();
      throw new TooLargeError();
    }
    const compression = COMPRESSIONS.exec(String(headers['content-encoding']))?.[0];
    if (compression) {
      body.destroy();
      throw new OutboundError(`The server sends the file only with Content-Encoding: ${compression}`);
    }
    let bytes = 0;
    for await (const chunk of body as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > limits.bytes) throw new TooLargeError();
      yield chunk;
    }
  } catch (error) {
    if (error instanceof TooLargeError) throw error;
    if (signal.aborted)
      throw new OutboundError(`The download took more than ${limits.totalMs / SECOND_MS} seconds`);
    throw asOutboundError(error);
  }
}
