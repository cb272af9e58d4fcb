import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { logger, recordMetric } from '../aws/telemetry';
import { DAY_MS, isoDate, isoTime } from '../time';
import { inTurn, type TurnServices } from '../updaters/turn';
import { isEarlyRetryNeeded, spacingRetries } from './early-retry';
import {
  ageHours,
  type Manifest,
  officialDatabaseOf,
  type StoredFile,
  signedDatabaseOf,
  type UpdateOutcome,
  type UpdateRequest,
  type UpdaterState,
} from './manifest';
import { keepNewestDatabases, type MirrorServices, refreshOfficialFiles } from './official-files';
import { type PublishDependencies, publishDefinitions } from './publish';
import {
  copySignatureFiles,
  DefinitionsError,
  listSignatureFiles,
  readDatabaseHeader,
} from './signature-files';

export interface UpdaterServices extends PublishDependencies, MirrorServices {
  maxAgeDays: number;
  ownSignaturesDir?: string;
}

type SetFiles = Pick<UpdaterState, 'officialFiles' | 'importedFiles'>;

const setDir = ({ workDir }: UpdaterServices): string => join(workDir, 'set');

const findDatabase = (files: StoredFile[], database: string) =>
  files.find(({ name }) => officialDatabaseOf(name) === database);

/** The official database that a file is, or signs. */
const belongsTo = (name: string) => officialDatabaseOf(name) ?? signedDatabaseOf(name);

async function requireWholeAndFresh(services: UpdaterServices, officialFiles: StoredFile[]): Promise<void> {
  const daily = findDatabase(officialFiles, 'daily');
  if (!daily || !findDatabase(officialFiles, 'main'))
    throw new DefinitionsError(
      'The official definitions are not whole: they need both main.cvd and daily.cvd.',
    );
  const header = await readDatabaseHeader(join(setDir(services), daily.name));
  if (!header) throw new DefinitionsError(`${daily.name} is not a ClamAV database.`);
  if (services.clock() - header.builtAtMs > services.maxAgeDays * DAY_MS)
    throw new DefinitionsError(
      `${daily.name} is from ${isoDate(header.builtAtMs)}, which is more than ${services.maxAgeDays} days ago.`,
    );
}

/** The official databases, the imported files and the deployed ones, as one set. */
async function publishSet(
  services: UpdaterServices,
  { officialFiles, importedFiles }: SetFiles,
): Promise<Manifest> {
  const dir = setDir(services);
  const stored = [...officialFiles, ...importedFiles];
  await services.definitions.download(stored, dir);
  if (officialFiles.length > 0) await requireWholeAndFresh(services, officialFiles);
  if (services.ownSignaturesDir) {
    const clash = listSignatureFiles(services.ownSignaturesDir).find((own) =>
      stored.some(({ name }) => name === own),
    );
    if (clash)
      throw new DefinitionsError(
        `${clash} is also among the deployed signature files. Rename one of the two.`,
      );
    await copySignatureFiles(services.ownSignaturesDir, dir);
  }
  return publishDefinitions(services, dir, { stored });
}

/** An import that fails the check leaves no trace, so it cannot hold up later updates. */
async function importFiles(services: UpdaterServices, files: StoredFile[]): Promise<undefined> {
  const { definitions } = services;
  const official = files.filter(({ name }) => belongsTo(name));
  await definitions.download(official, setDir(services));
  const replacements = await keepNewestDatabases(setDir(services));
  const unreplaced = (await definitions.readUpdaterState()).officialFiles.filter(
    ({ name }) => !findDatabase(replacements, belongsTo(name) ?? ''),
  );
  const set = {
    officialFiles: [...unreplaced, ...replacements],
    importedFiles: files.filter((file) => !official.includes(file)),
  };
  await definitions.changeUpdaterState({ ...set, lastGood: await publishSet(services, set) });
}

async function updateFromMirror(services: UpdaterServices): Promise<string | undefined> {
  const { definitions } = services;
  const { state, problem } = await refreshOfficialFiles(services, setDir(services));
  // Deployed signatures alone are no set: a blocked mirror must not leave a scanner that finds almost nothing.
  if (state.officialFiles.length + state.importedFiles.length === 0) return problem;
  try {
    await definitions.changeUpdaterState({ lastGood: await publishSet(services, state) });
  } catch (error) {
    if (!(problem && error instanceof DefinitionsError)) throw error;
    return `${problem} ${error.message}`;
  }
  return problem;
}

async function attemptUpdate(services: UpdaterServices, request: UpdateRequest): Promise<string | undefined> {
  const clearWorkDir = () => rm(services.workDir, { recursive: true, force: true });
  try {
    // The files of a run that timed out are still there.
    await clearWorkDir();
    await services.definitions.prune(services.clock());
    return await (request.importFiles
      ? importFiles(services, request.importFiles)
      : spacingRetries(services, () => updateFromMirror(services)));
  } catch (error) {
    if (!(error instanceof DefinitionsError))
      logger.error('The definitions update broke off', error as Error);
    return error instanceof Error ? error.message : String(error);
  } finally {
    await clearWorkDir();
  }
}

/** For a caller whose turn it is. */
export async function updateNow(services: UpdaterServices, request: UpdateRequest): Promise<UpdateOutcome> {
  const { definitions, clock } = services;
  const versionBefore = (await definitions.readManifest())?.version;
  const problem = await attemptUpdate(services, request);
  const manifest = await definitions.readManifest();
  if (problem) {
    logger.warn('The definitions were not updated', { problem });
    recordMetric('DefinitionsUpdateFailures');
  }
  await definitions.changeUpdaterState({ lastRun: { at: isoTime(clock()), problem } });
  return { changed: manifest?.version !== versionBefore, manifest, problem };
}

/** One run of the updater. Whatever goes wrong, the last good set stays in use and its age is recorded. */
export async function updateDefinitions(
  services: UpdaterServices & TurnServices,
  request: UpdateRequest,
): Promise<UpdateOutcome> {
  const { definitions, lease, clock } = services;
  // A call with nothing to do records no age, so that the alarm still notices an updater that has stopped.
  if (request.earlyRetry && !(await isEarlyRetryNeeded(services)) && !(await lease.isWanted()))
    return { changed: false };
  let outcome: UpdateOutcome = { changed: false };
  try {
    outcome.manifest = await definitions.readManifest();
    if (outcome.manifest?.fromFolder)
      return {
        ...outcome,
        problem: 'This service follows its --definitions folder. Change the files there.',
      };
    const turn = { isFirst: !outcome.manifest, scheduled: !request.earlyRetry && !request.isAwaited };
    outcome = { ...outcome, ...(await inTurn(services, turn, () => updateNow(services, request))) };
    return outcome;
  } finally {
    recordMetric('DefinitionsAgeHours', ageHours(outcome.manifest, clock()));
  }
}
