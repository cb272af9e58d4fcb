import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import type * as Runtime from 'onnxruntime-common';

export interface ModelFolders {
  /** Holds the files of `MODEL_SET`. */
  setDir: string;
  /** Holds `node_modules/onnxruntime-node`. */
  runtimeDir: string;
}

export interface Encoder {
  tokenize(text: string): number[];
  /** For each of these layers, the states of the tokens, one after another. */
  encode(tokens: number[], layers: number[]): Promise<Float32Array[]>;
}

export function loadRuntime(runtimeDir: string): typeof Runtime {
  // The runtime reads this as it loads, and would otherwise report to its maker.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  return createRequire(resolve(runtimeDir, 'index.js'))('onnxruntime-node');
}

export async function loadEncoder({ setDir, runtimeDir }: ModelFolders): Promise<Encoder> {
  const { InferenceSession, Tensor } = loadRuntime(runtimeDir);
  // Sentences are too short for a second thread to earn the time that it spends waiting.
  const session = await InferenceSession.create(join(setDir, 'encoder.onnx'), { intraOpNumThreads: 1 });
  const tokenizer = new Tokenizer(JSON.parse(await readFile(join(setDir, 'tokenizer.json'), 'utf8')), {});
  const row = (values: number[]) => new Tensor('int64', values, [1, values.length]);
  return {
    tokenize: (text) => tokenizer.encode(text).ids,
    // One text at a time: in a batch they would share the scales of quantization, and change each other's scores.
    async encode(tokens, layers) {
      const names = layers.map((layer) => `layer${layer}`);
      const states = await session.run({ tokens: row(tokens), positions: row([...tokens.keys()]) }, names);
      return names.map((name) => states[name]?.data as Float32Array);
    },
  };
}
