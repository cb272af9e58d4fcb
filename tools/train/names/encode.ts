import { FEATURE_WIDTH, featuresOf } from '../../../inspect/engines/text/names/features';
import { TAGS, type Tag } from '../../../inspect/engines/text/names/head';
import { splitWords } from '../../../inspect/engines/text/names/words';
import type { Encoder } from '../../../inspect/engines/text/transformer/encoder';
import { type LabelledText, spansOf, textOf } from './labelled-text';

export interface EncodedText {
  /** A row for each word, standardized and in steps of `FEATURE_STEP`: as floats they would take 9 GB. */
  features: Int8Array;
  /** Each word's place in `TAGS`, or -1. */
  tags: Int8Array;
}

export const FEATURE_STEP = 1 / 16;

export interface Scaling {
  means: Float32Array;
  deviations: Float32Array;
}

/** A rare shape would otherwise be scaled past what a byte holds. */
const MIN_DEVIATION = 0.15;

export async function measureScaling(encoder: Encoder, sample: LabelledText[]): Promise<Scaling> {
  const [sums, squares] = [new Float64Array(FEATURE_WIDTH), new Float64Array(FEATURE_WIDTH)];
  let rows = 0;
  for (const text of sample)
    for await (const features of featuresOf(encoder, splitWords(textOf(text)))) {
      rows += features.length / FEATURE_WIDTH;
      for (const [at, value] of features.entries()) {
        (sums[at % FEATURE_WIDTH] as number) += value;
        (squares[at % FEATURE_WIDTH] as number) += value * value;
      }
    }
  const means = Float32Array.from(sums, (sum) => sum / rows);
  const deviations = means.map((mean, at) =>
    Math.sqrt(Math.max(MIN_DEVIATION ** 2, (squares[at] as number) / rows - mean ** 2)),
  );
  return { means, deviations };
}

export async function encodeText(
  encoder: Encoder,
  text: LabelledText,
  { means, deviations }: Scaling,
): Promise<EncodedText> {
  const words = splitWords(textOf(text));
  const features = new Int8Array(words.length * FEATURE_WIDTH);
  let to = 0;
  for await (const window of featuresOf(encoder, words))
    for (let row = 0; row < window.length; row += FEATURE_WIDTH)
      for (let at = 0; at < FEATURE_WIDTH; at++) {
        const standard = ((window[row + at] as number) - (means[at] as number)) / (deviations[at] as number);
        features[to++] = Math.max(-127, Math.min(127, Math.round(standard / FEATURE_STEP)));
      }
  const spans = spansOf(text);
  const tags = Int8Array.from(words, ({ start }) =>
    TAGS.indexOf(spans.find(({ end }) => start < end)?.tag as Tag),
  );
  return { features, tags };
}
