// Runs the integration tests against the S3, SQS and DynamoDB at AWS_ENDPOINT_URL. Arguments go to jest.
import { spawnSync } from 'node:child_process';
import { findEndpoint } from '../../support/find-endpoint';

const address = process.env.AWS_ENDPOINT_URL || 'http://127.0.0.1:4566';
findEndpoint(address).then(
  (endpoint) => {
    const args = ['--no-install', 'jest', ...process.argv.slice(2), '--roots', 'test/integration'];
    // The tests overwrite AWS_ENDPOINT_URL, so that no stray call leaves the machine.
    const env = { ...process.env, SCANGATE_TEST_AWS_ENDPOINT: endpoint };
    process.exitCode = spawnSync('npx', args, { env, stdio: 'inherit' }).status ?? 1;
  },
  () => {
    console.error(
      `Nothing answers at ${address}. Set AWS_ENDPOINT_URL, or start LocalStack:\n  docker compose -f test/slow/localstack/compose.yaml up --wait`,
    );
    process.exitCode = 1;
  },
);
