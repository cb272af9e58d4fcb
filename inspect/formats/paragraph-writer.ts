import type { TextWriter } from './format';

const BATCH_CHARACTERS = 64 * 1024;

export type TextOutput = Pick<TextWriter, 'write' | 'search'>;

/** For a reader whose whole text is no part of the running text. */
export const searchOnly = ({ search }: TextOutput): TextOutput => ({ write: search, search });

/** Writes running text, and keeps what is set beside it, such as a footnote, from cutting a word in two. */
export class ParagraphWriter {
  private line = '';
  private isLineOpen = false;
  private asides = '';
  /** The line with its hidden text in place, once it has some. */
  private revealed?: string;
  private isAfterHidden = false;

  constructor(private readonly out: TextOutput) {}

  text(text: string): void {
    const kept = this.isLineOpen ? text : text.trimStart();
    if (this.isAfterHidden) this.aside('\n');
    this.isAfterHidden = false;
    this.line += kept;
    if (this.revealed !== undefined) this.revealed += text;
    this.isLineOpen ||= kept !== '';
    if (this.line.length >= BATCH_CHARACTERS) this.flush();
  }

  /** It is written after the paragraph. */
  aside(text: string): void {
    this.asides += text;
    if (this.asides.length >= 16 * BATCH_CHARACTERS) this.endParagraph();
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

  endParagraph(): void {
    if (this.isLineOpen) this.line += '\n';
    if (this.asides.trim() !== '') this.line += `${this.asides.trim()}\n`;
    [this.isLineOpen, this.asides, this.isAfterHidden] = [false, '', false];
    this.flush();
  }

  private flush(): void {
    if (this.line !== '') this.out.write(this.line);
    if (this.revealed) this.out.search(`${this.revealed}\n`);
    [this.line, this.revealed] = ['', undefined];
  }
}
