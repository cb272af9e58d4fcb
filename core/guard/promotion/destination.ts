import {
  CopyObjectCommand,
  DeleteObjectCommand,
  HeadObjectCommand,
  NotFound,
  type S3Client,
} from '@aws-sdk/client-s3';
import { TAG_KEYS } from '../../contract/guard';
import type { ObjectAddress } from '../object';
import type { Origin } from './versions';

const METADATA = {
  scanId: TAG_KEYS.scanId,
  versionId: 'scangate-version-id',
  modifiedAt: 'scangate-modified-at',
};

export type Place = Pick<ObjectAddress, 'bucket' | 'key'>;

/** The buckets that allowed objects are written to. Each object's metadata says what it was made from. */
export class Destinations {
  constructor(private readonly s3: S3Client) {}

  /** Undefined if there is no object, or somebody else wrote it. */
  async originOf({ bucket: Bucket, key: Key }: Place): Promise<Origin | undefined> {
    const head = await this.s3.send(new HeadObjectCommand({ Bucket, Key })).catch((error: unknown) => {
      if (!(error instanceof NotFound)) throw error;
    });
    const read = (name: keyof Origin) => head?.Metadata?.[METADATA[name]] ?? '';
    const origin = {
      scanId: read('scanId'),
      versionId: read('versionId'),
      modifiedAt: Number(read('modifiedAt')),
    };
    return origin.versionId ? origin : undefined;
  }

  /** The uploader's headers, metadata and tags stay behind. */
  async write(place: Place, source: ObjectAddress & { etag?: string }, ContentType: string, origin: Origin) {
    const path = [source.bucket, ...source.key.split('/')].map(encodeURIComponent).join('/');
    await this.s3.send(
      new CopyObjectCommand({
        Bucket: place.bucket,
        Key: place.key,
        CopySource: source.versionId ? `${path}?versionId=${encodeURIComponent(source.versionId)}` : path,
        CopySourceIfMatch: source.etag && `"${source.etag}"`,
        ContentType,
        MetadataDirective: 'REPLACE',
        TaggingDirective: 'REPLACE',
        Metadata: {
          [METADATA.scanId]: origin.scanId,
          [METADATA.versionId]: origin.versionId,
          [METADATA.modifiedAt]: String(origin.modifiedAt),
        },
      }),
    );
  }

  async remove({ bucket: Bucket, key: Key }: Place): Promise<void> {
    await this.s3.send(new DeleteObjectCommand({ Bucket, Key }));
  }
}
