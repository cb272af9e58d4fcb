import { swearsInOtherLanguage } from '../foreign-swearing';
import { fastModel } from '../toxicity';
import { ToxicityWindow } from '../toxicity-model';
import type { Encoder } from './encoder';

/** The encoder's early layers still know the very words, and its late ones what the sentence means. */
const TOKEN_LAYERS = [3, 9];
const SENTENCE_LAYERS = [6, 12];

/** Past this, more rude words tell nothing more. */
const MAX_WORD_EVIDENCE = 10;

/** What the head knows of an excerpt. */
export interface Features {
  /** A vector for each token. */
  tokens: Float32Array[];
  /** The mean of the tokens. */
  sentence: Float32Array;
  /** The evidence of rude words: the fast model's in English, and a list's in other languages. */
  words: number;
}

export async function featuresOf(
  encoder: Encoder,
  excerpt: string,
  isEnglish: boolean,
  ids = encoder.tokenize(excerpt),
): Promise<Features> {
  const layers = await encoder.encode(ids, [...TOKEN_LAYERS, ...SENTENCE_LAYERS]);
  const width = (layers[0]?.length ?? 0) / ids.length;

  const tokens = ids.map((_, token) => {
    const vector = new Float32Array(TOKEN_LAYERS.length * width);
    for (const [layer, states] of layers.slice(0, TOKEN_LAYERS.length).entries())
      vector.set(states.subarray(token * width, (token + 1) * width), layer * width);
    return vector;
  });

  const sentence = new Float32Array(SENTENCE_LAYERS.length * width);
  for (const [layer, states] of layers.slice(TOKEN_LAYERS.length).entries())
    for (let at = 0; at < states.length; at++)
      (sentence[layer * width + (at % width)] as number) += (states[at] as number) / ids.length;

  const english = isEnglish ? new ToxicityWindow(fastModel).read(excerpt).logOdds - fastModel.bias : 0;
  const evidence = swearsInOtherLanguage(excerpt) ? MAX_WORD_EVIDENCE : english;
  return { tokens, sentence, words: Math.min(evidence, MAX_WORD_EVIDENCE) / 4 };
}
