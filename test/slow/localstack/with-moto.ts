// Proves `npm run test:localstack` where there is no Docker, with moto's server in LocalStack's place.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { startMoto } from '../../support/moto';

/** `npm test` has run them all, and moto is slow. So without arguments only this one runs. */
const SUITES = ['url-scans.test'];

async function main(): Promise<void> {
  const moto = await startMoto();
  void moto.ended.then(() => {
    console.error('moto has stopped.');
    process.exit(1);
  });

  const suites = process.argv.length > 2 ? process.argv.slice(2) : SUITES;
  const tests = spawn('npm', ['run', 'test:localstack', '--', '--runInBand', ...suites], {
    env: { ...process.env, AWS_ENDPOINT_URL: moto.url },
    stdio: 'inherit',
  });
  const [code] = await once(tests, 'exit');

  console.log('Requests that moto answered:', moto.counts);
  // Tests that fell back to the built-in emulators would pass without it.
  const wasUsed = moto.counts.AmazonSQS > 0 && moto.counts.DynamoDB > 0;
  process.exit(code === 0 && wasUsed ? 0 : 1);
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
