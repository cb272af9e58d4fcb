// One pass for all magic numbers. A search for each would take several times as long, and this runs on every part.
import { MB } from '../../../core/contract/limits';
import { OverBudget } from '../../failure';
import { UNPACK_LIMITS } from '../../limits';
import { readInto } from '../byte-ranges';
import type { PartFile } from '../format';
import type { FileStart } from './starts';

const BLOCK_BYTES = MB;
const LONGEST_MAGIC = 64;
/** A large PDF in another file has one for each of its objects. */
const MAX_MAGICS = 2 * UNPACK_LIMITS.members;
const block = Buffer.alloc(BLOCK_BYTES + LONGEST_MAGIC);
const pairs = new Uint16Array(block.buffer, block.byteOffset, block.length / 2);

export type Magic = [start: FileStart, position: number];

interface Candidate {
  start: FileStart;
  /** How far into the magic the pair stands. */
  offset: number;
}

function standsAt({ magic, inAnyCase }: FileStart, at: number): boolean {
  for (let index = 0; index < magic.length; index++) {
    const byte = block[at + index] as number;
    const folded = inAnyCase && byte >= 0x41 && byte <= 0x5a ? byte + 0x20 : byte;
    if (folded !== magic.charCodeAt(index)) return false;
  }
  return true;
}

/** Looks at every other pair of bytes: wherever a magic stands, its first or its second pair is one of those. */
export class MagicFinder {
  private readonly candidates = new Map<number, Candidate[]>();
  private readonly isCandidate = new Uint8Array(2 ** 16);

  constructor(starts: FileStart[]) {
    for (const start of starts) {
      const spellings = start.inAnyCase ? [start.magic, start.magic.toUpperCase()] : [start.magic];
      const codesAt = (at: number) => [...new Set(spellings.map((each) => each.charCodeAt(at)))];
      for (const offset of [0, 1])
        for (const pair of codesAt(offset).flatMap((low) =>
          codesAt(offset + 1).map((high) => low + 256 * high),
        )) {
          this.isCandidate[pair] = 1;
          this.candidates.set(pair, [...(this.candidates.get(pair) ?? []), { start, offset }]);
        }
    }
  }

  /** Each magic with its position, in the file's order. */
  find({ path, sizeBytes }: Pick<PartFile, 'path' | 'sizeBytes'>): Magic[] {
    const magics: Magic[] = [];
    for (let from = 0; from < sizeBytes; from += BLOCK_BYTES) {
      this.searchBlock(readInto(block, path, from).length, (start, at) => magics.push([start, from + at]));
      if (magics.length > MAX_MAGICS) throw new OverBudget();
    }
    return magics;
  }

  private searchBlock(length: number, found: (...magic: Magic) => void): void {
    const { isCandidate } = this;
    for (let index = 0, last = Math.min(length, BLOCK_BYTES) >> 1; index <= last; index++) {
      if (isCandidate[pairs[index] as number] === 0) continue;
      for (const { start, offset } of this.candidates.get(pairs[index] as number) as Candidate[]) {
        const at = 2 * index - offset;
        if (at >= 0 && standsAt(start, at) && at < BLOCK_BYTES && at + start.magic.length <= length)
          found(start, at);
      }
    }
  }
}
