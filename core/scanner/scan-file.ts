import { logger } from '../aws/telemetry';
import { isTransient } from '../aws/transient-errors';
import { LIMITS } from '../contract/limits';
import { UnreadableObjectError } from '../guard/bucket';
import { releaseObject, versionOf } from '../guard/states';
import type { StoredGap } from '../report/gaps';
import { outagesOf } from '../results/findings';
import { cacheAnalyses, linkScan, recordReport } from '../results/record-report';
import { failScan } from '../scans/finish';
import { type Lease, retrying, tryAgainLater, withLease } from '../scans/lease';
import { isErased, type ScanRecord } from '../scans/record';
import { handOverToGuard, isLeased, startAttempt } from '../scans/states';
import { fileKey, outputKey } from '../wiring/bucket-layout';
import type { OutputFile } from './check-outputs';
import { handingOver } from './hand-over';
import { inspectFile, paidAnswers } from './inspect-file';
import type { LocalCopy } from './local-copy';
import { readInputs, type ScanInputs } from './scan-inputs';
import type { ScannerServices } from './services';

/** Moves a presigned upload out of its `upload_url`'s reach. What is kept is the very bytes that are scanned. */
async function keepUpload({ files }: ScannerServices, lease: Lease, copy: LocalCopy): Promise<void> {
  const { id } = lease.scan;
  await files.putFromDisk(fileKey(id), copy, copy.deadline);
  const kept = await lease.change((scan) => ({ ...scan, stored: true, sizeBytes: copy.sizeBytes }));
  if (lease.isOurs(kept)) await files.deleteUpload(id);
  // Someone else ended or erased the scan meanwhile, and has already cleared up.
  else if ((kept.result || isErased(kept)) && kept.discardAt === undefined) await files.deleteFile(id);
}

async function storeOutputs(
  { files }: ScannerServices,
  lease: Lease,
  outputs: OutputFile[],
  signal: AbortSignal,
) {
  const noted = await lease.change((scan) => {
    const hashes = new Set([...(scan.outputFiles?.hashes ?? []), ...outputs.map(({ hash }) => hash)]);
    return { ...scan, outputFiles: { hashes: [...hashes] } };
  });
  if (!lease.isOurs(noted)) return;
  for (const output of outputs) await files.putFromDisk(outputKey(noted.id, output.hash), output, signal);
}

async function scanCopy(
  services: ScannerServices,
  lease: Lease,
  inputs: ScanInputs,
  isUpload: boolean,
): Promise<void> {
  const copy = await inputs.copy;
  if (!copy && lease.scan.object)
    return void (await lease.change((scan) => releaseObject(scan, services.clock())));
  if (!copy) throw new Error('The stored file has gone');
  // Before anything is stored under the hash. A direct upload has had it from the start.
  if (lease.scan.fileHash !== copy.hash)
    await lease.change((scan) => ({ ...scan, fileHash: copy.hash, sizeBytes: copy.sizeBytes }));
  if (isErased(lease.scan)) return;
  const [manifest, entry] = await Promise.all([inputs.manifest, inputs.entry(copy.hash)]);
  const link = () => linkScan(services, lease.scan, copy.hash);
  // Bytes that are not ours yet may be others at the next try, and an erasure would then miss this link.
  const earlyLink = lease.scan.stored ? link() : undefined;
  // The first two read the copy, so both have to end before a failure frees it.
  const [inspected, kept] = await Promise.allSettled([
    inspectFile(services, lease.scan, copy, {
      definitions: manifest && services.definitions.setOf(manifest),
      entry,
      paid: paidAnswers(services, { accountId: lease.scan.accountId, hash: copy.hash }),
    }),
    isUpload && keepUpload(services, lease, copy),
    earlyLink,
  ]);
  if (inspected.status === 'rejected') throw inspected.reason;
  if (isErased(lease.scan)) return;
  const inspection = inspected.value;
  const setbacks: Pick<StoredGap, 'transient'>[] = [
    ...outagesOf(inspection.analyses),
    ...(inspection.outages ?? []),
  ];
  if (kept.status === 'rejected') {
    logger.warn('An upload was not moved', { error: kept.reason });
    // If it never is stored, the verdict still stands, though without rescans.
    if (!lease.scan.stored) setbacks.push({ transient: isTransient(kept.reason) ? 'throttling' : 'outage' });
  }
  if (setbacks.length > 0) {
    // What did work is stored first, so that the next try repeats only what did not.
    await cacheAnalyses(services, lease.scan, inspection);
    const isOnlyThrottled = setbacks.every(({ transient }) => transient === 'throttling');
    if (await tryAgainLater(services, lease, isOnlyThrottled)) return;
  }
  if (inspection.files?.length) await storeOutputs(services, lease, inspection.files, copy.deadline);
  const linkedAt = await (earlyLink ?? link());
  const { scan, isOurs } = lease;
  await recordReport(services, scan, inspection, { linkedAt, hasBytes: scan.stored, isOurs });
}

/** `early` are the reads that began before the lease was taken. */
async function scanUnderLease(services: ScannerServices, lease: Lease, early?: ScanInputs): Promise<void> {
  const { id: scanId, stored } = lease.scan;
  const version = versionOf(lease.scan);
  const upload = stored || version ? undefined : await services.files.findUpload(scanId);
  if (!stored && !version && !upload) throw new Error('The upload has gone');
  if (upload && upload.sizeBytes > LIMITS.fileBytes) {
    const measured = await lease.change((scan) => ({ ...scan, sizeBytes: upload.sizeBytes }));
    await failScan(services, measured, { failure: 'file_too_large', isOurs: lease.isOurs });
    return;
  }
  const inputs = early ?? readInputs(services, lease.scan, upload);
  try {
    await scanCopy(services, lease, inputs, upload !== undefined);
  } catch (error) {
    if (!(error instanceof UnreadableObjectError)) throw error;
    const { queues, clock } = services;
    if (error.reason === 'access_denied')
      await queues.wake(await lease.change((scan) => handOverToGuard(scan, clock())), clock());
    else await failScan(services, lease.scan, { failure: error.reason, isOurs: lease.isOurs });
  } finally {
    if (!early) await inputs.discard();
  }
}

export async function scanFile(services: ScannerServices, scanId: string): Promise<void> {
  const scan = await services.scans.read(scanId);
  // A repeated message can reach the direct scanner after it has handed the file over.
  if (!scan || (scan.isHeavy && services.lightFilesOnly)) return;
  const start = (current: ScanRecord) => startAttempt(current, 'scan');
  // Reading changes nothing, so it need not wait for a lease that is likely to be ours.
  const isLikelyOurs = scan.stored && start(scan) && !isLeased(scan, services.clock());
  const early = isLikelyOurs ? readInputs(services, scan) : undefined;
  const work = handingOver(services, (lease) => scanUnderLease(services, lease, early));
  await withLease(services, scan, start, retrying(services, work)).finally(early?.discard);
}
