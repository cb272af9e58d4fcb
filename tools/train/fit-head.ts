import type { Features } from '../../inspect/engines/text/transformer/features';
import {
  activations,
  HEAD_LABELS,
  type Head,
  runHead,
  type Unit,
} from '../../inspect/engines/text/transformer/head';
import { Adam, Standardizer } from './optimizer';
import { seededRandom } from './regression';

export interface EncodedExample {
  excerpts: Features[];
  /** From 0 for harmless to 1 for toxic. */
  target: number;
  weight: number;
  /** Its place in `HEAD_LABELS`, if it is known. */
  label?: number;
}

const TOKEN_UNITS = 48;
const SENTENCE_UNITS = 64;
const EPOCHS = 8;
const BATCH = 64;
const LEARNING_RATE = 0.001;
const WEIGHT_DECAY = 1;
const DROPOUT = 0.2;

const sigmoid = (logOdds: number) => 1 / (1 + Math.exp(-logOdds));

function startingHead(width: number, random: () => number): Head {
  const units = (count: number) =>
    Array.from({ length: count }, () =>
      Float32Array.from({ length: width + 1 }, () => ((2 * random() - 1) * 0.9) / Math.sqrt(width)),
    );
  // Most token units start out as signs of abuse, and the rest as signs against it.
  const fromTokens = Array.from(
    { length: TOKEN_UNITS },
    (_, unit) => (unit % 4 === 0 ? -0.16 : 0.16) * random(),
  );
  const fromSentence = Array.from({ length: SENTENCE_UNITS }, () => 0.12 * (2 * random() - 1));
  return {
    token: units(TOKEN_UNITS),
    sentence: units(SENTENCE_UNITS),
    output: [Float32Array.from([...fromTokens, ...fromSentence, 1, -1])],
    label: units(HEAD_LABELS.length),
  };
}

/** Draws which inputs to leave out, and leaves the same ones out of each vector. */
function dropout(width: number, random: () => number): (vector: Float32Array) => Float32Array {
  const factors = new Float32Array(width);
  for (let at = 0; at < width; at++) factors[at] = random() < DROPOUT ? 0 : 1 / (1 - DROPOUT);
  return (vector) => {
    const thinned = new Float32Array(width);
    for (let at = 0; at < width; at++) thinned[at] = (vector[at] as number) * (factors[at] as number);
    return thinned;
  };
}

/** Only the worst excerpt of an example learns, as its label does not say which one is toxic. */
function learn(head: Head, adam: Adam, example: EncodedExample, random: () => number): void {
  const [worst] = example.excerpts
    .map(({ tokens, sentence, words }) => {
      const thinTokens = dropout(tokens[0]?.length ?? 0, random);
      const features = {
        tokens: tokens.map(thinTokens),
        sentence: dropout(sentence.length, random)(sentence),
        words,
      };
      return { ...features, ...runHead(head, features) };
    })
    .sort((one, other) => other.logOdds - one.logOdds);
  if (!worst) return;
  const { logOdds, hidden, bestTokens, tokens, sentence } = worst;
  const output = head.output[0] as Unit;
  const error = example.weight * (sigmoid(logOdds) - example.target);
  adam.add(output, hidden, error);
  for (const [at, unit] of [...head.token, ...head.sentence].entries()) {
    const inputs = at < TOKEN_UNITS ? (tokens[bestTokens[at] as number] as Float32Array) : sentence;
    if ((hidden[at] as number) > 0) adam.add(unit, inputs, error * (output[at] as number));
  }

  if (example.label === undefined) return;
  const odds = activations(head.label, sentence).map(Math.exp);
  const total = odds.reduce((sum, value) => sum + value);
  for (const [at, unit] of head.label.entries())
    adam.add(unit, sentence, (odds[at] as number) / total - Number(at === example.label));
}

/** Changes the examples' features. */
export function fitHead(examples: EncodedExample[], seed: number): Head {
  const random = seededRandom(seed);
  const excerpts = examples.flatMap((example) => example.excerpts);
  const tokens = new Standardizer(excerpts.flatMap((excerpt) => excerpt.tokens));
  const sentences = new Standardizer(excerpts.map((excerpt) => excerpt.sentence));
  const head = startingHead(excerpts[0]?.sentence.length ?? 0, random);
  const adam = new Adam();

  let seen = 0;
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const shuffled = examples
      .map((example) => ({ example, order: random() }))
      .sort((a, b) => a.order - b.order);
    for (const { example } of shuffled) {
      learn(head, adam, example, random);
      if (++seen % BATCH !== 0) continue;
      const rate = LEARNING_RATE * (1 - seen / (EPOCHS * examples.length));
      adam.step([...head.token, ...head.sentence, ...head.label], rate, WEIGHT_DECAY);
      adam.step(head.output, rate, 0);
    }
  }
  for (const unit of head.token) tokens.foldInto(unit);
  for (const unit of [...head.sentence, ...head.label]) sentences.foldInto(unit);
  return head;
}
