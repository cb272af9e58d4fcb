import type { PiiEntity, Sentiment } from '../../../core/contract/findings';
import type { ToxicLabel } from '../../../core/contract/vocabulary';
import type { CustomPattern } from '../../../core/wiring/custom-patterns';
import type { OffsetMap } from './fold/fold';

/** Which of the file's texts something comes from. Offsets count in that text. */
interface Sourced {
  source: number;
}

export type Entity = Omit<PiiEntity, 'path'> & Sourced;

/** A stretch of a text that is short enough to be one of Comprehend's toxicity segments. */
export interface Passage extends Sourced {
  /** Counted through all of the file's texts. */
  index: number;
  /** Where it starts and ends in the text as it was written, in code points. */
  offset: number;
  endOffset: number;
  /** Folded. */
  text: string;
  /** From `text` back to what was written, where they differ. */
  map?: Pick<OffsetMap, 'anchors' | 'starts' | 'ends'>;
  hasWords: boolean;
  /** The end of the passage before, when the cut between them fell inside a sentence. */
  lead: string;
  /** Absent if it could not be detected. */
  language?: string;
  /** Whether what knows only English may judge it. */
  hasEnglish: boolean;
  /** The fast model's log-odds for its worst stretch. */
  toxicity: number;
  entities: Entity[];
}

export interface PiiCount extends Sourced {
  type: string;
  count: number;
  /** By Comprehend. */
  isBought?: boolean;
}

export interface Pii {
  /** The first ones, more than a result lists, and the first of each type. */
  entities: Entity[];
  /** Of all of them. A source and type may come more than once: the counts then add up. */
  counts: PiiCount[];
}

/** How much of one text is in one language. */
export interface LanguageCount extends Sourced {
  language: string;
  passages: number;
  characters: number;
}

/** What the built-in pass keeps of one text, or of all the file's texts together. */
export interface TextReading {
  characters: number;
  /** The length that counts for toxicity, which padding does not add to. */
  letters: number;
  passageCount: number;
  pii: Pii;
  languages: LanguageCount[];
  /** Each list has its best passage first. */
  ranked: Record<'toxicity' | 'foreign' | 'pii' | 'sentiment' | 'names', Passage[]>;
}

export interface Toxicity {
  maxScore: number;
  /** One entry for each label of each passage that has any. */
  flags: (Pick<Passage, 'source' | 'index'> & { label: ToxicLabel })[];
}

export interface PassageScore extends Pick<Passage, 'index' | 'source' | 'language'> {
  score: number;
  /** None if the score is below the threshold. */
  labels: ToxicLabel[];
}

export interface TextToJudge {
  worst: Passage[];
  spread: Passage[];
  words: number;
  threshold: number;
}

export interface TextJudgement {
  scores: PassageScore[];
  sentiment: Sentiment['scores'];
}

/** What the fast pass is to keep and to look for. */
export interface PassSettings {
  /** For Comprehend's budget to be spent on. */
  passagesWanted: number;
  findsNames?: boolean;
  patterns?: CustomPattern[];
}
