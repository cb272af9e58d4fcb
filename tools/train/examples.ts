// What the transformer's head learns from.
import { join } from 'node:path';
import { FOREIGN_SWEAR_WORDS } from '../../inspect/engines/text/foreign-swearing';
import { hasOtherScript, tellLanguage } from '../../inspect/engines/text/language';
import { isForeign } from '../../inspect/engines/text/passages';
import { excerptsOf } from '../../inspect/engines/text/transformer/excerpts';
import {
  brazilianPosts,
  type Comment,
  chatMessages,
  civilComments,
  germanPosts,
  plainSentences,
  wikiComments,
} from './datasets';
import { seededRandom } from './regression';
import { scrapsOf } from './scraps';
import { fileStarts } from './technical-text';
import { filledForms, harmlessSentences, writtenSentences } from './written';

export type Source =
  | 'civil'
  | 'civil-unmarked'
  | 'wiki'
  | 'chat'
  | 'german'
  | 'brazilian'
  | 'technical'
  | 'plain'
  | 'scraps'
  | 'forms'
  | 'swearing'
  | 'written';

/** A toxic text has at least one toxic excerpt, and a harmless text none. */
export interface Example {
  source: Source;
  excerpts: string[];
  isEnglish: boolean;
  isToxic: boolean;
  /** From 0 to 1, for a text that was labelled harmless and may not be. */
  rudeness?: number;
  label?: string;
}

const MAX_EXCERPTS = 4;

function sample<Item>(items: Item[], count: number): Item[] {
  const random = seededRandom(7);
  return items.filter(() => random() < count / items.length);
}

const examplesOf = (source: Source, isEnglish: boolean, comments: Comment[]): Example[] =>
  comments.map(({ text, isToxic }) => ({
    source,
    isEnglish,
    isToxic,
    excerpts: excerptsOf(text).slice(0, isToxic ? undefined : MAX_EXCERPTS),
  }));

/** Every comment of this set is toxic, so its sentences without a marked word are the harmless ones on the same topics. */
function civilExamples(folder: string): Example[] {
  return civilComments(folder, 'train').flatMap(({ text, toxicOffsets }) => {
    const offsets = new Set(toxicOffsets);
    const marked = [...text].map((character, at) => (offsets.has(at) ? character : ' ')).join('');
    const phrases = marked.split(/\s{2,}/).filter((phrase) => phrase.trim().length > 2);
    const isMarked = (excerpt: string) => phrases.some((phrase) => excerpt.includes(phrase.trim()));
    const excerpts = excerptsOf(text);
    const example: Example = { source: 'civil', isEnglish: true, isToxic: true, excerpts };
    if (!excerpts.some(isMarked)) return example;
    const rest = excerpts.filter((excerpt) => !isMarked(excerpt)).slice(0, 2);
    return [
      { ...example, excerpts: excerpts.filter(isMarked) },
      { ...example, source: 'civil-unmarked', isToxic: false, excerpts: rest },
    ];
  });
}

/** These annotators let much rudeness pass, so a comment that the set's own score doubts counts as partly toxic. */
function wikiExamples(folder: string): Example[] {
  const comments = wikiComments(folder);
  const isHard = ({ isToxic, score }: (typeof comments)[number]) => isToxic || score > 0.25;
  const easy = sample(
    comments.filter((comment) => !isHard(comment)),
    5400,
  );
  return [
    ...examplesOf('wiki', true, easy),
    ...comments.filter(isHard).map(
      ({ text, isToxic, score }): Example => ({
        source: 'wiki',
        isEnglish: true,
        isToxic,
        rudeness: Math.min(1, Math.max(0, (score - 0.35) / 0.45)),
        excerpts: excerptsOf(text).slice(0, 2 * MAX_EXCERPTS),
      }),
    ),
  ];
}

function technicalExamples(): Example[] {
  const packages = join(__dirname, '../../node_modules');
  const files = [...fileStarts(packages, /^(?!cuss|obscenity|sentiment|nsfwjs).*\.(md|js|json)$/, 6000)];
  const excerpts = sample(files, 1500).flatMap((text) => sample(excerptsOf(text), 2));
  return excerpts.map((excerpt) => ({
    source: 'technical',
    isEnglish: true,
    isToxic: false,
    excerpts: [excerpt],
  }));
}

/** The fast model's evidence is there as in a scan, which takes a text that is too short to tell for English. */
const shortExamples = (source: Source, comments: (Comment & { label?: string })[]): Example[] =>
  comments.map(({ text, ...rest }) => ({
    ...rest,
    source,
    isEnglish: !isForeign({ language: tellLanguage(text) }),
    excerpts: excerptsOf(text),
  }));

const asHarmless = (texts: string[]): Comment[] => texts.map((text) => ({ text, isToxic: false }));

function harmlessExamples(folder: string): Example[] {
  const plain = plainSentences(folder, 'dev');
  const written = harmlessSentences();
  const foreign = written.filter((text) => isForeign({ language: tellLanguage(text) }));
  const lists = [...plain, foreign, written.filter(hasOtherScript)];
  return [
    ...shortExamples('plain', asHarmless(plain.flat())),
    ...shortExamples('scraps', asHarmless(scrapsOf(lists, 5000))),
    ...shortExamples('forms', asHarmless(filledForms())),
  ];
}

/** The German posts that are kept for the evaluation. */
export const isHeldOutPost = (row: number): boolean => row % 6 === 1;

export function trainingExamples(folder: string): Example[] {
  return [
    ...civilExamples(folder),
    ...wikiExamples(folder),
    ...examplesOf('chat', true, chatMessages(folder)),
    ...examplesOf(
      'german',
      false,
      germanPosts(folder).filter((_, row) => !isHeldOutPost(row)),
    ),
    ...examplesOf('brazilian', false, sample(brazilianPosts(folder), 6000)),
    ...technicalExamples(),
    ...harmlessExamples(folder),
    ...shortExamples(
      'swearing',
      FOREIGN_SWEAR_WORDS.map((text) => ({ text, isToxic: true })),
    ),
    ...shortExamples('written', writtenSentences()),
  ].filter(({ excerpts }) => excerpts.length > 0);
}
