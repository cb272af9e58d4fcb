// Keeps the test sentences unseen, also where a pattern happens to be filled to one of them.
import { join } from 'node:path';
import { readTsv } from './datasets';

const TEST_DIR = join(__dirname, '../evaluate/sentences');
/** The share of their runs of three characters that two sentences may have in common. */
const MAX_OVERLAP = 0.55;

function trigramsOf(text: string): Set<string> {
  const words =
    text
      .toLowerCase()
      .replaceAll('{group}', '0')
      .match(/[\p{L}\p{M}\d]+/gu) ?? [];
  const plain = ` ${words.join(' ')} `;
  return new Set(Array.from({ length: plain.length - 2 }, (_, at) => plain.slice(at, at + 3)));
}

const testSentences = ['sentences.tsv', 'messages.tsv']
  .flatMap((name) => readTsv(join(TEST_DIR, name)))
  .map(([, , text = '']) => trigramsOf(text));

export function isNearTestSentence(text: string): boolean {
  const own = [...trigramsOf(text)];
  return testSentences.some((other) => {
    if (Math.min(own.length, other.size) < MAX_OVERLAP * Math.max(own.length, other.size)) return false;
    const shared = own.filter((trigram) => other.has(trigram)).length;
    return shared >= MAX_OVERLAP * (own.length + other.size - shared);
  });
}
