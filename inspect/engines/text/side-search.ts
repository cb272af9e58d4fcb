import type { CustomPatterns } from './custom-patterns';
import { PII_REACH, type PiiMatch } from './detector';
import { TextFolder } from './fold';
import { ColumnReader } from './national/columns';
import { findPii } from './pii';

const BLOCK_UNITS = 64 * 1024;
/** Past this many, a value that stands in both places counts twice. */
const REMEMBERED_VALUES = 10_000;

const keyOf = (text: string, { type, start, end }: PiiMatch) =>
  `${type} ${text
    .slice(start, end)
    .replace(/[^\p{L}\p{N}]/gu, '')
    .toLowerCase()}`;

/**
 * Finds personal data and secrets beside a running text: in properties, formulas and second readings. A value counts
 * once, and not at all if the running text has it.
 */
export class SideSearch {
  private readonly folder = new TextFolder();
  private pending = '';
  private isFirstBlock = true;
  private readonly inText = new Set<string>();
  private readonly beside = new Map<string, string>();

  constructor(private readonly custom?: CustomPatterns) {}

  noteInText(text: string, match: PiiMatch): void {
    if (this.inText.size < REMEMBERED_VALUES) this.inText.add(keyOf(text, match));
  }

  write(text: string): void {
    this.read(this.folder.write(text));
  }

  private read(folded: string): void {
    this.pending += folded;
    if (folded) this.folder.forget(Infinity);
    while (this.pending.length >= BLOCK_UNITS) {
      this.readBlock(this.pending.slice(0, BLOCK_UNITS), BLOCK_UNITS - PII_REACH);
      this.pending = this.pending.slice(BLOCK_UNITS - 2 * PII_REACH);
    }
  }

  /** The type of each value that only this search found. */
  end(): string[] {
    this.read(this.folder.end());
    this.readBlock(this.pending, this.pending.length);
    return [...this.beside].flatMap(([key, type]) => (this.inText.has(key) ? [] : type));
  }

  private readBlock(block: string, stop: number): void {
    // Properties are full of version numbers, which look like IP addresses.
    for (const match of findPii(block, this.isFirstBlock ? 0 : PII_REACH, {
      columns: new ColumnReader(),
      custom: this.custom,
    }))
      if (match.start < stop && match.type !== 'IP_ADDRESS')
        this.beside.set(
          this.beside.size < 2 * REMEMBERED_VALUES ? keyOf(block, match) : match.type,
          match.type,
        );
    this.isFirstBlock = false;
  }
}
