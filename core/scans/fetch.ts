import { Readable } from 'node:stream';
import { Upload } from '@aws-sdk/lib-storage';
import { OutboundError, type SendOutbound } from '../aws/outbound-http';
import type { ScanServices } from '../services';
import { fileKey } from '../wiring/bucket-layout';
import { failScan } from './finish';
import { type Lease, retrying, withLease } from './lease';
import { isErased } from './record';
import { handOverToScanner, startAttempt } from './states';
import { type DownloadLimits, download, TooLargeError } from './url-download';

export interface FetcherServices extends ScanServices {
  request: SendOutbound;
  limits: DownloadLimits;
}

/** Holds a few 5 MB parts at a time, whatever the file's size. Returns that size. */
async function storeStream(
  { files }: ScanServices,
  lease: Lease,
  chunks: AsyncIterable<Buffer>,
): Promise<number> {
  let sizeBytes = 0;
  async function* counted() {
    for await (const chunk of chunks) {
      // The lease's renewal finds this out.
      if (isErased(lease.scan)) throw new OutboundError('The scan has been erased');
      sizeBytes += chunk.length;
      yield chunk;
    }
  }
  const body = Readable.from(counted(), { objectMode: false });
  const params = { Bucket: files.bucket, Key: fileKey(lease.scan.id), Body: body };
  try {
    await new Upload({ client: files.s3, params, queueSize: 3 }).done();
  } finally {
    body.destroy();
  }
  return sizeBytes;
}

async function fetchUnderLease(services: FetcherServices, lease: Lease): Promise<void> {
  const { request, limits, files, queues, clock } = services;
  const { isOurs } = lease;
  try {
    const sizeBytes = await storeStream(services, lease, download(request, lease.scan.url ?? '', limits));
    const scan = await lease.change((current) => handOverToScanner(current, sizeBytes, clock()));
    await (isErased(scan) ? files.deleteFile(scan.id) : queues.wake(scan, clock()));
  } catch (error) {
    if (error instanceof TooLargeError)
      await failScan(services, lease.scan, { failure: 'file_too_large', isOurs });
    else if (error instanceof OutboundError) {
      await failScan(services, lease.scan, { failure: 'download_failed', cause: error.message, isOurs });
    } else throw error;
  }
}

export async function fetchFile(services: FetcherServices, scanId: string): Promise<void> {
  const scan = await services.scans.read(scanId);
  if (!scan) return;
  const work = retrying(services, (lease) => fetchUnderLease(services, lease));
  await withLease(services, scan, (current) => startAttempt(current, 'fetch'), work);
}
