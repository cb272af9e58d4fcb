// Disk images whose magic stands past their start or at their end, so that they can start as any other file.

import { readRange } from '../byte-ranges';
import type { PartFile } from '../format';
import { type ArchiveFormat, DYNAMIC_VHD } from './magic';

const SECTOR = 512;
const ISO_DESCRIPTORS = Array.from({ length: 8 }, (_, index) => 32_769 + 2048 * index);
const PARTITION_ENTRIES = [446, 462, 478, 494];

type Test = (head: Buffer, sizeBytes: number) => boolean;

const hasAt = (at: number, pattern: RegExp) => (head: Buffer) =>
  pattern.test(head.toString('hex', at, at + 64));
const hasDescriptor = (pattern: RegExp) => (head: Buffer) =>
  ISO_DESCRIPTORS.some((at) => pattern.test(head.toString('latin1', at, at + 6)));

/** Two bytes of magic say little, so its partitions have to make sense. */
const isPartitioned: Test = (head, sizeBytes) => {
  if (sizeBytes <= 2 * SECTOR || head.readUInt16BE(510) !== 0x55aa) return false;
  const used = PARTITION_ENTRIES.filter((at) => head[at + 4] !== 0);
  const fits = (at: number) => {
    const first = head.readUInt32LE(at + 8);
    return ((head[at] as number) & 0x7f) === 0 && first > 0 && first * SECTOR < sizeBytes;
  };
  return used.length > 0 && used.every(fits);
};

/** A system mounts the first of these that it finds. */
const VOLUMES: [name: string, test: Test][] = [
  ['udf', hasDescriptor(/^NSR0[23].$/)],
  ['iso', hasDescriptor(/^CD001[^ -~]$/)],
  ['gpt', hasAt(SECTOR, /^454649205041525400000100/)],
  ['apm', (head) => hasAt(0, /^45520[28]00/)(head) && hasAt(SECTOR, /^504d0000/)(head)],
  ['mbr', isPartitioned],
  ['hfs', hasAt(1024, /^(482b0004|48580005).{72}0000[0-8][0248]00/)],
  ['ext', hasAt(1024, /^.{48}0[0-6]0{6}.{56}53ef0[0-7]000[1-3]00/)],
];
const FOOTERS: [name: string, pattern: RegExp][] = [
  ['dmg', /^6b6f6c790000000400000200/],
  ['vhd', new RegExp(`^${DYNAMIC_VHD}`)],
];

/** Tells the archive reader which reading of such a file is meant. */
export const diskType = (name: string): string => `disk/${name}`;
export const isDiskType = (declaredType = ''): boolean => declaredType.startsWith('disk/');

/** The one that its footer names, and the one that its first sectors do. */
export function recogniseDisks({ path, head, sizeBytes }: PartFile): ArchiveFormat[] {
  if (head.length <= SECTOR) return [];
  const footer =
    head.length === sizeBytes ? head.subarray(-SECTOR) : readRange(path, sizeBytes - SECTOR, SECTOR);
  const found = [
    FOOTERS.find(([, pattern]) => hasAt(0, pattern)(footer)),
    VOLUMES.find(([, test]) => test(head, sizeBytes)),
  ];
  return found.flatMap((row) =>
    row ? { name: row[0], layout: 'members', isTentative: !/^(iso|udf|vhd)$/.test(row[0]) } : [],
  );
}
