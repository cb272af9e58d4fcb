import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import type * as Runtime from 'onnxruntime-common';
import { EncoderThreads } from './threads';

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

function runtimeFileIn(runtimeDir: string): string {
  // The runtime reads this as it loads, and would otherwise report to its maker.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  return resolve(runtimeDir, 'index.js');
}

export const loadRuntime = (runtimeDir: string): typeof Runtime =>
  createRequire(runtimeFileIn(runtimeDir))('onnxruntime-node');

export async function loadEncoder({ setDir, runtimeDir }: ModelFolders): Promise<Encoder> {
  const threads = new EncoderThreads({
    runtimeFile: runtimeFileIn(runtimeDir),
    modelFile: join(setDir, 'encoder.onnx'),
  });
  const [tokenizer] = await Promise.all([
    readFile(join(setDir, 'tokenizer.json'), 'utf8').then((json) => new Tokenizer(JSON.parse(json), {})),
    threads.start(),
  ]);
  return {
    tokenize: (text) => tokenizer.encode(text).ids,
    encode: (tokens, layers) =>
      threads.run(
        tokens,
        layers.map((layer) => `layer${layer}`),
      ),
  };
}
