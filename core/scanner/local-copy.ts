import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { LocalFile } from '../../inspect';
import type { ObjectVersion } from '../guard/object';
import type { FileSource } from '../scans/file-store';
import { SECOND_MS } from '../time';
import type { ScannerServices } from './services';

export type LocalCopy = LocalFile & { hash: string };

export interface Download {
  /** Undefined if the bytes are gone. */
  copy: Promise<LocalCopy | undefined>;
  /** Breaks the download off if it is still under way, and frees its space. */
  discard(): Promise<void>;
}

export function startDownload(
  { files, objects, scratchRoot, scanSeconds }: ScannerServices,
  source: FileSource | ObjectVersion,
): Download {
  const timeUp = new AbortController();
  const timer = setTimeout(() => timeUp.abort(), scanSeconds * SECOND_MS);
  let folder: string | undefined;
  async function download(): Promise<LocalCopy | undefined> {
    folder = await mkdtemp(join(scratchRoot, 'scan-'));
    const path = join(folder, 'file');
    const downloaded = await ('bucket' in source
      ? objects.download(source, path, timeUp.signal)
      : files.download(source, path, timeUp.signal));
    return downloaded && { ...downloaded, path, scratchDir: folder, deadline: timeUp.signal };
  }
  const copy = download();
  let isUnderway = true;
  const ended = Promise.allSettled([copy]).then(() => {
    isUnderway = false;
  });
  return {
    copy,
    async discard() {
      clearTimeout(timer);
      if (isUnderway) timeUp.abort();
      await ended;
      if (folder) await rm(folder, { recursive: true, force: true });
    },
  };
}

/** Downloads a scan's bytes once for `use`, and frees the space afterwards. */
export async function withLocalCopy<T>(
  services: ScannerServices,
  source: FileSource | ObjectVersion,
  use: (copy: LocalCopy | undefined) => Promise<T>,
): Promise<T> {
  const { copy, discard } = startDownload(services, source);
  return copy.then(use).finally(discard);
}
