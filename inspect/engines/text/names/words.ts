/** What parts a word from the one before. `wrap` is a line end within prose, and `line` one that is meant. */
export const GAPS = ['none', 'space', 'wrap', 'cell', 'line', 'paragraph'] as const;
export type Gap = (typeof GAPS)[number];

/** A word, a number, a link or a run of punctuation. */
export interface Word {
  text: string;
  start: number;
  end: number;
  gap: Gap;
}

const r = String.raw;
/** Scripts without spaces. A run of one is a clause, in which the head cannot point to a name. */
export const UNSPACED = r`\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\u30fc\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTER = r`(?![${UNSPACED}])[\p{L}\p{M}\p{N}_]`;

const WORD = new RegExp(
  [
    r`(?:https?://|www\.)[^\s"'<>|,;()]+`,
    r`(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,8}`,
    `(?:${LETTER})+`,
    `[${UNSPACED}]+`,
    r`[^\s\p{L}\p{N}_]+`,
    r`\S`,
  ].join('|'),
  'gu',
);

/** A shorter line was ended on purpose, as in a signature or an address. */
const MIN_WRAPPED_CHARACTERS = 50;
const ROW = /\t|\S[,;|]\S/;

export function splitWords(text: string): Word[] {
  const words: Word[] = [];
  let [end, lineStart] = [0, 0];
  for (const { 0: word, index: start } of text.matchAll(WORD)) {
    const space = text.slice(end, start);
    const lineEnds = space.match(/\r\n|[\n\v\f\r\u2028\u2029]/g)?.length ?? 0;
    let gap: Gap = space === '' ? 'none' : space.length > 2 || space.includes('\t') ? 'cell' : 'space';
    if (lineEnds > 1 || words.length === 0) gap = 'paragraph';
    else if (lineEnds === 1)
      gap =
        end - lineStart < MIN_WRAPPED_CHARACTERS || ROW.test(text.slice(lineStart, end)) ? 'line' : 'wrap';
    if (lineEnds > 0) lineStart = start;
    end = start + word.length;
    words.push({ text: word, start, end, gap });
  }
  return words;
}

export const isBreak = (gap: Gap): boolean => gap === 'cell' || gap === 'line' || gap === 'paragraph';
export const isPunctuation = ({ text }: Word): boolean => !/[\p{L}\p{N}]/u.test(text);
export const isCapitalized = ({ text }: Word): boolean => /^\p{Lu}/u.test(text);
