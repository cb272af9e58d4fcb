import type { eld } from 'eld';
import { fastModel } from './toxicity';
import { MODEL_LANGUAGES } from './transformer/source';
import { wordsOf } from './words';

/** Frequent in English, and hardly words of another language. */
const ENGLISH = new Set(
  `the and you your that this with have from are not but they what would there their which about been were it's
   don't i'm you're should could them these those because when who how just she his`.split(/\s+/),
);
/** Those of them that prove nothing by themselves: "but" is French too, and "just" Swedish. */
const SHARED = new Set(['are', 'been', 'but', 'have', 'his', 'just', 'not']);
const ENGLISH_SHARE = 0.08;

/**
 * A word that stands alone and is no name: identifiers, paths and addresses would pass for any language. A script
 * without case has none of those, and often no spaces, so any run of it counts.
 */
const PLAIN_WORD =
  /(?<![^\s,;"“„«(¿¡'’。，、！？])(?!\p{Lu}\p{Ll})(?:[\p{Ll}\p{Lo}\p{Lm}\p{M}'’]{2,48}|\p{Lu}{2,})(?=[\s,;"”“»)。，、！？،؟।]|[.:!?]+(?!\S)|$)|\p{Lo}[\p{Lo}\p{Lm}\p{M}]+/gu;
const HANDLE_OR_ADDRESS = /(?<!\S)(?:[@#]|https?:)\S+/g;
const SENTENCE_START = /(?<=^\s{0,3}|[.!?] )\p{Lu}(?=\p{Ll})/gu;
const MIN_PLAIN_SHARE = 0.35;
const MIN_LETTERS = 12;
/** The detector often takes a few words of another language for one of these. */
const LOOKALIKES = new Set(['ca', 'et', 'eu', 'hr', 'lt', 'lv', 'ms', 'no', 'sl', 'sq', 'tl', 'yo']);
const MIN_SURE_LETTERS = 40;
/** By how much another language must beat English, which is what code and logs are written in. */
const MIN_LEAD = 0.06;

/** ISO 639-2's code for a language that has no name to us. */
export const UNDETERMINED = 'und';

let detector: typeof eld | undefined;

/** Its tables take 85 MB, which plain English never needs. */
function detect(sample: string) {
  detector ??= (require('eld/extrasmall') as { eld: typeof eld }).eld;
  return detector.detect(sample);
}

const lettersIn = (text: string) => text.replace(/[^\p{L}\p{M}]+/gu, '').length;

/** A quick first look: Latin letters and the usual punctuation lie outside these ranges. */
const MAYBE_OTHER_SCRIPT = /[\u0370-\u1dff\u2c00-\uffff]/;

const otherLettersIn = (text: string) =>
  MAYBE_OTHER_SCRIPT.test(text) ? lettersIn(text.replace(/\p{Script=Latin}+/gu, '')) : 0;
const isOtherScript = (text: string) => otherLettersIn(text) >= MIN_SURE_LETTERS;
const isMostlyOtherScript = (text: string) =>
  MAYBE_OTHER_SCRIPT.test(text) && otherLettersIn(text) > lettersIn(text) / 2;

export const hasOtherScript = (text: string) => isOtherScript(text) || isMostlyOtherScript(text);

function isPlainlyEnglish(text: string): boolean {
  const spaced = text.toLowerCase().split(/\s+/);
  const english = spaced.filter((word) => ENGLISH.has(word));
  if (english.length < ENGLISH_SHARE * spaced.length || english.every((word) => SHARED.has(word)))
    return false;
  // A page of Chinese has as few spaces as a few words of English.
  return !isMostlyOtherScript(text);
}

/** The detector takes "die bitch die" for German. One rude English word may be chance, but two are not. */
function isEnglishAbuse(text: string): boolean {
  const words = new Set(wordsOf(text));
  const rude = [...words].filter((word) => fastModel.isRude(word)).length;
  return rude >= 2 && rude >= words.size / 4;
}

/** The detector is unsure between neighbours such as Russian and Bulgarian. Of a script that it lacks, such as Khmer, it has no guess. */
function likeliestKnown(sample: string): string {
  const scores = detect(sample.replace(/\p{Script=Latin}+/gu, '')).getScores();
  return Object.keys(scores).find((language) => MODEL_LANGUAGES.has(language)) ?? UNDETERMINED;
}

/** The ISO 639-1 code of a passage's language. Undefined if it is too short to tell, or has no sentences. */
export function tellLanguage(text: string): string | undefined {
  if (isPlainlyEnglish(text)) return 'en';

  const prose = text
    .replace(/\p{Cf}/gu, '')
    .replace(HANDLE_OR_ADDRESS, '')
    .replace(SENTENCE_START, (letter) => letter.toLowerCase());
  const plain = prose.match(PLAIN_WORD) ?? [];
  const sample = [...new Set(plain)].join(' ');
  const isProse = lettersIn(plain.join('')) >= MIN_PLAIN_SHARE * lettersIn(prose);
  if (!isProse || lettersIn(sample) < MIN_LETTERS) return undefined;
  const result = detect(sample);
  if (!result.isReliable()) return isOtherScript(sample) ? likeliestKnown(sample) : undefined;
  if (result.language === 'en') return 'en';
  if (LOOKALIKES.has(result.language) && lettersIn(sample) < MIN_SURE_LETTERS) return undefined;
  const scores = result.getScores();
  const lead = (scores[result.language] ?? 0) - (scores.en ?? 0);
  return isOtherScript(sample) || (lead >= MIN_LEAD && !isEnglishAbuse(text)) ? result.language : undefined;
}
