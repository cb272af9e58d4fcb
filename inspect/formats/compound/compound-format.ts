import { needsPassword } from '../../failure';
import { addTrailingData } from '../byte-ranges';
import type { FileType, Format, PartFile, PartWriter, TextWriter, TraitWriter } from '../format';
import { searchStrings } from '../strings';
import { type CompoundFile, isCompoundFile, type Storage, withCompoundFile } from './compound-file';
import { addStreams } from './embedded';
import { hasLockedBlock, isLocked } from './locks';
import { findStorageTraits } from './traits';

/** A format that is a compound file inside. */
export interface CompoundReader {
  identify(root: Storage): FileType | undefined;
  /** Takes the place of `addStreams`, which it calls for whatever it does not add itself. */
  unpack?(root: Storage, parts: PartWriter): Promise<void>;
  /** Those that `findStorageTraits` does not find. */
  findTraits?(root: Storage, traits: TraitWriter): void;
  readText?(root: Storage, text: TextWriter): void | Promise<void>;
}

/** [MS-OLEPS]: the title, the author, the comments and custom properties. */
const PROPERTY_STREAM = /^.(Document)?SummaryInformation$/i;

/** Does what all compound files share: locks, damage, streams that nothing lists, and data after the end. */
export function compoundFormat({
  identify,
  unpack = addStreams,
  findTraits,
  readText,
}: CompoundReader): Format {
  return {
    async identify(file) {
      if (!isCompoundFile(file.head)) return undefined;
      return withCompoundFile(file, ({ root, isDamaged }) => {
        const type = identify(root);
        // Sectors can lie in any order, so an archive is looked for in the streams, as long as they are whole.
        return type && { ...type, isContainer: !isDamaged, isDocument: true };
      });
    },

    unpack: (file, parts) =>
      withCompoundFile(file, async (compound) => {
        const isReadable = !(await hasLock(file, compound));
        if (!isReadable) parts.gap('encrypted');
        for (const stream of compound.orphans)
          await parts.add(stream.name, stream.chunks(), { isStructure: true });
        if (compound.unused)
          await parts.add('(unused sectors)', compound.unused.chunks(), { isStructure: true });
        await addTrailingData(file.path, compound.end, parts);
        let isDamaged = compound.isDamaged || isAmbiguous(compound.root);
        // One picture that does not inflate must not hide the objects after it.
        const add: PartWriter['add'] = (...part) =>
          parts.add(...part).catch((error: NodeJS.ErrnoException) => {
            if (!error.code?.startsWith('Z_')) throw error;
            isDamaged = true;
          });
        await (isReadable ? unpack : addStreams)(compound.root, { ...parts, add });
        if (isDamaged && isReadable) throw new Error('The compound file is damaged.');
      }),

    findTraits: (file, traits) =>
      withCompoundFile(file, async (compound) => {
        findStorageTraits(compound.root, traits);
        if (compound.orphans.some(({ name }) => /^_VBA_PROJECT$/i.test(name))) traits.add('macro');
        if (!(await hasLock(file, compound))) findTraits?.(compound.root, traits);
      }),

    readText: (file, text) =>
      withCompoundFile(file, async (compound) => {
        if (await hasLock(file, compound)) throw needsPassword();
        if (compound.isDamaged || isAmbiguous(compound.root)) text.gap('unreadable');
        for (const stream of compound.root.streams)
          if (PROPERTY_STREAM.test(stream.name)) await searchStrings(stream.chunks(), text);
        await readText?.(compound.root, text);
      }),
  };
}

/** With the main streams of two programs, what it shows depends on its name. Only one of them is read. */
const isAmbiguous = ({ streams }: Storage) =>
  [/^WordDocument$/i, /^(Work)?book$/i, /^PowerPoint Document$/i, /^__substg1\.0_/i].filter((main) =>
    streams.some(({ name }) => main.test(name)),
  ).length > 1;

async function hasLock(file: PartFile, { root, orphans, isDamaged }: CompoundFile): Promise<boolean> {
  return isLocked(root) || ((isDamaged || orphans.length > 0) && hasLockedBlock(file.path));
}
