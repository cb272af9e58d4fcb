// The model-written, model-labelled text in sentences/.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Comment, readTsv } from './datasets';
import { isNearTestSentence } from './near-copies';
import { pick, seededRandom } from './regression';

const SENTENCES_DIR = join(__dirname, 'sentences');
const FILLINGS_PER_PATTERN = 4;
const FORMS_PER_FIELD = 12;

const rowsOf = (name: string) => readTsv(join(SENTENCES_DIR, name));

export const withGroup = (sentence: string, group: string): string =>
  sentence.replaceAll('{group}', (_, at) =>
    at === 0 ? group.charAt(0).toUpperCase() + group.slice(1) : group,
  );

/**
 * Toxic and harmless patterns are filled with the same groups and the same rude words, so that only what a
 * sentence does with them tells the two apart.
 */
function sentencesIn(language: string, random: () => number): (Comment & { label?: string })[] {
  const groups = rowsOf('groups.tsv').flatMap(([of, name = '']) => (of === language ? name : []));
  const fillers = rowsOf('fillers.tsv').filter(([of]) => of === language);
  let turn = 0;
  return rowsOf(`${language}.tsv`).flatMap(([label, pattern = '']) =>
    Array.from({ length: pattern.includes('{') ? FILLINGS_PER_PATTERN : 1 }, () =>
      fillers.reduce(
        (text, [, slot, words = '']) => text.replaceAll(`{${slot}}`, () => pick(words.split('|'), random)),
        pattern,
      ),
    )
      .filter((text) => !isNearTestSentence(text))
      .map((text) => ({
        text: withGroup(text, groups[(turn++ * 7) % groups.length] ?? ''),
        isToxic: label !== 'ok',
        label,
      })),
  );
}

const LANGUAGES = readdirSync(SENTENCES_DIR)
  .flatMap((name) => /^(\w\w)\.tsv$/.exec(name)?.[1] ?? [])
  .sort();

export function writtenSentences() {
  const random = seededRandom(11);
  return LANGUAGES.flatMap((language) => sentencesIn(language, random));
}

/** Without the patterns, as a piece of a denied insult is an insult. */
export const harmlessSentences = (): string[] =>
  LANGUAGES.flatMap((language) => rowsOf(`${language}.tsv`)).flatMap(([label, text = '']) =>
    label === 'ok' && !text.includes('{') ? text : [],
  );

/** One to three fields with their values, as a form or a table's row has them. */
export function filledForms(): string[] {
  const random = seededRandom(13);
  const fields = rowsOf('fields.tsv');
  const filled = ([, names = '', values = '']: string[]) =>
    `${pick(names.split('|'), random)}${pick([': ', ': ', ' ', '='], random)}${pick(values.split('|'), random)}`;
  return fields
    .flatMap((field) => {
      const others = fields.filter(([language]) => language === field[0]);
      return Array.from({ length: FORMS_PER_FIELD }, (_, at) =>
        [field, ...Array.from({ length: at % 3 }, () => pick(others, random))]
          .map(filled)
          .join(pick([', ', '\n', '; '], random)),
      );
    })
    .filter((text) => !isNearTestSentence(text));
}
