import { text } from 'node:stream/consumers';
import type { PartFile, PartWriter } from '../format';
import type { ArchiveFormat } from './magic';
import { findRarEnd } from './rar-end';
import { exitOf, type Opened, readListing, startUnpacker, storeOutput } from './tool-output';
import { isUnsafePath, Links } from './unsafe-paths';

// No password, no configuration file, no comments.
const ALWAYS = ['-p-', '-cfg-', '-c-'];
const WRONG_PASSWORD = 11;

/** Debian's 7-Zip has no RAR decoder. */
export async function openWithUnrar(
  { path, sizeBytes }: PartFile,
  format: ArchiveFormat,
  parts: PartWriter,
): Promise<Opened> {
  const start = (...args: string[]) => startUnpacker('unrar', [...args, ...ALWAYS, path]);

  const listing = start('lt');
  const listed = await readListing(listing, /^ *(Name|Type|Size|Flags|Details|Target): (.*)$/s, parts);
  const listingExit = await exitOf(listing);
  const entries = listed.filter((entry) => entry.Type);
  const links = new Links();
  // Other links count from the archive's top.
  for (const { Name = '', Type = '', Target } of entries)
    if (Target && /symbolic|junction/.test(Type)) links.add(Name, Target);
    else if (Target && isUnsafePath(Target)) parts.trait('unsafe_path', Name);
  links.report(parts);
  const locked = new Set(listed.filter((entry) => /encrypted/.test(`${entry.Flags} ${entry.Details}`)));
  for (const entry of locked) parts.gap('encrypted', entry.Name);
  const members = entries
    .filter((entry) => entry.Type === 'File' && !locked.has(entry))
    .map((entry) => ({ name: entry.Name, sizeBytes: Number(entry.Size) || 0 }));
  const { code, exact } = await storeOutput(start('p', '-inul'), members, parts);

  if (locked.size > 0) return {};
  if (code === WRONG_PASSWORD) return { gap: 'encrypted' };
  if (code !== 0 || listingExit.code !== 0 || !exact) return { gap: 'corrupt_archive' };
  // unrar prints names as they are, so one with line breaks could forge entries and move the cuts.
  const bareListing = start('lb');
  const names = await text(bareListing.child.stdout);
  await exitOf(bareListing);
  if (names.split(/[\r\n]/).length - 1 !== entries.length) return { gap: 'unsupported_archive' };
  const end = findRarEnd(path, format.name === 'rar5');
  if (end === undefined) return { gap: 'corrupt_archive' };
  return end < sizeBytes ? { tailOffset: end } : {};
}
