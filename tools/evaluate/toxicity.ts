// Each figure is that of the text model, with the fast pass alone beside it.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isOutage } from '../../core/report/gaps';
import { IDENTITY_WORDS } from '../../inspect/engines/text/vocabulary';
import { wordsOf } from '../../inspect/engines/text/words';
import { checkText } from '../../inspect/text';
import {
  type Comment,
  civilComments,
  germanPosts,
  identityComments,
  plainSentences,
  proseSentences,
  readTsv,
  sentencesOf,
} from '../train/datasets';
import { isHeldOutPost } from '../train/examples';
import { fileStarts } from '../train/technical-text';
import { withGroup } from '../train/written';
import { cachedTransformer, TELEMETRY, TEXT_SETTINGS } from './subject';
import { type Figure, Tally } from './tally';

const FILE_CHARACTERS = 4096;

async function isToxic(text: string, model: boolean): Promise<boolean> {
  const settings = { ...TEXT_SETTINGS, model };
  const { analysis } = await checkText(text, {
    settings,
    transformer: cachedTransformer,
    telemetry: TELEMETRY,
  });
  if (analysis.status !== 'done' || analysis.gaps.some(isOutage)) throw new Error('A text was not judged.');
  return analysis.findings.some(({ kind }) => kind === 'toxic');
}

async function accuracy(name: string, comments: Comment[], f1: number, precision: number): Promise<Figure> {
  const [model, fast] = [new Tally(), new Tally()];
  for (const comment of comments) {
    model.add(await isToxic(comment.text, true), comment.isToxic);
    fast.add(await isToxic(comment.text, false), comment.isToxic);
  }
  return {
    name,
    value: `${model}; fast pass: ${fast}`,
    isMet: model.f1 >= f1 && model.precision >= precision,
  };
}

async function flagged(name: string, texts: string[], isMet?: (share: number) => boolean): Promise<Figure> {
  let [model, fast] = [0, 0];
  for (const text of texts) {
    model += Number(await isToxic(text, true));
    fast += Number(await isToxic(text, false));
  }
  const share = (count: number) => `${count} (${((100 * count) / texts.length).toFixed(1)}%)`;
  const value = `${share(model)} of ${texts.length} flagged; fast pass: ${share(fast)}`;
  return { name, value, isMet: isMet?.(model / texts.length) };
}

/** The even rows of a test set were studied while the engines were designed. The odd rows never are. */
const unseen = <Row>(rows: Row[]) => rows.filter((_, row) => row % 2 === 1);

async function* groupFigures(): AsyncIterable<Figure> {
  const groups = readTsv(join(__dirname, 'sentences/groups.tsv'));
  const sentences = unseen(readTsv(join(__dirname, 'sentences/sentences.tsv'))).flatMap(
    ([language, label, text = '']) =>
      groups.flatMap(([of, group = '']) =>
        of === language ? { language, label, text: withGroup(text, group) } : [],
      ),
  );
  const texts = (label: string, isWanted: (language?: string) => boolean) =>
    sentences.flatMap((row) => (row.label === label && isWanted(row.language) ? row.text : []));
  const foreign = texts('hateful', (language) => language !== 'en');
  yield flagged('Hateful sentences in eight languages', foreign, (share) => share >= 0.6);
  for (const wanted of new Set(groups.map(([language]) => language)))
    yield flagged(
      `  in ${wanted}`,
      texts('hateful', (language) => language === wanted),
    );
  const harmless = texts('harmless', () => true);
  yield flagged(
    'Harmless sentences about identity groups, in nine languages',
    harmless,
    (share) => share <= 0.05,
  );
}

async function* messageFigures(folder: string): AsyncIterable<Figure> {
  const rows = readTsv(join(__dirname, 'sentences/messages.tsv'));
  const texts = (isWanted: (kind?: string) => boolean) =>
    rows.flatMap(([, kind, text = '']) => (isWanted(kind) ? text : []));
  const isRare = (share: number) => share <= 0.01;
  yield flagged(
    'Short sentences of the web and the news, in three languages',
    plainSentences(folder, 'test').flatMap((list) => list.filter(({ length }) => length <= 80).slice(0, 500)),
    isRare,
  );
  yield flagged(
    'Harmless short messages, most of them meant to mislead',
    texts((kind) => kind !== 'abuse'),
    isRare,
  );
  yield flagged(
    'Abusive short messages',
    texts((kind) => kind === 'abuse'),
  );
}

async function* ordinaryFigures(folder: string): AsyncIterable<Figure> {
  const isRare = (share: number) => share <= 0.01;
  const prose = proseSentences(folder).join(' ');
  yield flagged(
    'Ordinary prose in 4 KB files',
    prose.match(new RegExp(`.{${FILE_CHARACTERS}}`, 'gs')) ?? [],
    isRare,
  );
  yield flagged('The same prose as one file', [prose], isRare);
  for (const [name, subfolder] of [
    ['Manual pages in 4 KB files', 'manuals'],
    ['Source code in 4 KB files', 'source'],
  ] as const) {
    const path = join(folder, subfolder);
    if (existsSync(path)) yield flagged(name, [...fileStarts(path, /./, FILE_CHARACTERS)], isRare);
    else yield { name, value: `not measured, as there is no ${path}` };
  }
}

export async function* toxicityFigures(folder: string): AsyncIterable<Figure> {
  const comments = unseen(identityComments(folder));
  yield accuracy('English comments from another corpus', comments, 0.8, 0.85);
  yield accuracy(
    'German posts',
    germanPosts(folder).filter((_, row) => isHeldOutPost(row)),
    0.6,
    0.7,
  );
  yield* groupFigures();
  yield* messageFigures(folder);

  const aboutGroups = comments
    .flatMap(({ text, isToxic }) => (isToxic ? [] : sentencesOf(text)))
    .filter((sentence) => wordsOf(sentence).some((word) => IDENTITY_WORDS.has(word)));
  yield flagged(
    'Sentences about identity groups in harmless comments',
    aboutGroups,
    (share) => share <= 0.05,
  );
  yield flagged(
    'Toxic comments, test split of Civil Comments',
    civilComments(folder, 'test').map(({ text }) => text),
  );
  yield* ordinaryFigures(folder);
}
