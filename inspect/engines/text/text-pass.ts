import { LIMITS, MB } from '../../../core/contract/limits';
import { isPersonalData } from '../../../core/contract/vocabulary';
import { Failure } from '../../failure';
import { customPatternsOf } from './custom-patterns';
import { PII_REACH } from './detector';
import { TextFolder } from './fold';
import { hasOtherScript } from './language';
import { LanguageTally } from './language-tally';
import { ColumnReader } from './national/columns';
import { isForeign, leadFrom, MAX_PASSAGE_UNITS, passageEnd } from './passages';
import { findPii, type PiiSearch } from './pii';
import { builtinSentiment } from './sentiment';
import { Shortlists } from './shortlist';
import { SideSearch } from './side-search';
import { fastModel, judgeToxicity } from './toxicity';
import { ToxicityWindow } from './toxicity-model';
import type { Entity, Passage, PassSettings, TextJudgement, TextReading, TextToJudge } from './types';
import { countLetters } from './words';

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
  readonly side: SideSearch;
  private readonly folder = new TextFolder();
  /** Folded, as is all that follows. */
  private pending = '';
  /** Where `pending` starts in the whole text. */
  private origin = 0;
  /** Where the unread text starts in `pending`. What lies before is context for the PII patterns. */
  private start = 0;
  private entityEnd = 0;
  private previousText = '';
  private letters = 0;
  private passageCount = 0;
  private readonly piiCounts = new Map<string, number>();
  private readonly search: PiiSearch;
  private readonly window = new ToxicityWindow(fastModel);
  private readonly languages = new LanguageTally();
  private readonly kept: Shortlists;

  constructor(private readonly place: PassSettings & { source: number; firstPassage: number }) {
    this.kept = new Shortlists(place);
    this.search = { columns: new ColumnReader(), custom: customPatternsOf(place.patterns) };
    this.side = new SideSearch(this.search.custom);
  }

  write(text: string): void {
    this.read(this.folder.write(text));
    if (this.folder.unitsWritten > LIMITS.textBytes)
      throw new Failure('limit_exceeded', `The document holds over ${LIMITS.textBytes / MB} MB of text.`);
  }

  end(): TextReading {
    this.read(this.folder.end());
    this.readBlock(this.pending, this.pending.length);
    for (const type of this.side.end()) this.count(type);
    const counts = [...this.piiCounts].map(([type, count]) => ({ source: this.place.source, type, count }));
    return {
      characters: this.folder.writtenLength,
      letters: this.letters,
      passageCount: this.passageCount,
      pii: { entities: this.kept.entities, counts },
      languages: this.languages.counts(),
      ranked: this.kept.ranked(),
    };
  }

  private count(type: string): void {
    this.piiCounts.set(type, (this.piiCounts.get(type) ?? 0) + 1);
  }

  private read(folded: string): void {
    this.pending += folded;
    while (this.pending.length >= BLOCK_UNITS)
      this.readBlock(this.pending.slice(0, BLOCK_UNITS), BLOCK_UNITS - MAX_PASSAGE_UNITS - PII_REACH);
  }

  /** Reads the passages of `block` that begin before `stop`. */
  private readBlock(block: string, stop: number): void {
    const { source } = this.place;
    const matches = findPii(block, Math.max(this.start, this.entityEnd), this.search);
    for (let next = 0; this.start < stop; ) {
      const end = passageEnd(block, this.start);
      const entities: Entity[] = [];
      for (let match = matches[next]; match && match.start < end; match = matches[++next]) {
        const { type, score } = match;
        this.entityEnd = Math.max(this.entityEnd, match.end);
        this.count(type);
        this.side.noteInText(block, match);
        // Other secrets are only counted: they take no place in a list, and are no reason to send a passage to AWS.
        if (isPersonalData(type))
          entities.push({
            source,
            type,
            score,
            ...this.folder.written(this.origin + match.start, this.origin + match.end),
          });
      }
      this.readPassage(block.slice(this.start, end), entities);
      this.start = end;
    }

    const dropped = Math.max(0, this.start - PII_REACH);
    this.pending = this.pending.slice(dropped);
    this.origin += dropped;
    this.start -= dropped;
    this.entityEnd -= dropped;
    this.search.columns.advance(dropped);
    this.folder.forget(this.origin);
  }

  private readPassage(text: string, entities: Entity[]): void {
    const { source, firstPassage } = this.place;
    const [start, end] = [this.origin + this.start, this.origin + this.start + text.length];
    const [index, offset] = [firstPassage + this.passageCount++, this.folder.startOf(start)];
    const [toxicity, letters] = [this.window.read(text).logOdds, countLetters(text)];
    const language = this.languages.tell({ source, index, text, toxicity, isFirst: start === 0 });
    const passage: Passage = {
      source,
      index,
      offset,
      endOffset: this.folder.startOf(end),
      text,
      lead: leadFrom(this.previousText),
      language,
      hasWords: letters > 1,
      // A rude word in Latin letters among Chinese or Russian cannot be one of theirs.
      hasEnglish: !isForeign({ language }) || (toxicity > fastModel.bias && hasOtherScript(text)),
      toxicity,
      entities,
    };
    this.previousText = text;
    this.letters += letters;
    for (const entity of entities) this.kept.offerEntity(entity);
    const { pii, names, ...others } = this.kept.lists;
    for (const list of [pii, names]) list.offer(passage, () => this.folder.mapOf(start, end));
    for (const list of Object.values(others)) list.offer(passage);
  }
}
