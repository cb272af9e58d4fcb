import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';

export interface Comment {
  text: string;
  isToxic: boolean;
}

export function dataFolderArgument(command: string): string {
  const folder = process.argv[2];
  if (folder) return folder;
  console.error(`Usage: ${command} DATA_FOLDER (inspect/engines/text/model/README.md lists its files)`);
  process.exit(2);
}

function readCsv<Column extends string>(folder: string, name: string): Record<Column, string>[] {
  return parse(readFileSync(join(folder, 'toxicity', name)), { columns: true });
}

export const readTsv = (path: string): string[][] =>
  readFileSync(path, 'utf8')
    .trim()
    .split(/\r?\n/)
    .map((row) => row.split('\t'));

/** For testing only: sentences of newspaper editorials. */
export const proseSentences = (folder: string): string[] =>
  readTsv(join(folder, 'prose/editorials.tsv')).map(([, , sentence = '']) => sentence);

/** Toxic comments from Civil Comments, with the offsets of the characters that annotators found toxic. */
export function civilComments(
  folder: string,
  split: 'train' | 'test',
): { text: string; toxicOffsets: number[] }[] {
  return readCsv<'text' | 'spans'>(folder, `civil_toxic_spans_${split}.csv`).map(({ text, spans }) => ({
    text,
    toxicOffsets: JSON.parse(spans),
  }));
}

/** Wikipedia talk-page comments, one in a hundred of them toxic, each with the Perspective API's score. */
export function wikiComments(folder: string): (Comment & { score: number })[] {
  return ['wiki_context_gc.csv', 'wiki_context_gn.csv']
    .flatMap((name) => readCsv<'text' | 'label' | 'api'>(folder, name))
    .map(({ text, label, api }) => ({ text, isToxic: label === '1', score: Number(api) }));
}

/** For testing only: comments from another corpus, many of which name identity groups. */
export function identityComments(folder: string): Comment[] {
  return readCsv<'comment' | 'toxic'>(folder, 'wiki_identity.csv').map(({ comment, toxic }) => ({
    text: comment,
    isToxic: toxic === 'True',
  }));
}

export const sentencesOf = (text: string): string[] => text.split(/(?<=[.!?\n])(?=\s)/);

/** German posts of GermEval 2018. */
export function germanPosts(folder: string): Comment[] {
  return readTsv(join(folder, 'toxicity/germeval2018_training.tsv')).map(([text = '', label]) => ({
    text: text.replaceAll('|LBR|', '\n'),
    isToxic: label === 'OFFENSE',
  }));
}

const TOLD_KINDS = ['homophobia', 'obscene', 'insult', 'racism', 'misogyny', 'xenophobia'] as const;

/** Brazilian posts of ToLD-Br, without those that only one of three annotators found toxic. */
export function brazilianPosts(folder: string): Comment[] {
  return readCsv<'text' | (typeof TOLD_KINDS)[number]>(folder, 'told_br.csv').flatMap((row) => {
    const votes = Math.max(...TOLD_KINDS.map((kind) => Number(row[kind])));
    return votes === 1 ? [] : { text: row.text.replace(/^rt /, ''), isToxic: votes > 1 };
  });
}

/** What people wrote to chatbots, from ConvAbuse, without the messages on which the annotators were split. */
export function chatMessages(folder: string): Comment[] {
  return readCsv<string>(folder, 'convabuse_train.csv').flatMap((row) => {
    const votes = (grade: RegExp) =>
      Object.entries(row).filter(([column, value]) => grade.test(column) && Number(value) === 1).length;
    const [abusive, harmless] = [votes(/is_abuse\.-\d$/), votes(/is_abuse\.[01]$/)];
    return abusive === harmless ? [] : { text: row.user ?? '', isToxic: abusive > harmless };
  });
}

/** Sentences of the web, of news and of Wikipedia, one list for each of English, German and Portuguese. */
export function plainSentences(folder: string, split: 'dev' | 'test'): string[][] {
  const read = (name: string) => readFileSync(join(folder, 'names', name), 'utf8');
  const commented = (name: string) => read(name).match(/(?<=^# text = ).+/gm) ?? [];
  const german = read(`NER-de-${split}.tsv`)
    .trim()
    .split(/\n\s*\n/)
    .map((rows) => (rows.match(/(?<=^\d+\t)[^\t]+/gm) ?? []).join(' ').replace(/ (?=[.,:;!?])/g, ''));
  return [commented(`en_ewt-ud-${split}.iob2`), german, commented(`pt_bosque-ud-${split}.iob2`)];
}
