import { englishDataset, englishRecommendedTransformers, RegExpMatcher } from 'obscenity';
import { TOXIC_LABELS, type ToxicLabel } from '../../../core/contract/vocabulary';
import { roundScore } from '../scores';
import weights from './model/toxicity-weights.json';
import { ToxicityModel, ToxicityWindow, WINDOW_WORDS } from './toxicity-model';
import type { Passage, PassageScore } from './types';
import { IDENTITY_WORDS, SEXUAL_WORDS, SLURS, VIOLENT_WORDS } from './vocabulary';
import { wordsOf } from './words';

export const fastModel = new ToxicityModel(weights);

const lexicon = new RegExpMatcher({ ...englishDataset.build(), ...englishRecommendedTransformers });

const SENTENCE_WORDS = 25;
const PARAGRAPH_WORDS = 150;
const MAX_PENALTY = 7.5;

/**
 * How much more evidence, in log-odds, a text of this length needs. One rude word condemns a sentence; from
 * a paragraph on it takes about two close together. After that the threshold rises slowly, as chance
 * meetings of such words grow likelier, and its cap keeps a plainly abusive paragraph toxic at any length.
 */
export function lengthPenalty(words: number): number {
  const doublings = (from: number, to: number) => Math.max(0, Math.log2(to / from));
  const steep = 1.75 * doublings(SENTENCE_WORDS, Math.min(words, PARAGRAPH_WORDS));
  return Math.min(MAX_PENALTY, steep + 0.3 * doublings(PARAGRAPH_WORDS, words));
}

const isLetter = (character = '') => /\p{L}/u.test(character);

/** Respells what the lexicon finds disguised ("sh1t", "fuuuck", "f*ck") as the word that the model knows. */
export function undisguise(text: string): string {
  let plain = '';
  let copied = 0;
  for (const match of lexicon.getAllMatches(text, true)) {
    const [start, end] = [match.startIndex, match.endIndex + 1];
    const found = text.slice(start, end);
    const word = englishDataset.getPayloadWithPhraseMetadata(match).phraseMetadata?.originalWord;
    const isDisguised =
      /[a-z][^a-z\s]+[a-z]|[$@]|([a-z])\1\1/i.test(found) && /^[^a-z]*[a-z].*[a-z$]/i.test(found);
    // Inside a longer word or an identifier it is chance.
    const standsAlone =
      !isLetter(text[start - 1]) &&
      /^(s|ed|er|ers|ing|y|hole|head)?(?![\p{L}\d])/iu.test(text.slice(end, end + 5));
    if (!word || !isDisguised || !standsAlone || start < copied) continue;
    plain += text.slice(copied, start) + word;
    copied = end;
  }
  return plain + text.slice(copied);
}

/** The labels that the words prove, whatever the sentence means. */
export function labelsOfWords(text: string): ToxicLabel[] {
  const words = wordsOf(text);
  const labels: ToxicLabel[] = words.some((word) => SLURS.has(word)) ? ['HATE_SPEECH'] : [];
  return lexicon.hasMatch(words.join(' ')) ? [...labels, 'PROFANITY'] : labels;
}

function labelsFor(stretch: string): ToxicLabel[] {
  const words = wordsOf(stretch).slice(-WINDOW_WORDS - 8);
  const has = (list: Set<string>) => words.some((word) => list.has(word));
  const addressesSomeone = words.some((word) => /^(you|your|u|ur)$/.test(word));
  const applies: Partial<Record<ToxicLabel, boolean>> = {
    HATE_SPEECH: has(SLURS) || has(IDENTITY_WORDS),
    PROFANITY: lexicon.hasMatch(words.join(' ')),
    SEXUAL: has(SEXUAL_WORDS),
    VIOLENCE_OR_THREAT: has(VIOLENT_WORDS),
  };
  applies.INSULT = addressesSomeone || !Object.values(applies).includes(true);
  return TOXIC_LABELS.filter((label) => applies[label]);
}

/** The lexicon is too slow for a whole file, so it takes a second look at the worst passages only. */
export function judgeToxicity(
  worst: Passage[],
  { words, threshold }: { words: number; threshold: number },
): PassageScore[] {
  return worst
    .filter(({ hasEnglish }) => hasEnglish)
    .map(({ index, source, language, lead, text, toxicity }) => {
      const plain = undisguise(lead + text);
      const peak = new ToxicityWindow(fastModel).read(plain);
      const score = roundScore(1 / (1 + Math.exp(lengthPenalty(words) - Math.max(toxicity, peak.logOdds))));
      const labels = score >= threshold ? labelsFor(plain.slice(0, peak.end + 40)) : [];
      return { index, source, language, score, labels };
    });
}
