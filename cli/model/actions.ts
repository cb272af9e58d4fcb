import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { MB } from '../../core/contract/limits';
import { hasSet, makeSet, TEXT_MODEL } from '../../core/text-model/make-set';
import { modelStatusSchema } from '../../core/wiring/text-messages';
import {
  buildRuntimeLayer,
  HOST_PLATFORM,
  RUNTIME_VERSION,
  whyNoRuntime,
} from '../../layers/text-model/runtime';
import { cachedModel } from '../../local/text-model';
import { invokeUpdater } from '../invoke-updater';
import type { Operator } from '../operator';

/** Rewrites one line on a terminal, and prints a line for each fifth elsewhere. */
function progressReporter(): (receivedBytes: number, totalBytes: number) => void {
  const rewrites = process.stderr.isTTY && process.env.TERM !== 'dumb';
  const step = rewrites ? 1 : 20;
  let shown = -1;
  return (receivedBytes, totalBytes) => {
    const percent = Math.floor((100 * receivedBytes) / totalBytes / step) * step;
    if (percent <= shown) return;
    shown = percent;
    const line = `Downloading the text model: ${percent}% of ${Math.round(totalBytes / MB)} MB`;
    process.stderr.write(rewrites && percent < 100 ? `${line}\r` : `${line}\n`);
  };
}

async function makeCachedSet(setDir: string, from: string | undefined): Promise<void> {
  // So that half a download is removed.
  const interruption = new AbortController();
  const interrupt = () => interruption.abort(new Error('The text model was not fetched: interrupted.'));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, interrupt);
  process.stderr.on('error', interrupt);
  if (from !== undefined && !hasSet(TEXT_MODEL, setDir)) console.error('Preparing the text model');
  // The set's parent is a layer, which must hold nothing else.
  await makeSet(
    TEXT_MODEL,
    { setDir, draftPrefix: `${dirname(setDir)}.draft-` },
    { from, endpoint: process.env.HF_ENDPOINT, signal: interruption.signal, onProgress: progressReporter() },
  );
  interruption.signal.throwIfAborted();
}

export async function fetchIntoCache({ from, runtime }: { from?: string; runtime: boolean }) {
  const obstacle = runtime && whyNoRuntime(HOST_PLATFORM);
  if (obstacle) throw new Error(`${obstacle}, so the text model cannot run here. A deployment still has it.`);
  const { setDir, runtimeDir } = cachedModel();
  await makeCachedSet(setDir, from);
  if (runtime && !existsSync(runtimeDir)) {
    console.error(`Installing ONNX Runtime ${RUNTIME_VERSION}`);
    buildRuntimeLayer(HOST_PLATFORM);
  }
  return { model: TEXT_MODEL.set.id, model_dir: setDir, runtime_dir: runtime ? runtimeDir : null };
}

export async function fetchIntoStack(operator: Operator) {
  const functionName = operator.resources.MODEL_FUNCTION;
  if (!functionName)
    throw new Error(
      'This stack downloads no text model: it has textModelDir, or textModel or textEngine is off.',
    );
  const { id, problem } = await invokeUpdater(
    operator,
    { name: 'model', functionName, request: {} },
    modelStatusSchema,
  );
  if (problem) throw new Error(`${problem} If the stack cannot reach the hub, deploy with textModelDir.`);
  return { model: id, published: true };
}
