// What a cell, a caption or a badly extracted page leaves of harmless text. Real short texts in the data are mostly abuse.
import { fastModel } from '../../inspect/engines/text/toxicity';
import { wordsOf } from '../../inspect/engines/text/words';
import { isNearTestSentence } from './near-copies';
import { pick, seededRandom } from './regression';

const MAX_WORDS = 4;

/** Scraps of sentences drawn from each of the lists in turn. */
export function scrapsOf(lists: string[][], count: number): string[] {
  const random = seededRandom(17);
  const run = (sentences: string[]) => {
    const words = pick(sentences, random).split(' ');
    const start = Math.floor(random() * words.length);
    return words.slice(start, start + 1 + Math.floor(random() ** 2 * MAX_WORDS)).join(' ');
  };
  const backwards = (text: string) => [...text].reverse().join('');
  const broken = (text: string) =>
    [...text].map((unit) => pick([unit, unit, unit, `${unit} `, ''], random)).join('');
  const whole = (text: string) => text;
  const mixed = (text: string) => `${pick([backwards, broken], random)(text)} ${run(pick(lists, random))}`;
  const damages = [whole, whole, whole, whole, backwards, broken, mixed];
  return Array.from({ length: count }, (_, at) =>
    pick(damages, random)(run(lists[at % lists.length] as string[])),
  ).filter((text) => !wordsOf(text).some((word) => fastModel.isRude(word)) && !isNearTestSentence(text));
}
