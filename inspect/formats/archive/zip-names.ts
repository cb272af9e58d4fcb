// A zip names each member up to four times: in the directory and before its data, each with a Unicode field.
// 7-Zip lists one of these names, and another unpacker may go by any other.
import { closeSync, openSync, readSync } from 'node:fs';
import type { PartWriter } from '../format';
import type { Entry } from './tool-output';
import { isUnsafePath } from './unsafe-paths';

type Read = (position: number, length: number) => Buffer;

/** APPNOTE 4.3.7 and 4.3.12. `lengthsAt` is the place of the name's length, which the extra fields' follows. */
const LOCAL = { magic: 0x04034b50, bytes: 30, lengthsAt: 26 };
const CENTRAL = { magic: 0x02014b50, bytes: 46, lengthsAt: 28 };
/** APPNOTE 4.6.9: a version and a checksum stand before the name. */
const UNICODE_PATH = 0x7075;
const END_BYTES = 22;
const LOCATOR = { magic: 0x07064b50, bytes: 20 };

function readHeader(read: Read, position: number, { magic, bytes, lengthsAt }: typeof LOCAL) {
  const header = read(position, bytes);
  if (header.length < bytes || header.readUInt32LE() !== magic) return undefined;
  const nameBytes = header.readUInt16LE(lengthsAt);
  const rest = read(position + bytes, nameBytes + header.readUInt16LE(lengthsAt + 2));
  const names = [rest.toString('utf8', 0, nameBytes)];
  for (let at = nameBytes; at + 4 <= rest.length; at += 4 + rest.readUInt16LE(at + 2))
    if (rest.readUInt16LE(at) === UNICODE_PATH)
      names.push(rest.toString('utf8', at + 9, at + 4 + rest.readUInt16LE(at + 2)));
  return { header, unsafeName: names.find(isUnsafePath), end: position + bytes + rest.length };
}

/** APPNOTE 4.3.14 to 4.3.16. */
function findDirectory(read: Read, origin: number, end: number): number | undefined {
  const from = Math.max(0, end - END_BYTES - 0xffff - LOCATOR.bytes);
  const tail = read(from, end - from);
  const at = tail.lastIndexOf('PK\x05\x06', -END_BYTES);
  if (at < 0) return undefined;
  if (at < LOCATOR.bytes || tail.readUInt32LE(at - LOCATOR.bytes) !== LOCATOR.magic)
    return origin + tail.readUInt32LE(at + 16);
  const wideOffset = read(origin + tail.readUIntLE(at - 12, 6) + 48, 6);
  return wideOffset.length === 6 ? origin + wideOffset.readUIntLE(0, 6) : undefined;
}

/** The zip's offsets count from `origin`. A member is reported under the name that 7-Zip lists. */
export function reportUnsafeNames(
  { path, origin, end }: { path: string; origin: number; end: number },
  entries: Entry[],
  parts: Pick<PartWriter, 'trait'>,
): void {
  const listed = new Map(entries.map(({ Offset, Path }) => [Number(Offset) || 0, Path]));
  const file = openSync(path, 'r');
  const read: Read = (position, length) => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, position < 0 ? 0 : readSync(file, bytes, 0, length, position));
  };
  try {
    let covered = 0;
    for (const [offset, name] of [...listed].sort(([a], [b]) => a - b)) {
      // Headers that overlap would be read again and again.
      const local = origin + offset >= covered ? readHeader(read, origin + offset, LOCAL) : undefined;
      if (local?.unsafeName) parts.trait('unsafe_path', name);
      covered = local?.end ?? covered;
    }
    let record = readHeader(read, findDirectory(read, origin, end) ?? end, CENTRAL);
    while (record) {
      const { header, unsafeName } = record;
      if (unsafeName) parts.trait('unsafe_path', listed.get(header.readUInt32LE(42)) ?? unsafeName);
      record = readHeader(read, record.end + header.readUInt16LE(32), CENTRAL);
    }
  } finally {
    closeSync(file);
  }
}
