import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { loadNameFinder, type NameFinder } from '../../inspect/engines/text/names';
import { loadEncoder } from '../../inspect/engines/text/transformer/encoder';
import { cachedModel } from '../../local/text-model';
import { proseSentences } from '../train/datasets';
import { readCorpus } from '../train/names/corpora';
import type { LabelledText } from '../train/names/labelled-text';
import { textOf } from '../train/names/labelled-text';
import { fileStarts } from '../train/technical-text';
import { addressSentences, newsArticles, paragraphsOf, presidioRecords, staffTables } from './names-data';
import { SpanTally } from './span-tally';
import type { Figure } from './tally';

interface TestSet {
  name: string;
  type: 'NAME' | 'ADDRESS';
  /** Within the data folder. */
  path: string;
  read(path: string): LabelledText[];
  isMet?(tally: SpanTally): boolean;
}

const bothReach = (least: number) => (tally: SpanTally) => Math.min(tally.precision, tally.recall) >= least;
const isRedactable = ({ recall, coverage }: SpanTally) => recall >= 0.9 && coverage >= 0.8;

/** The even ones served for tuning. */
const oddSentences = (path: string) => readCorpus(path).filter((_, at) => at % 2 === 1);

const fullNames = (records: LabelledText[]) =>
  records.flat().flatMap(([text, tag]) => (tag === 'NAME' && /^[^,]+ [^,]+$/.test(text) ? text : []));

const PRESIDIO = 'pii/presidio_synth.json';
const TEST_SETS: TestSet[] = [
  {
    name: 'Names in English news',
    type: 'NAME',
    path: 'names/test/ieer.sgml',
    read: newsArticles,
    isMet: bothReach(0.88),
  },
  {
    name: 'Names in German prose',
    type: 'NAME',
    path: 'names/NER-de-dev.tsv',
    read: oddSentences,
    isMet: bothReach(0.88),
  },
  {
    name: 'Names in French debates',
    type: 'NAME',
    path: 'names/test/europarl-fr.conll',
    read: readCorpus,
    isMet: bothReach(0.75),
  },
  {
    name: 'Names in Spanish news',
    type: 'NAME',
    path: 'names/test/esp.testb',
    read: (path) => paragraphsOf(readCorpus(path), 5),
    isMet: bothReach(0.75),
  },
  {
    name: 'Names in tweets',
    type: 'NAME',
    path: 'names/btc_b.conll',
    read: oddSentences,
    isMet: bothReach(0.75),
  },
  { name: "Names in Presidio's records", type: 'NAME', path: PRESIDIO, read: presidioRecords },
  {
    name: 'The same names in tables',
    type: 'NAME',
    path: PRESIDIO,
    read: (path) => staffTables(fullNames(presidioRecords(path))),
    isMet: isRedactable,
  },
  {
    name: 'Real street addresses in sentences',
    type: 'ADDRESS',
    path: 'names/test/street-addresses.tsv',
    read: addressSentences,
    isMet: isRedactable,
  },
  {
    name: "Real companies' addresses in sentences",
    type: 'ADDRESS',
    path: 'names/test/company-addresses.tsv',
    read: addressSentences,
    isMet: isRedactable,
  },
  { name: "Addresses in Presidio's records", type: 'ADDRESS', path: PRESIDIO, read: presidioRecords },
];

const absent = (name: string, path: string): Figure => ({
  name,
  value: `not measured, as there is no ${path}`,
});

const FILE_CHARACTERS = 4000;
const CREDIT_SECTION = /^(?:AUTHORS?|AUTOR(?:EN)?|AUTEURS?|COPYRIGHT|ÜBERSETZUNG|TRADUCTION)$/m;
const CREDIT_LINE =
  /^.*(?:copyright|\(c\)|©|author|autor|auteur|(?:written|contributed|maintained) by|\w@[\w-]+\.\w).*$/gim;

/** Credits name real people. Some are named elsewhere too, so the hits are listed, to be read. */
async function falseHits(find: NameFinder, name: string, folder: string): Promise<Figure> {
  const hits: string[] = [];
  let characters = 0;
  for (const start of fileStarts(folder, /./, FILE_CHARACTERS)) {
    const text = (start.split(CREDIT_SECTION)[0] as string).replace(CREDIT_LINE, '');
    characters += text.length;
    for (const match of await find(text)) hits.push(text.slice(match.start, match.end).replace(/\s+/g, ' '));
  }
  const rate = (hits.length * 100_000) / characters;
  const value = `${rate.toFixed(1)} in 100 KB (${hits.length} in ${Math.round(characters / 1000)} KB: ${hits.join('; ')})`;
  return { name, value, isMet: rate <= 2 };
}

async function speed(find: NameFinder, name: string, text: string): Promise<Figure> {
  const sample = text.slice(0, 100_000);
  const before = process.cpuUsage();
  for (const part of sample.match(/.{1,32000}/gs) ?? []) await find(part);
  const { user, system } = process.cpuUsage(before);
  const seconds = ((user + system) / 1e6) * (100_000 / Buffer.byteLength(sample));
  return { name, value: `${seconds.toFixed(1)} CPU seconds for 100 KB`, isMet: seconds <= 6 };
}

export async function* nameFigures(folder: string): AsyncIterable<Figure> {
  const find = await loadNameFinder(await loadEncoder(cachedModel()), cachedModel());
  for (const { name, type, read, isMet, ...set } of TEST_SETS) {
    const path = join(folder, set.path);
    if (!existsSync(path)) {
      yield absent(name, path);
      continue;
    }
    const tally = new SpanTally(type);
    for (const text of read(path)) tally.add(text, await find(textOf(text)));
    yield { name, value: `${tally}`, isMet: isMet?.(tally) };
  }

  yield speed(find, 'Time for prose', proseSentences(folder).join(' '));
  const staff = staffTables(fullNames(presidioRecords(join(folder, PRESIDIO))));
  yield speed(find, 'Time for tables', staff.map(textOf).join(''));
  for (const [name, subfolder] of [
    ['manual pages', 'manuals'],
    ['source code', 'source'],
  ] as const) {
    const path = join(folder, subfolder);
    if (!existsSync(path)) {
      yield absent(`Hits in ${name}`, path);
      continue;
    }
    yield falseHits(find, `Hits in ${name}`, path);
    yield speed(find, `Time for ${name}`, [...fileStarts(path, /./, 1000)].join('\n'));
  }
}
