// The first process inside the isolation that `run.ts` sets up.
import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { runJest } from '../run-jest';
import { startMiniStack } from './start';

void startMiniStack(tmpdir()).then(({ url, certificatePath, logPath }) => {
  const trust = { NODE_EXTRA_CA_CERTS: certificatePath, AWS_CA_BUNDLE: certificatePath };
  const code = runJest(url, process.argv.slice(2), trust);
  const log = readFileSync(logPath, 'utf8');
  console.error([...new Set(log.match(/^IAM denied .*/gm))].join('\n'));
  if (code !== 0) console.error(`The end of MiniStack's log:\n${log.slice(-10_000)}`);
  process.exit(code);
});
