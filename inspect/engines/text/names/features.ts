import { pMapIterable } from 'p-map';
import type { Encoder } from '../transformer/encoder';
import { type TokenizedWord, tokenizeWords } from './pieces';
import { SHAPE_WIDTH, shapesOf } from './shapes';
import { windowsOf } from './windows';
import type { Word } from './words';

/** The encoder's early layers know the word itself, and its later ones the word's part in the sentence. */
const LAYERS = [1, 4, 7, 11];
const STATE_WIDTH = 384;
const [START, END] = [0, 2];
/** Enough to keep every thread busy. */
const WINDOWS_AT_ONCE = 16;

export const FEATURE_WIDTH = LAYERS.length * STATE_WIDTH + SHAPE_WIDTH;

async function addStates(encoder: Encoder, window: TokenizedWord[], features: Float32Array): Promise<void> {
  const tokens = [START, ...window.flatMap(({ lead, pieces }) => [...lead, ...pieces]), END];
  for (const [layer, states] of (await encoder.encode(tokens, LAYERS)).entries()) {
    let from = STATE_WIDTH;
    for (const [row, { lead, pieces }] of window.entries()) {
      const to = row * FEATURE_WIDTH + SHAPE_WIDTH + layer * STATE_WIDTH;
      from += lead.length * STATE_WIDTH;
      for (let piece = 0; piece < pieces.length; piece++, from += STATE_WIDTH)
        for (let at = 0; at < STATE_WIDTH; at++)
          (features[to + at] as number) += (states[from + at] as number) / pieces.length;
    }
  }
}

/** Window by window, a row for each word: its shape, and the mean of its pieces' states in each layer. */
export function featuresOf(encoder: Encoder, words: Word[]): AsyncIterable<Float32Array> {
  const windows = windowsOf(tokenizeWords(encoder, words));
  async function featuresIn(window: TokenizedWord[], at: number): Promise<Float32Array> {
    const features = new Float32Array(window.length * FEATURE_WIDTH);
    for (const [row, shape] of shapesOf(window, windows[at + 1]?.[0]).entries())
      features.set(shape, row * FEATURE_WIDTH);
    if (window.some(({ text }) => /^\p{L}[\p{L}\p{M}]+$/u.test(text)))
      await addStates(encoder, window, features);
    return features;
  }
  return pMapIterable(windows, featuresIn, { concurrency: WINDOWS_AT_ONCE });
}
