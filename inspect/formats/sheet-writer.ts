import { format, getFormatFromId } from 'numfmt';
import type { ParagraphWriter } from './paragraph-writer';
import { digitsOf } from './xls/cell-values';

/** Any number of cells can show one string, so a long one is written once. */
const REPEATED_CHARACTERS = 200;
const LONG_NUMBER = 1e6;

/** Writes a workbook's cells as they are shown, a row to a line, so that a heading stands above its column. */
export class SheetWriter {
  readonly strings: string[] = [];
  /** The workbook's own number formats, by id. */
  readonly formats = new Map<number, string>();
  /** The id of each style's format. */
  readonly styles: number[] = [];
  private readonly used = new Set<number>();
  private place = { row: -1, column: 0 };

  constructor(private readonly lines: ParagraphWriter) {}

  cell(row: number, column: number, text: string): void {
    if (text.trim() === '') return;
    if (row !== this.place.row || column <= this.place.column) {
      this.endRow();
      this.lines.startRow();
    }
    this.lines.endCell(column - this.place.column);
    this.lines.text(text.replace(/\s+/g, ' '));
    this.place = { row, column };
  }

  sharedString(index: number): string {
    const text = this.strings[index] ?? '';
    return this.used.size < this.used.add(index).size || text.length <= REPEATED_CHARACTERS ? text : '';
  }

  /** A long number keeps its digits where its format would round them, or only part them in thousands. */
  number(value: number, style: number): string {
    const id = this.styles[style] ?? 0;
    const digits = digitsOf(value);
    if (id === 0 && !this.formats.has(0)) return digits;
    const shown = format(this.formats.get(id) ?? getFormatFromId(id), value, {
      throws: false,
      invalid: digits,
      dateErrorNumber: true,
    }).trim();
    const isLong = Number.isInteger(value) && value >= LONG_NUMBER;
    return shown === '' || (isLong && !shown.replace(/[^\d,.]/g, '').includes(digits)) ? digits : shown;
  }

  endRow(): void {
    this.lines.endRow();
    this.place = { row: -1, column: 0 };
  }

  /** Strings that no cell shows are in the file all the same. */
  end(): void {
    this.endRow();
    for (const [index, text] of this.strings.entries()) if (!this.used.has(index)) this.lines.paragraph(text);
  }
}
