// [MS-DOC] 2.4.6.2: character formatting lies in pages of the main stream, which a table lists.
const PAGE_BYTES = 512;
const [IS_DELETED, IS_HIDDEN] = [0x0800, 0x083c];
/** By the top three bits of a property's code. The length of a zero stands before the value. */
const VALUE_BYTES = [1, 1, 2, 4, 2, 2, 0, 3];

function isDeletion(properties: Buffer): boolean {
  for (let at = 0; at + 3 <= properties.length; ) {
    const [code, first] = [properties.readUInt16LE(at), properties.readUInt8(at + 2)];
    if ((code === IS_DELETED || code === IS_HIDDEN) && first & 1) return true;
    at += 2 + (VALUE_BYTES[code >> 13] || 1 + first);
  }
  return false;
}

/** Marks with 1 the bytes of hidden text and tracked deletions, which would otherwise run into the words that replace them. */
export function markDeletions(document: Buffer, pageTable: Buffer): Uint8Array | undefined {
  let marks: Uint8Array | undefined;
  let markedTo = 0;
  const count = Math.floor((pageTable.length - 4) / 8);
  for (let index = 0; index < Math.min(count, document.length / PAGE_BYTES); index++) {
    const pageAt = PAGE_BYTES * (pageTable.readUInt32LE(4 * (count + 1 + index)) & 0x3fffff);
    const page = document.subarray(pageAt, pageAt + PAGE_BYTES);
    const runs = Math.min(page[PAGE_BYTES - 1] ?? 0, 101);
    for (let run = 0; run < runs; run++) {
      const at = 2 * page.readUInt8(4 * (runs + 1) + run);
      if (at === 0 || !isDeletion(page.subarray(at + 1, at + 1 + page.readUInt8(at)))) continue;
      const start = Math.max(markedTo, page.readUInt32LE(4 * run));
      markedTo = Math.max(markedTo, page.readUInt32LE(4 * run + 4));
      marks ??= new Uint8Array(document.length);
      marks.fill(1, start, markedTo);
    }
  }
  return marks;
}
