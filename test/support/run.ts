import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { waitFor } from './wait-for';

const QUIET = { npm_config_update_notifier: 'false', npm_config_audit: 'false', npm_config_fund: 'false' };

/** Runs a program to its end. A failure carries everything that it printed. */
export function run(command, args, { env = {}, input = undefined, ...options } = {}) {
  const running = promisify(execFile)(command, args, {
    maxBuffer: 1 << 26,
    ...options,
    env: { ...process.env, ...QUIET, ...env },
  });
  running.child.stdin.end(input);
  return running.catch((error) => {
    error.message += error.stdout;
    throw error;
  });
}

export const jsonLines = (output) =>
  output
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Starts a server, and waits until it has printed its address, which `says` matches. */
export async function startProgram(
  command,
  args,
  { env = {}, says = /http:\/\/127\.0\.0\.1:\d+(?=\s)/, ...options } = {},
) {
  const child = spawn(command, args, {
    ...options,
    detached: true,
    env: { ...process.env, ...QUIET, ...env },
  });
  const closed = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (chunk) => {
      output += chunk;
    });
  async function stop() {
    // Its own process group, because npx does not pass a signal on.
    if (child.exitCode === null) process.kill(-child.pid, 'SIGTERM');
    await closed;
  }
  const address = () => says.exec(output)?.[0];
  await waitFor(() => address() || child.exitCode !== null, 240_000).catch(stop);
  if (!address()) throw new Error(`${command} did not start: ${output}`);
  return { url: address(), pid: child.pid, closed, output: () => output, stop };
}
