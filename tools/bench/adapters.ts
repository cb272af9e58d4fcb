import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, mkdirSync } from 'node:fs';
import { connect } from 'node:net';
import { basename, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { MB } from '../../core/contract/limits';
import { packageRoot } from '../../layers/locations';
import { atLeast, atMost, duration, printTable, ratio, spread } from './report';
import { clamscan, type Rig, scanDirect } from './rig';
import { warmScanner } from './signature-sets';
import { inTurns, msOf } from './statistics';

const CLI = join(packageRoot, 'dist/bin/scangate.js');

async function instream(path: string, bytes: Buffer): Promise<void> {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(bytes.length);
  const reply = await text(
    connect(path).end(Buffer.concat([Buffer.from('nINSTREAM\n'), length, bytes, Buffer.alloc(4)])),
  );
  if (reply !== 'stream: OK\n') throw new Error(`scangate clamd answered ${reply}`);
}

export async function benchClamdProtocol(rig: Rig): Promise<void> {
  const { baseUrl, connection } = rig.service;
  const socket = join(rig.workDir, 'clamd.sock');
  await warmScanner(rig, 'scanner-direct', 'full');
  const args = [CLI, 'clamd', '--listen', socket, '--url', baseUrl, '--key', connection.api_key];
  const adapter = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const rivals = () => ({
    api: () => msOf(() => scanDirect(rig.service, randomBytes(MB))),
    protocol: () => msOf(() => instream(socket, randomBytes(MB))),
  });
  const rounds = rig.isTrial ? 2 : 21;
  try {
    await once(adapter.stdout, 'data');
    await inTurns(rounds, rivals);
    const { api, protocol } = await inTurns(rounds, rivals);
    printTable(`1 MB, warm, on the full set (${rounds} files each)`, [
      ['scangate clamd', 'The API', 'Ratio'],
      [spread(protocol), spread(api), atMost(ratio(protocol, api), 1.2)],
    ]);
  } finally {
    adapter.kill();
  }
}

export async function benchFolder(rig: Rig): Promise<void> {
  const { realFiles, definitionsDir } = rig;
  if (realFiles.length === 0) throw new Error('This section needs --files.');
  const [dir, count] = [join(rig.workDir, 'folder'), rig.isTrial ? 5 : 500];
  mkdirSync(dir);
  const paths = realFiles.slice(0, count);
  for (const [at, path] of paths.entries()) copyFileSync(path, join(dir, `${at}-${basename(path)}`));
  const scanLocally = (target: string) =>
    new Promise<void>((resolve, reject) => {
      const args = [CLI, 'scan', '--local', '--types', 'virus', '--definitions', definitionsDir, target];
      // Some ordinary files are locked or damaged, so the exit code says little.
      execFile(process.execPath, args, (_error, _stdout, summary) =>
        / clean/.test(summary) ? resolve() : reject(new Error(summary)),
      );
    });
  // The first run with new definitions checks them, and makes the light set.
  await scanLocally(paths[0] as string);
  const { ours, peer } = await inTurns(1, () => ({
    ours: () => msOf(() => scanLocally(dir)),
    peer: () => msOf(() => clamscan(rig, dir)),
  }));
  printTable(`A folder of ${paths.length} files, from start to exit`, [
    ['scan --local --types virus', 'clamscan -r', 'Times as fast'],
    [duration(ours[0] ?? 0), duration(peer[0] ?? 0), atLeast(ratio(peer, ours), 2)],
  ]);
}
