import { readFileSync } from 'node:fs';
import { MB } from '../../../core/contract/limits';
import { OverBudget } from '../../failure';
import { FORMATS } from '../../formats';
import { diskType, isDiskType, recogniseDisks } from '../../formats/archive/disks';
import { readHead, skipPadding, TRAILING_DATA } from '../../formats/byte-ranges';
import type { FileType, Format, PartFile } from '../../formats/format';
import { findHiddenFiles, type WholeSpan } from '../../formats/hidden';
import { programTrait } from '../../formats/program';
import { UNPACK_LIMITS } from '../../limits';
import { shortenName } from '../../paths';
import type { Identity, Jobs, NamedSpan, StoredFile } from '../protocol';

/** A larger file is not read into memory to find its end. It is still searched for archives. */
const FIND_END_BYTES = 64 * MB;

export const openFile = (file: StoredFile & Partial<PartFile>): PartFile => ({
  members: [],
  ...file,
  head: readHead(file.path, file.sizeBytes),
});

export const formatAt = (row: number): Format => FORMATS[row] as Format;

/** The first format that answers. */
export async function askFormats(
  file: PartFile,
  question: 'identify' | 'identifyZip',
): Promise<Identity | undefined> {
  for (const [row, format] of FORMATS.entries()) {
    const found: FileType | undefined = await format[question]?.(file);
    if (found) {
      const { unpack, findTraits, readText, readPictures, rebuild } = format;
      return {
        ...found,
        format: row,
        canUnpack: !!unpack,
        hasTraits: !!findTraits,
        hasText: !!readText,
        hasPictures: !!readPictures,
        // The decoders give only the still picture of some animations.
        canRebuild: !!rebuild && !found.unsupported,
      };
    }
  }
  return undefined;
}

/** What follows a file's end. Pictures that are joined, as a camera's frames are, lie side by side and not each in the last. */
function findTails({ path, sizeBytes }: PartFile, { findEnd }: Format): NamedSpan[] {
  if (!findEnd || sizeBytes > FIND_END_BYTES) return [];
  const bytes = readFileSync(path);
  const tails: NamedSpan[] = [];
  for (let start = findEnd(bytes); start && start < sizeBytes; start = tails.at(-1)?.end) {
    const rest = bytes.subarray(start);
    const length = rest.length > 12 && rest.compare(bytes, 0, 3, 0, 3) === 0 ? findEnd(rest) : undefined;
    if (length === undefined && skipPadding(path, start) === undefined) break;
    tails.push({ start, end: start + (length ?? rest.length), name: TRAILING_DATA });
    if (tails.length > UNPACK_LIMITS.members) throw new OverBudget();
  }
  return tails;
}

const MEDIA = /^(image\/(?!svg|emf|wmf|x-pict)|audio\/|video\/|font\/|application\/(pdf|applefile)$)/;

const named = (span: WholeSpan): NamedSpan => ({
  ...span,
  name: shortenName(span.name ?? `(file at byte ${span.start})`),
});

/** The files that lie within a file's own data, and whatever follows its end. */
async function findSpans(file: PartFile, identity: Identity, isHidden: boolean): Promise<NamedSpan[]> {
  const { type, mediaType, traits } = identity;
  const format = formatAt(identity.format);
  const tails = findTails(file, format);
  const isLeftover = isHidden && !traits?.includes('script') && (type === 'unknown' || type === 'text');
  // Only a still picture passes a video off as something else.
  const claimed = [
    ...(format.claims?.(file) ?? []),
    ...(isLeftover || mediaType.startsWith('image/') ? [] : ['video']),
  ];
  const within =
    isLeftover || MEDIA.test(mediaType) ? 'media' : /^(text|html|svg)$/.test(type) ? 'text' : 'data';
  const spans = await findHiddenFiles(file, { within, claimed });
  // What lies in the trailing data is found when that is opened.
  return [...spans.filter(({ start }) => start < (tails[0]?.start ?? Infinity)).map(named), ...tails];
}

/** A disk image leaves its start unused, so it can be any other file as well. */
const otherReadings = (file: PartFile, { type }: Identity): NamedSpan[] =>
  recogniseDisks(file)
    .filter(({ name }) => name !== type && !isDiskType(file.declaredType))
    .map(({ name }) => named({ start: 0, end: file.sizeBytes, declaredType: diskType(name) }));

export const identify: Jobs['identify'] = async ({ isHidden, ...stored }) => {
  const file = openFile(stored);
  // The table's last format takes any file.
  const identity = (await askFormats(file, 'identify')) as Identity;
  const runsAs = programTrait(file.head, identity.type);
  if (runsAs)
    identity.traits = [...(identity.traits ?? []).filter((name) => name !== 'unknown_data'), runsAs];
  try {
    const spans = identity.isContainer ? [] : await findSpans(file, identity, isHidden);
    return { identity, embedded: [...otherReadings(file, identity), ...spans] };
  } catch (error) {
    if (error instanceof OverBudget) return { identity, embedded: null };
    throw error;
  }
};
