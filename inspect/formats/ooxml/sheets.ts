// The cells of an XLSX, which take their strings and their number formats from two other members.

import type { TextOutput } from '../paragraph-writer';
import type { SheetWriter } from '../sheet-writer';
import { readElements } from '../text/elements';
import { type MarkupListener, readMarkup } from '../text/markup';

type Chunks = AsyncIterable<string>;

export function readSharedStrings(chunks: Chunks, sheet: SheetWriter, out: TextOutput): Promise<void> {
  let [element, text, isPronunciation] = ['', '', false];
  return readMarkup(chunks, 'xml', {
    open(name) {
      element = name;
      isPronunciation ||= name === 'rph';
    },
    attribute() {},
    text(piece) {
      if (element === 't' && !isPronunciation) text += piece;
      else out.search(piece);
    },
    close(name) {
      element = '';
      if (name === 'rph') isPronunciation = false;
      if (name !== 'si') return;
      // Excel's escape for control characters.
      sheet.strings.push(
        text.replace(/_x([\dA-F]{4})_/g, (_escape, code: string) =>
          String.fromCharCode(Number.parseInt(code, 16)),
        ),
      );
      text = '';
    },
  });
}

export function readStyles(chunks: Chunks, sheet: SheetWriter): Promise<void> {
  let isInCells = false;
  return readElements(chunks, 'xml', [
    {
      open({ name, attributes }) {
        const value = (wanted: string) => attributes.find((each) => each.name === wanted)?.value;
        isInCells ||= name === 'cellxfs';
        if (name === 'numfmt' && sheet.styles.length === 0)
          sheet.formats.set(Number(value('numfmtid')), value('formatcode') ?? '');
        if (name === 'xf' && isInCells) sheet.styles.push(Number(value('numfmtid')) || 0);
      },
      close(name) {
        if (name === 'cellxfs') isInCells = false;
      },
    },
  ]);
}

/** From a reference such as AB12. */
const columnOf = (reference: string): number =>
  [...(/^[A-Z]{1,3}/.exec(reference)?.[0] ?? '')].reduce(
    (column, letter) => 26 * column + letter.charCodeAt(0) - 64,
    0,
  ) - 1;

/** Takes the cells of a worksheet, and hands all else on. */
export function cellListener(sheet: SheetWriter, other: MarkupListener): MarkupListener {
  let [row, column, element] = [0, -1, ''];
  let cell: { type: string; style: number; value: string } | undefined;
  const shown = ({ type, style, value }: NonNullable<typeof cell>) => {
    if (type === 's') return sheet.sharedString(Number(value));
    return type === 'n' && value.trim() !== '' && Number.isFinite(Number(value))
      ? sheet.number(Number(value), style)
      : value;
  };
  const isOwn = (name: string) =>
    name === 'c' || name === 'row' || (cell !== undefined && (name === 'v' || name === 't'));
  return {
    open(name, prefix) {
      element = name;
      if (name === 'row') [row, column] = [row + 1, -1];
      if (name === 'c') [cell, column] = [{ type: 'n', style: 0, value: '' }, column + 1];
      if (!isOwn(name)) other.open(name, prefix);
    },
    attribute(name, value, ...rest) {
      if (!isOwn(element)) return other.attribute(name, value, ...rest);
      if (!cell || element !== 'c') return;
      if (name === 'r') column = Math.max(column, columnOf(value));
      if (name === 't') cell.type = value;
      if (name === 's') cell.style = Number(value);
    },
    text(text) {
      if (cell && (element === 'v' || element === 't')) cell.value += text;
      else other.text(text);
    },
    close(name) {
      element = '';
      if (!isOwn(name)) return other.close(name);
      if (name === 'row') sheet.endRow();
      if (name !== 'c' || !cell) return;
      sheet.cell(row, column, shown(cell));
      cell = undefined;
    },
  };
}
