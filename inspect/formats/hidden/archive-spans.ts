// Where archives lie in other data. Their magic numbers also occur by chance, and in programs that read them.

import { createReadStream } from 'node:fs';
import { crc32, createInflateRaw } from 'node:zlib';
import { KB } from '../../../core/contract/limits';
import { UNPACK_LIMITS } from '../../limits';
import { readGzipHeader } from '../archive/gzip-header';
import { hasTarChecksum } from '../archive/magic';
import { findRarEnd } from '../archive/rar-end';
import type { Carrier, Span } from './carrier';

const ZIP = { entry: 0x04034b50, listedEntry: 0x02014b50, wideEnd: 0x06064b50, wideEndBytes: 76 };
const SEVEN_ZIP_INDEX_KINDS = [0x01, 0x17];
const TAR_BLOCK = 512;

const readWide = (bytes: Buffer, at: number): number => Number(bytes.readBigUInt64LE(at));

function statedEntryOffset(carrier: Carrier, listedAt: number): number {
  const listed = carrier.read(listedAt, 46);
  if (listed.readUInt32LE(42) !== 0xffffffff) return listed.readUInt32LE(42);
  // ZIP64 moves it to the end of an extra field, which writers put first.
  const extraAt = listedAt + 46 + listed.readUInt16LE(28);
  return readWide(carrier.read(extraAt + carrier.read(extraAt, 4).readUInt16LE(2) - 4, 8), 0);
}

/** Both ends must be where its headers say, because databases hold archives in scattered pieces. */
export function zipEndingAt(carrier: Carrier, magic: number): Span | undefined {
  const [closing, wide] = [carrier.read(magic, 22), carrier.read(magic - ZIP.wideEndBytes, 56)];
  const isWide = wide.readUInt32LE(0) === ZIP.wideEnd;
  const directory = isWide ? magic - ZIP.wideEndBytes - readWide(wide, 40) : magic - closing.readUInt32LE(12);
  if (carrier.read(directory, 4).readUInt32LE(0) !== ZIP.listedEntry) return undefined;
  // Offsets count from the zip's own start, or in a self-extracting one from the file's.
  const origin = directory - (isWide ? readWide(wide, 48) : closing.readUInt32LE(16));
  const start = [origin, origin + statedEntryOffset(carrier, directory)].find(
    (at) => at < directory && carrier.read(at, 4).readUInt32LE(0) === ZIP.entry,
  );
  return start === undefined ? undefined : { start, end: magic + 22 + closing.readUInt16LE(20) };
}

export function sevenZipAt(carrier: Carrier, start: number): Span | undefined {
  const header = carrier.read(start, 32);
  if (crc32(header.subarray(12)) !== header.readUInt32LE(8)) return undefined;
  const index = start + 32 + readWide(header, 12);
  if (!SEVEN_ZIP_INDEX_KINDS.includes(carrier.read(index, 1).readUInt8(0))) return undefined;
  return { start, end: index + readWide(header, 20) };
}

/** Only the versions that `recogniseArchive` knows: any other would be cut out again at every level. */
function hasRarHeader(header: Buffer): boolean {
  if (header[6] === 1 && header[7] === 0)
    return crc32(header.subarray(12, 13 + header.readUInt8(12))) === header.readUInt32LE(8);
  if (header[6] !== 0) return false;
  const checked = header.subarray(9, 7 + header.readUInt16LE(12));
  return header[9] === 0x73 && (crc32(checked) & 0xffff) === header.readUInt16LE(7);
}

export function rarAt(carrier: Carrier, start: number): Span | undefined {
  const header = carrier.read(start, 256);
  if (!hasRarHeader(header)) return undefined;
  // unrar reads a damaged RAR as far as it goes, so one without an end takes the rest of the file.
  return { start, end: findRarEnd(carrier.path, header[6] === 1, start) ?? carrier.sizeBytes };
}

/** Only inflating shows whether three bytes start a gzip file, and where it ends. */
export async function gzipAt(carrier: Carrier, start: number): Promise<Span | undefined> {
  const header = readGzipHeader(carrier.read(start, 4 * KB));
  if (!header) return undefined;
  const [source, inflate] = [
    createReadStream(carrier.path, { start: start + header.length }),
    createInflateRaw(),
  ];
  let unpackedBytes = 0;
  try {
    for await (const chunk of source.pipe(inflate)) {
      unpackedBytes += chunk.length;
      if (unpackedBytes > UNPACK_LIMITS.bytes) return { start, end: carrier.sizeBytes };
    }
    const end = start + header.length + inflate.bytesWritten + 8;
    if (carrier.read(end - 4, 4).readUInt32LE() === unpackedBytes && unpackedBytes > 0) return { start, end };
  } catch {
    // Noise inflates for some hundred bytes, and a damaged file for longer.
  } finally {
    source.destroy();
  }
  return unpackedBytes >= 16 * KB ? { start, isGuess: true } : undefined;
}

export function tarAt(carrier: Carrier, start: number): Span | undefined {
  let end = start;
  for (
    let header = carrier.read(end, TAR_BLOCK);
    hasTarChecksum(header);
    header = carrier.read(end, TAR_BLOCK)
  ) {
    const sizeBytes = Math.abs(Number.parseInt(header.toString('latin1', 124, 136), 8)) || 0;
    end += TAR_BLOCK * (1 + Math.ceil(sizeBytes / TAR_BLOCK));
  }
  return end > start ? { start, end, isGuess: true } : undefined;
}

/** The frame format's own checks: a reserved bit, a window of at most 2 GB, and a first block of at most 128 KB. */
export function isZstdFrame(bytes: Buffer): boolean {
  const flags = bytes.readUInt8(4);
  const isSingleSegment = (flags & 0x20) !== 0;
  const sizeBytes = [Number(isSingleSegment), 2, 4, 8][flags >> 6] as number;
  const block = bytes.readUIntLE(5 + Number(!isSingleSegment) + sizeBytes, 3);
  const hasWindow = isSingleSegment || bytes.readUInt8(5) < 0xb0;
  return (flags & 0x1b) === 0 && hasWindow && (block & 6) !== 6 && block >> 3 > 0 && block >> 3 <= 128 * KB;
}
