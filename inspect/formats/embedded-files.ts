import { closeSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { OverBudget } from '../failure';
import { UNPACK_LIMITS } from '../limits';
import { findRarEnd } from './archive/rar-end';
import type { PartFile } from './format';

export interface Span {
  start: number;
  end: number;
  /** Nothing shows that its bytes lie in one piece, so damage in it may be the cut's doing. */
  isGuess?: boolean;
}

type Carrier = Pick<PartFile, 'path' | 'sizeBytes'>;

/** Zeros stand in for whatever lies outside the file. */
type Read = (position: number, length: number) => Buffer;

const MAGIC_NUMBERS = {
  zipEnd: 'PK\x05\x06',
  sevenZip: "7z\xbc\xaf'\x1c",
  rar: 'Rar!\x1a\x07',
  pdf: '%PDF-',
};
type Magics = Record<keyof typeof MAGIC_NUMBERS, number[]>;

const BLOCK_BYTES = 1024 * 1024;
const block = Buffer.alloc(BLOCK_BYTES + MAGIC_NUMBERS.rar.length);

const ZIP = { entry: 0x04034b50, listedEntry: 0x02014b50, wideEnd: 0x06064b50, wideEndBytes: 76 };
const PDF_START = /^%PDF-\d\.\d\s*(%[^\r\n]*[\r\n]\s*)*\d+\s+\d+\s+obj/;
const MAX_PDF_MAGICS = 1000;
const PDF_END = '%%EOF';
const SEVEN_ZIP_INDEX_KINDS = [0x01, 0x17];

const readWide = (bytes: Buffer, at: number): number => Number(bytes.readBigUInt64LE(at));

function findMagics(file: number, sizeBytes: number, isPdfStart: (at: number) => boolean): Magics {
  const magics: Magics = { zipEnd: [], sevenZip: [], rar: [], pdf: [] };
  for (let from = 0; from < sizeBytes; from += BLOCK_BYTES) {
    const bytes = block.subarray(0, readSync(file, block, { position: from }));
    for (const kind of Object.keys(magics) as (keyof Magics)[]) {
      const next = (at: number) => bytes.indexOf(MAGIC_NUMBERS[kind], at, 'latin1');
      for (let at = next(0); at >= 0 && at < BLOCK_BYTES; at = next(at + 1))
        if (kind !== 'pdf' && magics[kind].push(from + at) > UNPACK_LIMITS.members) throw new OverBudget();
        else if (kind === 'pdf' && magics.pdf.length < MAX_PDF_MAGICS && isPdfStart(from + at))
          magics.pdf.push(from + at);
    }
  }
  return magics;
}

function statedEntryOffset(read: Read, listedAt: number): number {
  const listed = read(listedAt, 46);
  if (listed.readUInt32LE(42) !== 0xffffffff) return listed.readUInt32LE(42);
  // ZIP64 moves it to the end of an extra field, which writers put first.
  const extraAt = listedAt + 46 + listed.readUInt16LE(28);
  return readWide(read(extraAt + read(extraAt, 4).readUInt16LE(2) - 4, 8), 0);
}

function zipEndingAt(read: Read, magic: number): Span | undefined {
  const [closing, wide] = [read(magic, 22), read(magic - ZIP.wideEndBytes, 56)];
  const isWide = wide.readUInt32LE(0) === ZIP.wideEnd;
  const directory = isWide ? magic - ZIP.wideEndBytes - readWide(wide, 40) : magic - closing.readUInt32LE(12);
  if (read(directory, 4).readUInt32LE(0) !== ZIP.listedEntry) return undefined;
  // Offsets count from the zip's own start, or in a self-extracting one from the file's.
  const origin = directory - (isWide ? readWide(wide, 48) : closing.readUInt32LE(16));
  const start = [origin, origin + statedEntryOffset(read, directory)].find(
    (at) => at < directory && read(at, 4).readUInt32LE(0) === ZIP.entry,
  );
  return start === undefined ? undefined : { start, end: magic + 22 + closing.readUInt16LE(20) };
}

function sevenZipAt(read: Read, start: number): Span | undefined {
  const header = read(start, 32);
  if (crc32(header.subarray(12)) !== header.readUInt32LE(8)) return undefined;
  const index = start + 32 + readWide(header, 12);
  if (!SEVEN_ZIP_INDEX_KINDS.includes(read(index, 1).readUInt8(0))) return undefined;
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

function findRars({ path, sizeBytes }: Carrier, read: Read, magics: number[]): Span[] {
  const spans: Span[] = [];
  for (const start of magics) {
    if (start < (spans.at(-1)?.end ?? 0)) continue;
    const header = read(start, 256);
    // unrar reads a damaged RAR as far as it goes, so one without an end takes the rest of the file.
    if (hasRarHeader(header))
      spans.push({ start, end: findRarEnd(path, header[6] === 1, start) ?? sizeBytes });
  }
  return spans;
}

/** From the first header that an object follows to the last %%EOF. Any PDFs between are read with it. */
function findPdf({ sizeBytes }: Carrier, read: Read, magics: number[]): Span[] {
  const [start] = magics;
  if (start === undefined) return [];
  for (let to = sizeBytes; to > start; to -= BLOCK_BYTES - PDF_END.length) {
    const from = Math.max(start, to - BLOCK_BYTES);
    const at = read(from, to - from).lastIndexOf(PDF_END);
    if (at >= 0) return [{ start, end: from + at + PDF_END.length, isGuess: true }];
  }
  return [{ start, end: sizeBytes, isGuess: true }];
}

/** A span that lies within another is reached by unpacking that. */
function outermost(spans: Span[]): Span[] {
  const kept: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end))
    if (span.end > (kept.at(-1)?.end ?? 0)) kept.push(span);
  return kept;
}

/**
 * The zips, 7z files, RARs and PDFs in a file that starts as something else. Both ends of a zip or 7z must be where
 * its headers say, because the magic numbers also occur in ordinary programs, and databases hold archives in scattered pieces.
 */
export function findEmbeddedFiles(carrier: Carrier, { findsPdfs } = { findsPdfs: true }): Span[] {
  const { path, sizeBytes } = carrier;
  const file = openSync(path, 'r');
  const read: Read = (position, length) => {
    const bytes = Buffer.alloc(length);
    if (position >= 0 && position < sizeBytes) readSync(file, bytes, { position });
    return bytes;
  };
  try {
    const magics = findMagics(
      file,
      sizeBytes,
      (at) => findsPdfs && at > 0 && PDF_START.test(read(at, 1024).toString('latin1')),
    );
    const found = [
      ...magics.zipEnd.flatMap((magic) => zipEndingAt(read, magic) ?? []),
      ...magics.sevenZip.flatMap((magic) => sevenZipAt(read, magic) ?? []),
      ...findRars(carrier, read, magics.rar),
    ];
    const archives = outermost(found.map(({ start, end }) => ({ start, end: Math.min(end, sizeBytes) })));
    const isPacked = (magic: number) => archives.some(({ start, end }) => start <= magic && magic < end);
    const pdfMagics = magics.pdf.filter((magic) => !isPacked(magic));
    return outermost([...archives, ...findPdf(carrier, read, pdfMagics)]);
  } finally {
    closeSync(file);
  }
}
