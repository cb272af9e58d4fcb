import { setMaxListeners } from 'node:events';
import { join } from 'node:path';
import { isUsable, type Manifest, updateOutcomeSchema } from '../core/definitions/manifest';
import { DefinitionsStore } from '../core/definitions/store';
import { createAccountServices } from '../core/services';
import { HOUR_MS } from '../core/time';
import { bucketObjects } from '../core/updaters/object-store';
import { awaitTurn } from '../core/updaters/turn';
import { type Contents, DataFolder } from './data-folder';
import { connectFirstAccount, followCredentials } from './first-account';
import { connectGuardAccount } from './guard-key';
import { keepLocalDefinitions } from './local-definitions';
import { deployLocally, type LocalStack } from './local-stack';
import type { LocalOptions } from './options';
import { startPollers } from './pollers';
import { deleteExpiredItems, repeat, schedulesOf } from './schedules';
import { startTextModel } from './text-model';

export interface LocalService extends LocalStack {
  folder: DataFolder;
  connection: Contents<'connection.json'>;
  /** The definitions at the start. */
  manifest: Manifest | undefined;
  stop(): Promise<void>;
}

const withoutDefinitions = (stale: Manifest | undefined): string =>
  `WARNING: malware scans fail, because the definitions are ${stale ? `from ${stale.date.slice(0, 10)}, which is too old` : 'missing'}. ` +
  'The download is tried again while the service runs. To try Scangate with only a test signature, start with --offline.';

async function run(
  options: LocalOptions,
  onStop: (undo: () => unknown) => void,
): Promise<Omit<LocalService, 'stop'>> {
  const folder = new DataFolder(options.dataDir);
  const stack = await deployLocally(options, folder, onStop);
  const { template, clients, resources, pool } = stack;
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  onStop(() => stopping.abort());
  pool.preload('api');

  const downloads = !options.offline && !options.definitionsDir;
  // The text model comes from the user's cache, and not from its updater.
  const unscheduled = [resources.MODEL_FUNCTION, downloads ? undefined : resources.DEFINITIONS_FUNCTION];
  // The guard's schedule checks each bucket's events, about which moto says nothing.
  if (folder.read('operator.json')?.hidesEventDelivery) unscheduled.push('guard');
  const schedules = schedulesOf(template).filter(({ functionName }) => !unscheduled.includes(functionName));
  const runNow = (name: string) =>
    Promise.allSettled(
      schedules
        .filter(({ functionName }) => functionName === name)
        .map(({ event }) => pool.invoke(name, event)),
    );

  let isRunning = false;
  const definitions = await keepLocalDefinitions({
    definitions: new DefinitionsStore(bucketObjects(clients.s3, resources.DEFINITIONS_BUCKET)),
    clamavRoot: stack.clamavRoot,
    workDir: join(stack.tmpRoot, 'definitions'),
    folder: options.definitionsDir,
    offline: options.offline,
    updateOnline: () =>
      awaitTurn(
        async () =>
          updateOutcomeSchema.parse(await pool.invoke(resources.DEFINITIONS_FUNCTION, { isAwaited: true })),
        options.warn,
      ),
    // The schedules would get there too, some minutes later.
    onPublished: () => isRunning && void Promise.all([runNow('sweeper'), runNow('scanner-direct')]),
    warn: options.warn,
  });
  onStop(definitions.stop);
  const { manifest } = definitions;
  if (!isUsable(manifest, resources.MAX_DEFINITIONS_AGE_DAYS, Date.now()))
    options.warn(withoutDefinitions(definitions.manifest));

  const accountServices = createAccountServices(resources, clients);
  const first = await connectFirstAccount(accountServices, folder, stack.baseUrl, options.warn);
  const connection =
    stack.guardedBuckets.length > 0 ? await connectGuardAccount(accountServices, folder, first) : first;
  startPollers(template, clients.sqs, stack.queueUrls, pool, stopping.signal);
  for (const { functionName, event, intervalMs } of schedules)
    repeat(() => pool.invoke(functionName, event), intervalMs, stopping.signal);
  repeat(() => deleteExpiredItems(template, clients.dynamo), HOUR_MS, stopping.signal);

  // The embedded queues live in memory, so a restart has emptied them.
  pool.invoke('sweeper', { refill: true }).catch(() => {});
  await runNow('scanner-direct');
  isRunning = true;
  // The dashboard's function knows nothing of the data folder.
  stack.open(async () => {
    await followCredentials(accountServices, folder).catch((error: Error) =>
      options.warn(`connection.json was not updated: ${error.message}`),
    );
  });
  void startTextModel(options, stack, stopping.signal);
  return { ...stack, folder, connection, manifest: definitions.manifest };
}

/** Resolves once the service is ready. If it cannot start, nothing is left running. */
export async function startLocalService(options: LocalOptions): Promise<LocalService> {
  const undoings: (() => unknown)[] = [];
  async function stop(): Promise<void> {
    for (let undo = undoings.pop(); undo; undo = undoings.pop()) await undo();
  }
  try {
    return { ...(await run(options, (undo) => undoings.push(undo))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
