// From each word's chance to whole names.
import type { PiiMatch } from '../detector';
import { matchOf, runsOf, wordsIn } from './runs';
import type { TaggedWord } from './tagger';
import { isBreak, isCapitalized, UNSPACED } from './words';

/** The least chance, by the head, for each of these. */
const LEAST = {
  word: 0.25,
  capitalizedWord: 0.05,
  nameOfSeveralWords: 0.5,
  nameOfOneWord: 0.6,
  /** For a word that the text also uses in lower case, such as "Mark". */
  everydayWord: 0.9,
  /** A word of such a full name counts wherever else it stands. */
  sureName: 0.9,
};

const NAME_WORD = new RegExp(String.raw`^(?![${UNSPACED}])[\p{L}\p{M}]{1,30}$`, 'u');
const TITLE = /^(?:mrs?|ms|miss|dr|prof|sir|herrn?|frau|mme|mlle|sra?)$/i;
const PARTICLE = /^(?:van|von|de[lnr]?|d[aiou]|dos|la|le|zu|bin|al|el)$/;

const canBeName = ({ text }: TaggedWord) => NAME_WORD.test(text) && !TITLE.test(text);
const scoreOf = (run: TaggedWord[]) => run.reduce((best, { name }) => Math.max(best, name), 0);

function candidatesOf(words: TaggedWord[]): TaggedWord[][] {
  const isLikely = (at: number) => {
    const word = words[at];
    return (
      word !== undefined &&
      canBeName(word) &&
      word.name >= (isCapitalized(word) ? LEAST.capitalizedWord : LEAST.word)
    );
  };
  const isInside = ({ text, gap, name }: TaggedWord, at: number) => {
    if (text === '.')
      return gap === 'none' && isLikely(at - 1) && (words[at - 1]?.text.length === 1 || name >= 0.5);
    if (/^[-‐'’]$/.test(text)) return gap === 'none' && words[at + 1]?.gap === 'none';
    return PARTICLE.test(text) && name >= LEAST.capitalizedWord && isLikely(at + 1);
  };
  const runs = runsOf(
    words,
    (word, at) => isLikely(at) || isInside(word, at),
    ({ gap }) => isBreak(gap),
  );
  return runs.map((run) => wordsIn(words, run)).filter((run) => run.some(({ text }) => text.length > 1));
}

export function findPeople(words: TaggedWord[]): PiiMatch[] {
  const candidates = candidatesOf(words);
  const everyday = new Set(words.filter(({ name }) => name < LEAST.word).map(({ text }) => text));
  const known = new Set(
    candidates
      .filter((run) => run.length > 1)
      .flat()
      .filter(({ name, text }) => name >= LEAST.sureName && text.length > 2)
      .map(({ text }) => text),
  );
  const isName = (run: TaggedWord[]) => {
    if (run.some(({ text }) => known.has(text))) return true;
    if (run.filter(({ name }) => name >= LEAST.word).length > 1)
      return scoreOf(run) >= LEAST.nameOfSeveralWords;
    return (
      scoreOf(run) >=
      (run.every(({ text }) => everyday.has(text.toLowerCase())) ? LEAST.everydayWord : LEAST.nameOfOneWord)
    );
  };
  return candidates.filter(isName).map((run) => matchOf('NAME', run, scoreOf(run)));
}
