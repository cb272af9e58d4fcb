// Labelled texts from sources that the names head never learnt from.
import { readFileSync } from 'node:fs';
import { readTsv } from '../train/datasets';
import { joined, type LabelledText, plain, type Segment } from '../train/names/labelled-text';

/** Sentences that follow each other, as paragraphs of `count`. */
export const paragraphsOf = (sentences: LabelledText[], count: number): LabelledText[] =>
  Array.from({ length: Math.ceil(sentences.length / count) }, (_, at) =>
    joined(sentences.slice(at * count, (at + 1) * count), ' '),
  );

/** The articles of one file of NIST's IE-ER corpus. */
export const newsArticles = (path: string): LabelledText[] =>
  [...readFileSync(path, 'utf8').matchAll(/<TEXT>(.*?)<\/TEXT>/gs)].map(([, article = '']) =>
    article
      .replace(/<ANNOTATION>.*?<\/ANNOTATION>/gs, '')
      .split(/<b_enamex type="PERSON"[^>]*>(.*?)<e_enamex>/s)
      .map((part, at) => [part.replace(/<[^>]*>/g, ''), at % 2 === 1 ? 'NAME' : 'OTHER']),
  );

interface PresidioRecord {
  full_text: string;
  spans: { entity_type: string; start_position: number; end_position: number }[];
}

const PRESIDIO_TAGS: Record<string, Segment[1]> = { PERSON: 'NAME', STREET_ADDRESS: 'ADDRESS' };

export function presidioRecords(path: string): LabelledText[] {
  const records: PresidioRecord[] = JSON.parse(readFileSync(path, 'utf8'));
  return records.map(({ full_text: text, spans }) => {
    const labelled: LabelledText = [];
    let end = 0;
    for (const span of spans.toSorted((one, other) => one.start_position - other.start_position)) {
      const tag = PRESIDIO_TAGS[span.entity_type];
      if (!tag) continue;
      labelled.push([text.slice(end, span.start_position), 'OTHER']);
      labelled.push([text.slice(span.start_position, span.end_position), tag]);
      end = span.end_position;
    }
    return [...labelled, ...plain(text.slice(end))];
  });
}

/** Twenty people to a table, with each of three delimiters in turn. */
export function staffTables(names: string[]): LabelledText[] {
  const units = ['Logistics', 'Front Desk', 'Payroll', 'Quality Control', 'Night Shift', 'Legal', 'Canteen'];
  return Array.from({ length: Math.floor(names.length / 20) }, (_, table) => {
    const delimiter = [',', ';', '\t'][table % 3] as string;
    const rows = names.slice(20 * table, 20 * table + 20).flatMap(
      (name, row): LabelledText => [
        [`${4100 + 7 * row}${delimiter}`, 'OTHER'],
        [name, 'NAME'],
        [`${delimiter}${units[row % units.length]}${delimiter}${2000 + row}-03-01\n`, 'OTHER'],
      ],
    );
    return [...plain(`${['Badge', 'Name', 'Unit', 'Since'].join(delimiter)}\n`), ...rows];
  });
}

/** Model-written, and none of them a training template. */
const SENTENCES: Record<string, string[]> = {
  en: [
    'The courier left two boxes outside # and nobody signed for them.',
    'Could you update my details to #? Thanks a lot.',
    'Until 2019 her parents rented #.',
    'Firefighters were called to # shortly after midnight.',
    'Returns go to\n#\nAllow ten days for a refund.',
  ],
  de: ['Der Zähler wird am Dienstag abgelesen, und zwar hier: #.', 'Als Lieferort wurde # vereinbart.'],
  fr: ['Le technicien passera mardi au # pour relever le compteur.', 'Les clés sont à déposer ici : #.'],
  es: ['El técnico pasará el martes por # para leer el contador.', 'Hay que dejar las llaves en #.'],
};
const LANGUAGE_OF: Record<string, string> = { DE: 'de', AT: 'de', CH: 'de', FR: 'fr', ES: 'es', MX: 'es' };

/** Each row of the file has a country's code, and then the lines of a real address. */
export const addressSentences = (path: string): LabelledText[] =>
  readTsv(path).map(([country = '', ...lines], row) => {
    const sentences = SENTENCES[LANGUAGE_OF[country] ?? 'en'] as string[];
    const [before = '', after = ''] = (sentences[row % sentences.length] as string).split('#');
    return [
      [before, 'OTHER'],
      [lines.join(before.endsWith('\n') ? '\n' : ', '), 'ADDRESS'],
      [after, 'OTHER'],
    ];
  });
