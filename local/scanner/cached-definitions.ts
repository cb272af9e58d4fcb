// `scan --local` keeps its definitions in the user's cache, through the service's own updater.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { sha256 } from '../../core/accounts/secrets';
import { chooseMirror, runFreshclam } from '../../core/definitions/freshclam';
import {
  DEFAULT_MAX_AGE_DAYS,
  hasOfficialSet,
  isEarlyRetryDue,
  type Manifest,
} from '../../core/definitions/manifest';
import { DefinitionsStore } from '../../core/definitions/store';
import { updateNow } from '../../core/definitions/update';
import { HOUR_MS, MINUTE_MS } from '../../core/time';
import type { ClamavRoot } from '../../inspect/sandbox/native-tools';
import { layerCacheDir } from '../../layers/locations';
import { lockFolder } from '../folder-lock';
import { folderState, publishFolder, publishTestSignature } from '../local-definitions';
import { folderObjects } from './folder-objects';

/** As often as a deployment asks. */
const REFRESH_MS = 2 * HOUR_MS;

export interface DefinitionsOptions {
  clamavRoot: ClamavRoot;
  workDir: string;
  folder?: string;
  /** A private mirror. */
  mirror?: string;
  offline: boolean;
  /** Only when asked for in so many words: a variable that some shell has set must not let a file pass unchecked. */
  allowTestSignature: boolean;
  warn(sentence: string): void;
}

export interface CachedDefinitions {
  definitions: DefinitionsStore;
  manifest: Manifest;
}

const cacheDir = (name: string) => join(layerCacheDir(), 'definitions', name);

/** A run that comes second waits, and then finds the work done. */
async function alone<Result>(dir: string, work: () => Promise<Result>): Promise<Result> {
  mkdirSync(dir, { recursive: true });
  const lock = await lockFolder(dir, 15 * MINUTE_MS);
  return work().finally(() => lock.close());
}

/** Checking a folder's files takes a full load, so that is done only when they have changed. */
function fromFolder(options: DefinitionsOptions, folder: string): Promise<CachedDefinitions> {
  const dir = cacheDir(sha256(resolve(folder)).slice(0, 16));
  const [definitions, statePath] = [new DefinitionsStore(folderObjects(dir)), join(dir, 'folder-state')];
  return alone(dir, async () => {
    const state = folderState(folder);
    const known =
      existsSync(statePath) &&
      readFileSync(statePath, 'utf8') === state &&
      (await definitions.readManifest());
    const manifest = known || (await publishFolder({ ...options, definitions }, folder));
    writeFileSync(statePath, state);
    return { definitions, manifest };
  });
}

/** Returns what went wrong the last time that the mirror was asked. */
async function refresh(
  { clamavRoot, workDir, mirror, offline, warn }: DefinitionsOptions,
  definitions: DefinitionsStore,
) {
  const [source, mirrorName, now] = [chooseMirror(mirror, offline), mirror ?? 'official', Date.now()];
  const state = await definitions.readUpdaterState();
  const isDue = hasOfficialSet(state.lastGood, DEFAULT_MAX_AGE_DAYS, now)
    ? Date.parse(state.lastRun?.at ?? '') < now - REFRESH_MS
    : state.mirror?.name !== mirrorName || isEarlyRetryDue(state, mirrorName, now);
  if (!source || !isDue) return state.lastRun?.problem;
  warn('Updating the malware definitions…');
  const services = {
    ...{ definitions, clamavRoot, workDir, mirrorName, clock: Date.now, maxAgeDays: DEFAULT_MAX_AGE_DAYS },
    refresh: (dir: string) => runFreshclam(clamavRoot, source, dir),
  };
  return (await updateNow(services, {})).problem;
}

export async function cachedDefinitions(options: DefinitionsOptions): Promise<CachedDefinitions> {
  if (options.folder) return fromFolder(options, options.folder);
  const dir = cacheDir('official');
  const definitions = new DefinitionsStore(folderObjects(dir));
  const problem = await alone(dir, () => refresh(options, definitions));
  const manifest = await definitions.readManifest();
  if (manifest && hasOfficialSet(manifest, DEFAULT_MAX_AGE_DAYS, Date.now())) {
    if (problem && !options.offline) options.warn(`The definitions were not updated. ${problem}`);
    return { definitions, manifest };
  }
  if (!options.allowTestSignature)
    throw new Error(
      `There are no usable malware definitions. ${problem ?? 'Nothing was downloaded.'} Pass --definitions or --mirror, or --offline to try it with only a test signature.`,
    );
  const forThisRun = new DefinitionsStore(folderObjects(join(options.workDir, 'test-signature')));
  return {
    definitions: forThisRun,
    manifest: await publishTestSignature({ ...options, definitions: forThisRun }),
  };
}
