import { Failure } from '../../failure';
import { decodeCodePage, WESTERN } from '../code-pages';
import type { TextWriter } from '../format';
import { readHyperlink } from '../office-art/hyperlink';
import { ParagraphWriter } from '../paragraph-writer';
import { SheetWriter } from '../sheet-writer';
import { headerText, rkValue } from './cell-values';
import { type BiffRecord, readRecords, StringReader } from './records';

const [BEGIN, END, CODE_PAGE, TEXT_BOX_95] = [0x809, 0x0a, 0x42, 0x5d];
const EXCEL_95 = 0x500;
const STRING_TOKEN = 0x17;

interface Workbook {
  isExcel95: boolean;
  codePage: number;
  sheet: SheetWriter;
  lastFormula: readonly [row: number, column: number];
}

type RecordHandler = (record: BiffRecord, workbook: Workbook) => unknown;

type RecordReader = (record: BiffRecord, workbook: Workbook) => Iterable<string>;

/** The string that follows its length at this place in the record. */
function stringAt({ body, continued }: BiffRecord, workbook: Workbook, at: number, lengthBytes = 2): string {
  const reader = new StringReader([body, ...continued], at);
  const length = reader.number(lengthBytes);
  if (!workbook.isExcel95) return reader.string(length);
  return decodeCodePage(body.subarray(at + lengthBytes, at + lengthBytes + length), workbook.codePage);
}

function* stringsInRow({ body, continued }: BiffRecord, at: number, most: number): Iterable<string> {
  const reader = new StringReader([body, ...continued], at);
  for (let count = 0; count < most && !reader.isAtEnd; count++) yield reader.string(reader.number(2));
}

/** A cell starts with its row, its column and its style. */
const placeOf = ({ body }: BiffRecord) => [body.readUInt16LE(), body.readUInt16LE(2)] as const;
const label: RecordHandler = (record, workbook) =>
  workbook.sheet.cell(...placeOf(record), stringAt(record, workbook, 6));
const number = (record: BiffRecord, { sheet }: Workbook, value: number) =>
  sheet.cell(...placeOf(record), sheet.number(value, record.body.readUInt16LE(4)));

/** The records that make up the sheets' cells, by the types of [MS-XLS] 2.3. */
const CELL_HANDLERS: Record<number, RecordHandler> = {
  // SST and LabelSst.
  252(record, { sheet }) {
    for (const text of stringsInRow(record, 8, record.body.readUInt32LE(4)))
      sheet.strings.push(text.replaceAll('\0', ''));
  },
  253: (record, { sheet }) => sheet.cell(...placeOf(record), sheet.sharedString(record.body.readUInt32LE(6))),
  516: label,
  214: label,
  // Number, RK and MulRk.
  515: (record, workbook) => number(record, workbook, record.body.readDoubleLE(6)),
  638: (record, workbook) => number(record, workbook, rkValue(record.body.readInt32LE(6))),
  189(record, { sheet }) {
    const [{ body }, [row, first]] = [record, placeOf(record)];
    for (let at = 6; at + 4 <= body.length; at += 6)
      sheet.cell(
        row,
        first + at / 6 - 1,
        sheet.number(rkValue(body.readInt32LE(at)), body.readUInt16LE(at - 2)),
      );
  },
  // Formula: its last result, unless that is a string, which the next record has.
  6(record, workbook) {
    workbook.lastFormula = placeOf(record);
    if (record.body.readUInt16LE(12) !== 0xffff) number(record, workbook, record.body.readDoubleLE(6));
  },
  519: (record, workbook) => workbook.sheet.cell(...workbook.lastFormula, stringAt(record, workbook, 0)),
  // Format and XF.
  1054: (record, workbook) =>
    workbook.sheet.formats.set(
      record.body.readUInt16LE(),
      stringAt(record, workbook, 2, workbook.isExcel95 ? 1 : 2),
    ),
  224: ({ body }, { sheet }) => sheet.styles.push(body.readUInt16LE(2)),
};

const pageHeader: RecordReader = (record, workbook) =>
  record.body.length > 0 ? [headerText(stringAt(record, workbook, 0, workbook.isExcel95 ? 1 : 2))] : [];

/** The text that stands beside the cells. */
const READERS: Record<number, RecordReader> = {
  // A formula's first argument in quotes, which is the target of HYPERLINK.
  6: (record, workbook) => (record.body[22] === STRING_TOKEN ? [stringAt(record, workbook, 23, 1)] : []),
  // BoundSheet8 and SeriesText: the name of a sheet, and a title in a chart.
  133: (record, workbook) => [stringAt(record, workbook, 6, 1)],
  4109: (record, workbook) => [stringAt(record, workbook, 2, 1)],
  20: pageHeader,
  21: pageHeader,
  // HeaderFooter: those of even pages and of the first.
  2204: (record) => [...stringsInRow(record, 38, 4)].map(headerText),
  // TxO: a text box or a comment.
  *438({ body, continued }) {
    const length = body.readUInt16LE(10);
    if (length > 0) yield new StringReader(continued).string(length);
  },
  // Note: the author of a comment, or in Excel 95 the comment.
  28: (record, workbook) => [stringAt(record, workbook, workbook.isExcel95 ? 4 : 8)],
  // HLink and HLinkTooltip.
  440: ({ body }) => readHyperlink(body.subarray(8)),
  2048: ({ body }) => [body.toString('utf16le', 10)],
  // Dv: the prompt and the error message of a cell that checks its input.
  446: (record) => stringsInRow(record, 4, 4),
};

function* readOrGap(record: BiffRecord, workbook: Workbook, text: TextWriter): Iterable<string> {
  try {
    CELL_HANDLERS[record.type]?.(record, workbook);
    yield* READERS[record.type]?.(record, workbook) ?? [];
  } catch (error) {
    if (error instanceof Failure) throw error;
    text.gap('unreadable');
  }
}

export function writeWorkbookText(stream: Buffer, text: TextWriter): void {
  if (stream.readUInt16LE() !== BEGIN)
    throw new Failure('unsupported_format', 'The workbook is older than Excel 5.');
  const lines = new ParagraphWriter(text);
  const sheet = new SheetWriter(lines);
  const workbook: Workbook = {
    isExcel95: stream.readUInt16LE(4) === EXCEL_95,
    codePage: WESTERN,
    sheet,
    lastFormula: [0, 0],
  };
  let depth = 0;
  for (const record of readRecords(stream)) {
    const { type, body } = record;
    if (type === BEGIN) depth++;
    else if (type === END) depth = Math.max(0, depth - 1);
    else if (type === CODE_PAGE && body.length >= 2) workbook.codePage = body.readUInt16LE();
    // Excel 95 keeps text boxes (6) and buttons (7) in a record that is not read.
    else if (type === TEXT_BOX_95 && workbook.isExcel95 && [6, 7].includes(body[4] ?? 0))
      text.gap('unsupported_format');
    if (!READERS[type] && !CELL_HANDLERS[type]) continue;
    for (const line of readOrGap(record, workbook, text)) lines.aside(`\n${line.replaceAll('\0', '')}`, true);
  }
  sheet.end();
  if (depth > 0) text.gap('unreadable');
}
