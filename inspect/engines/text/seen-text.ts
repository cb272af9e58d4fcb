// Keeps track of the text that a person does not see, and writes the rest down.
import { appendFileSync } from 'node:fs';
import { KB } from '../../../core/contract/limits';
import { countLetters } from './words';

export interface HiddenText {
  hiddenCharacters: number;
  hasHiddenText: boolean;
}

/** Stands for each character that is left out, so that the offsets of findings still hold. Patterns pass over it. */
export const LEFT_OUT = '\u2063';

/** A stray mark or a form's label is shorter than this, and an instruction is not, even in pieces. */
const LEAST_LETTERS = { inOneRun: 20, inAll: 200 };

const asTags = (text: string) =>
  text.replace(/[a-z]/g, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0)));
/** The flags of England, Scotland and Wales, or else a tag character, which has no other use. */
const TAG = new RegExp(`(\u{1F3F4}${asTags('gb(eng|sct|wls)')}\u{E007F})|[\u{E0000}-\u{E007F}]`, 'gu');
const CUT_FLAG = /\u{1F3F4}[\u{E0061}-\u{E007A}]{0,5}$/u;

export class SeenText {
  private readonly hidden = { hiddenCharacters: 0, hasHiddenText: false };
  private hiddenLetters = 0;
  private pending = '';

  constructor(private readonly path?: string) {}

  write(text: string, isSeen = true): void {
    this.pending += isSeen ? text : text.replace(/./gsu, LEFT_OUT);
    if (this.pending.length > 64 * KB) this.flush(CUT_FLAG.exec(this.pending.slice(-12))?.[0] ?? '');
  }

  noteHidden(text: string): void {
    const letters = countLetters(text.replace(/\d/g, 'a'));
    this.hiddenLetters += letters;
    this.hidden.hiddenCharacters += [...text].length;
    this.hidden.hasHiddenText ||=
      letters >= LEAST_LETTERS.inOneRun || this.hiddenLetters >= LEAST_LETTERS.inAll;
  }

  end(): HiddenText {
    this.flush('');
    return this.hidden;
  }

  private flush(held: string): void {
    const text = this.pending
      .slice(0, this.pending.length - held.length)
      .replace(TAG, (_tag, flag?: string) => {
        if (flag) return flag;
        this.hidden.hiddenCharacters++;
        this.hidden.hasHiddenText = true;
        return LEFT_OUT;
      });
    if (this.path) appendFileSync(this.path, text, { mode: 0o600 });
    this.pending = held;
  }
}
