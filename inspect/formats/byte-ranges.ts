import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { KB, MB } from '../../core/contract/limits';
import { Failure } from '../failure';
import { SANDBOX_MEMORY_MB } from '../limits';
import type { PartFile, PartWriter } from './format';

/** Shorter at the file's end. Synchronous, because a trip to the thread pool costs more than a small part does. */
export function readInto(bytes: Buffer, path: string, start: number): Buffer {
  const file = openSync(path, 'r');
  try {
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
  } finally {
    closeSync(file);
  }
}

export const readRange = (path: string, start: number, length: number): Buffer =>
  readInto(Buffer.allocUnsafe(length), path, start);

/** A search through a whole file reuses this. New buffers would pile up until the next garbage collection. */
const block = Buffer.allocUnsafe(64 * KB);

export const readHead = (path: string, sizeBytes = Infinity): Buffer =>
  readRange(path, 0, Math.min(sizeBytes, 64 * KB));

/** For a parser that needs the file in one piece. What cannot fit is refused before it fills the memory. */
export async function readWhole({ path, sizeBytes }: Pick<PartFile, 'path' | 'sizeBytes'>): Promise<Buffer> {
  if (sizeBytes > SANDBOX_MEMORY_MB * MB)
    throw new Failure('limit_exceeded', `Reading the file takes over ${SANDBOX_MEMORY_MB} MB of memory.`);
  return readFile(path);
}

/** `end` is exclusive. */
export const streamRange = (path: string, start: number, end = Infinity): AsyncIterable<Buffer> =>
  createReadStream(path, { start, end: end - 1 });

/** Whether the file's bytes hold any of these, each of at most a kilobyte. */
export function includesAny(path: string, needles: string[]): boolean {
  for (let from = 0; ; from += 63 * KB) {
    const bytes = readInto(block, path, from);
    if (needles.some((needle) => bytes.includes(needle))) return true;
    if (bytes.length < 64 * KB) return false;
  }
}

const isPadding = (byte: number) => byte === 0 || byte === 0x20 || (byte >= 0x09 && byte <= 0x0d);

/** The first byte from `start` on that is neither a zero nor white space. */
export function skipPadding(path: string, start: number): number | undefined {
  for (let from = start; ; from += 64 * KB) {
    const bytes = readInto(block, path, from);
    if (bytes.length === 0) return undefined;
    const at = bytes.findIndex((byte) => !isPadding(byte));
    if (at >= 0) return from + at;
  }
}

export const TRAILING_DATA = '(data after the end)';

/** Adds what follows a container's end, less its padding: often a second archive. */
export async function addTrailingData(path: string, end: number, parts: PartWriter): Promise<void> {
  const start = skipPadding(path, end);
  if (start !== undefined) await parts.add(TRAILING_DATA, streamRange(path, start), { origin: 'hidden' });
}
