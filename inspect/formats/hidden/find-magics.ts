// One pass for all magic numbers. A search for each would take several times as long, and this runs on every part.

const BLOCK_BYTES = MB;
const LONGEST_MAGIC = 64;
/** A large PDF in another file has one for each of its objects. */
const MAX_MAGICS = 5 * UNPACK_LIMITS.members;
const block = Buffer.alloc(BLOCK_BYTES + LONGEST_MAGIC);
const pairs = new Uint16Array(block.buffer, block.byteOffset, block.length / 2);

interface Candidate {
  start: FileStart;
  /** How far into the magic the pair stands. */
  offset: number;
}

/** Wherever a magic stands, its first or its second pair of bytes is at an even position. */
const CANDIDATES = new Map<number, Candidate[]>();
const isCandidate = new Uint8Array(2 ** 16);
for (const start of FILE_STARTS) {
  const codesAt = (at: number) =>
    new Set([start.magic, start.isTextual ? start.magic.toUpperCase() : start.magic].map((each) => each.charCodeAt(at)));
  for (const offset of [0, 1])
    for (const low of codesAt(offset))
      for (const pair of [...codesAt(offset + 1)].map((high) => low + 256 * high)) {
        isCandidate[pair] = 1;
        CANDIDATES.set(pair, [...(CANDIDATES.get(pair) ?? []), { start, offset }]);
      }
}

function standsAt({ magic, isTextual }: FileStart, at: number): boolean {
  for (let index = 0; index < magic.length; index++) {
    const byte = block[at + index] as number;
    const folded = isTextual && byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte;
    if (folded !== magic.charCodeAt(index)) return false;
  }
  return true;
}

function magicsInBlock(length: number, wanted: Set<FileStart>): [FileStart, number][] {
  const found: [FileStart, number][] = [];
  for (let index = 0, last = Math.min(length, BLOCK_BYTES) >> 1; index <= last; index++) {
    if (isCandidate[pairs[index] as number] === 0) continue;
    for (const { start, offset } of CANDIDATES.get(pairs[index] as number) as Candidate[]) {
      const at = 2 * index - offset;
      const fits = at >= 0 && at < BLOCK_BYTES && at + start.magic.length <= length;
      if (fits && standsAt(start, at) && wanted.has(start)) found.push([start, at]);
    }
  }
  return found;
}

/** Each magic with its position, in the file's order. */
export function findMagics({ path, sizeBytes }: Pick<Carrier, 'path' | 'sizeBytes'>, wanted: Set<FileStart>): [FileStart, number][] {
  const magics: [FileStart, number][] = [];
  for (let from = 0; from < sizeBytes; from += BLOCK_BYTES)
    for (const [start, at] of magicsInBlock(readInto(block, path, from).length, wanted))
      if (magics.push([start, from + at]) > MAX_MAGICS) throw new OverBudget();
  return magics;
}
