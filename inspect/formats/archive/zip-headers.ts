// A zip names each member up to four times: in the directory and before its data, each with a Unicode field.
// 7-Zip lists one of these names, and another unpacker may go by any other. Comments and gaps can hold anything.

import { closeSync, openSync, readSync } from 'node:fs';
import { MB } from '../../../core/contract/limits';
import type { PartWriter } from '../format';
import type { Entry } from './tool-output';
import { isUnsafePath } from './unsafe-paths';

type Read = (position: number, length: number) => Buffer;

/** APPNOTE 4.3.7 and 4.3.12. `lengthsAt` is the place of the name's length, which the extra fields' follows. */
const LOCAL = { magic: 0x04034b50, bytes: 30, lengthsAt: 26 };
const CENTRAL = { magic: 0x02014b50, bytes: 46, lengthsAt: 28 };
/** APPNOTE 4.6.9: a version and a checksum stand before the name. */
const UNICODE_PATH = 0x7075;
/** Times and owners take less. Office's padding is zeros. */
const USUAL_EXTRA_BYTES = 64;
/** APPNOTE 4.3.9: the sizes and checksum that can follow a member. */
const DESCRIPTOR_BYTES = 24;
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
  const extra = { start: position + bytes + nameBytes, end: position + bytes + rest.length };
  return {
    header,
    names,
    extra: rest.subarray(nameBytes).filter(Boolean).length > USUAL_EXTRA_BYTES ? extra : undefined,
    end: position + bytes + rest.length,
  };
}

/** APPNOTE 4.3.14 to 4.3.16. */
function findDirectory(
  read: Read,
  origin: number,
  end: number,
): { start: number; comment: number } | undefined {
  const from = Math.max(0, end - END_BYTES - 0xffff - LOCATOR.bytes);
  const tail = read(from, end - from);
  const at = tail.lastIndexOf('PK\x05\x06', -END_BYTES);
  if (at < 0) return undefined;
  const comment = from + at + END_BYTES;
  if (at < LOCATOR.bytes || tail.readUInt32LE(at - LOCATOR.bytes) !== LOCATOR.magic)
    return { start: origin + tail.readUInt32LE(at + 16), comment };
  const wideOffset = read(origin + tail.readUIntLE(at - 12, 6) + 48, 6);
  return wideOffset.length === 6 ? { start: origin + wideOffset.readUIntLE(0, 6), comment } : undefined;
}

interface Range {
  start: number;
  end: number;
}

/** Reports every name of each member, under the one that 7-Zip lists. Returns what holds neither members nor their facts. */
function readHeaders(read: Read, { origin, end }: Extent, entries: Entry[], parts: PartWriter): Range[] {
  const listed = new Map(entries.map((entry) => [Number(entry.Offset) || 0, entry]));
  const unused: (Range | undefined)[] = [];
  const report = (name: string | undefined, names: string[]) => {
    if (names.some(isUnsafePath)) parts.trait('unsafe_path', name ?? names.find(isUnsafePath));
    if (name !== undefined) parts.alsoNamed(name, names);
  };
  let [covered, dataEnd] = [0, 0];
  const passTo = (start: number) =>
    start - dataEnd > DESCRIPTOR_BYTES && unused.push({ start: dataEnd, end: start });
  for (const [offset, entry] of [...listed].sort(([a], [b]) => a - b)) {
    // Headers that overlap would be read again and again.
    const local = origin + offset >= covered ? readHeader(read, origin + offset, LOCAL) : undefined;
    if (!local) continue;
    report(entry.Path, local.names);
    passTo(origin + offset);
    unused.push(local.extra);
    [covered, dataEnd] = [local.end, Math.max(dataEnd, local.end + Number(entry['Packed Size']))];
  }

  const directory = findDirectory(read, origin, end) ?? { start: end, comment: end };
  passTo(directory.start);
  for (let record = readHeader(read, directory.start, CENTRAL); record; ) {
    const { header, names, extra } = record;
    const comment = { start: record.end, end: record.end + header.readUInt16LE(32) };
    report(listed.get(header.readUInt32LE(42))?.Path, names);
    unused.push(extra, comment);
    record = readHeader(read, comment.end, CENTRAL);
  }
  return [...unused, { start: directory.comment, end }].flatMap((range) =>
    range && range.end > range.start ? range : [],
  );
}

/** The zip's offsets count from `origin`. */
interface Extent {
  path: string;
  origin: number;
  end: number;
}

export async function checkZipHeaders(zip: Extent, entries: Entry[], parts: PartWriter): Promise<void> {
  const file = openSync(zip.path, 'r');
  const read: Read = (position, length) => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, position < 0 ? 0 : readSync(file, bytes, 0, length, position));
  };
  async function* bytesIn(ranges: Range[]) {
    for (const { start, end } of ranges) {
      // So that a file in them is found as one in hiding, and the whole is not taken for it.
      yield Buffer.from([1]);
      for (let from = start; from < end; from += MB) yield read(from, Math.min(MB, end - from));
    }
  }
  try {
    const unused = readHeaders(read, zip, entries, parts);
    if (unused.length > 0)
      await parts.add('(unused bytes)', bytesIn(unused), { isStructure: true, origin: 'hidden' });
  } finally {
    closeSync(file);
  }
}
