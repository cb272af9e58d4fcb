import { tellLanguage } from './language';
import type { LanguageCount, Passage } from './types';

/** Detecting the language of every passage of 100 MB would take longer than the rest of the pass. After these, one in a few is detected. */
const ALL_TOLD_PASSAGES = 2000;
const ONE_IN = 32;
/** In log-odds: well under what makes so long a text toxic. */
const SUSPECT = 4;
const TAIL_CHARACTERS = 100;

/** Tells the language of one text's passages, in their order, and counts them. */
export class LanguageTally {
  private readonly tally = new Map<string, LanguageCount>();
  private previous: string | undefined;

  tell({
    source,
    index,
    text,
    toxicity,
    isFirst,
  }: Pick<Passage, 'source' | 'index' | 'text' | 'toxicity'> & { isFirst: boolean }): string | undefined {
    // A suspect passage is always detected, so that no other language is condemned by an English word.
    const isDue = index < ALL_TOLD_PASSAGES || index % ONE_IN === 0 || isFirst || toxicity > SUSPECT;
    if (!isDue) return undefined;
    // The last few words of a text are in the language of what comes before them.
    const language = tellLanguage(text) ?? (text.length < TAIL_CHARACTERS ? this.previous : undefined);
    this.previous = language;
    if (!language) return undefined;
    const count = this.tally.get(language) ?? { source, language, passages: 0, characters: 0 };
    count.passages++;
    count.characters += text.length;
    this.tally.set(language, count);
    return language;
  }

  counts(): LanguageCount[] {
    return [...this.tally.values()];
  }
}
