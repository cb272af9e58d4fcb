import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

/** Runs the deploy tests against the emulator at this address, and returns their exit code. */
export function runJest(endpoint, args, variables = {}) {
  const options = [
    '--runInBand',
    '--verbose',
    '--forceExit',
    '--testTimeout',
    '600000',
    '--roots',
    __dirname,
  ];
  const env = {
    ...process.env,
    ...variables,
    // The tests overwrite AWS_ENDPOINT_URL, so that no stray call leaves the machine.
    SCANGATE_TEST_AWS_ENDPOINT: endpoint,
    NODE_OPTIONS: `--require ${JSON.stringify(join(__dirname, 'gateway-address.cjs'))}`,
  };
  return (
    spawnSync('npx', ['--no-install', 'jest', ...args, ...options], { env, stdio: 'inherit' }).status ?? 1
  );
}
