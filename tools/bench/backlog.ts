import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import pMap from 'p-map';
import { createAccount } from '../../core/accounts/manage-accounts';
import { MB } from '../../core/contract/limits';
import { createAccountServices } from '../../core/services';
import type { LocalService } from '../../local/local-service';
import { atMost, printTable, ratio, spread } from './report';
import { cleanVerdict, type Rig, timePresigned, uploadPresigned } from './rig';
import { warmScanner } from './signature-sets';

const RUNS = 5;
const FILE_BYTES = 5 * MB;

async function timeUploads(service: LocalService): Promise<number[]> {
  const samples: number[] = [];
  while (samples.length < RUNS) samples.push(await timePresigned(service, randomBytes(FILE_BYTES)));
  return samples;
}

async function asNewAccount(service: LocalService): Promise<LocalService> {
  const accounts = createAccountServices(service.resources, service.clients);
  const { apiKey } = await createAccount(accounts, { name: 'Backlog', plan: 'pro' });
  return { ...service, connection: { ...service.connection, api_key: apiKey } };
}

const countRepeats = ({ folder }: LocalService): number =>
  readFileSync(folder.logPath, 'utf8').split('"Queued again"').length - 1;

/** Keeps the bulk scanner from its queue, so that the backlog has its full length however fast it is uploaded. */
async function whilePaused<T>({ pool }: LocalService, work: () => Promise<T>): Promise<T> {
  const signal = (name: NodeJS.Signals) => {
    for (const { pid } of pool.processes('scanner-bulk')) if (pid) process.kill(pid, name);
  };
  signal('SIGSTOP');
  return work().finally(() => signal('SIGCONT'));
}

export async function benchBacklog(rig: Rig): Promise<void> {
  const { service, isTrial } = rig;
  const backlogFiles = isTrial ? 60 : 300;
  const other = await asNewAccount(service);
  await warmScanner(rig, 'scanner-bulk', 'full');
  const idle = await timeUploads(service);

  const repeatsBefore = countRepeats(service);
  const backlog = await whilePaused(service, () =>
    pMap(Array(backlogFiles).keys(), () => uploadPresigned(other, randomBytes(FILE_BYTES)), {
      concurrency: 4,
    }),
  );
  const behind = await timeUploads(service);
  const measuredAt = Date.now();
  const ended = await pMap(backlog, (scan) => cleanVerdict(other, scan), { concurrency: 1 });
  const left = ended.filter(({ completed_at }) => Date.parse(completed_at) > measuredAt).length;
  if (left === 0) throw new Error('The backlog was gone before the last upload had been timed');

  printTable(
    `A 5 MB upload behind another account's ${backlogFiles}, from the end of the PUT (${RUNS} runs)`,
    [
      ['Idle', 'Behind the backlog', 'Ratio', 'Still waiting afterwards', 'Queued again by the sweeper'],
      [
        spread(idle),
        spread(behind),
        atMost(ratio(behind, idle), 4),
        String(left),
        String(countRepeats(service) - repeatsBefore),
      ],
    ],
  );
}
