// [MS-XLSB]: an XLSX whose sheets are binary records. Its drawings and links are the same XML.

import { createReadStream } from 'node:fs';
import { readRange } from './byte-ranges';
import { ByteReader } from './byte-reader';
import type { Format, Member, TextWriter } from './format';
import { isBinary } from './member-kinds';
import { ooxml } from './ooxml';
import { isStructure } from './ooxml/members';
import { digitsOf, headerText, rkValue } from './xls/cell-values';
import { readMembers } from './zip-document';

const WORKBOOK = /^xl\/workbook\.bin$/i;
/** Embedded objects, controls and macros are named `.bin` too. */
const RECORDS = /^xl\/(?!embeddings\/|activeX\/|media\/|printerSettings\/|vba).*\.bin$/i;
const HOLDS_TEXT = /^xl\/(workbook|sharedStrings|comments\d*|\w*sheets\/(?!binaryIndex)[^/]*)\.bin$/i;
/** Under any name: BrtBeginSheet, BrtBeginBook, BrtBeginSst and BrtBeginComments, with their lengths. */
const TEXT_START = /^(810100|830100|9f0108|f40400)/;
const NO_STRING = 0xffffffff;
const STRING_TOKEN = 0x17;

function string(reader: ByteReader): string {
  const length = reader.uint32();
  return length === NO_STRING ? '' : reader.utf16(length);
}

const strings = (reader: ByteReader, count: number) => Array.from({ length: count }, () => string(reader));
const rk = (reader: ByteReader) => [digitsOf(rkValue(reader.uint32()))];
const real = (reader: ByteReader) => [digitsOf(reader.bytes(8).readDoubleLE())];
const oneString = (reader: ByteReader) => strings(reader, 1);

/** A formula's first argument, if it is in quotes: the target of HYPERLINK. */
function leadingString(reader: ByteReader): string[] {
  reader.bytes(6);
  return reader.upTo(1)[0] === STRING_TOKEN ? [reader.utf16(reader.uint16())] : [];
}

/** By the record types of [MS-XLSB] 2.3.2: where the text starts, and how to read it. */
const READERS: Record<number, [number, (reader: ByteReader) => string[]]> = {
  // Cells, and the results of formulas.
  2: [8, rk],
  5: [8, real],
  6: [8, oneString],
  8: [8, (reader) => [string(reader), ...leadingString(reader)]],
  9: [8, real],
  62: [9, oneString],
  // Cells that leave their column out.
  13: [4, rk],
  16: [4, real],
  17: [4, oneString],
  // A shared string, a sheet's name, page headers and footers, a link, and a comment with its author.
  19: [1, oneString],
  156: [8, (reader) => strings(reader, 2).slice(1)],
  479: [2, (reader) => strings(reader, 6).map(headerText)],
  494: [16, (reader) => strings(reader, 4).slice(1)],
  632: [0, oneString],
  637: [1, oneString],
};

function readRecord(type: number, body: Buffer, text: TextWriter): string[] {
  const [at, read] = READERS[type] ?? [];
  try {
    return read?.(new ByteReader(body, at)) ?? [];
  } catch {
    text.gap('unreadable');
    return [];
  }
}

/** Seven bits to a byte, the low ones first. Undefined where the bytes run out. */
function readVariable(reader: ByteReader, mostBytes: number): number | undefined {
  let value = 0;
  for (let place = 0; place < mostBytes && reader.remaining > 0; place++) {
    const byte = reader.uint8();
    value |= (byte & 0x7f) << (7 * place);
    if (byte < 0x80 || place === mostBytes - 1) return value;
  }
  return undefined;
}

/** Holds one chunk at a time, or one record where that is longer. */
export async function readSheetRecords(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  text: TextWriter,
): Promise<void> {
  let held: Buffer[] = [];
  let missingBytes = 0;
  for await (const chunk of chunks) {
    held.push(chunk);
    missingBytes -= chunk.length;
    if (missingBytes > 0) continue;
    const reader = new ByteReader(Buffer.concat(held));
    for (held = []; reader.remaining > 0; ) {
      const start = reader.at;
      const [type, length] = [readVariable(reader, 2), readVariable(reader, 4)];
      if (type === undefined || length === undefined || length > reader.remaining) {
        missingBytes = (length ?? 0) - reader.remaining;
        reader.at = start;
        held = [reader.upTo(Infinity)];
        break;
      }
      for (const line of readRecord(type, reader.bytes(length), text))
        if (line !== '') text.write(`${line}\n`);
    }
  }
  if (held.length > 0) text.gap('unreadable');
}

const holdsText = ({ name, path }: Member) =>
  HOLDS_TEXT.test(name) || TEXT_START.test(readRange(path, 0, 3).toString('hex'));

export const xlsb: Format = {
  identifyZip: async ({ members }) =>
    members.some(({ name }) => WORKBOOK.test(name))
      ? {
          type: 'xlsb',
          mediaType: 'application/vnd.ms-excel.sheet.binary.macroenabled.12',
          embedsFiles: true,
        }
      : undefined,

  isStructure: async (member) =>
    (RECORDS.test(member.name) && (await isBinary(member))) || isStructure(member),
  originOf: ooxml.originOf,
  findTraits: ooxml.findTraits,

  async readText(file, text) {
    const sheets = file.members.filter(holdsText);
    await readMembers(file, sheets, WORKBOOK, ({ path }) => readSheetRecords(createReadStream(path), text));
    await ooxml.readText?.(file, text);
  },
};
