// GPS coordinates in Exif or XMP. Every picture format wraps the same two, so they are found by their own magic numbers.
import { inflateSync } from 'node:zlib';
import { KB, MB } from '../../../core/contract/limits';
import { readRange } from '../byte-ranges';
import type { Format } from '../format';

/** Shorter at the end. */
type Read = (position: number, length: number) => Buffer;

const TIFF_MAGICS = ['II*\0', 'MM\0*', 'II+\0', 'MM\0+'];
const [GPS_DIRECTORY, LATITUDE, LONGITUDE] = [0x8825, 2, 4];
const MAX_ENTRIES = 1024;
/** An attribute or an element, with a prefix or in the default namespace. */
const XMP_COORDINATE = /^[:<]GPSL(at|ong)itude(\s*=\s*["']|(\s[^<>]*)?>)[\s0.,+-]*[1-9]/;

/** The Exif standard, 4.6.2: a TIFF's directories, in either byte order. BigTIFF has the same with wider fields. */
function hasGpsDirectory(read: Read, start: number): boolean {
  const header = read(start, 16);
  const width = header.toString('latin1', 2, 4).includes('+') ? 8 : 4;
  const [countBytes, entryBytes] = width === 8 ? [8, 20] : [2, 12];
  const number = (bytes: Buffer, at: number, length: number) => {
    const field = [...bytes.subarray(at, at + length)];
    return (header[0] === 0x49 ? field.reverse() : field).reduce((sum, byte) => 256 * sum + byte, 0);
  };
  const readAt = (offset: number, length: number) => read(start + Math.min(offset, 2 ** 40), length);

  function directory(offset: number): { values: Map<number, number>; next: number } {
    const count = number(readAt(offset, countBytes), 0, countBytes);
    const values = new Map<number, number>();
    if (count > MAX_ENTRIES) return { values, next: 0 };
    const entries = readAt(offset + countBytes, count * entryBytes + width);
    for (let at = 0; at < count * entryBytes; at += entryBytes)
      values.set(number(entries, at, 2), number(entries, at + 4 + width, width));
    return { values, next: number(entries, count * entryBytes, width) };
  }

  // Degrees, minutes and seconds, as fractions. A camera without a fix writes zeros.
  const isSet = (offset: number | undefined) =>
    offset !== undefined && [0, 8, 16].some((at) => number(readAt(offset + at, 4), 0, 4) > 0);

  const seen = new Set([0]);
  for (let offset = number(header, width, width); !seen.has(offset); ) {
    seen.add(offset);
    const { values, next } = directory(offset);
    const pointer = values.get(GPS_DIRECTORY);
    const gps = pointer ? directory(pointer).values : undefined;
    if (isSet(gps?.get(LATITUDE)) || isSet(gps?.get(LONGITUDE))) return true;
    offset = next;
  }
  return false;
}

/** A PNG can compress its XMP, and ImageMagick stores Exif there as text, in hex. */
function pngText(read: Read, typeAt: number): Buffer | undefined {
  const header = read(Math.max(0, typeAt - 4), 64).toString('latin1');
  const [start, isHex] =
    /^.{4}(?:(tEXtRaw profile type \w+\0|zTXtRaw profile type \w+\0\0)|zTXtXML:com\.adobe\.xmp\0\0|iTXtXML:com\.adobe\.xmp\0[^\0]\0[^\0]*\0[^\0]*\0)/s.exec(
      header,
    ) ?? [];
  if (!start || !/xmp|exif|app1/i.test(start)) return undefined;
  const length = 8 + Buffer.from(start, 'latin1').readUInt32BE() - start.length;
  const stored = read(typeAt - 4 + start.length, Math.max(0, Math.min(length, 16 * MB)));
  const text = start[4] === 't' ? stored : inflateSync(stored, { maxOutputLength: 64 * MB });
  // The profile's name and length come first.
  return isHex ? Buffer.from(text.toString('latin1').trim().split(/\s+/).slice(2).join(''), 'hex') : text;
}

function search(read: Read, isPng: boolean): boolean {
  const inText = (at: number) => {
    const text = pngText(read, at);
    return text !== undefined && hasLocation(text);
  };
  const checks: [magics: string[], holds: (at: number) => boolean][] = [
    [TIFF_MAGICS, (at) => hasGpsDirectory(read, at)],
    [[':GPSL', '<GPSL'], (at) => XMP_COORDINATE.test(read(at, 512).toString('latin1'))],
    [isPng ? ['tEXt', 'zTXt', 'iTXt'] : [], inText],
  ];
  for (let from = 0; ; from += MB) {
    const block = read(from, MB + KB);
    for (const [magics, holds] of checks)
      for (const magic of magics)
        for (let at = block.indexOf(magic); at >= 0 && at < MB; at = block.indexOf(magic, at + 1))
          if (holds(from + at)) return true;
    if (block.length <= MB) return false;
  }
}

export const hasLocation = (bytes: Buffer): boolean =>
  search((at, length) => bytes.subarray(at, at + length), false);

export const findLocation: NonNullable<Format['findTraits']> = async ({ path, head, sizeBytes }, traits) => {
  const read: Read = (at, length) => readRange(path, at, Math.max(0, Math.min(length, sizeBytes - at)));
  if (search(read, head.toString('latin1', 1, 4) === 'PNG')) traits.add('location');
};
