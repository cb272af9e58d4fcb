// clamd answers OK for many archives that it cannot open, so 7-Zip and unrar open them all.

import { readFileSync } from 'node:fs';
import { type Gunzip, gunzipSync } from 'node:zlib';
import { MB } from '../../../core/contract/limits';
import { Failure } from '../../failure';
import { findTool } from '../../sandbox/native-tools';
import { addTrailingData } from '../byte-ranges';
import type { Format, PartFile, PartWriter } from '../format';
import { magicOf } from '../sniff';
import { diskType, recogniseDisks } from './disks';
import { readGzipHeader } from './gzip-header';
import { type ArchiveFormat, recogniseArchive } from './magic';
import { openWithSevenZip } from './seven-zip';
import type { Opened } from './tool-output';
import { openWithUnrar } from './unrar';

/** Where it is not `application/x-` and the type. */
const MEDIA_TYPES: Record<string, string> = {
  zip: 'application/zip',
  gzip: 'application/gzip',
  zstd: 'application/zstd',
  '7z': 'application/x-7z-compressed',
  rar: 'application/x-rar-compressed',
  lzh: 'application/x-lzh-compressed',
  ace: 'application/x-ace-compressed',
  z: 'application/x-compress',
  ar: 'application/x-unix-archive',
  cab: 'application/vnd.ms-cab-compressed',
  iso: 'application/x-iso9660-image',
  dmg: 'application/x-apple-diskimage',
  chm: 'application/vnd.ms-htmlhelp',
};

const SMALL_GZIP = { packedBytes: MB, unpackedBytes: 8 * MB };

/** Packages hold thousands of small gzip files, which are not worth a process each. Anything odd goes to 7-Zip. */
function gunzipSmall({ path, sizeBytes }: PartFile): Buffer | undefined {
  if (sizeBytes > SMALL_GZIP.packedBytes) return undefined;
  try {
    const options = { info: true, maxOutputLength: SMALL_GZIP.unpackedBytes };
    const result = gunzipSync(readFileSync(path), options) as unknown as { buffer: Buffer; engine: Gunzip };
    return result.engine.bytesWritten === sizeBytes ? result.buffer : undefined;
  } catch {
    return undefined;
  }
}

async function open(file: PartFile, format: ArchiveFormat, parts: PartWriter): Promise<Opened> {
  if (format.layout === 'closed') return { gap: 'unsupported_archive' };
  if (format.name.startsWith('rar') && findTool(process.env.CLAMAV_ROOT, 'unrar'))
    return openWithUnrar(file, format, parts);
  const content = format.name === 'gzip' ? gunzipSmall(file) : undefined;
  if (!content) return openWithSevenZip(file, format, parts);
  await parts.add(undefined, content);
  return {};
}

/** A file that starts as another format is read as that, and a second time as the disk that it also is. */
async function formatOf(file: PartFile): Promise<ArchiveFormat | undefined> {
  const disks = recogniseDisks(file);
  const declared = disks.find(({ name }) => file.declaredType === diskType(name));
  return (
    declared ?? recogniseArchive(file.head) ?? (disks[0] && (await magicOf(file.head)) ? undefined : disks[0])
  );
}

export const archive: Format = {
  async identify(file) {
    const format = await formatOf(file);
    if (!format) return undefined;
    const name = format.name.replace('rar5', 'rar');
    const type = name === 'ar' && file.head.toString('latin1', 8, 21) === 'debian-binary' ? 'deb' : name;
    return {
      type,
      mediaType: MEDIA_TYPES[type] ?? `application/x-${type}`,
      isContainer: true,
      isDocument: format.isTentative,
      traits: ['archive'],
    };
  },

  async unpack(file, parts) {
    const format = (await formatOf(file)) as ArchiveFormat;
    const { gap, tailOffset } = await open(file, format, parts);
    const storedName = format.name === 'gzip' && readGzipHeader(file.head)?.name;
    if (storedName) parts.alsoNamed(undefined, [storedName]);
    if (tailOffset) await addTrailingData(file.path, tailOffset, parts);
    if (gap && format.isTentative) throw new Failure(gap, 'The container could not be opened in full.');
    if (gap) parts.gap(gap);
  },
};
