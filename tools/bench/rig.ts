import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { presignedScanSchema, type Scan, scanSchema } from '../../core/contract/responses';
import { MINUTE_MS } from '../../core/time';
import { Clamd } from '../../inspect/engines/malware/clamd';
import { runTool } from '../../inspect/sandbox/native-tools';
import { type LocalService, startLocalService } from '../../local/local-service';
import { msOf } from './statistics';

/** What the sections of one run share. */
export interface Rig {
  service: LocalService;
  definitionsDir: string;
  workDir: string;
  realFiles: string[];
  /** Takes tiny counts and sizes. */
  isTrial: boolean;
  /** The bare clamd, once a section has needed it. */
  clamd?: Clamd;
}

const LONGEST_WAIT_MS = 5 * MINUTE_MS;

/** Without keep-warm pings, which would start scanners and load the full set in the middle of a measure. */
export const startService = (dataDir: string, definitionsDir?: string): Promise<LocalService> =>
  startLocalService({
    port: 0,
    dataDir,
    definitionsDir,
    offline: true,
    props: { keepWarm: false },
    warn: console.error,
  });

export async function call(
  { baseUrl, connection }: LocalService,
  path: string,
  init: RequestInit = {},
): Promise<unknown> {
  const response = await fetch(baseUrl + path, {
    ...init,
    headers: { 'x-api-key': connection.api_key, ...init.headers },
  });
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response.json();
}

const isEnded = ({ status }: Scan): boolean => status === 'complete' || status === 'failed';

export async function followScan(service: LocalService, first: Scan): Promise<Scan> {
  const deadline = Date.now() + LONGEST_WAIT_MS;
  let scan = first;
  while (!isEnded(scan)) {
    if (Date.now() > deadline) throw new Error(`Still not ended: ${JSON.stringify(scan)}`);
    await sleep(1000);
    scan = scanSchema.parse(await call(service, `/v1/scan/${scan.scan_id}?include=details`));
  }
  return scan;
}

/** Follows a scan to its end. A time counts only if the scan really found the bytes clean. */
export async function cleanVerdict(service: LocalService, first: Scan) {
  const scan = await followScan(service, first);
  if (!('completed_at' in scan) || scan.verdict !== 'clean')
    throw new Error(`Not clean: ${JSON.stringify(scan)}`);
  return scan;
}

/** Without `scanTypes`, with every analysis. */
export async function postFile(service: LocalService, bytes: Buffer, filename: string, scanTypes?: string[]) {
  const body = new FormData();
  body.set('file', new Blob([bytes]), filename);
  if (scanTypes) body.set('scan_types', JSON.stringify(scanTypes));
  return scanSchema.parse(await call(service, '/v1/scan?include=details', { method: 'POST', body }));
}

export const scanDirect = async (service: LocalService, bytes: Buffer) =>
  cleanVerdict(service, await postFile(service, bytes, 'file', ['virus']));

async function createPresigned(service: LocalService) {
  const init = {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: '{"scan_types":["virus"]}',
  };
  return presignedScanSchema.parse(await call(service, '/v1/scan', init));
}

/** Resolves at the end of the PUT. */
export async function uploadPresigned(service: LocalService, bytes: Buffer): Promise<Scan> {
  const { upload_url, ...scan } = await createPresigned(service);
  const response = await fetch(upload_url, { method: 'PUT', body: bytes });
  if (!response.ok) throw new Error(`The upload was answered with ${response.status}`);
  return scan;
}

/** From the end of the PUT to the verdict's own time, so that no hasty polling has to take processor time from clamd. */
export async function timePresigned(service: LocalService, bytes: Buffer): Promise<number> {
  const scan = await uploadPresigned(service, bytes);
  const start = Date.now();
  return Date.parse((await cleanVerdict(service, scan)).completed_at) - start;
}

/** Times a program's work on a file that is already on disk. */
export async function onDisk(
  { workDir }: Rig,
  bytes: Buffer,
  work: (path: string) => Promise<unknown>,
): Promise<number> {
  const path = join(workDir, 'sample');
  await writeFile(path, bytes);
  return msOf(() => work(path)).finally(() => rm(path));
}

/** With the scanner's own configuration and the full set. It stays loaded for the next section. */
export async function bareClamd(rig: Rig): Promise<Clamd> {
  if (rig.clamd?.running) return rig.clamd;
  await rig.clamd?.stop();
  rig.clamd = await Clamd.start({
    clamavRoot: rig.service.clamavRoot,
    databaseDir: rig.definitionsDir,
    runDir: join(rig.workDir, 'clamd'),
  });
  return rig.clamd;
}

export async function scanBare(rig: Rig, bytes: Buffer): Promise<number> {
  const clamd = await bareClamd(rig);
  return onDisk(rig, bytes, async (path) => {
    const { signatures, gaps } = await clamd.scan(path);
    if (signatures.length + gaps.length > 0)
      throw new Error(`Bare clamd reported ${[...signatures, ...gaps]}`);
  });
}

export async function clamscan({ service, definitionsDir }: Rig, path: string): Promise<void> {
  const { code, messages } = await runTool(service.clamavRoot, 'clamscan', [
    '--no-summary',
    '--recursive',
    '--database',
    definitionsDir,
    path,
  ]);
  if (code !== 0) throw new Error(`clamscan ended with ${code}: ${messages}`);
}

export async function stopFunction({ service }: Rig, name: string): Promise<void> {
  // A verdict comes before its invocation ends, and the message of one that is cut short would come back later.
  await sleep(500);
  for (const process of service.pool.processes(name)) {
    process.kill();
    await process.ended;
  }
}
