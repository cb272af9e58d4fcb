import type { ScanRecord } from '../scans/record';
import type { ScanServices } from '../services';

export async function deleteOutputs({ files }: ScanServices, { id, outputFiles }: ScanRecord): Promise<void> {
  await Promise.all((outputFiles?.hashes ?? []).map((hash) => files.deleteOutput(id, hash)));
}

export async function discardOutputs(services: ScanServices, scan: ScanRecord): Promise<ScanRecord> {
  await deleteOutputs(services, scan);
  return services.scans.change(scan, (current) => ({ ...current, outputFiles: undefined }));
}
