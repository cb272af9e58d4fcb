import { setTimeout as sleep } from 'node:timers/promises';
import pTimeout from 'p-timeout';
import { ERRORS, Refusal } from '../contract/errors';
import { MB } from '../contract/limits';
import { SCAN_ID_PATTERN } from '../contract/vocabulary';
import type { ScanServices } from '../services';
import { isErased, isVisible, type ScanRecord } from './record';
import { noteUpload } from './states';

/** With an `accountId`, another account's scan is not found. Without one, this is the operator's view. */
export async function findScan(
  { scans, clock }: ScanServices,
  scanId: string,
  accountId?: string,
): Promise<ScanRecord> {
  const scan = SCAN_ID_PATTERN.test(scanId) ? await scans.read(scanId) : undefined;
  if (!scan || !isVisible(scan, clock()) || (accountId ?? scan.accountId) !== scan.accountId) {
    throw new Refusal(ERRORS.scanNotFound);
  }
  return scan;
}

/** An upload counts as `pending` from the moment that it is there, though no scanner has heard of it yet. */
export async function pollScan(
  services: ScanServices,
  scanId: string,
  accountId: string,
): Promise<ScanRecord> {
  const scan = await findScan(services, scanId, accountId);
  if (scan.status !== 'awaiting_upload') return scan;
  // A scanner that has just moved the upload has also moved the status on.
  return (await services.files.findUpload(scanId))
    ? noteUpload(scan, services.clock())
    : findScan(services, scanId, accountId);
}

/** No scanner gets through its calls and the file's bytes sooner, so an earlier look would be wasted. */
export const shortestScanMs = (sizeBytes = 0): number => 15 + 20 * (sizeBytes / MB);

/** Polling adds at most a twentieth to the wait, however long that is. */
export const pollMs = (waitedMs: number): number => Math.min(Math.max(waitedMs / 20, 6), 250);

/** The scan once it has ended, or as it stands at the deadline. */
export async function waitForScan(
  { scans, clock }: ScanServices,
  accepted: ScanRecord,
  deadline: number,
): Promise<ScanRecord> {
  const start = clock();
  let scan = accepted;
  for (
    let ms = shortestScanMs(scan.sizeBytes);
    !scan.result && clock() < deadline;
    ms = pollMs(clock() - start)
  ) {
    await sleep(ms);
    // The scan is accepted, so a read that fails or hangs must not turn the answer into an error.
    const reading = pTimeout(scans.read(scan.id), { milliseconds: Math.max(deadline - clock(), 500) });
    scan = (await reading.catch(() => undefined)) ?? scan;
    if (isErased(scan)) throw new Refusal(ERRORS.scanErased);
  }
  return scan;
}
