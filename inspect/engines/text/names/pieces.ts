// The tokenizer gives no offsets, so it is asked for one word at a time.
import type { Encoder } from '../transformer/encoder';
import { isBreak, type Word } from './words';

/** The piece for a space alone, which the tokenizer puts before most punctuation. */
const SPACE = 6;
const UNKNOWN = 3;
/** "|". The tokenizer drops white space, and cells and lines would run into each other. */
const BREAK = 58_745;

const MAX_CHARACTERS = 32;
const MAX_PIECES = 6;
/** For numbers, codes, links and punctuation, which cost many pieces and show their kind in the first. */
const MAX_OTHER_PIECES = 2;

export interface TokenizedWord extends Word {
  /** Pieces for the encoder that stand for the gap, and are no part of the word. */
  lead: number[];
  /** At least one. */
  pieces: number[];
}

function piecesOf(encoder: Encoder, word: string): number[] {
  // The encoder knows "Dupont", and cuts "DUPONT" into scraps.
  const usual = /^\p{Lu}{4,}$/u.test(word) ? word.charAt(0) + word.slice(1).toLowerCase() : word;
  const pieces = encoder
    .tokenize(usual)
    .slice(1, -1)
    .filter((piece) => piece !== SPACE)
    .slice(0, /^[\p{L}\p{M}]+$/u.test(word) ? MAX_PIECES : MAX_OTHER_PIECES);
  return pieces.length > 0 ? pieces : [UNKNOWN];
}

export function tokenizeWords(encoder: Encoder, words: Word[]): TokenizedWord[] {
  const known = new Map<string, number[]>();
  return words.map((word, at) => {
    const text = word.text.slice(0, MAX_CHARACTERS);
    const pieces = known.get(text) ?? piecesOf(encoder, text);
    known.set(text, pieces);
    return { ...word, lead: at > 0 && isBreak(word.gap) ? [BREAK] : [], pieces };
  });
}
