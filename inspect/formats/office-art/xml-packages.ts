// Office since 2007 keeps themes, layouts and shapes a second time, as small zips in the streams of the old formats.
// A presentation has dozens. They are its structure, and would otherwise be found and counted as archives.
import { inflateRawSync } from 'node:zlib';
import { MB } from '../../../core/contract/limits';
import { ByteReader } from '../byte-reader';
import type { Storage } from '../compound/compound-file';
import { addStreams } from '../compound/embedded';
import type { PartWriter } from '../format';

const [ENTRY, LISTED_ENTRY, END] = ['PK\x03\x04', 'PK\x01\x02', 'PK\x05\x06'];
const CONTENT_TYPES = '[Content_Types].xml';
const ENTRY_HEADER_BYTES = 30;
const MAX_PACKAGE_BYTES = 32 * MB;
const XML = /^(\xef\xbb\xbf)?<(\?xml|\w+:)/;

interface Entry {
  name: string;
  isDeflated: boolean;
  data: Buffer;
  sizeBytes: number;
}

const isAt = (stream: Buffer, at: number, magic: string, bytes: number) =>
  at + bytes <= stream.length && stream.toString('latin1', at, at + magic.length) === magic;

/** Whether a zip's directory follows, which lists as many entries, and places itself right after them. */
function isWholeZip(stream: Buffer, start: number, end: number, count: number): boolean {
  let at = end;
  for (let listed = 0; listed < count; listed++) {
    if (!isAt(stream, at, LISTED_ENTRY, 46)) return false;
    at += 46 + stream.readUInt16LE(at + 28) + stream.readUInt16LE(at + 30) + stream.readUInt16LE(at + 32);
  }
  return isAt(stream, at, END, 22) && stream.readUInt32LE(at + 16) === end - start;
}

/** The entries in a row from here, and where they end. */
function listEntries(stream: Buffer, start: number): { entries: Entry[]; end: number } {
  const reader = new ByteReader(stream, start);
  const entries: Entry[] = [];
  while (isAt(stream, reader.at, ENTRY, ENTRY_HEADER_BYTES)) {
    const header = reader.bytes(ENTRY_HEADER_BYTES);
    const name = reader.upTo(header.readUInt16LE(26)).toString();
    reader.upTo(header.readUInt16LE(28));
    const data = reader.upTo(header.readUInt32LE(18));
    entries.push({
      name,
      isDeflated: header.readUInt16LE(8) !== 0,
      data,
      sizeBytes: header.readUInt32LE(22),
    });
  }
  return { entries, end: reader.at };
}

/** Undefined if one is damaged. The budget has not paid for that try, so it is the stream's last. */
function inflateAll(entries: Entry[]): { name: string; content: Buffer }[] | undefined {
  if (entries.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0) > MAX_PACKAGE_BYTES) return undefined;
  try {
    return entries.map(({ name, isDeflated, data, sizeBytes }) => ({
      name,
      content: isDeflated ? inflateRawSync(data, { maxOutputLength: sizeBytes + 1 }) : data,
    }));
  } catch {
    return undefined;
  }
}

/** Adds the members of each package, and blanks it. Any other zip stays, and is opened as an archive. */
async function takeOutPackages(stream: Buffer, parts: PartWriter): Promise<void> {
  for (let start = stream.indexOf(ENTRY); start >= 0; ) {
    const { entries, end } = listEntries(stream, start);
    const isPackage =
      entries.some(({ name }) => name === CONTENT_TYPES) && isWholeZip(stream, start, end, entries.length);
    const members = isPackage ? inflateAll(entries) : undefined;
    if (isPackage && !members) return;
    if (members) {
      const xml: Buffer[] = [];
      for (const { name, content } of members) {
        if (XML.test(content.toString('latin1', 0, 16))) xml.push(content);
        else if (content.length > 0) await parts.add(name, content, { origin: 'accessory' });
      }
      await parts.add('(XML package)', Buffer.concat(xml), { isStructure: true });
      stream.fill(0, start, end);
    }
    start = stream.indexOf(ENTRY, Math.max(start + 1, end));
  }
}

/** Adds all streams. Those with these names can hold packages. */
export async function addDocumentStreams(root: Storage, names: string[], parts: PartWriter): Promise<void> {
  const streams = names.flatMap((name) => root.stream(name) ?? []);
  await addStreams(root, parts, { taken: new Set(streams) });
  for (const stream of streams) {
    const bytes = stream.read();
    await takeOutPackages(bytes, parts);
    await parts.add(stream.name, bytes, { isStructure: true });
  }
}
