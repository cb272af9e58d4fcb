import type { Readable } from 'node:stream';
import {
  type DeleteMarkerEntry,
  DeleteObjectTaggingCommand,
  GetBucketNotificationConfigurationCommand,
  GetBucketVersioningCommand,
  GetObjectCommand,
  GetObjectTaggingCommand,
  HeadObjectCommand,
  ListObjectVersionsCommand,
  PutObjectTaggingCommand,
  type S3Client,
  S3ServiceException,
} from '@aws-sdk/client-s3';
import { bodyOf, saveBody } from '../aws/save-body';
import { isTransient } from '../aws/transient-errors';
import { LIMITS } from '../contract/limits';
import type { ScanFailure } from '../contract/vocabulary';
import { SECOND_MS } from '../time';
import type { ListedVersion, ObjectAddress, ObjectVersion } from './object';
import type { KeyHistory } from './promotion/versions';
import type { Tags } from './tags';

/** S3 has the object, and will not serve this request for it however often it is asked. */
export class UnreadableObjectError extends Error {
  override readonly name = 'UnreadableObjectError';

  constructor(readonly reason: ScanFailure) {
    super(`S3 does not serve the object: ${reason}`);
  }
}

/** For `catch`, where a refusal is as good as no object. */
export function unlessUnreadable(error: unknown): undefined {
  if (!(error instanceof UnreadableObjectError)) throw error;
}

/** Not found, a delete marker, and another ETag than the one asked for. */
const GONE = [404, 405, 412];

/** Faults of the function's own credentials or clock, which pass. */
const NOT_THE_OBJECT = /Token|Skewed|Signature|AccessKeyId/;

/** Resolves to undefined if the object is gone. The answer to a HEAD has no body, and so only a status. */
function ifThere<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error: unknown) => {
    if (!(error instanceof S3ServiceException) || isTransient(error) || NOT_THE_OBJECT.test(error.name))
      throw error;
    const status = error.$metadata.httpStatusCode ?? 0;
    if (GONE.includes(status)) return undefined;
    if (error.name === 'InvalidObjectState') throw new UnreadableObjectError('archived');
    if (error.name === 'InvalidRequest' && /encrypt/i.test(error.message))
      throw new UnreadableObjectError('customer_key');
    throw status === 400 || status === 403 ? new UnreadableObjectError('access_denied') : error;
  });
}

const addressOf = ({ bucket, key, versionId }: ObjectAddress) => ({
  Bucket: bucket,
  Key: key,
  VersionId: versionId,
});

/** A listing has milliseconds where a header has none. */
const factsOf = (object: { ETag?: string; LastModified?: Date }) => ({
  etag: object.ETag?.replaceAll('"', '') ?? '',
  modifiedAt: object.LastModified && Math.floor(object.LastModified.getTime() / SECOND_MS) * SECOND_MS,
});

/** As S3 encodes keys: a space is a plus sign. */
export const decodeKey = (encoded: string): string =>
  new URLSearchParams(`key=${encoded.replaceAll('&', '%26')}`).get('key') ?? encoded;

export type ListMarker = Pick<ObjectAddress, 'key' | 'versionId'>;

/** Objects in other people's buckets. It reads and tags them, and never writes or deletes one. */
export class GuardedBuckets {
  constructor(private readonly s3: S3Client) {}

  async head(address: ObjectAddress): Promise<ObjectVersion | undefined> {
    const ask = (VersionId: string | undefined) =>
      ifThere(this.s3.send(new HeadObjectCommand({ ...addressOf(address), VersionId })));
    // Not every S3 takes the id "null" without versioning, where the latest version is that one anyway.
    const isNull = address.versionId === 'null';
    let head = await ask(isNull ? undefined : address.versionId);
    if (isNull && head?.VersionId && head.VersionId !== 'null') head = await ask('null');
    // It may lie under a delete marker.
    else if (isNull && !head) head = await ask('null').catch(unlessUnreadable);
    const { bucket, key, versionId = head?.VersionId } = address;
    return head && { bucket, key, versionId, ...factsOf(head), sizeBytes: head.ContentLength };
  }

