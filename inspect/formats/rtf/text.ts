import { decodeCodePage, FONT_CODE_PAGES, WESTERN } from '../code-pages';
import type { TextWriter } from '../format';
import { ParagraphWriter } from '../paragraph-writer';
import {
  CHARACTERS,
  DESTINATIONS,
  type Destination,
  DOCUMENT_CODE_PAGES,
  INLINE,
  SEEN_ASIDES,
  TEXT_PROPERTY,
} from './control-words';
import { Groups } from './groups';
import { type Token, tokenize } from './tokens';

const BATCH_BYTES = 64 * 1024;

interface GroupState {
  destination: Destination;
  /** The destination around a `\upr` group, whose `\ud` has the same text again in Unicode. */
  aroundUnicode: Destination;
  font?: number;
  isDeleted?: boolean;
  isHidden?: boolean;
  /** A shape again, for old readers. */
  isRepeat?: boolean;
  isSeenAside?: boolean;
  /** How many characters follow each `\u`, for readers that do not know it. */
  fallbackLength: number;
}

class TextReader {
  private readonly groups = new Groups<GroupState>({
    destination: 'body',
    aroundUnicode: 'body',
    fallbackLength: 1,
  });
  private readonly fontCodePages = new Map<number | undefined, number | undefined>();
  private readonly writer: ParagraphWriter;
  private codePage = WESTERN;
  private defaultFont?: number;
  /** Bytes wait here, since one character can be two tokens. */
  private undecoded: Buffer[] = [];
  private undecodedBytes = 0;
  private fallbackLeft = 0;
  private isAfterStar = false;
  private propertyName = '';
  private hasShapeText = false;
  private isInRow = false;

  constructor(private readonly out: TextWriter) {
    this.writer = new ParagraphWriter(out);
  }

  read(token: Token): void {
    if (token.kind === 'text' || token.kind === 'escape') {
      this.addBytes(token.bytes, token.kind === 'text');
      return;
    }
    this.decode();
    if (token.kind === 'word') this.readWord(token.word, token.value);
    else [this.fallbackLeft, this.isAfterStar] = [0, false];
    if (token.kind === 'open') this.groups.open();
    if (token.kind !== 'close') return;
    const wasAside = this.groups.state.destination === 'aside';
    if (this.groups.state.destination === 'data') this.out.search('\n');
    this.groups.close();
    if (wasAside && this.groups.state.destination !== 'aside') this.writer.aside('\n');
  }

  end(): void {
    this.decode();
    this.writer.endRow();
  }

  private addBytes(run: Buffer, hasLineBreaks: boolean): void {
    const { destination } = this.groups.state;
    if (destination === 'hidden') return;
    const kept = hasLineBreaks ? Buffer.from(run.toString('latin1').replace(/[\r\n\0]/g, ''), 'latin1') : run;
    const bytes = kept.subarray(this.fallbackLeft);
    this.fallbackLeft -= kept.length - bytes.length;
    if (bytes.length === 0) return;
    this.undecoded.push(bytes);
    this.undecodedBytes += bytes.length;
    if (this.undecodedBytes >= BATCH_BYTES) this.decode();
  }

  private decode(): void {
    if (this.undecodedBytes === 0) return;
    const codePage = this.fontCodePages.get(this.groups.state.font ?? this.defaultFont) ?? this.codePage;
    this.write(decodeCodePage(Buffer.concat(this.undecoded), codePage));
    [this.undecoded, this.undecodedBytes] = [[], 0];
  }

  private write(text: string): void {
    const { destination, isDeleted, isHidden } = this.groups.state;
    if (destination === 'body' && (isDeleted || isHidden)) this.writer.hidden(text);
    else if (destination === 'aside') this.writer.aside(text, this.groups.state.isSeenAside);
    else if (destination === 'data') this.out.search(text);
    else if (destination === 'propertyName') this.propertyName = text.trim();
    else if (destination === 'body' && text === '\n') this.writer.endParagraph();
    else if (destination === 'body') this.writer.text(text);
  }

  private readWord(word: string, value = 1): void {
    const { groups, isAfterStar } = this;
    const character = CHARACTERS.get(word);
    this.isAfterStar = word === '*';
    if (groups.state.destination === 'body' && this.readTableWord(word)) return;
    if (word === 'u') {
      this.write(String.fromCharCode(value));
      this.fallbackLeft = groups.state.fallbackLength;
    } else if (character && this.fallbackLeft > 0 && character !== '\n') this.fallbackLeft--;
    else if (character) this.write(character);
    else if (word === 'uc') groups.set({ fallbackLength: Math.max(0, value) });
    else if (word === 'f') groups.set({ font: value });
    else if (word === 'plain') groups.set({ font: undefined, isDeleted: false, isHidden: false });
    else if (word === 'v') groups.set({ isHidden: value !== 0 });
    else if (word === 'deleted') groups.set({ isDeleted: value !== 0 });
    else if (word === 'deff') this.defaultFont = value;
    else if (word === 'fcharset') this.fontCodePages.set(groups.state.font, FONT_CODE_PAGES[value]);
    else if (word === 'cpg') this.fontCodePages.set(groups.state.font, value);
    else if (word === 'ansicpg') this.codePage = value;
    else if (DOCUMENT_CODE_PAGES.has(word)) this.codePage = DOCUMENT_CODE_PAGES.get(word) ?? WESTERN;
    // A picture in the format of one kind of screen, from before Windows 3.
    else if (word === 'wbitmap') this.out.gap('unsupported_format');
    else this.enter(word, isAfterStar);
  }

  /** Returns whether it ends a cell or a row. */
  private readTableWord(word: string): boolean {
    if (word === 'intbl' && !this.isInRow) this.writer.startRow();
    if (word === 'cell') this.writer.endCell();
    if (word === 'row') this.writer.endRow();
    if (word === 'intbl' || word === 'row') this.isInRow = word === 'intbl';
    return word === 'cell' || word === 'row';
  }

  private enter(word: string, isAfterStar: boolean): void {
    const { state } = this.groups;
    let destination = DESTINATIONS.get(word) ?? (isAfterStar && !INLINE.has(word) ? 'hidden' : undefined);
    if (word === 'shp' || word === 'shptxt') this.hasShapeText = word === 'shptxt';
    if (word === 'shprslt' && this.hasShapeText) this.groups.set({ isRepeat: true, destination: 'data' });
    if (word === 'sv') destination = TEXT_PROPERTY.test(this.propertyName) ? 'aside' : 'hidden';
    if (word === 'ud') destination = state.aroundUnicode;
    if (!destination || (destination === 'aside' && state.destination === 'data')) return;
    if (destination === 'aside' && state.isRepeat) destination = 'data';
    if (destination === 'aside') this.writer.aside('\n');
    if (destination === 'aside') this.groups.set({ isSeenAside: SEEN_ASIDES.test(word) });
    this.groups.set({ destination, aroundUnicode: word === 'upr' ? state.destination : state.aroundUnicode });
  }
}

export function writeRtfText(rtf: Buffer, text: TextWriter): void {
  const reader = new TextReader(text);
  try {
    for (const token of tokenize(rtf)) reader.read(token);
  } finally {
    reader.end();
  }
}
