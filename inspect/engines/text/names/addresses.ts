// From each word's chance to whole addresses.
import type { PiiMatch } from '../detector';
import { isDelimiter, matchOf, type Run, runsOf, within, wordsIn } from './runs';
import { findStreets } from './streets';
import type { TaggedWord } from './tagger';
import { isPunctuation } from './words';

/** The least chance, by the head: of any word, and of the best ones with a street's pattern and without. */
const LEAST = { word: 0.1, withStreet: 0.5, withoutStreet: 0.9 };
const SURE_WORDS = { withStreet: 2, withoutStreet: 4 };
const BRIDGED_WORDS = 2;

/** The head's doubt about a word or two in the middle must not leave a hole. */
function bridged(words: TaggedWord[], runs: Run[]): Run[] {
  const result: Run[] = [];
  for (const run of runs) {
    const before = result.at(-1);
    const between = before && words.slice(before.last + 1, run.first + 1);
    if (
      before &&
      between &&
      between.length <= BRIDGED_WORDS + 1 &&
      between.every(({ gap }) => gap === 'none' || gap === 'space' || gap === 'wrap')
    )
      before.last = run.last;
    else result.push({ ...run });
  }
  return result;
}

export function findAddresses(text: string, words: TaggedWord[]): PiiMatch[] {
  const inStreet = within(words, findStreets(text));
  const runs = runsOf(
    words,
    (word, at) => word.address >= LEAST.word || inStreet[at] === true || isPunctuation(word),
    ({ gap }) => gap === 'paragraph',
  );
  return bridged(words, runs).flatMap((run) => {
    const all = wordsIn(words, run);
    const own = all.filter((word) => !isPunctuation(word));
    const hasStreet = wordsIn(inStreet, run).includes(true);
    const kind = hasStreet ? 'withStreet' : 'withoutStreet';
    const score = own.map(({ address }) => address).sort((a, b) => b - a)[SURE_WORDS[kind] - 1] ?? 0;
    if (score < LEAST[kind] || !(hasStreet || own.some(({ text }) => /\d/.test(text)))) return [];
    return runsOf(
      all,
      (_, at) => !isDelimiter(all, at),
      ({ gap }) => gap === 'cell',
    ).map((cell) => matchOf('ADDRESS', wordsIn(all, cell), score));
  });
}
