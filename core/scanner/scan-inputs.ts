import type { Manifest } from '../definitions/manifest';
import { versionOf } from '../guard/states';
import type { CacheEntry } from '../results/cache-entry';
import type { Upload } from '../scans/file-store';
import type { ScanRecord } from '../scans/record';
import { type Download, startDownload } from './local-copy';
import { type ScannerServices, usableDefinitions } from './services';

export interface ScanInputs extends Download {
  manifest: Promise<Manifest | undefined> | undefined;
  /** What the account knows about the bytes, which have turned out to have this hash. */
  entry(hash: string): Promise<CacheEntry | undefined>;
}

/** Starts all that a scan reads, side by side. A failure is raised where its read is awaited. */
export function readInputs(services: ScannerServices, scan: ScanRecord, upload?: Upload): ScanInputs {
  const { id: scanId, accountId, fileHash, scanTypes } = scan;
  const readEntry = (hash: string) => services.cache.read({ accountId, hash });
  const download = startDownload(services, versionOf(scan) ?? { scanId, upload });
  const manifest = scanTypes.includes('virus') ? usableDefinitions(services) : undefined;
  const expected = fileHash === undefined ? undefined : readEntry(fileHash);
  void Promise.allSettled([manifest, expected]);
  return { ...download, manifest, entry: (hash) => (hash === fileHash && expected) || readEntry(hash) };
}
