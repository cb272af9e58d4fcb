import { LIMITS, MB } from '../../../core/contract/limits';
import { isPersonalData } from '../../../core/contract/vocabulary';
import { Failure } from '../../failure';
import { PII_REACH } from './detector';
import { hasOtherScript } from './language';
import { LanguageTally } from './language-tally';
import { ColumnReader } from './national/columns';
import { countCodePoints, isForeign, leadFrom, MAX_PASSAGE_UNITS, passageEnd } from './passages';
import { findPii } from './pii';
import { builtinSentiment } from './sentiment';
import { Shortlists } from './shortlist';
import { SideSearch } from './side-search';
import { fastModel, judgeToxicity } from './toxicity';
import { ToxicityWindow } from './toxicity-model';
import type { Entity, Passage, TextJudgement, TextReading, TextToJudge } from './types';

const BLOCK_UNITS = 64 * 1024;

/** The second look, at the passages that the pass kept of all the file's texts. */
export function judge({ worst, spread, words, threshold }: TextToJudge): TextJudgement {
  const sample = spread
    .toSorted((a, b) => a.index - b.index)
    .map(({ text, offset }) => (offset === 0 ? ` ${text}` : text))
    .join('')
    .replace(/\s+/g, ' ')
    .trimStart();
  return {
    scores: judgeToxicity(worst, { words, threshold }),
    sentiment: builtinSentiment(sample),
  };
}

/** One streaming pass of the built-in engines. It works in fixed blocks, so how the text arrives changes nothing. */
export class TextPass {
  private pending = '';
  /** Where the unread text starts in `pending`. What lies before is context for the PII patterns. */
  private start = 0;
  private entityEnd = 0;
  private previousText = '';
  private characters = 0;
  private passageCount = 0;
  private readonly piiCounts = new Map<string, number>();
  private readonly columns = new ColumnReader();
  private readonly window = new ToxicityWindow(fastModel);
  private readonly languages = new LanguageTally();
  private readonly kept: Shortlists;
  readonly side = new SideSearch();

  constructor(private readonly place: { source: number; firstPassage: number; passagesWanted: number }) {
    this.kept = new Shortlists(place.passagesWanted);
  }

  write(text: string): void {
    this.pending += text;
    while (this.pending.length >= BLOCK_UNITS) {
      this.readBlock(this.pending.slice(0, BLOCK_UNITS), BLOCK_UNITS - MAX_PASSAGE_UNITS - PII_REACH);
    }
    if (this.characters + this.pending.length - this.start > LIMITS.textBytes)
      throw new Failure('limit_exceeded', `The document holds over ${LIMITS.textBytes / MB} MB of text.`);
  }

  end(): TextReading {
    this.readBlock(this.pending, this.pending.length);
    for (const type of this.side.end()) this.count(type);
    const counts = [...this.piiCounts].map(([type, count]) => ({ source: this.place.source, type, count }));
    return {
      characters: this.characters,
      words: this.window.words,
      passageCount: this.passageCount,
      pii: { entities: this.kept.entities, counts },
      languages: this.languages.counts(),
      ranked: this.kept.ranked(),
    };
  }

  private count(type: string): void {
    this.piiCounts.set(type, (this.piiCounts.get(type) ?? 0) + 1);
  }

  /** Reads the passages of `block` that begin before `stop`. */
  private readBlock(block: string, stop: number): void {
    const matches = findPii(block, Math.max(this.start, this.entityEnd), this.columns);
    let next = 0;
    while (this.start < stop) {
      const end = passageEnd(block, this.start);
      const entities: Entity[] = [];
      let [at, offset] = [this.start, this.characters];
      for (let match = matches[next]; match && match.start < end; match = matches[++next]) {
        this.entityEnd = match.end;
        this.count(match.type);
        this.side.noteInText(block, match);
        // Other secrets are only counted: they take no place in a list, and are no reason to send a passage to AWS.
        if (!isPersonalData(match.type)) continue;
        offset += countCodePoints(block, at, match.start);
        at = match.start;
        // No pattern matches a character outside the basic plane.
        entities.push({
          source: this.place.source,
          type: match.type,
          score: match.score,
          beginOffset: offset,
          endOffset: offset + match.end - at,
        });
      }
      this.readPassage(block.slice(this.start, end), entities);
      this.characters = offset + countCodePoints(block, at, end);
      this.start = end;
    }
    const dropped = Math.max(0, this.start - PII_REACH);
    this.pending = this.pending.slice(dropped);
    this.start -= dropped;
    this.entityEnd -= dropped;
    this.columns.advance(dropped);
  }

  private readPassage(text: string, entities: Entity[]): void {
    const { source, firstPassage } = this.place;
    const [index, offset] = [firstPassage + this.passageCount++, this.characters];
    const toxicity = this.window.read(text).logOdds;
    const language = this.languages.tell({ source, index, offset, text, toxicity });
    const passage: Passage = {
      source,
      index,
      offset,
      text,
      lead: leadFrom(this.previousText),
      language,
      // A rude word in Latin letters among Chinese or Russian cannot be one of theirs.
      hasEnglish: !isForeign({ language }) || (toxicity > fastModel.bias && hasOtherScript(text)),
      toxicity,
      entities,
    };
    this.previousText = text;
    for (const entity of entities) this.kept.offerEntity(entity);
    for (const shortlist of Object.values(this.kept.lists)) shortlist.offer(passage);
  }
}
