import { statSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  DEFAULT_MAX_AGE_DAYS,
  hasOfficialSet,
  isUsable,
  type Manifest,
  type UpdateOutcome,
} from '../core/definitions/manifest';
import { addEicarSignature, publishDefinitions } from '../core/definitions/publish';
import { copySignatureFiles, listSignatureFiles } from '../core/definitions/signature-files';
import type { DefinitionsStore } from '../core/definitions/store';
import { isoTime } from '../core/time';
import type { ClamavRoot } from '../inspect/sandbox/native-tools';

export interface LocalDefinitionsOptions {
  definitions: DefinitionsStore;
  clamavRoot: ClamavRoot;
  workDir: string;
  /** `--definitions DIR`. */
  folder?: string;
  offline: boolean;
  /** Invokes the definitions function. */
  updateOnline: () => Promise<UpdateOutcome>;
  /** Called for each set that replaces the one returned at the start. */
  onPublished: (manifest: Manifest) => void;
  warn: (sentence: string) => void;
}

const POLL_MS = 400;

const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

async function inDraftFolder<T>(workDir: string, work: (dir: string) => Promise<T>): Promise<T> {
  const dir = join(workDir, 'draft');
  await rm(dir, { recursive: true, force: true });
  await mkdir(dir, { recursive: true });
  return work(dir).finally(() => rm(dir, { recursive: true, force: true }));
}

type Place = Pick<LocalDefinitionsOptions, 'definitions' | 'clamavRoot' | 'workDir'>;

export function publishFolder(options: Place, folder: string): Promise<Manifest> {
  return inDraftFolder(options.workDir, async (dir) => {
    await copySignatureFiles(folder, dir);
    await options.definitions.prune(Date.now());
    return publishDefinitions({ ...options, clock: Date.now }, dir, { fromFolder: true });
  });
}

/** Polled, because a watcher misses a folder that is replaced, and changes on a mounted one. */
export function folderState(folder: string): string {
  try {
    const stats = listSignatureFiles(folder).map((name) => ({ name, stat: statSync(join(folder, name)) }));
    return stats.map(({ name, stat }) => [name, stat.ino, stat.size, stat.ctimeMs]).join('/');
  } catch (error) {
    return messageOf(error);
  }
}

async function followFolder(options: LocalDefinitionsOptions, folder: string, stopped: AbortSignal) {
  let handled = folderState(folder);
  const first = await publishFolder(options, folder);

  const follow = async () => {
    for (let previous = handled, version = first.version; ; ) {
      await sleep(POLL_MS, undefined, { ref: false });
      if (stopped.aborted) return;
      const state = folderState(folder);
      // A folder that is still changing may hold half a file.
      const settled = state === previous;
      previous = state;
      if (!settled || state === handled) continue;
      handled = state;
      try {
        const manifest = await publishFolder(options, folder);
        if (manifest.version !== version && !stopped.aborted) options.onPublished(manifest);
        version = manifest.version;
      } catch (error) {
        if (!stopped.aborted) options.warn(`The last good definitions stay in use. ${messageOf(error)}`);
      }
    }
  };
  void follow();
  return first;
}

export function publishTestSignature({ definitions, workDir }: Place): Promise<Manifest> {
  return inDraftFolder(workDir, async (dir) => {
    const files = [await addEicarSignature(dir)];
    await definitions.upload(dir, files);
    return definitions.publish(
      { files, date: isoTime(Date.now()), official: false, testOnly: true },
      Date.now(),
    );
  });
}

/** The set in use after an update. What went wrong is told to the user. */
async function update(options: LocalDefinitionsOptions, stopped: AbortSignal): Promise<Manifest | undefined> {
  const { problem, manifest } = await options
    .updateOnline()
    .catch((error: unknown): UpdateOutcome => ({ changed: false, problem: messageOf(error) }));
  if (problem && !stopped.aborted) options.warn(`The definitions were not updated. ${problem}`);
  return manifest;
}

/** Only a start that says `--offline` makes do with the test signature. Any other is like a deployment. */
async function useUpdater(
  options: LocalDefinitionsOptions,
  stopped: AbortSignal,
): Promise<Manifest | undefined> {
  const { definitions, offline } = options;
  const { lastGood } = await definitions.readUpdaterState();
  if (offline && !isUsable(lastGood, DEFAULT_MAX_AGE_DAYS, Date.now())) return publishTestSignature(options);
  // An earlier run may have published the test signature, or a folder.
  if (!lastGood) await definitions.withdraw();
  const atHand = lastGood && (await definitions.publish(lastGood, Date.now()));
  if (offline) return atHand;

  const updating = update(options, stopped);
  if (!hasOfficialSet(atHand, DEFAULT_MAX_AGE_DAYS, Date.now())) return (await updating) ?? atHand;
  void updating.then((manifest) => {
    if (manifest && manifest.version !== atHand?.version && !stopped.aborted) options.onPublished(manifest);
  });
  return atHand;
}

/** Sees to it that the local service has definitions, and resolves with the set that it starts on, if any. */
export async function keepLocalDefinitions(
  options: LocalDefinitionsOptions,
): Promise<{ manifest: Manifest | undefined; stop(): void }> {
  const stopping = new AbortController();
  const manifest = options.folder
    ? await followFolder(options, options.folder, stopping.signal)
    : await useUpdater(options, stopping.signal);
  return { manifest, stop: () => stopping.abort() };
}
