import { PutObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import { LIMITS } from '../contract/limits';
import { uploadKey } from '../wiring/bucket-layout';
import type { ScanRecord } from './record';

export type SignUploadUrl = (scan: ScanRecord) => Promise<string>;

export function uploadUrlSigner(s3: S3Client, bucket: string): SignUploadUrl {
  return (scan) =>
    getSignedUrl(s3, new PutObjectCommand({ Bucket: bucket, Key: uploadKey(scan.id) }), {
      expiresIn: LIMITS.uploadUrlSeconds,
      // A repeated request gets an address that expires with the first.
      signingDate: new Date(scan.createdAt),
    });
}
