// A heading labels every number below it, however far away.

import type { PiiMatch } from '../detector';
import type { Label } from './labels';
import type { ValueKind } from './value-kinds';

const SCORE = 0.9;
const LONGEST_CELL = 64;
/** A column ends once it has had this many more wrong values than right ones. */
const MOST_MISSES = 20;
/** Two spaces or more part the columns of a printed table. */
const DELIMITERS = ['\t', ';', '|', ',', '  '];
const [LF, CR, SPACE, QUOTE] = [0x0a, 0x0d, 0x20, 0x22];
/** Around a value: quotes, and what spreadsheets and data frames add to a number. */
const CELL = /^([\s"'=]*)(.*?)(?:\.0)?[\s"']*$/s;
/** Besides its label, a heading has few words. */
const SENTENCE = /^\s*(?:\S+\s+){5}\S/;
/** Around the label, which stands in place of the zero: at most a word before it, and a number after it. */
const PLAIN_HEADING = /^[\s"]*(?:\p{L}{1,16}[ _-]?)?\0[ _.-]?(?:number|nummer|no|nr|#|\d)?\.?[\s"]*$/iu;
const HEADINGS = /^(?!.*[,;]$)(?!.*\w, \w)[^={}()<>:'`*]*$/;
const HAS_DATA = /\d\W?\d\W?\d\W?\d\W?\d/;

interface Column {
  kinds: ValueKind[];
  misses: number;
  /** How many cells its header has. */
  width: number;
}

const REST_OF_LINE = /[^\r\n]*(?:\r(?=\n))?/y;

function lineEnd(text: string, start: number): number {
  REST_OF_LINE.lastIndex = start;
  REST_OF_LINE.test(text);
  return REST_OF_LINE.lastIndex;
}

/** Where each cell of the row at `start` ends. The last one ends the row. */
function cellEnds(text: string, start: number, delimiter?: string): number[] {
  if (!delimiter) return [lineEnd(text, start)];
  const ends: number[] = [];
  const mark = delimiter.charCodeAt(0);
  let isFresh = true;
  let at = start;
  for (; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit === LF || (unit === CR && text.charCodeAt(at + 1) !== LF)) break;
    if (unit === mark && (mark !== SPACE || (!isFresh && text.charCodeAt(at + 1) === SPACE))) {
      ends.push(at);
      isFresh = true;
    } else if (unit === QUOTE && isFresh) {
      // A doubled quote closes the cell and opens it again.
      at = Math.max(at, text.indexOf('"', at + 1));
    } else if (unit !== SPACE) isFresh = false;
  }
  ends.push(at);
  return ends;
}

/** The number that fills a cell; 'wrong' if it only has the shape of one, and 'other' if not even that. */
function readCell({ kinds }: Column, cell: string, start: number): PiiMatch | 'wrong' | 'other' {
  const [, lead = '', value = ''] = (cell.length <= 2 * LONGEST_CELL && CELL.exec(cell)) || [];
  let outcome: 'wrong' | 'other' = 'other';
  for (const { type, read } of kinds) {
    const reading = read(value);
    if (reading === 'right')
      return { type, score: SCORE, start: start + lead.length, end: start + lead.length + value.length };
    if (reading === 'wrong') outcome = reading;
  }
  return outcome;
}

/** Reads the tables of one text. Its blocks may overlap, and no row is read twice. */
export class ColumnReader {
  /** Where the next row starts in the block. Below zero if that row's start is gone. */
  private at = 0;
  private delimiter?: string;
  private readonly columns = new Map<number, Column>();
  /** Labels that had a line to themselves, as above a list. */
  private loose?: Column;
  private matches: PiiMatch[] = [];

  /** The next block will start this much later in the text. */
  advance(units: number): void {
    this.at -= units;
    this.matches = this.matches
      .filter(({ start }) => start >= units)
      .map((match) => ({ ...match, start: match.start - units, end: match.end - units }));
  }

  read(text: string, labels: Label[]): PiiMatch[] {
    if (this.at < 0) this.at = text.search(/[\r\n]/);
    let next = 0;
    while (this.at >= 0 && this.at < text.length) {
      while ((labels[next]?.start ?? Infinity) < this.at) next++;
      if (this.columns.size === 0 && !this.loose) {
        const label = labels[next];
        if (!label) break;
        this.skipTo(text, label.start);
      }
      const ends = cellEnds(text, this.at, this.delimiter);
      const end = ends.at(-1) as number;
      // The next block may hold more of the last row, which is then read again.
      if (end === text.length) return [...this.matches, ...this.readRow(text, ends)];
      const first = next;
      while ((labels[next]?.start ?? Infinity) < end) next++;
      if (first === next || !this.readHeader(text, end, labels.slice(first, next)))
        for (const match of this.readRow(text, ends)) this.matches.push(match);
      this.at = end + 1;
    }
    return this.matches;
  }

  /** Moves to the start of the line that holds `place`. */
  private skipTo(text: string, place: number): void {
    const skipped = text.slice(this.at, place);
    const lineFeed = skipped.lastIndexOf('\n');
    this.at += lineFeed + 1 + skipped.slice(lineFeed + 1).lastIndexOf('\r') + 1;
  }

  private readHeader(text: string, end: number, labels: Label[]): boolean {
    const line = text.slice(this.at, end).trim();
    if (HAS_DATA.test(line)) return false;
    // One inside quotes parts nothing.
    const bare = line.replace(/"[^"]*"/g, '');
    const delimiter = DELIMITERS.find((each) => bare.includes(each));
    const ends = cellEnds(text, this.at, delimiter);
    let [index, isHeader] = [0, false];
    for (const { start, end: labelEnd, kinds } of labels) {
      while ((ends[index] ?? Infinity) < start) index++;
      const cellStart = index === 0 ? this.at : (ends[index - 1] as number) + 1;
      const cellEnd = ends[index] ?? Infinity;
      if (cellEnd - cellStart > 2 * LONGEST_CELL) continue;
      const [before, after] = [text.slice(cellStart, start), text.slice(labelEnd, cellEnd)];
      // Code and prose have commas too, so a weak kind needs a line of nothing but headings.
      const isPlain = PLAIN_HEADING.test(`${before}\0${after}`) && HEADINGS.test(line);
      const fitting = kinds.filter(
        ({ isWeak, type }) => !isWeak || (isPlain && (delimiter || type !== 'PASSWORD')),
      );
      if (fitting.length === 0 || SENTENCE.test(`${before} ${after}`)) continue;
      if (delimiter && delimiter !== this.delimiter) {
        this.columns.clear();
        this.delimiter = delimiter;
      }
      const known = delimiter ? this.columns.get(index) : this.loose;
      const column = {
        kinds: [...new Set([...fitting, ...(known?.kinds ?? [])])],
        misses: 0,
        width: ends.length,
      };
      if (delimiter) this.columns.set(index, column);
      else this.loose = column;
      isHeader = true;
    }
    return isHeader;
  }

  private readRow(text: string, ends: number[]): PiiMatch[] {
    const matches: PiiMatch[] = [];
    const end = ends.at(-1) as number;
    if (end - this.at < 2) return matches;
    /** False once the column has ended. */
    const take = (column: Column, start: number, cell: string) => {
      const found = readCell(column, cell, start);
      if (typeof found === 'object') {
        matches.push(found);
        column.misses = Math.max(0, column.misses - 1);
      } else if (found === 'wrong' || column !== this.loose) column.misses++;
      return column.misses < MOST_MISSES;
    };
    for (const [index, column] of this.columns) {
      // Another table has begun.
      if (ends.length > column.width || (ends.length < column.width && this.delimiter !== '\t'))
        column.kinds = column.kinds.filter(({ isWeak }) => !isWeak);
      if (column.kinds.length === 0) this.columns.delete(index);
      const start = index === 0 ? this.at : (ends[index - 1] ?? end) + 1;
      const cell = index < ends.length ? text.slice(start, ends[index]) : '?';
      if (!/^[\s"-]*$|^(?:null|n\/?a)\s*$/i.test(cell) && !take(column, start, cell))
        this.columns.delete(index);
    }
    if (this.columns.size === 0) this.delimiter = undefined;
    if (this.loose && end - this.at <= LONGEST_CELL) {
      const line = text.slice(this.at, end);
      if (/\d\W?\d/.test(line) && !take(this.loose, this.at, line)) this.loose = undefined;
    }
    if (this.loose && matches.length === 0)
      this.loose.kinds = this.loose.kinds.filter(({ isWeak }) => !isWeak);
    if (this.loose?.kinds.length === 0) this.loose = undefined;
    return matches;
  }
}
