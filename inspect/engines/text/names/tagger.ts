import { type Encoder, loadRuntime } from '../transformer/encoder';
import { FEATURE_WIDTH, featuresOf } from './features';
import { type Layer, TAGS } from './head';
import { compileLayers } from './head-graph';
import type { Word } from './words';

/** A word with the chances that it is part of a name, and of an address. */
export interface TaggedWord extends Word {
  name: number;
  address: number;
}

export type Tagger = (words: Word[], signal?: AbortSignal) => Promise<TaggedWord[]>;

export async function loadTagger(encoder: Encoder, runtimeDir: string, layers: Layer[]): Promise<Tagger> {
  const runtime = loadRuntime(runtimeDir);
  // The first layer looks at no neighbour, so it shrinks each window's features at once. The rest see across windows.
  const shrink = await compileLayers(runtime, layers.slice(0, 1), 'Relu');
  const classify = await compileLayers(runtime, layers.slice(1), 'Softmax');
  const width = (layers[0] as Layer).biases.length;

  return async (words, signal) => {
    if (words.length === 0) return [];
    const rows = new Float32Array(words.length * width);
    let done = 0;
    for await (const features of featuresOf(encoder, words)) {
      signal?.throwIfAborted();
      rows.set(await shrink(features), done * width);
      done += features.length / FEATURE_WIDTH;
    }
    const chances = await classify(rows);
    return words.map((word, at) => ({
      ...word,
      name: chances[at * TAGS.length + TAGS.indexOf('NAME')] as number,
      address: chances[at * TAGS.length + TAGS.indexOf('ADDRESS')] as number,
    }));
  };
}
