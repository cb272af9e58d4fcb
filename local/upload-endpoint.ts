import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { type GetObjectCommand, PutObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import * as z from 'zod';
import { LIMITS, MB } from '../core/contract/limits';
import { SECOND_MS } from '../core/time';
import type { GatewayReply } from './rest-api';

/** fauxqs holds a PUT in memory. Whatever is longer than this is past the limit anyway, so its rest is dropped. */
export const MAX_STORED_BYTES = LIMITS.fileBytes + 56 * MB;

export const bucketCorsSchema = z.object({
  CorsConfiguration: z
    .object({
      CorsRules: z.array(
        z.object({
          AllowedOrigins: z.array(z.string()),
          AllowedMethods: z.array(z.string()),
          AllowedHeaders: z.array(z.string()),
        }),
      ),
    })
    .optional(),
});

export interface UploadTarget {
  bucket: string;
  corsRules: NonNullable<z.infer<typeof bucketCorsSchema>['CorsConfiguration']>['CorsRules'];
  /** Has the address and the credentials that the API signs with. */
  signer: S3Client;
  s3: S3Client;
}

export const s3Error = (status: number, code: string, message: string): GatewayReply => ({
  status,
  headers: { 'content-type': 'application/xml' },
  body: `<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>${code}</Code><Message>${message}</Message></Error>`,
});

/** Signs the same request again and compares, because the emulator checks neither signature nor expiry. */
export async function checkSignature(
  { signer }: UploadTarget,
  command: PutObjectCommand | GetObjectCommand,
  url: URL,
): Promise<GatewayReply | undefined> {
  const stamp = url.searchParams.get('X-Amz-Date') ?? '';
  const signingDate = new Date(
    stamp.replace(/^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z$/, '$1-$2-$3T$4:$5:$6Z'),
  );
  const expiresIn = Number(url.searchParams.get('X-Amz-Expires'));
  const expected = await getSignedUrl(signer, command as PutObjectCommand, { signingDate, expiresIn }).catch(
    () => undefined,
  );
  const sorted = ({ searchParams }: URL): string => [...searchParams].sort().join('&');
  if (!expected || sorted(new URL(expected)) !== sorted(url))
    return s3Error(403, 'SignatureDoesNotMatch', 'The signature does not match.');
  if (Date.now() > signingDate.getTime() + expiresIn * SECOND_MS)
    return s3Error(403, 'AccessDenied', 'Request has expired');
  return undefined;
}

export const keyIn = ({ bucket }: UploadTarget, url: URL): string => url.pathname.slice(`/${bucket}/`.length);

async function store(target: UploadTarget, request: IncomingMessage, url: URL): Promise<GatewayReply> {
  const key = keyIn(target, url);
  const refusal =
    request.method === 'PUT'
      ? await checkSignature(target, new PutObjectCommand({ Bucket: target.bucket, Key: key }), url)
      : s3Error(403, 'AccessDenied', 'Access Denied');
  if (refusal) return refusal;
  if (request.headers['content-length'] === undefined)
    return s3Error(411, 'MissingContentLength', 'A Content-Length header is required.');

  const ContentLength = Math.min(Number(request.headers['content-length']), MAX_STORED_BYTES);
  async function* capped() {
    let left = ContentLength;
    for await (const chunk of request as AsyncIterable<Buffer>) {
      if (left > 0) yield chunk.subarray(0, left);
      left -= chunk.length;
    }
  }
  const cut = new AbortController();
  const Body = Readable.from(capped(), { objectMode: false }).on('error', () => cut.abort());
  const { ETag = '' } = await target.s3.send(
    new PutObjectCommand({ Bucket: target.bucket, Key: key, Body, ContentLength }),
    { abortSignal: cut.signal },
  );
  return { status: 200, headers: { etag: ETag }, body: '' };
}

function corsHeaders(
  { corsRules }: UploadTarget,
  origin: string | undefined,
): Record<string, string> | undefined {
  const matches = (allowed: string): boolean => {
    const [start = '', end] = allowed.split('*');
    // Both names of the loopback address lead to this one service.
    const asked = origin?.replace('//localhost:', '//127.0.0.1:') ?? '';
    return end === undefined
      ? allowed === origin || allowed === asked
      : asked.startsWith(start) && asked.endsWith(end);
  };
  const rule = corsRules.find(({ AllowedOrigins }) => AllowedOrigins.some(matches));
  if (!origin || !rule) return undefined;
  return {
    'access-control-allow-origin': origin,
    'access-control-allow-methods': rule.AllowedMethods.join(', '),
    'access-control-allow-headers': rule.AllowedHeaders.join(', '),
  };
}

/** Stands in for S3's side of an `upload_url`. */
export async function serveUpload(
  target: UploadTarget,
  request: IncomingMessage,
  url: URL,
): Promise<GatewayReply> {
  const cors = corsHeaders(target, request.headers.origin);
  if (request.method === 'OPTIONS') {
    return cors
      ? { status: 200, headers: cors, body: '' }
      : s3Error(403, 'AccessForbidden', 'This origin is not allowed.');
  }
  const reply = await store(target, request, url).catch(() =>
    s3Error(500, 'InternalError', 'The upload was not stored.'),
  );
  await finished(request.resume()).catch(() => {});
  return { ...reply, headers: { ...reply.headers, ...cors } };
}
