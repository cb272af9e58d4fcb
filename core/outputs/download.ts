// Downloads come straight from the bucket, by an address that is signed here.

import { GetObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import { create as contentDisposition } from 'content-disposition';
import type { AuditServices } from '../audit/audit-log';
import { FILE_ERRORS, Refusal } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import type { Download } from '../contract/outputs';
import type { FileName } from '../contract/vocabulary';
import type { ScanRecord } from '../scans/record';
import type { ScanServices } from '../services';
import { isoTime, SECOND_MS } from '../time';
import { fileKey, outputKey } from '../wiring/bucket-layout';
import { releaseOf } from './release';

export type SignDownload = (key: string, filename: string) => Promise<Download>;

export const downloadSigner =
  (s3: S3Client, Bucket: string): SignDownload =>
  async (Key, filename) => {
    const signingDate = new Date(Math.floor(Date.now() / SECOND_MS) * SECOND_MS);
    const request = new GetObjectCommand({
      Bucket,
      Key,
      // With these a browser saves it, and never shows it.
      ResponseContentDisposition: contentDisposition(filename, {
        fallback: filename.replace(/[^ -~]|%/g, '_'),
      }),
      ResponseContentType: 'application/octet-stream',
      ResponseCacheControl: 'no-store',
    });
    return {
      url: await getSignedUrl(s3, request, { expiresIn: LIMITS.downloadUrlSeconds, signingDate }),
      expires_at: isoTime(signingDate.getTime() + LIMITS.downloadUrlSeconds * SECOND_MS),
    };
  };

/** The id of the scan that has the bytes: scans of the same bytes share one kept file. */
export async function keptOriginal(
  { cache, retention, clock }: ScanServices,
  scan: ScanRecord,
): Promise<string | undefined> {
  const { id, accountId, stored, discardAt = 0, result } = scan;
  if (stored && discardAt > clock()) return id;
  if (!result?.fileHash || result.completedAt + retention.fileMs <= clock()) return undefined;
  const { retained } = (await cache.read({ accountId, hash: result.fileHash })) ?? {};
  return retained && retained.until > clock() ? retained.scanId : undefined;
}

export const keptOutputKey = (
  { id, outputFiles }: ScanRecord,
  hash: string,
  now: number,
): string | undefined => ((outputFiles?.discardAt ?? 0) > now ? outputKey(id, hash) : undefined);

export async function downloadOf(
  services: ScanServices & AuditServices & { signDownload: SignDownload },
  scan: ScanRecord,
  name: FileName,
  mayReview: boolean,
): Promise<Download> {
  // Its bucket's own policy says who may read it.
  if (name === 'original' && scan.mode === 'bucket') throw new Refusal(FILE_ERRORS.noSuchFile);
  const release = releaseOf(scan, name, mayReview);
  if (release instanceof Refusal) throw release;
  const key = release.hash
    ? keptOutputKey(scan, release.hash, services.clock())
    : await keptOriginal(services, scan).then((scanId) => scanId && fileKey(scanId));
  if (!key || !(await services.files.has(key))) throw new Refusal(FILE_ERRORS.fileGone);
  if (releaseOf(scan, name) instanceof Refusal)
    await services.audit.note(scan.accountId, 'downloaded_for_review', scan.id);
  return services.signDownload(key, release.filename);
}
