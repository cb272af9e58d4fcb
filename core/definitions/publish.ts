import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { ClamavRoot } from '../../inspect/sandbox/native-tools';
import { logger } from '../aws/telemetry';
import { type Clock, isoTime } from '../time';
import { describeFile, describeFolder } from '../updaters/set-store';
import { EICAR_SIGNATURE_FILE } from './eicar';
import { writeLightSet } from './light-set';
import {
  filesOf,
  isTestOnly,
  type Manifest,
  officialDatabaseOf,
  type StoredFile,
  sameFiles,
} from './manifest';
import { DefinitionsError, readDatabaseHeader } from './signature-files';
import type { DefinitionsStore } from './store';
import { trialLoad } from './trial-load';

export interface PublishDependencies {
  definitions: DefinitionsStore;
  clamavRoot: ClamavRoot;
  workDir: string;
  clock: Clock;
}

export async function addEicarSignature(dir: string): Promise<StoredFile> {
  const path = join(dir, EICAR_SIGNATURE_FILE.name);
  await writeFile(path, EICAR_SIGNATURE_FILE.content);
  return describeFile(path);
}

/** Stores the light set of a set that has passed its check. Without one, scanners only start more slowly. */
async function storeLightSet(
  { definitions, clamavRoot, workDir }: PublishDependencies,
  dir: string,
  stored: StoredFile[],
): Promise<StoredFile[] | undefined> {
  const databaseDir = join(workDir, 'light', 'set');
  const clear = () => rm(join(workDir, 'light'), { recursive: true, force: true });
  try {
    await clear();
    if (!(await writeLightSet(dir, databaseDir))) return [];
    const runDir = join(workDir, 'trial');
    const { findsEicar } = await trialLoad({ clamavRoot, databaseDir, runDir, isLight: true });
    if (!findsEicar) throw new DefinitionsError('The light set does not find the EICAR test file.');
    const files = await describeFolder(databaseDir);
    await definitions.upload(databaseDir, files, stored);
    return files;
  } catch (error) {
    logger.warn('No light set was published', { problem: String(error) });
    // Any other trouble may pass, so the next run tries again.
    return error instanceof DefinitionsError ? [] : undefined;
  } finally {
    await clear();
  }
}

/**
 * Publishes the signature files in `dir`, once a clamd has loaded them and judged some samples rightly.
 * A set that is published already is not loaded again. `stored` are files that need no upload.
 */
export async function publishDefinitions(
  dependencies: PublishDependencies,
  dir: string,
  { fromFolder = false, stored = [] }: { fromFolder?: boolean; stored?: StoredFile[] },
): Promise<Manifest> {
  const { definitions, clamavRoot, workDir, clock } = dependencies;
  const files = await describeFolder(dir);
  const current = await definitions.readManifest();
  const currentFiles = current?.files.filter(({ name }) => name !== EICAR_SIGNATURE_FILE.name) ?? [];
  if (current?.lightFiles && !current.fromFolder === !fromFolder && sameFiles(currentFiles, files))
    return current;

  const daily = files.find(({ name }) => officialDatabaseOf(name) === 'daily');
  const official = daily !== undefined && !fromFolder;
  const { findsEicar } = await trialLoad({ clamavRoot, databaseDir: dir, runDir: join(workDir, 'trial') });
  if (!findsEicar) {
    if (official) throw new DefinitionsError('The new definitions do not find the EICAR test file.');
    // So that the usual way to test a scanner works on an operator's own signatures too.
    files.push(await addEicarSignature(dir));
  }

  const header = daily && (await readDatabaseHeader(join(dir, daily.name)));
  const date = isoTime(header?.builtAtMs ?? clock());
  await definitions.upload(dir, files, [...stored, ...filesOf(current)]);
  const lightFiles = await storeLightSet(dependencies, dir, files);
  return definitions.publish(
    {
      files,
      lightFiles,
      date,
      official,
      testOnly: isTestOnly({ official, fromFolder }),
      ...(fromFolder && { fromFolder }),
    },
    clock(),
  );
}
