import type { PiiMatch } from '../detector';
import type { TaggedWord } from './tagger';
import { isPunctuation, type Word } from './words';

/** Words that follow each other, from `first` up to and including `last`. */
export interface Run {
  first: number;
  last: number;
}

/** The longest runs of the words that pass `test`, cut where `isParted`, and without punctuation at their ends. */
export function runsOf<Item extends Word>(
  words: Item[],
  test: (word: Item, at: number) => boolean,
  isParted: (word: Item, at: number) => boolean,
): Run[] {
  const runs: Run[] = [];
  let open: Run | undefined;
  for (const [at, word] of words.entries()) {
    const isIn = test(word, at);
    if (!isIn || isParted(word, at)) open = undefined;
    if (!isIn || isPunctuation(word)) continue;
    if (open) open.last = at;
    else {
      open = { first: at, last: at };
      runs.push(open);
    }
  }
  return runs;
}

export const wordsIn = <Item>(words: Item[], { first, last }: Run): Item[] => words.slice(first, last + 1);

/** The comma of "a,b" or the quotes around a cell. A match that took one in would break its row once redacted. */
export const isDelimiter = (words: Word[], at: number): boolean => {
  const [word, next] = [words[at] as Word, words[at + 1]];
  return (
    isPunctuation(word) && (/["|<>]/.test(word.text) || (/[,;]/.test(word.text) && next?.gap === 'none'))
  );
};

export function matchOf(type: 'NAME' | 'ADDRESS', words: TaggedWord[], score: number): PiiMatch {
  return { type, score, start: (words[0] as Word).start, end: (words.at(-1) as Word).end };
}

/** For each word, whether it starts in one of the spans, which are in order. */
export function within(words: Word[], spans: { start: number; end: number }[]): boolean[] {
  let next = 0;
  return words.map(({ start }) => {
    while ((spans[next]?.end ?? Infinity) <= start) next++;
    return (spans[next]?.start ?? Infinity) <= start;
  });
}
