import { FEATURE_WIDTH } from '../../../inspect/engines/text/names/features';
import { type Layer, TAGS } from '../../../inspect/engines/text/names/head';
import { between, chance, shuffled } from './chance';
import { Convolution } from './convolution';
import { type EncodedText, FEATURE_STEP, type Scaling } from './encode';
import type { Products } from './matrices';

const SHAPES = [
  { units: 160, kernel: 1, dilation: 1 },
  { units: 96, kernel: 5, dilation: 1 },
  { units: 96, kernel: 5, dilation: 2 },
  { units: TAGS.length, kernel: 3, dilation: 1 },
];
const EPOCHS = 4;
const BATCH_WORDS = 1500;
const LEARNING_RATE = 0.002;
const INPUT_DROPOUT = 0.4;
const HIDDEN_DROPOUT = 0.1;

/** Gives dropout's factors as a stretch of one long list, since a fresh draw for each input would take most of the time. */
function dropoutOf(share: number): (count: number) => Float32Array {
  const factors = new Float32Array(2 ** 23).map(() => (chance(share) ? 0 : 1 / (1 - share)));
  return (count) => factors.subarray(between(0, factors.length - count));
}

function* batchesOf(texts: EncodedText[]): Iterable<EncodedText[]> {
  let [batch, words] = [[] as EncodedText[], 0];
  for (const text of shuffled(texts)) {
    batch.push(text);
    words += text.tags.length;
    if (words < BATCH_WORDS) continue;
    yield batch;
    [batch, words] = [[], 0];
  }
}

function inputOf(batch: EncodedText[], words: number, factors: Float32Array): Float32Array {
  const input = new Float32Array(words * FEATURE_WIDTH);
  let to = 0;
  for (const { features } of batch)
    for (let at = 0; at < features.length; at++, to++)
      input[to] = (features[at] as number) * FEATURE_STEP * (factors[to] as number);
  return input;
}

/** The gradient of the cross-entropy of a softmax. */
function errorsOf(scores: Float32Array, tags: number[]): Float32Array {
  const errors = new Float32Array(scores.length);
  for (const [row, tag] of tags.entries()) {
    if (tag < 0) continue;
    const own = scores.subarray(row * TAGS.length, (row + 1) * TAGS.length);
    const best = Math.max(...own);
    const odds = own.map((score) => Math.exp(score - best));
    const total = odds.reduce((sum, value) => sum + value);
    for (let at = 0; at < TAGS.length; at++) {
      const error = (odds[at] as number) / total - Number(at === tag);
      // Numbers near zero are slow to multiply, and teach nothing.
      errors[row * TAGS.length + at] = Math.abs(error) < 1e-7 ? 0 : error;
    }
  }
  return errors;
}

/** Makes a layer that was trained on standardized inputs take the raw ones. */
function foldScaling({ weights, biases }: Layer, { means, deviations }: Scaling): void {
  for (let at = 0; at < weights.length; at++) {
    (weights[at] as number) /= deviations[at % FEATURE_WIDTH] as number;
    (biases[Math.floor(at / FEATURE_WIDTH)] as number) -=
      (weights[at] as number) * (means[at % FEATURE_WIDTH] as number);
  }
}

export async function fitLayers(
  products: Products,
  texts: EncodedText[],
  scaling: Scaling,
): Promise<Layer[]> {
  const network = SHAPES.map(
    (shape, at) => new Convolution(products, SHAPES[at - 1]?.units ?? FEATURE_WIDTH, shape),
  );
  const [inputDropout, hiddenDropout] = [dropoutOf(INPUT_DROPOUT), dropoutOf(HIDDEN_DROPOUT)];
  const batches = Array.from({ length: EPOCHS }, () => [...batchesOf(texts)]).flat();

  for (const [step, batch] of batches.entries()) {
    const rate = LEARNING_RATE * Math.min((step + 1) / 100, 1 - step / batches.length);
    const tags = batch.flatMap((text) => [...text.tags]);
    const owners = batch.flatMap((text, at) => Array.from(text.tags, () => at));

    const activations = [inputOf(batch, tags.length, inputDropout(tags.length * FEATURE_WIDTH))];
    for (const convolution of network) {
      const output = await convolution.forward(activations.at(-1) as Float32Array, owners);
      activations.push(output);
      if (convolution === network.at(-1)) break;
      const factors = hiddenDropout(output.length);
      for (let at = 0; at < output.length; at++)
        output[at] = Math.max(0, output[at] as number) * (factors[at] as number);
    }

    let errors = errorsOf(activations.pop() as Float32Array, tags);
    for (const convolution of network.toReversed()) {
      const input = activations.pop() as Float32Array;
      const earlier =
        convolution === network[0] ? new Float32Array() : await convolution.backward(errors, owners);
      await convolution.learn(errors, rate);
      for (let at = 0; at < earlier.length; at++)
        (earlier[at] as number) *= Math.sign(input[at] as number) / (1 - HIDDEN_DROPOUT);
      errors = earlier;
    }
  }
  const layers = network.map(({ layer }) => layer);
  foldScaling(layers[0] as Layer, scaling);
  return layers;
}
