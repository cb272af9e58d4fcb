// From Tesseract's words to the text that the text engines get.
import type { Word } from './tesseract';

/** Print scores about 90, and marks that are no letters seldom above 60. */
const CONFIDENCE = { plain: 90, sure: 75, fair: 50, digits: 40 };
/** Tesseract doubts a long word that no dictionary has, such as an address. Noise is short. */
const LONG_WORD = 8;
/** In letter heights. */
const WIDEST_SPACE = 2.5;

const lengthOf = (words: Word[]) => words.reduce((sum, { text }) => sum + text.length, 0);
/** It doubts a row of like digits too, however plain. */
const isSure = ({ text, confidence }: Word) =>
  confidence >= (/^\d{4,}$/.test(text) ? CONFIDENCE.digits : CONFIDENCE.sure) && /[\p{L}\p{N}]/u.test(text);
/** In scripts without spaces, a word is one or two characters. */
const isSureWord = (word: Word) => isSure(word) && /[\p{L}\p{N}]{3}|\p{Lo}/u.test(word.text);

/** A key or a token, which Tesseract always doubts. */
const isCode = ({ text }: Word) =>
  /[\w-]{12}/.test(text) && /\d|[a-z][A-Z]{2}/.test(text) && text.length >= 16;

/** How many characters were read with confidence, and their share of all. */
export function legibility(runs: Word[][]): { characters: number; share: number } {
  const words = runs.flat();
  const characters = words.some((word) => isSureWord(word) || isCode(word))
    ? lengthOf(words.filter((word) => isSure(word) || isCode(word)))
    : 0;
  return { characters, share: characters / Math.max(1, lengthOf(words)) };
}

/** As long as a card's number, give or take what was misread. */
export const isNumberLine = (line: string): boolean => /(\d\S? ?){10}/.test(line);

export const hasDoubtfulNumber = (runs: Word[][]): boolean =>
  runs.some(
    (run) =>
      isNumberLine(run.map(({ text }) => text).join(' ')) &&
      run.some(({ text, confidence }) => /\d/.test(text) && confidence < CONFIDENCE.plain),
  );

const spaceBefore = (next: Word, word: Word) =>
  (next.left - word.left - word.width) / Math.max(word.height, next.height);

function follows(next: Word, word: Word): boolean {
  const step = Math.abs(next.top + next.height / 2 - word.top - word.height / 2);
  const space = spaceBefore(next, word);
  return space > -1 && space < WIDEST_SPACE && step < Math.max(word.height, next.height) / 2;
}

/** Tesseract ends a run at any wide space, such as those in the number on a card. */
function joinRuns(runs: Word[][]): Word[][] {
  const first = (run: Word[]) => run[0] as Word;
  const lines = new Map<Word[], Word[]>();
  for (const run of runs.toSorted((one, other) => first(one).left - first(other).left)) {
    const line = [...lines.values()].find((words) => follows(first(run), words.at(-1) as Word));
    if (!line?.push(...run)) lines.set(run, [...run]);
  }
  return runs.flatMap((run) => (lines.has(run) ? [lines.get(run) as Word[]] : []));
}

/** Tesseract drops some of a card number's spaces, and no pattern takes `4111 111111111111` for one. */
const regroupCards = (line: string): string =>
  line
    .replace(/(?<!\d)([2-6]\d{3}) ?(\d{4}) ?(\d{4}) ?(\d{4})(?!\d)/g, (all, ...groups) =>
      all.includes(' ') ? groups.slice(0, 4).join(' ') : all,
    )
    .replace(/(?<!\d)(3[47]\d\d) ?(\d{6}) ?(\d{5})(?!\d)/g, (all, ...groups) =>
      all.includes(' ') ? groups.slice(0, 3).join(' ') : all,
    );

/** It also takes the wide sides of an @ for spaces. */
const joinAddresses = (line: string): string => line.replace(/(?<=\w) ?@ ?(?=[\w-]+\.[a-z]{2})/gi, '@');

/** In a key it loses underscores, sees spaces, and takes a J or an l for a bracket. */
const mendKeys = (line: string): string =>
  line.replace(
    /\b(gh[oprsu]|[sr]k[_ ]live|npm|hf)[_ ]{1,2}(?=\S*[A-Z\d])([\w\])|/ ]{20,})/g,
    (all, prefix: string, rest: string) =>
      /\S{12}/.test(rest) && /\d/.test(rest)
        ? `${prefix.replace(' ', '_')}_${rest.replace(/[\])|/]/g, 'J').replaceAll(' ', '')}`
        : all,
  );

/** Leaves out what may be noise. A break takes its place, so that the words around it are not joined. */
export function legibleLines(runs: Word[][]): string[] {
  const { characters, share } = legibility(runs);
  return joinRuns(runs).flatMap((words) => {
    const [hasSureWord, hasCode] = [words.some(isSureWord), words.some(isCode)];
    if (!hasSureWord && (characters === 0 || share < 0.6) && !hasCode) return [];
    const isKept = ({ text, confidence }: Word) =>
      confidence >= CONFIDENCE.fair ||
      text.length >= LONG_WORD ||
      (hasSureWord && /\d{2}/.test(text)) ||
      hasCode;
    const isLocalPart = (at: number) => words[at + 1]?.text.startsWith('@');
    const line = words.map((word, at) => (isKept(word) || isLocalPart(at) ? word.text : '\n')).join(' ');
    return regroupCards(joinAddresses(mendKeys(line)))
      .split('\n')
      .flatMap((piece) => piece.trim() || []);
  });
}

const bare = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** Takes out of the lines what has been read already, though OCR may differ in a word or in spacing. */
export function withoutKnown(lines: string[], knownText: string): string[] {
  const known = bare(knownText);
  if (!known) return lines;
  const knownWords = new Set(knownText.split(/\s+/).map(bare));
  return lines.flatMap((line) => {
    if (known.includes(bare(line))) return [];
    const words = line.split(' ');
    const fresh = words.filter((word) => !knownWords.has(bare(word)));
    // A number that differs in one group is another number, and is wanted whole.
    const isRepeat = fresh.length <= words.length / 4 && !fresh.some((word) => /\d/.test(word));
    return isRepeat ? fresh : [line];
  });
}
