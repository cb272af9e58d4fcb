import type { TokenizedWord } from './pieces';

/** The encoder's makers trained it on texts of up to 128 pieces. */
const MAX_PIECES = 96;
const MIN_PIECES = 32;

/** How well a window can begin with `word`. */
function rank(before: TokenizedWord, word: TokenizedWord): number {
  if (word.gap === 'paragraph') return 4;
  if (word.gap === 'none') return 0;
  if (/[.!?]/.test(before.text) && before.gap === 'none' && word.gap !== 'cell') return 3;
  return word.gap === 'line' ? 2 : 1;
}

/** Cuts the words into the stretches that the encoder reads at once, between paragraphs or sentences if it can. */
export function windowsOf(words: TokenizedWord[]): TokenizedWord[][] {
  const windows: TokenizedWord[][] = [];
  for (let first = 0; first < words.length; ) {
    let [at, pieces, cut, bestRank] = [first, 0, first + 1, 0];
    for (; at < words.length && pieces <= MAX_PIECES; at++) {
      const [word, next] = [words[at] as TokenizedWord, words[at + 1]];
      pieces += word.lead.length + word.pieces.length;
      // The stop after an initial or "Mr" ends no sentence.
      const isAbbreviation = word.text === '.' && /^\p{Lu}.{0,3}$/u.test(words[at - 1]?.text ?? '');
      const fit = !next ? 5 : isAbbreviation && next.gap === 'space' ? 0 : rank(word, next);
      if (fit >= bestRank && (pieces >= MIN_PIECES || !next)) [cut, bestRank] = [at + 1, fit];
    }
    windows.push(words.slice(first, cut));
    first = cut;
  }
  return windows;
}
