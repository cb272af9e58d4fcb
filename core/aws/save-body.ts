import { createHash } from 'node:crypto';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { type Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { GetObjectCommandOutput } from '@aws-sdk/client-s3';

/** Writes at once: for one chunk from the network, a trip to the thread pool costs more than the write does. */
class HashedFile extends Writable {
  readonly hash = createHash('sha256');
  bytesWritten = 0;

  constructor(private readonly file: number) {
    super();
  }

  override _write(chunk: Buffer, _encoding: string, done: (error?: Error) => void): void {
    try {
      writeFileSync(this.file, chunk);
    } catch (error) {
      done(error as Error);
      return;
    }
    this.hash.update(chunk);
    this.bytesWritten += chunk.length;
    done();
  }
}

export interface Body {
  stream: Readable;
  sizeBytes: number | undefined;
}

export const bodyOf = (object: GetObjectCommandOutput): Body => ({
  stream: object.Body as Readable,
  sizeBytes: object.ContentLength,
});

/** Streams a body to disk, and hashes it on the way so that it is not read a second time. */
export async function saveBody(
  { stream: body, sizeBytes }: Body,
  path: string,
  signal?: AbortSignal,
): Promise<{ hash: string; sizeBytes: number }> {
  let file: number | undefined;
  try {
    file = openSync(path, 'w');
    const output = new HashedFile(file);
    await pipeline(body, output, { signal });
    if (output.bytesWritten !== sizeBytes) throw new Error('A stored file was not read to its end');
    return { hash: output.hash.digest('hex'), sizeBytes: output.bytesWritten };
  } catch (error) {
    body.destroy();
    throw error;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
