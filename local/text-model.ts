// The local run takes the text model and its runtime from the user's cache, where `scangate model fetch` puts them.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setPriority } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { hasSet, TEXT_MODEL } from '../core/text-model/make-set';
import { checkFolder } from '../core/text-model/source-files';
import { KEEP_WARM_EVENT } from '../core/wiring/messages';
import { modelStatusSchema } from '../core/wiring/text-messages';
import { HOST_PLATFORM, RUNTIME_FOLDER, runtimeLayerDir, whyNoRuntime } from '../layers/text-model/runtime';
import { cachedSetDir, fetchCommand } from '../layers/text-model/set';
import type { FunctionPool } from './function-pool';
import type { LocalOptions } from './options';

const WITHOUT_MODEL = 'toxicity is judged by the fast pass alone, which knows only English';
const WHILE_MISSING =
  'text is not judged for toxicity, and has the gap engine_unavailable. To do without the model, start with --no-text-model';
const LOWEST_PRIORITY = 19;

export const cachedModel = () => ({
  setDir: cachedSetDir(TEXT_MODEL.set.id),
  runtimeDir: join(runtimeLayerDir(HOST_PLATFORM), RUNTIME_FOLDER),
});

/** Whether this run has the model, will fetch it, or does without. It tells the user of the last. */
export function planTextModel(
  { props = {}, offline, warn }: Pick<LocalOptions, 'props' | 'offline' | 'warn'>,
  platform = HOST_PLATFORM,
): 'cached' | 'fetch' | 'off' {
  if (props.textModel === false || props.textEngine === 'off') return 'off';
  const obstacle = whyNoRuntime(platform);
  if (obstacle) {
    warn(`${obstacle}, so the text model is off: ${WITHOUT_MODEL}.`);
    return 'off';
  }
  const from = props.textModelDir;
  if (from !== undefined) checkFolder(TEXT_MODEL.source, from);
  const { setDir, runtimeDir } = cachedModel();
  const hasRuntime = existsSync(runtimeDir);
  if (hasRuntime && hasSet(TEXT_MODEL, setDir)) return 'cached';
  if (!offline || (hasRuntime && from !== undefined)) return 'fetch';
  const command = `scangate model fetch${from === undefined ? '' : ` --from ${from}`}`;
  warn(
    `The text model is not in the cache and this start is offline, so ${WITHOUT_MODEL}. To get it, run "${command}" and start again.`,
  );
  return 'off';
}

/** Runs beside the service, and yields the processor to its scans. Resolves to whether the model is there now. */
export async function fetchTextModel(
  { props, warn }: Pick<LocalOptions, 'props' | 'warn'>,
  signal: AbortSignal,
): Promise<boolean> {
  const child = spawn(process.execPath, fetchCommand(props?.textModelDir), {
    stdio: ['ignore', 'ignore', 'pipe'],
    env: process.env,
    signal,
  });
  createInterface(child.stderr).on('line', (line) => signal.aborted || warn(line));
  try {
    if (child.pid) setPriority(child.pid, LOWEST_PRIORITY);
  } catch {
    // Some sandboxes forbid it.
  }
  const [code] = await once(child, 'close').catch(() => []);
  if (code !== 0 && !signal.aborted)
    warn(`Until "scangate model fetch" succeeds, ${WHILE_MISSING}. Malware scans are not affected.`);
  return code === 0;
}

/** Fetches the model if need be, and loads it, so that the user hears at once of a runtime that does not work here. */
export async function startTextModel(
  options: LocalOptions,
  { textModel, pool }: { textModel: ReturnType<typeof planTextModel>; pool: FunctionPool },
  signal: AbortSignal,
): Promise<void> {
  if (textModel === 'fetch') options.warn(`Until the text model is ready, ${WHILE_MISSING}.`);
  if (textModel === 'off' || (textModel === 'fetch' && !(await fetchTextModel(options, signal)))) return;
  if (textModel === 'cached' && !(options.props?.keepWarm ?? true)) return;
  const problem = await pool.invoke('text', KEEP_WARM_EVENT).then(
    (status) => modelStatusSchema.parse(status).problem,
    (error: Error) => `${error.message}.`,
  );
  if (signal.aborted) return;
  if (problem) options.warn(`The text model does not answer. ${problem} Meanwhile ${WHILE_MISSING}.`);
  else if (textModel === 'fetch') options.warn('The text model is ready.');
}
