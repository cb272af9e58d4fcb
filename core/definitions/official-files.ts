import { existsSync } from 'node:fs';
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Clock, isoTime } from '../time';
import { describeFile } from '../updaters/set-store';
import { describeRefusal, FRESHCLAM_DATA_FILE, type MirrorOutcome } from './freshclam';
import { type MirrorRefusal, officialDatabaseOf, type StoredFile, type UpdaterState } from './manifest';
import { readDatabaseHeader } from './signature-files';
import type { DefinitionsStore } from './store';

export interface MirrorServices {
  definitions: DefinitionsStore;
  clock: Clock;
  mirrorName: string;
  /** Updates the databases in a folder from that mirror. */
  refresh: (databaseDir: string) => Promise<MirrorOutcome>;
}

function coolingDown(untilMs: number, refusal: MirrorRefusal | undefined): string {
  const answer = refusal ? ` (${describeRefusal(refusal)})` : '';
  return `The mirror has refused this address${answer}; the next try is after ${isoTime(untilMs)}.`;
}

/**
 * Leaves only the newest file of each official database, and its .sign file: clamd must not load daily.cvd
 * beside daily.cld, and freshclam 1.5 asks for a missing .sign file on every run.
 */
export async function keepNewestDatabases(dir: string): Promise<StoredFile[]> {
  const names = await readdir(dir);
  const newest = new Map<string, { name: string; version: number }>();
  for (const name of names) {
    const database = officialDatabaseOf(name);
    if (!database) continue;
    const version = (await readDatabaseHeader(join(dir, name)))?.version ?? 0;
    if (version > (newest.get(database)?.version ?? -1)) newest.set(database, { name, version });
  }
  const kept = [...newest]
    .flatMap(([database, { name, version }]) =>
      name.endsWith('.cvd') ? [name, `${database}-${version}.cvd.sign`] : [name],
    )
    .filter((name) => names.includes(name));
  for (const name of names) if (!kept.includes(name)) await rm(join(dir, name), { recursive: true });
  return Promise.all(kept.map((name) => describeFile(join(dir, name))));
}

/**
 * Runs freshclam on its state from the last run, and stores the new state whether or not it makes a
 * good set: downloading the same files again is what gets an address blocked.
 */
export async function refreshOfficialFiles(
  { definitions, clock, mirrorName, refresh }: MirrorServices,
  dir: string,
): Promise<{ state: UpdaterState; problem?: string }> {
  const before = await definitions.readUpdaterState();
  // One mirror's refusal must not keep an operator from switching to another.
  const known = before.mirror?.name === mirrorName ? before.mirror : undefined;
  if (known?.retryAtMs && clock() < known.retryAtMs)
    return { state: before, problem: coolingDown(known.retryAtMs, known.refusal) };

  await definitions.download(before.officialFiles, dir);
  const dataPath = join(dir, FRESHCLAM_DATA_FILE);
  if (known?.freshclamData) await writeFile(dataPath, known.freshclamData, 'base64');

  const { problem, retryAtMs, refusal = retryAtMs ? known?.refusal : undefined } = await refresh(dir);

  const freshclamData = existsSync(dataPath) ? await readFile(dataPath, 'base64') : undefined;
  const officialFiles = await keepNewestDatabases(dir);
  await definitions.upload(dir, officialFiles, before.officialFiles);
  const state = await definitions.changeUpdaterState({
    officialFiles,
    mirror: { name: mirrorName, freshclamData, retryAtMs, refusal },
  });
  return { state, problem: retryAtMs ? coolingDown(retryAtMs, refusal) : problem };
}
