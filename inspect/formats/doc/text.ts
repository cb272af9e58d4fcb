// [MS-DOC] 2.4.1. The piece table covers the body, notes, headers, comments and text boxes, one after another.
import { ByteReader } from '../byte-reader';
import { decodeCodePage, WESTERN } from '../code-pages';
import type { TextWriter } from '../format';
import { ParagraphWriter } from '../paragraph-writer';

const [FORMATTING, PIECE_TABLE] = [1, 2];
const IS_ONE_BYTE = 0x40000000;
const CHUNK_BYTES = 64 * 1024;
export const [FIELD_START, FIELD_RESULT, FIELD_END] = ['\x13', '\x14', '\x15'];
const CELL_END = '\x07';
/** A row's end, and the breaks of a line, page, paragraph and column. */
const BREAKS = '\x07\n\x0b\x0c\r\x0e';
/** The other control characters are optional hyphens, or stand for pictures and the numbers of notes. */
const SHOWN: Record<string, string> = { '\t': '\t', '\x1e': '-', '\x02': ' ', '\x01': ' ' };

export interface Run {
  text: string;
  isDeleted: boolean;
}

/** The characters that the Clx structure lists, in order. `deleted` marks the bytes of tracked deletions. */
export function* readPieces(document: Buffer, clx: Buffer, deleted: Uint8Array | undefined): Iterable<Run> {
  const reader = new ByteReader(clx);
  let kind = reader.uint8();
  for (; kind === FORMATTING; kind = reader.uint8()) reader.bytes(reader.uint16());
  if (kind !== PIECE_TABLE) throw new Error('The document has no piece table.');
  const table = reader.bytes(reader.uint32());
  const count = Math.floor((table.length - 4) / 12);
  // A fast save can list a piece again, but a small file must not list it without end.
  let bytesLeft = 4 * document.length;
  for (let piece = 0; piece < count; piece++) {
    const length = table.readUInt32LE(4 * piece + 4) - table.readUInt32LE(4 * piece);
    const place = table.readUInt32LE(4 * (count + 1) + 8 * piece + 2);
    const isOneByte = (place & IS_ONE_BYTE) !== 0;
    const [start, bytes] = isOneByte ? [(place & ~IS_ONE_BYTE) >>> 1, length] : [place, 2 * length];
    bytesLeft -= bytes;
    if (bytes < 0 || bytesLeft < 0) throw new Error('The piece table is damaged.');
    const text = document.subarray(start, start + bytes);
    for (let at = 0; at < text.length; ) {
      const marks = deleted?.subarray(start + at, start + Math.min(text.length, at + CHUNK_BYTES));
      const isDeleted = marks?.[0] === 1;
      const changeAt = marks?.indexOf(isDeleted ? 0 : 1) ?? -1;
      const chunk = text.subarray(
        at,
        at + (changeAt < 0 ? CHUNK_BYTES : changeAt + (isOneByte ? 0 : changeAt & 1)),
      );
      yield { text: isOneByte ? decodeCodePage(chunk, WESTERN) : chunk.toString('utf16le'), isDeleted };
      at += chunk.length;
    }
    if (text.length < bytes) throw new Error('The text is cut short.');
  }
}

/** A field's instruction, such as a link's target, is written after its paragraph. So is a tracked deletion. */
export function writeCharacters(runs: Iterable<Run>, out: TextWriter): void {
  const writer = new ParagraphWriter(out);
  let depth = 0;
  /** The depth of the outermost field whose instruction has not ended. */
  let instructionDepth = Infinity;
  let isInDeletion = false;
  let last = '';
  const write = (text: string) =>
    depth >= instructionDepth ? writer.aside(text) : isInDeletion ? writer.hidden(text) : writer.text(text);
  try {
    for (const { text, isDeleted } of runs) {
      isInDeletion = isDeleted;
      for (const [token] of text.matchAll(/[^ -\uffff]|[ -\uffff]+/g)) {
        if (token === FIELD_START) instructionDepth = Math.min(instructionDepth, ++depth);
        else if (token === FIELD_RESULT || token === FIELD_END) {
          writer.aside('\n');
          if (depth === instructionDepth) instructionDepth = Infinity;
          if (token === FIELD_END && depth > 0) depth--;
        } else if (token >= ' ') write(token);
        // A cell's end is followed by a second where the row ends. An empty cell looks the same.
        else if (token === CELL_END && last !== CELL_END) write('\t');
        else if (BREAKS.includes(token)) writer.endParagraph();
        else write(SHOWN[token] ?? '');
        last = token;
      }
    }
  } finally {
    writer.endParagraph();
  }
}
