import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  NoSuchKey,
  NotFound,
  PutObjectCommand,
  type S3Client,
} from '@aws-sdk/client-s3';
import { sha256 } from '../accounts/secrets';
import { bodyOf, saveBody } from '../aws/save-body';
import { KB } from '../contract/limits';
import { fileKey, outputKey, uploadKey } from '../wiring/bucket-layout';

export interface Upload {
  sizeBytes: number;
  etag: string | undefined;
}

export interface FileSource {
  scanId: string;
  upload?: Upload;
}

export class FileStore {
  constructor(
    readonly s3: S3Client,
    readonly bucket: string,
  ) {}

  /** `hash` is the bytes' SHA-256. The signature covers it and S3 checks it, so the SDK need not hash them again. */
  async put(scanId: string, bytes: Uint8Array, hash = sha256(bytes)): Promise<void> {
    const request = new PutObjectCommand({ Bucket: this.bucket, Key: fileKey(scanId), Body: bytes });
    request.middlewareStack.add(
      (next) => (call) => {
        (call.request as { headers: Record<string, string> }).headers['x-amz-content-sha256'] = hash;
        return next(call);
      },
      { step: 'build' },
    );
    await this.s3.send(request);
  }

  /** What has been PUT to the scan's `upload_url`, if anything. */
  findUpload(scanId: string): Promise<Upload | undefined> {
    return this.head(uploadKey(scanId));
  }

  async has(key: string): Promise<boolean> {
    return (await this.head(key)) !== undefined;
  }

  async putText(Key: string, Body: string): Promise<void> {
    await this.s3.send(new PutObjectCommand({ Bucket: this.bucket, Key, Body }));
  }

  async readText(Key: string): Promise<string | undefined> {
    const object = await this.s3
      .send(new GetObjectCommand({ Bucket: this.bucket, Key }))
      .catch((error: unknown) => {
        if (!(error instanceof NoSuchKey)) throw error;
      });
    return object ? object.Body?.transformToString() : undefined;
  }

  /** The SDK cannot repeat a stream, so it is the caller who tries again. */
  async putFromDisk(
    Key: string,
    { path, sizeBytes, hash }: { path: string; sizeBytes: number; hash: string },
    signal: AbortSignal,
  ): Promise<void> {
    // The default chunks take three times the processor time.
    const Body = createReadStream(path, { highWaterMark: 256 * KB });
    const request = new PutObjectCommand({
      Bucket: this.bucket,
      Key,
      Body,
      ContentLength: sizeBytes,
      ChecksumSHA256: Buffer.from(hash, 'hex').toString('base64'),
    });
    const unreadable = once(Body, 'error').then(([error]) => Promise.reject(error));
    await Promise.race([this.s3.send(request, { abortSignal: signal }), unreadable]).finally(() =>
      Body.destroy(),
    );
  }

  /**
   * Streams a scan's bytes to disk, hashing them on the way. Undefined if they are gone.
   * Given an upload, it reads that instead, and fails if it has been replaced since it was measured.
   */
  async download(
    { scanId, upload }: FileSource,
    path: string,
    signal: AbortSignal,
  ): Promise<{ hash: string; sizeBytes: number } | undefined> {
    const Key = upload ? uploadKey(scanId) : fileKey(scanId);
    const request = new GetObjectCommand({ Bucket: this.bucket, Key, IfMatch: upload?.etag });
    const object = await this.s3.send(request, { abortSignal: signal }).catch((error: unknown) => {
      // A scanner may not list the bucket, so S3 denies it what is missing.
      if (!(error instanceof NoSuchKey) && (error as Error).name !== 'AccessDenied') throw error;
    });
    return object ? saveBody(bodyOf(object), path, signal) : undefined;
  }

  deleteFile(scanId: string): Promise<void> {
    return this.delete(fileKey(scanId));
  }

  deleteUpload(scanId: string): Promise<void> {
    return this.delete(uploadKey(scanId));
  }

  deleteOutput(scanId: string, hash: string): Promise<void> {
    return this.delete(outputKey(scanId, hash));
  }

  private async head(Key: string): Promise<Upload | undefined> {
    try {
      const head = await this.s3.send(new HeadObjectCommand({ Bucket: this.bucket, Key }));
      return { sizeBytes: head.ContentLength ?? 0, etag: head.ETag };
    } catch (error) {
      if (error instanceof NotFound) return undefined;
      throw error;
    }
  }

  private async delete(Key: string): Promise<void> {
    await this.s3.send(new DeleteObjectCommand({ Bucket: this.bucket, Key }));
  }
}
