// The training texts: real sentences, the same with made-up names and addresses in them, and written ones.
import { join } from 'node:path';
import { readTsv } from '../datasets';
import { between, chance, type Locale, oneOf, pick, shuffled, times } from './chance';
import { readCorpus } from './corpora';
import { joined, type LabelledText, mapText, plain, textOf } from './labelled-text';
import { fill, fillTemplate } from './slots';
import { table } from './tables';
import { technicalTexts } from './technical';

const LOCALES = {
  en: ['en_US', 'en_US', 'en_US', 'en_GB', 'en_GB', 'en_AU', 'en_CA', 'en_IN'],
  de: ['de', 'de', 'de', 'de_AT', 'de_CH'],
  fr: ['fr', 'fr', 'fr_BE', 'fr_CH'],
  es: ['es', 'es', 'es_MX'],
  pt: ['pt_BR', 'pt_PT'],
  it: ['it'],
  nl: ['nl'],
  pl: ['pl'],
} satisfies Record<string, Locale[]>;
type Language = keyof typeof LOCALES;

/** The folder's other files are kept for development and for tools/evaluate/names.ts. */
const CORPORA: [file: string, language: Language, changedCopies: number][] = [
  ['en_ewt-ud-dev.iob2', 'en', 3],
  ['en_ewt-ud-test.iob2', 'en', 3],
  ['btc_g.conll', 'en', 1.5],
  ['btc_h.conll', 'en', 2],
  ['NER-de-test.tsv', 'de', 1.5],
  ['pt_bosque-ud-train.iob2', 'pt', 0.3],
];

const BEFORE_ADDRESS = { en: 'at|at|to|from|on', de: 'in der|an die|in|unter', pt: 'na|em|para' };

/** The corpora label a real address as several places and numbers, or not at all. */
const HOLDS_ADDRESS =
  /\d+,? (?:\S+ ){1,3}(?:st|street|ave|avenue|r(?:oa)?d|blvd|drive)\b|\b(?:suite|box) \d|\b[a-z]{2},? \d{5}\b|(?:straße|str\.|weg|platz|allee) \d|\b(?:rua|av\.|avenida) [^,]{3,40}, \d/i;

const hasEntity = (sentence: LabelledText) => sentence.some(([, tag]) => tag === 'NAME' || tag === 'PLACE');

/** With other names, and with addresses or their look-alikes for some places and after some clauses. */
function changed(sentence: LabelledText, language: Language): LabelledText {
  const locale = pick(LOCALES[language]);
  return sentence.flatMap(([text, tag]): LabelledText => {
    if (tag === 'NAME')
      return [fill(text.includes(' ') || chance(0.2) ? 'name' : pick(['first', 'last']), locale)];
    if (tag === 'PLACE')
      return [fill(pick(['address', 'address', 'place', 'place', 'place', 'numbered']), locale)];
    if (tag === 'ORGANIZATION' && chance(0.3)) return [fill('company', locale)];
    const cut = text.search(/(?<=\p{L})(?:[.,?]| (?:and|on|for|und|e) )/u);
    if (tag !== 'OTHER' || cut < 0 || !chance(0.12)) return [[text, tag]];
    const before = `${text.slice(0, cut)} ${oneOf(BEFORE_ADDRESS[language as keyof typeof BEFORE_ADDRESS])} `;
    return [...plain(before), fill(pick(['address', 'numbered']), locale), ...plain(text.slice(cut))];
  });
}

function hardWrapped(text: LabelledText): LabelledText {
  const width = between(55, 80);
  let column = 0;
  return mapText(text, (part) =>
    part.replace(/[\s\S]/g, (character) => {
      const isLineEnd = character === '\n' || (character === ' ' && column >= width);
      column = isLineEnd ? 0 : column + 1;
      return isLineEnd ? '\n' : character;
    }),
  );
}

/** Puts a few texts together, as a file would have them. */
function documentsOf(texts: LabelledText[], lowerCaseShare: number): LabelledText[] {
  const documents: LabelledText[] = [];
  for (let at = 0; at < texts.length; ) {
    const count = pick([1, 1, 2, 3, 5, 8]);
    const document = joined(texts.slice(at, at + count), oneOf(' | | |\n|\n\n'));
    at += count;
    if (chance(lowerCaseShare)) documents.push(mapText(document, (part) => part.toLowerCase()));
    else if (chance(0.02)) documents.push(mapText(document, (part) => part.toUpperCase()));
    else documents.push(chance(0.2) ? hardWrapped(document) : document);
  }
  return documents;
}

function corpusDocuments(folder: string): LabelledText[] {
  return CORPORA.flatMap(([file, language, changedCopies]) => {
    const sentences = readCorpus(join(folder, 'names', file)).filter(
      (text) => !HOLDS_ADDRESS.test(textOf(text)),
    );
    const withEntity = sentences.filter(hasEntity);
    const copies = times(withEntity.length * changedCopies, () => changed(pick(withEntity), language));
    const lowerCase = [...shuffled(withEntity).slice(0, 500), ...shuffled(sentences).slice(0, 400)];
    return [...documentsOf(sentences, 0), ...documentsOf(copies, 0.12), ...documentsOf(lowerCase, 1)];
  });
}

const FILLINGS_PER_TEMPLATE = 14;

function templateDocuments(): LabelledText[] {
  return (Object.keys(LOCALES) as Language[]).flatMap((language) => {
    const templates = readTsv(join(__dirname, `templates/${language}.txt`)).map((cells) =>
      cells.join('\t').replaceAll('\\n', '\n'),
    );
    const texts = templates.flatMap((template) =>
      times(FILLINGS_PER_TEMPLATE, () => fillTemplate(template, pick(LOCALES[language]))),
    );
    // A letter's or a form's lines would run into the sentence before.
    const padded = texts.map((text) =>
      /[^.?!]$|\n/.test(textOf(text)) ? [...plain('\n'), ...text, ...plain('\n')] : text,
    );
    return documentsOf(shuffled(padded), 0.08);
  });
}

export function trainingDocuments(folder: string): LabelledText[] {
  const tableLocales = [...Object.values(LOCALES).flat(), ...LOCALES.en];
  return [
    ...corpusDocuments(folder),
    ...templateDocuments(),
    ...times(1100, () => table(pick(tableLocales))),
    ...technicalTexts(),
  ];
}
