import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connectOperator } from '../../cli/operator';
import { createAccount } from '../../core/accounts/manage-accounts';
import { packageRoot } from '../../layers/locations';
import { startLocalService } from '../../local/local-service';
import { startAwsProxy } from './aws-proxy';
import { callerOf } from './caller';
import { recordCall, recordUploadUrls } from './record-calls';

export const CLI = join(packageRoot, 'dist/bin/scangate.js');

/** Runs the built command line, and answers with `{ code, stdout, stderr }`. */
export function runCli(args, options = {}) {
  return new Promise((resolve) => {
    execFile(process.execPath, [CLI, ...args], { env: process.env, ...options }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

/**
 * The whole local service on a folder of its own. It takes the local run's options, and `signatures`: a
 * function that fills a watched definitions folder. `operator` holds the stores, for what a caller cannot see.
 */
export async function startService({ signatures = undefined, ...options } = {}) {
  const root = mkdtempSync(join(tmpdir(), 'scangate-test-'));
  const dataDir = join(root, 'data');
  const definitionsDir = signatures && join(root, 'definitions');
  if (definitionsDir) {
    mkdirSync(definitionsDir);
    signatures(definitionsDir);
  }
  const warnings = [];
  const aws = await startAwsProxy({ onCall: recordCall });
  const local = await startLocalService({
    port: 0,
    dataDir,
    definitionsDir,
    offline: true,
    // Set by `npm run test:localstack`.
    awsEndpoint: process.env.SCANGATE_TEST_AWS_ENDPOINT,
    warn: (sentence) => warnings.push(sentence),
    ...options,
    props: { keepWarm: false, textModel: false, ...options.props },
    environment: (...args) => ({
      ...aws.environment(...args),
      ...options.environment?.(...args),
    }),
  }).catch((error) => {
    aws.stop();
    rmSync(root, { recursive: true, force: true });
    throw error;
  });
  recordUploadUrls(local.pool);
  const operator = await connectOperator({ dataDir });

  return {
    ...local,
    dataDir,
    definitionsDir,
    warnings,
    operator,
    aws,
    api: callerOf(local.baseUrl, local.connection.api_key),
    async newAccount(plan = 'pro', name = 'Test') {
      const { account, apiKey } = await createAccount(operator, { name, plan });
      return { ...callerOf(local.baseUrl, apiKey), account };
    },
    cli: (...args) => runCli([...args, '--data-dir', dataDir]),
    sweep: () => local.pool.invoke('sweeper', {}),
    log: () => readFileSync(local.folder.logPath, 'utf8'),
    async stop() {
      for (const client of Object.values(operator.clients)) client.destroy();
      await local.stop();
      aws.stop();
      rmSync(root, { recursive: true, force: true });
    },
  };
}
