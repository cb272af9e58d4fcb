import type { ServerResponse } from 'node:http';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { GetObjectCommand } from '@aws-sdk/client-s3';
import type { GatewayReply } from './rest-api';
import { checkSignature, keyIn, s3Error, type UploadTarget } from './upload-endpoint';

/** Stands in for S3's side of a download. Returns the refusal, or nothing once it has sent the file. */
export async function serveDownload(
  target: UploadTarget,
  url: URL,
  response: ServerResponse,
): Promise<GatewayReply | undefined> {
  const stated = (name: string) => url.searchParams.get(`response-${name}`) ?? undefined;
  const address = { Bucket: target.bucket, Key: keyIn(target, url) };
  const command = new GetObjectCommand({
    ...address,
    ResponseCacheControl: stated('cache-control'),
    ResponseContentDisposition: stated('content-disposition'),
    ResponseContentType: stated('content-type'),
  });
  const refusal = await checkSignature(target, command, url);
  if (refusal) return refusal;
  const object = await target.s3.send(new GetObjectCommand(address)).catch(() => undefined);
  if (!object) return s3Error(404, 'NoSuchKey', 'The specified key does not exist.');
  const headers = ['cache-control', 'content-disposition', 'content-type'].map((name) => [
    name,
    stated(name),
  ]);
  response.writeHead(200, { ...Object.fromEntries(headers), 'content-length': object.ContentLength });
  await pipeline(object.Body as Readable, response);
  return undefined;
}
