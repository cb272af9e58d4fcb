import { text } from 'node:stream/consumers';
import type { AnalysisFailure } from '../../../core/contract/vocabulary';
import { skipPadding } from '../byte-ranges';
import type { PartFile, PartWriter } from '../format';
import type { ArchiveFormat } from './magic';
import {
  type Entry,
  exitOf,
  type ListedMember,
  type Opened,
  readListing,
  startUnpacker,
  storeOutput,
} from './tool-output';
import { hasUnlistedEntry } from './unlisted-entries';
import { isUnsafePath, Links } from './unsafe-paths';
import { checkZipHeaders } from './zip-headers';

// A password stops 7-Zip from asking for one. -spd keeps it from reading the path as a pattern.
const ALWAYS = ['-pscangate', '-spd', '-bd', '-sccUTF-8'];

const FIELDS =
  /^(Path|Size|Packed Size|Offset|Folder|Attributes|Mode|Encrypted|(?:Symbolic |Hard )?Link) = (.*)$/s;

const DATA_AFTER_STREAM = /^ERROR: There are some data after the end of the payload data/m;

const isFolder = (entry: Entry): boolean => entry.Folder === '+' || /^D/.test(entry.Attributes ?? '');

/** Only ever chooses between reasons, so a file name that imitates a message gains nothing. */
function explain(messages: string): AnalysisFailure {
  if (/Wrong password|encrypted archive/i.test(messages)) return 'encrypted';
  if (/Unsupported (Method|archive type|feature)/i.test(messages)) return 'unsupported_archive';
  if (/Can't allocate|not enough memory/i.test(messages)) return 'limit_exceeded';
  return 'corrupt_archive';
}

/** 7-Zip states these before the archive's comment, which could imitate them. */
function statedNumber(messages: string, name: string): number {
  const [ownWords = ''] = messages.split(/^Comment = /m);
  return Number(new RegExp(`^${name} = (-?\\d+)$`, 'm').exec(ownWords)?.[1] ?? 0);
}

/** Extraction does not say where a stream ended. 7-Zip's parser mode, `#`, does. */
async function findStreamEnd(path: string): Promise<number | undefined> {
  const listing = startUnpacker('7zz', ['l', '-ba', '-slt', '-t#', ...ALWAYS, path]);
  const [first = ''] = (await text(listing.child.stdout)).trimStart().split('\n\n');
  await exitOf(listing);
  return /^Type = \w/m.test(first) ? statedNumber(first, 'Size') || undefined : undefined;
}

/** In a zip, 7-Zip also skips an entry that is named like a folder, or that the directory leaves out. */
function hidesData(path: string, entries: Entry[], origin: number, end: number): boolean {
  if (entries.some((entry) => isFolder(entry) && Number(entry.Size) > 0)) return true;
  const placed = entries.map((entry) => ({ ...entry, Offset: String(origin + Number(entry.Offset)) }));
  return hasUnlistedEntry(path, placed, end);
}

/** Some writers leave out the two blocks of zeros that close a tar. Half a header is damage. */
const lacksOnlyEndBlocks = (path: string, messages: string): boolean =>
  /^ERRORS:\nUnexpected end of archive\n(?!Headers Error)/m.test(messages) &&
  !/^Sub items Errors/m.test(messages) &&
  skipPadding(path, statedNumber(messages, 'Physical Size')) === undefined;

/** A tar's listing has the targets of its links. A zip and a 7z store them as the content. */
function watchLinks(entries: Entry[], parts: PartWriter): { links: Links; watched: PartWriter } {
  const links = new Links();
  const stored = new Set<string | undefined>();
  for (const { Path = '', Attributes = '', Mode = '', ...entry } of entries) {
    const target = entry['Symbolic Link'] || entry.Link;
    if (target) links.add(Path, target);
    else if (/(^| )l[r-][w-]/.test(`${Attributes} ${Mode}`)) stored.add(Path);
    if (isUnsafePath(entry['Hard Link'] ?? '')) parts.trait('unsafe_path', Path);
  }
  const add: PartWriter['add'] = (name, bytes) =>
    parts.add(name, stored.has(name) ? links.recording(name ?? '', bytes) : bytes);
  return { links, watched: { ...parts, add } };
}

/** Two runs of 7-Zip, however many members there are: one lists them, and one writes them all out. */
export async function openWithSevenZip(
  { path, sizeBytes }: PartFile,
  format: ArchiveFormat,
  parts: PartWriter,
): Promise<Opened> {
  const start = (...args: string[]) => startUnpacker('7zz', [...args, `-t${format.name}`, ...ALWAYS, path]);

  let entries: Entry[] = [{ Size: 'Infinity' }];
  if (format.layout === 'members') {
    const listing = start('l', '-ba', '-slt');
    entries = await readListing(listing, FIELDS, parts);
    await exitOf(listing);
  }
  const locked = entries.filter((entry) => entry.Encrypted === '+');
  for (const entry of locked) parts.gap('encrypted', entry.Path);
  const members = entries
    .filter((entry) => !isFolder(entry) && entry.Encrypted !== '+')
    .map((entry): ListedMember => ({ name: entry.Path, sizeBytes: Number(entry.Size) || 0 }));
  const { links, watched } = watchLinks(entries, parts);
  // One thread, because each further one holds a dictionary of its own.
  const extraction = start('x', '-so', '-bso2', '-scrcCRC32', '-mmt=1');
  const { code, messages, exact, crcSum } = await storeOutput(extraction, members, watched);
  links.report(parts);

  // Negative for a zip that was cut out of a self-extracting file: its offsets still count the program.
  const origin = statedNumber(messages, 'Offset');
  const hasTail = statedNumber(messages, 'Tail Size') > 0;
  const tailOffset = hasTail ? origin + statedNumber(messages, 'Physical Size') : undefined;
  if (format.name === 'zip')
    await checkZipHeaders({ path, origin, end: tailOffset ?? sizeBytes }, entries, parts);
  if (locked.length > 0) return { tailOffset };
  if (format.layout === 'stream' && DATA_AFTER_STREAM.test(messages)) {
    const end = await findStreamEnd(path);
    return end ? { tailOffset: end } : { gap: 'corrupt_archive' };
  }
  if (code !== 0 && !(format.name === 'tar' && lacksOnlyEndBlocks(path, messages)))
    return { gap: explain(messages), tailOffset };

  // Equal sums of checksums show that the output was cut where the members really end. After an error there is no sum.
  const statedSum = [...messages.matchAll(/^CRC32 +for data: +([0-9A-F]{8})/gim)].at(-1)?.[1] ?? '0';
  const cutRight = exact && (code !== 0 || Number.parseInt(statedSum, 16) === crcSum);
  // 7-Zip skips what lies before the archive that it found.
  const skippedData =
    origin > 0 || (format.name === 'zip' && hidesData(path, entries, origin, tailOffset ?? sizeBytes));
  return { gap: cutRight && !skippedData ? undefined : 'corrupt_archive', tailOffset };
}
