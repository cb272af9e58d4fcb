import { statfsSync } from 'node:fs';
import { MB } from '../core/contract/limits';

/** A write that fails gives back what it had taken, so a disk that has just been full is seldom at zero. */
const FULL_BELOW_BYTES = 32 * MB;
const POLL_MS = 1000;

/** A sentence that names a full disk, if this folder's is. The log cannot say so, since it lies on that disk. */
export function fullDiskNotice(dir: string): string | undefined {
  try {
    const { bavail, bsize } = statfsSync(dir);
    if (bavail * bsize >= FULL_BELOW_BYTES) return undefined;
    return `The disk of ${dir} is full (${Math.floor((bavail * bsize) / MB)} MB left), so scans cannot be stored. Make room on it.`;
  } catch {
    return undefined;
  }
}

/** Warns each time that the disk fills up. */
export function watchDiskSpace(dir: string, warn: (sentence: string) => void): void {
  let wasFull = false;
  setInterval(() => {
    const notice = fullDiskNotice(dir);
    if (notice && !wasFull) warn(notice);
    wasFull = notice !== undefined;
  }, POLL_MS).unref();
}
