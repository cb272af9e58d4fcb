import { LIMITS } from '../../../core/contract/limits';
import { isForeign } from './passages';
import type { Entity, Passage, PassSettings, TextReading } from './types';

/** How many passages the lexicon and the sentiment library read. */
export const SAMPLE_PASSAGES = 48;

/** Only the model reads other languages than English. This is 700 KB: a hundred dense pages in two bytes a letter. */
export const FOREIGN_PASSAGES = 800;
/** The start of a file's text that is searched for names and addresses. A passage has at least 660 bytes, so this is over 200 KB. */
const NAME_PASSAGES = 320;
/** Spare ones, because merging with Comprehend's entities removes some. */
const ENTITIES_KEPT = 10 * LIMITS.listEntries;

/** Ranks passages so that the first few, however many are taken, are spread over the whole text. */
const spread = ({ index }: Passage): number => 1 - ((index * 0.6180339887498949) % 1);

const LAST = -1000;
/** Padding must not take the place of words. */
const wordsFirst = (passage: Passage): number => (passage.hasWords ? 0 : LAST);
const NEVER = Number.NEGATIVE_INFINITY;

// A slice keeps its whole parent string alive.
const detach = (text: string) => Buffer.from(text, 'utf16le').toString('utf16le');

/** Keeps the highest-ranked passages of a stream, in bounded memory. */
class Shortlist {
  private kept: Passage[] = [];
  private bar = NEVER;

  constructor(
    private readonly size: number,
    private readonly rank: (passage: Passage) => number,
  ) {}

  /** `mapOf` is slow, and is asked only of the few that are kept. */
  offer(passage: Passage, mapOf = () => passage.map): void {
    if (this.rank(passage) <= this.bar) return;
    this.kept.push({ ...passage, text: detach(passage.text), lead: detach(passage.lead), map: mapOf() });
    if (this.kept.length < 2 * this.size) return;
    this.kept = this.best();
    this.bar = this.rank(this.kept.at(-1) as Passage);
  }

  best(): Passage[] {
    return this.kept.sort((a, b) => this.rank(b) - this.rank(a)).slice(0, this.size);
  }
}

/** The passages and entities that are worth keeping, of one text or of many. */
export class Shortlists {
  readonly lists: Record<keyof TextReading['ranked'], Shortlist>;
  readonly entities: Entity[] = [];
  private readonly types = new Set<string>();

  constructor({ passagesWanted, findsNames }: PassSettings) {
    const size = Math.max(SAMPLE_PASSAGES, passagesWanted);
    this.lists = {
      toxicity: new Shortlist(
        size,
        (passage) =>
          (passage.hasEnglish ? passage.toxicity + wordsFirst(passage) : LAST) + spread(passage) / 1000,
      ),
      foreign: new Shortlist(FOREIGN_PASSAGES, (passage) => (isForeign(passage) ? spread(passage) : NEVER)),
      // Only Comprehend reads this one.
      pii: new Shortlist(Math.max(1, passagesWanted), (passage) => passage.entities.length + spread(passage)),
      sentiment: new Shortlist(size, (passage) => spread(passage) + wordsFirst(passage)),
      names: new Shortlist(NAME_PASSAGES, ({ index }) => (findsNames ? -index : NEVER)),
    };
  }

  offerEntity(entity: Entity): void {
    if (this.entities.length < ENTITIES_KEPT || !this.types.has(entity.type)) this.entities.push(entity);
    this.types.add(entity.type);
  }

  ranked(): TextReading['ranked'] {
    const { toxicity, foreign, pii, sentiment, names } = this.lists;
    return {
      toxicity: toxicity.best(),
      foreign: foreign.best(),
      pii: pii.best(),
      sentiment: sentiment.best(),
      names: names.best(),
    };
  }
}
