import type { AuditServices } from '../audit/audit-log';
import { logger } from '../aws/telemetry';
import { ERRORS, Refusal } from '../contract/errors';
import { SCAN_ID_PATTERN } from '../contract/vocabulary';
import { deleteOutputs } from '../outputs/discard';
import { isAccepted, isErased, type ScanRecord } from '../scans/record';
import type { ScanServices } from '../services';
import { eraseFile } from './erase-file';
import { noteDeleted } from './tombstone';

/** One round of deleting what a tombstone names. It is safe to repeat, and the tombstone says when to. */
export async function deleteRemains(services: ScanServices, tombstone: ScanRecord): Promise<void> {
  const { scans, files, clock } = services;
  const { id: scanId, accountId, mode, fileHash: hash, erasure, discardAt = 0 } = tombstone;
  const startedAt = clock();
  const stillLentUntil = discardAt > startedAt ? discardAt : undefined;
  const lentUntil = hash ? await eraseFile(services, { accountId, hash }, scanId) : stillLentUntil;
  await Promise.all([
    ...(erasure?.terms ?? []).map((term) => scans.index.remove(accountId, term, { scanId })),
    // A guarded object is its bucket's, and has no copy in ours.
    mode !== 'bucket' && lentUntil === undefined && files.deleteFile(scanId),
    deleteOutputs(services, tombstone),
    mode === 'presigned' && files.deleteUpload(scanId),
  ]);
  await scans.changeTombstone(tombstone, (current) => noteDeleted(current, startedAt, lentUntil));
}

/** The scan is erased once its tombstone is written. What cannot be deleted now is pending, and the sweeper's. */
export async function eraseRecord(services: ScanServices, scan: ScanRecord): Promise<void> {
  const tombstone = await services.scans.erase(scan, services.clock());
  if (!tombstone) return;
  logger.info('Scan erased', { scanId: scan.id, accountId: scan.accountId });
  await deleteRemains(services, tombstone).catch((error: unknown) =>
    logger.warn('Left to the sweeper', { scanId: scan.id, error }),
  );
}

/** With an `accountId`, another account's scan is not found. One that has expired but is still stored is erased too. */
export async function eraseScan(
  services: ScanServices & AuditServices,
  scanId: string,
  accountId?: string,
): Promise<void> {
  const scan = SCAN_ID_PATTERN.test(scanId) ? await services.scans.read(scanId) : undefined;
  if (!scan || !isAccepted(scan) || isErased(scan) || (accountId ?? scan.accountId) !== scan.accountId)
    throw new Refusal(ERRORS.scanNotFound);
  await services.audit.record(scan.accountId, 'scan_erased', scanId, () => eraseRecord(services, scan));
}
