// What the encoder is not shown, or blurs: case, digits, punctuation and layout.
import { GAPS, isCapitalized, isPunctuation, type Word } from './words';

const SHAPES = [
  /^\p{Lu}/u,
  /^\p{Lu}\p{Ll}+$/u,
  /^\p{Lu}$/u,
  /^\p{Lu}{2,3}$/u,
  /^\p{Lu}{4,}$/u,
  /^\p{Ll}+$/u,
  /\p{Ll}\p{Lu}/u,
  /^\p{L}{1,3}$/u,
  /^.{13}/u,
  /_/,
  /\d/,
  /^\d{1,2}$/,
  /^\d{3}$/,
  /^\d{4}$/,
  /^\d{5}$/,
  /^\d{6}$/,
  /^(?:19|20)\d\d$/,
  /^\d{1,5}[a-z]$/i,
  /^(?:[A-Z]{1,2}\d[A-Z\d]?|\d[A-Z][A-Z\d])$/,
  /\w[@/.]\w/,
  /^[^\p{L}\p{N}]/u,
  /^\.?,$/,
  /^\.$/,
  /^-$/,
  /^['’]$/,
  /[@#]$/,
  /[={}[\]<>`\\$*]/,
];

const share = (words: Word[], test: (word: Word) => boolean) => words.filter(test).length / words.length;

export const SHAPE_WIDTH = SHAPES.length + 2 * GAPS.length + 3;

/** `SHAPE_WIDTH` numbers for each word of a window. `next` is the word after the window. */
export function shapesOf(words: Word[], next: Word | undefined): number[][] {
  // A capital says little in a title, its lack little in chat, and code is full of punctuation.
  const style = [share(words, isCapitalized), Number(words.some(isCapitalized)), share(words, isPunctuation)];
  return words.map(({ text, gap }, at) => {
    const gapAfter = (words[at + 1] ?? next)?.gap ?? 'paragraph';
    return [
      ...SHAPES.map((shape) => Number(shape.test(text))),
      ...GAPS.map((kind) => Number(kind === gap)),
      ...GAPS.map((kind) => Number(kind === gapAfter)),
      ...style,
    ];
  });
}
