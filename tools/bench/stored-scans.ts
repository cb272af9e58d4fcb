import { join } from 'node:path';
import pMap from 'p-map';
import { ulid } from 'ulid';
import { sha256 } from '../../core/accounts/secrets';
import { createLoginLink, signIn } from '../../core/accounts/sign-in';
import { createSignInServices } from '../../core/accounts/sign-in-store';
import { SIGN_IN_FRAGMENT } from '../../core/contract/dashboard';
import { createScanServices } from '../../core/services';
import { MINUTE_MS } from '../../core/time';
import type { LocalService } from '../../local/local-service';
import { against, printTable, ratio, spread } from './report';
import { call, type Rig, scanDirect, startService } from './rig';
import { inTurns, msOf } from './statistics';

/** Copies one real scan's records, so that each copy is in every index that a retained file's would be in. */
async function fill(service: LocalService, count: number): Promise<string[]> {
  const { scans, cache } = createScanServices(service.resources, service.clients);
  const scan = await scans.read((await scanDirect(service, Buffer.from('The original.'))).scan_id);
  const file =
    scan?.result?.fileHash && (await cache.read({ accountId: scan.accountId, hash: scan.result.fileHash }));
  if (!scan || !file) throw new Error('The original scan was not stored');
  const ids = Array.from({ length: count }, () => `scn_${ulid()}`);
  const store = (id: string) => {
    const copy = { ...file, hash: sha256(id) };
    return Promise.all([scans.create({ ...scan, id }), cache.change(copy, () => copy)]);
  };
  await pMap(ids, store, { concurrency: 8 });
  return ids;
}

async function sessionCookie(service: LocalService): Promise<string> {
  const services = createSignInServices(service.resources, service.clients);
  const link = await createLoginLink(services, service.connection.account_id, {
    baseUrl: '',
    lifetimeMs: MINUTE_MS,
    needsClick: false,
  });
  return `scangate_session=${await signIn(services, link.url.split(SIGN_IN_FRAGMENT)[1] ?? '')}`;
}

async function operationsOn(service: LocalService, count: number) {
  const ids = await fill(service, count);
  const headers = { cookie: await sessionCookie(service) };
  let turn = 0;
  return {
    'Submission, to its verdict': () => scanDirect(service, Buffer.from(`File ${turn++}`)),
    GET: () => call(service, `/v1/scan/${ids[(turn++ * 97) % count]}`),
    "The dashboard's list and usage": () =>
      Promise.all(['v1/scans', 'usage'].map((page) => call(service, `/dashboard/${page}`, { headers }))),
    Sweeper: () => service.pool.invoke('sweeper', {}),
  };
}

/** Two services side by side, on the test signature, so that clamd's time hides nothing. */
export async function benchStoredScans({ workDir }: Rig): Promise<void> {
  const services = await Promise.all([
    startService(join(workDir, 'fewer')),
    startService(join(workDir, 'more')),
  ]);
  try {
    const [fewer, more] = [await operationsOn(services[0], 1000), await operationsOn(services[1], 10_000)];
    const rows = [];
    for (const name of Object.keys(fewer) as (keyof typeof fewer)[]) {
      const rivals = () => ({ before: () => msOf(fewer[name]), after: () => msOf(more[name]) });
      await inTurns(30, rivals);
      const { before, after } = await inTurns(100, rivals);
      const times = ratio(after, before);
      rows.push([name, spread(before), spread(after), against(`${times.toFixed(2)}×`, times <= 1.2, '1.2×')]);
    }
    printTable('Ten times the stored scans (100 runs each)', [
      ['Operation', '1,000 scans', '10,000 scans', 'Ratio'],
      ...rows,
    ]);
  } finally {
    await Promise.all(services.map((service) => service.stop()));
  }
}