  /** Streams the object to disk, hashing it on the way. Undefined if it is gone, or has been overwritten. */
  async download(version: ObjectVersion, path: string, signal: AbortSignal) {
    if ((version.sizeBytes ?? 0) > LIMITS.objectBytes) throw new UnreadableObjectError('file_too_large');
    const IfMatch = version.etag ? `"${version.etag}"` : undefined;
    const request = new GetObjectCommand({ ...addressOf(version), IfMatch });
    const object = await ifThere(this.s3.send(request, { abortSignal: signal }));
    if (!object) return undefined;
    if ((object.ContentLength ?? 0) <= LIMITS.objectBytes) return saveBody(bodyOf(object), path, signal);
    (object.Body as Readable).destroy();
    throw new UnreadableObjectError('file_too_large');
  }

  async readTags(address: ObjectAddress): Promise<Tags | undefined> {
    const answer = await ifThere(this.s3.send(new GetObjectTaggingCommand(addressOf(address))));
    return answer && new Map(answer.TagSet?.map(({ Key = '', Value = '' }) => [Key, Value]));
  }

  /** Replaces the whole set. False if the object is gone. */
  async writeTags(address: ObjectAddress, tags: Tags): Promise<boolean> {
    const Tagging = { TagSet: [...tags].map(([Key, Value]) => ({ Key, Value })) };
    const request =
      tags.size > 0
        ? this.s3.send(new PutObjectTaggingCommand({ ...addressOf(address), Tagging }))
        : this.s3.send(new DeleteObjectTaggingCommand(addressOf(address)));
    return (await ifThere(request)) !== undefined;
  }

  async isVersioned(Bucket: string): Promise<boolean> {
    return (await this.s3.send(new GetBucketVersioningCommand({ Bucket }))).Status === 'Enabled';
  }

  /** Of one key. Its newest thousand writes come before those of any longer key. */
  async historyOf({ bucket, key }: ObjectAddress): Promise<KeyHistory> {
    const page = await this.s3.send(
      new ListObjectVersionsCommand({ Bucket: bucket, Prefix: key, EncodingType: 'url' }),
    );
    const writesIn = (entries: (DeleteMarkerEntry & { ETag?: string })[] = []) =>
      entries
        .filter(({ Key = '' }) => (page.EncodingType === 'url' ? decodeKey(Key) : Key) === key)
        .map((entry) => {
          const { etag, modifiedAt = 0 } = factsOf(entry);
          return {
            versionId: entry.VersionId ?? 'null',
            etag,
            modifiedAt,
            isLatest: entry.IsLatest === true,
          };
        });
    return { versions: writesIn(page.Versions), markers: writesIn(page.DeleteMarkers) };
  }

  async sendsEvents(Bucket: string): Promise<boolean> {
    const answer = await this.s3.send(new GetBucketNotificationConfigurationCommand({ Bucket }));
    return answer.EventBridgeConfiguration !== undefined;
  }

  /** One page, without its delete markers. `next` is undefined after the last. */
  async list(
    bucket: string,
    prefix: string,
    after: ListMarker | undefined,
  ): Promise<{ versions: ListedVersion[]; next: ListMarker | undefined }> {
    const page = await this.s3.send(
      new ListObjectVersionsCommand({
        Bucket: bucket,
        Prefix: prefix,
        KeyMarker: after?.key,
        VersionIdMarker: after?.versionId,
        // XML cannot hold every character that a key can.
        EncodingType: 'url',
      }),
    );
    const keyOf = (key = '') => (page.EncodingType === 'url' ? decodeKey(key) : key);
    return {
      versions: (page.Versions ?? []).map((version) => ({
        bucket,
        key: keyOf(version.Key),
        versionId: version.VersionId,
        ...factsOf(version),
        sizeBytes: version.Size,
        storageClass: version.StorageClass,
      })),
      next: page.IsTruncated
        ? { key: keyOf(page.NextKeyMarker), versionId: page.NextVersionIdMarker || undefined }
        : undefined,
    };
  }
}
