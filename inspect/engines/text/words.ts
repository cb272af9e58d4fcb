const SEPARATOR = 0;
const IGNORED = 1;

// Scripts written without spaces count as separators, so that an English word among them stands alone.
const LETTER = /[\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic}\p{Script=Arabic}\p{Script=Hebrew}0-9]/u;

/** Each UTF-16 unit as it counts in a word: without case, accent or width. */
const FOLDED = Uint16Array.from({ length: 0x10000 }, (_, unit) => {
  const character = String.fromCharCode(unit);
  if (/[\p{Cf}\p{Mn}]/u.test(character)) return IGNORED;
  return LETTER.test(character) ? character.normalize('NFKD').toLowerCase().charCodeAt(0) : SEPARATOR;
});

export const isWordUnit = (unit: number): boolean => FOLDED[unit] !== SEPARATOR;

const FNV_BASIS = 0x811c9dc5 | 0;
const FNV_PRIME = 0x01000193;

export const pairHash = (first: number, second: number): number =>
  Math.imul(first ^ (first >>> 15), 0x2c1b3c6d) ^ second;

/** Visits every word with its FNV-1a hash. It allocates nothing, because it runs over all of a 100 MB text. */
export function forEachWord(text: string, visit: (hash: number, start: number, end: number) => void): void {
  let hash = FNV_BASIS;
  let start = -1;
  for (let at = 0; at < text.length; at++) {
    const folded = FOLDED[text.charCodeAt(at)] as number;
    if (folded > IGNORED) {
      if (start < 0) start = at;
      hash = Math.imul(hash ^ folded, FNV_PRIME);
    } else if (folded === SEPARATOR) {
      if (start >= 0) visit(hash, start, at);
      start = -1;
      hash = FNV_BASIS;
    }
  }
  if (start >= 0) visit(hash, start, text.length);
}

export function foldWord(word: string): string {
  const units = word.split('').map((character) => FOLDED[character.charCodeAt(0)] as number);
  return units.map((unit) => (unit > IGNORED ? String.fromCharCode(unit) : '')).join('');
}

export function wordsOf(text: string): string[] {
  const words: string[] = [];
  forEachWord(text, (_hash, start, end) => words.push(foldWord(text.slice(start, end))));
  return words;
}

const IS_LETTER = Uint8Array.from({ length: 0x10000 }, (_, unit) =>
  Number(/\p{L}/u.test(String.fromCharCode(unit))),
);

export function countLetters(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at++) count += IS_LETTER[text.charCodeAt(at)] as number;
  return count;
}
