// Runs the deploy tests against the emulator at AWS_ENDPOINT_URL, or else a MiniStack of their own. Arguments go to jest.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageRoot } from '../../layers/locations';
import { inRelease, LAST_RELEASE } from '../slow/upgrade/release';
import { lastingResources } from '../slow/upgrade/resources';
import { fromCondaForge } from '../support/conda-forge';
import { findEndpoint } from '../support/find-endpoint';
import { bubblewrap } from '../support/lambda-system';
import { cacheModelSource } from '../support/model-source';
import { installMiniStack } from './ministack/install';
import { runJest } from './run-jest';

const args = process.argv.slice(2);

/** With only loopback for a network, nothing can call in or out. Every process ends with the run. */
async function runIsolated() {
  installMiniStack();
  fromCondaForge('node24');
  // A synthesis builds the layers, for which it needs the network.
  for (const checkout of [packageRoot, inRelease(LAST_RELEASE)]) await lastingResources(checkout);

  const TMPDIR = mkdtempSync(join(tmpdir(), 'scangate-deploy-'));
  // Not bubblewrap's own process tree, inside which the functions' sandboxes could mount no /proc.
  const ownProcesses = ['--map-root-user', '--pid', '--fork', '--kill-child', '--mount-proc'];
  const ownNetwork = [bubblewrap(), '--dev-bind', '/', '/', '--unshare-net'];
  const command = [process.execPath, '--import', 'tsx', join(__dirname, 'ministack/main.ts'), ...args];
  // Ctrl-C ends the tests, and their folder is still removed.
  process.on('SIGINT', () => {});
  const { status, error } = spawnSync('unshare', [...ownProcesses, ...ownNetwork, ...command], {
    env: { ...process.env, TMPDIR },
    stdio: 'inherit',
  });
  rmSync(TMPDIR, { recursive: true, force: true });
  if (error) throw error;
  return status ?? 1;
}

async function main() {
  const address = process.env.AWS_ENDPOINT_URL;
  const endpoint =
    address &&
    (await findEndpoint(address).catch(() => {
      throw new Error(`Nothing answers at ${address}. Start LocalStack there, or unset AWS_ENDPOINT_URL.`);
    }));
  await cacheModelSource(process.env.HF_ENDPOINT);
  process.exitCode = endpoint ? runJest(endpoint, args) : await runIsolated();
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
