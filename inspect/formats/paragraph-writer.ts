import type { TextWriter } from './format';

const BATCH_CHARACTERS = 64 * 1024;
/** A sheet has thousands of columns, and an empty cell takes no room in the file. */
const MOST_TABS = 64;

export type TextOutput = Pick<TextWriter, 'write' | 'search'>;

/** For a reader whose whole text is no part of the running text. */
export const searchOnly = ({ search }: TextOutput): TextOutput => ({ write: (text) => search(text), search });

/** Writes running text, and keeps what is set beside it, such as a footnote, from cutting a word in two. */
export class ParagraphWriter {
  private line = '';
  private isLineOpen = false;
  private asides = { seen: '', unseen: '' };
  /** The line with its hidden text in place, once it has some. */
  private revealed?: string;
  private isAfterHidden = false;
  /** In a table's row, what parts the next text from the last is known only when that comes. */
  private row?: { tabs: number; breaks: boolean };

  constructor(private readonly out: TextOutput) {}

  text(text: string): void {
    const { row } = this;
    const isParted = row !== undefined && (row.tabs > 0 || row.breaks);
    let kept = this.isLineOpen && !isParted ? text : text.trimStart();
    if (kept === '') return;
    if (row?.breaks) this.endLine();
    if (isParted) [kept, this.row] = ['\t'.repeat(row.tabs) + kept, { tabs: 0, breaks: false }];
    if (this.isAfterHidden) this.aside('\n');
    this.isAfterHidden = false;
    this.line += kept;
    if (this.revealed !== undefined) this.revealed += kept;
    this.isLineOpen = true;
    if (this.line.length >= BATCH_CHARACTERS) this.flush();
  }

  /** It is written after the paragraph. Most are not on the page, such as a link's target or a picture's description. */
  aside(text: string, isSeen = false): void {
    const { asides } = this;
    const isBreak = text === '\n';
    if (isSeen || isBreak) asides.seen += text;
    if (!isSeen || isBreak) asides.unseen += text;
    if (asides.seen.length + asides.unseen.length >= 16 * BATCH_CHARACTERS) this.endLine();
  }

  /** Deleted or hidden text. Programs show the line with it or without, so it is searched both ways. */
  hidden(text: string): void {
    if (!this.isAfterHidden) this.aside('\n');
    this.isAfterHidden = true;
    this.revealed = (this.revealed ?? this.line) + text;
    this.aside(text);
  }

  /** A paragraph of its own. */
  paragraph(text: string): void {
    this.endParagraph();
    this.text(text);
    this.endParagraph();
  }

  /** The cells of a row stand on one line, with tabs between them, unless one has several paragraphs. */
  startRow(): void {
    this.endLine();
    this.row = { tabs: 0, breaks: false };
  }

  endCell(count = 1): void {
    if (this.row) this.row = { tabs: Math.min(MOST_TABS, this.row.tabs + count), breaks: false };
    else this.endLine();
  }

  endRow(): void {
    this.row = undefined;
    this.endLine();
  }

  endParagraph(): void {
    if (this.row) this.row.breaks = this.row.tabs === 0;
    else this.endLine();
  }

  private endLine(): void {
    if (this.isLineOpen) this.line += '\n';
    const [seen, unseen] = [this.asides.seen.trim(), this.asides.unseen.trim()];
    if (seen) this.line += `${seen}\n`;
    [this.isLineOpen, this.asides, this.isAfterHidden] = [false, { seen: '', unseen: '' }, false];
    this.flush();
    if (unseen) this.out.write(`${unseen}\n`, false);
  }

  private flush(): void {
    if (this.line !== '') this.out.write(this.line);
    if (this.revealed) this.out.search(`${this.revealed}\n`);
    [this.line, this.revealed] = ['', undefined];
  }
}
