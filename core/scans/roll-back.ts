import { deleteOutputs } from '../outputs/discard';
import type { AccountServices, ScanServices } from '../services';
import type { ScanRecord } from './record';
import { abandon } from './states';

/**
 * Undoes a submission that was left halfway: its count and its bytes. Returns the scan as stored,
 * which is an accepted one if the acceptance went through after all.
 */
export async function rollBackScan(
  services: ScanServices & AccountServices,
  known: ScanRecord,
): Promise<ScanRecord> {
  const { scans, usage, files } = services;
  const scan = await scans.change(known, abandon);
  if (scan.status === 'abandoned')
    await Promise.all([
      usage.refund(scan),
      scan.stored && files.deleteFile(scan.id),
      deleteOutputs(services, scan),
    ]);
  return scan;
}
