import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { renderConfig } from '../../inspect/engines/malware/clamd-config';
import { PlainPaths } from '../../inspect/engines/malware/clamd-paths';
import { type ClamavRoot, runTool } from '../../inspect/sandbox/native-tools';
import { HOUR_MS } from '../time';
import type { MirrorRefusal } from './manifest';

/** Where freshclam downloads from, in its own options and arguments. */
export interface MirrorSource {
  config: Record<string, string | string[]>;
  args: string[];
}

/** freshclam's file in the database folder: this installation's id, and any cool-down that it must keep. */
export const FRESHCLAM_DATA_FILE = 'freshclam.dat';

/** Leaves a 15-minute function the time to check and store what has arrived. */
const TIMEOUT_MS = 10 * 60 * 1000;

const isLoopback = (url: string): boolean =>
  /^(127(\.\d+){3}|\[::1\]|localhost)$/.test(new URL(url).hostname);

/** Undefined when no mirror may be contacted. */
export function chooseMirror(privateMirror: string | undefined, offline: boolean): MirrorSource | undefined {
  if (offline && !(privateMirror && isLoopback(privateMirror))) return undefined;
  return privateMirror
    ? { config: { PrivateMirror: privateMirror.replace(/\/+$/, '') }, args: ['--no-dns'] }
    : { config: { DatabaseMirror: 'database.clamav.net' }, args: [] };
}

export interface MirrorOutcome {
  /** A sentence, if the update failed for any reason but a refusal. */
  problem?: string;
  /** Set when the mirror refused us: it must not be asked again before this time. */
  retryAtMs?: number;
  /** Absent if freshclam kept to an earlier cool-down, and did not ask. */
  refusal?: MirrorRefusal;
}

/** freshclam's own cool-downs, by HTTP status. */
const COOL_DOWN_MS = { 403: 24 * HOUR_MS, 429: 4 * HOUR_MS };

/** The last answer in freshclam's HTTP trace, if it was an error. */
function readRefusal(output: string): MirrorRefusal | undefined {
  const answer = output
    .split(/^< HTTP\S+ /m)
    .slice(1)
    .at(-1);
  if (!answer || !/^[45]\d\d\b/.test(answer)) return undefined;
  return { status: Number(answer.slice(0, 3)), cfRay: /^< cf-ray: *([\w-]{1,64})/im.exec(answer)?.[1] };
}

export const describeRefusal = ({ status, cfRay }: MirrorRefusal): string =>
  `HTTP ${status}${cfRay ? `, cf-ray ${cfRay}` : ''}`;

/** freshclam exits with 0 during a cool-down, so its words count as well as its exit code. */
export function readOutcome(code: number | null, output: string): MirrorOutcome {
  const statedEnd = /on cool-down until after: (\S+) (\S+)/.exec(output);
  const refusal = readRefusal(output);
  if (statedEnd) {
    const retryAtMs = Date.parse(`${statedEnd[1]}T${statedEnd[2]}Z`) || Date.now() + COOL_DOWN_MS[429];
    return { retryAtMs, refusal };
  }
  if (code === 0) return {};
  if (code === null) return { problem: 'freshclam was killed, or took too long.' };
  // Refused while asking for a version, freshclam complains of a malformed header. Only its HTTP trace tells.
  if (refusal?.status === 403 || refusal?.status === 429)
    return { retryAtMs: Date.now() + COOL_DOWN_MS[refusal.status], refusal };
  const complaints = [...output.matchAll(/^(?:ERROR|WARNING): (?!DNS Update Info disabled)(.+)/gm)];
  const distinct = [...new Set(complaints.map(([, text]) => text?.trim()))];
  const answer = refusal ? ` (${describeRefusal(refusal)})` : '';
  return { problem: `freshclam failed with exit code ${code}${answer}: ${distinct.slice(0, 4).join('; ')}` };
}

/** Updates the databases in the folder.  */
export async function runFreshclam(
  clamavRoot: ClamavRoot,
  source: MirrorSource,
  databaseDir: string,
): Promise<MirrorOutcome> {
  const plainPaths = new PlainPaths();
  const plainDir = join(await plainPaths.folder(dirname(databaseDir)), basename(databaseDir));
  const configPath = `${plainDir}.conf`;
  const config = renderConfig({
    DatabaseDirectory: plainDir,
    // Run as root, freshclam would otherwise switch to a user that does not exist.
    ...(process.getuid?.() === 0 && { DatabaseOwner: 'root' }),
    // The whole set is loaded once, before it is published.
    TestDatabases: 'no',
    // Patched databases stay compressed, so that a cold scanner has less to download.
    CompressLocalDatabase: 'yes',
    // A later run is the retry. More tries now would bring a cool-down nearer.
    MaxAttempts: 1,
    ConnectTimeout: 20,
    ...source.config,
  });
  await writeFile(configPath, config);
  const args = ['--config-file', configPath, '--stdout', '--verbose', ...source.args];
  const { code, output, messages } = await runTool(
    clamavRoot,
    'freshclam',
    args,
    AbortSignal.timeout(TIMEOUT_MS),
  ).finally(() => plainPaths.remove());
  return readOutcome(code, output + messages);
}
