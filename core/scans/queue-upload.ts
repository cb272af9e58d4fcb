import { SCAN_ID_PATTERN } from '../contract/vocabulary';
import type { ScanServices } from '../services';
import { UPLOAD_PREFIX } from '../wiring/bucket-layout';
import type { S3Message } from '../wiring/messages';
import { isErased } from './record';
import { noteUpload } from './states';

async function queueUpload({ scans, files, queues, clock }: ScanServices, scanId: string): Promise<void> {
  const known = await scans.read(scanId);
  const scan = known && (await scans.change(known, (current) => noteUpload(current, clock())));
  // Only one upload is scanned; a later one is thrown away.
  if (!scan || scan.stored || scan.result || isErased(scan)) await files.deleteUpload(scanId);
  else if (known?.status === 'awaiting_upload') await queues.wake(scan, clock());
}

/** S3's event names no account, so it could not take its turn among other accounts' messages. The scan's own can. */
export async function queueUploads(services: ScanServices, message: S3Message): Promise<void> {
  for (const { s3 } of 'Records' in message ? message.Records : []) {
    // Keys arrive form-encoded, which in ours can only affect the slash.
    const scanId = s3.object.key.replace(/%2F/i, '/').slice(UPLOAD_PREFIX.length);
    if (SCAN_ID_PATTERN.test(scanId)) await queueUpload(services, scanId);
  }
}
