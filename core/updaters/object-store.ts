import {
  DeleteObjectCommand,
  GetObjectCommand,
  NoSuchKey,
  PutObjectCommand,
  paginateListObjectsV2,
  type S3Client,
} from '@aws-sdk/client-s3';
import { type Body, bodyOf } from '../aws/save-body';

/** Where sets are kept: the definitions bucket, or for `scan --local` a folder. A reader never sees half an object. */
export interface ObjectStore {
  put(key: string, content: string | Buffer): Promise<void>;
  /** Undefined if there is none. */
  get(key: string): Promise<Body | undefined>;
  list(prefix: string): AsyncIterable<{ key: string; modifiedAt: number }>;
  delete(key: string): Promise<void>;
}

export const bucketObjects = (s3: S3Client, Bucket: string): ObjectStore => ({
  async put(Key, Body) {
    await s3.send(new PutObjectCommand({ Bucket, Key, Body }));
  },
  get: (Key) =>
    s3.send(new GetObjectCommand({ Bucket, Key })).then(bodyOf, (error: unknown) => {
      if (!(error instanceof NoSuchKey)) throw error;
      return undefined;
    }),
  async *list(Prefix) {
    for await (const { Contents = [] } of paginateListObjectsV2({ client: s3 }, { Bucket, Prefix }))
      for (const { Key = '', LastModified } of Contents) yield { key: Key, modifiedAt: Number(LastModified) };
  },
  async delete(Key) {
    await s3.send(new DeleteObjectCommand({ Bucket, Key }));
  },
});
