import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  CloudFormationClient,
  DescribeStacksCommand,
  paginateListStackResources,
} from '@aws-sdk/client-cloudformation';
import { ListTablesCommand } from '@aws-sdk/client-dynamodb';
import {
  InvokeCommand,
  LambdaClient,
  paginateListFunctions,
  UpdateFunctionConfigurationCommand,
  waitUntilFunctionUpdatedV2,
} from '@aws-sdk/client-lambda';
import { ListBucketsCommand } from '@aws-sdk/client-s3';
import { createClients } from '../../core/services';
import { packageRoot } from '../../layers/locations';
import { run } from '../support/run';
import { writeMarkerSignature } from '../support/signatures';

const endpoint = process.env.SCANGATE_TEST_AWS_ENDPOINT;
if (!endpoint) throw new Error('Run these tests with "npm run test:deploy".');
Object.assign(process.env, {
  AWS_ENDPOINT_URL: endpoint,
  AWS_ENDPOINT_URL_S3: endpoint,
  CDK_S3_FORCE_PATH_STYLE: 'true',
});

export const cloudFormation = new CloudFormationClient();
const lambda = new LambdaClient();
export const clients = createClients();

/** The function's answer. Rejects with its error. */
export async function invoke(FunctionName, event) {
  const { Payload, FunctionError } = await lambda.send(
    new InvokeCommand({ FunctionName, Payload: JSON.stringify(event) }),
  );
  if (FunctionError) throw new Error(Payload.transformToString());
  return JSON.parse(Payload.transformToString());
}

/** Undefined where there is no such stack. */
export const statusOf = (StackName) =>
  cloudFormation.send(new DescribeStacksCommand({ StackName })).then(
    ({ Stacks }) => Stacks[0].StackStatus,
    (error) => (error.name === 'ValidationError' ? undefined : Promise.reject(error)),
  );

/**
 * A stack for one test file, and the commands that a user runs on it. `checkout` is where they run, and
 * `app` is a CDK app in place of the checkout's own.
 */
export function useDeployment({ checkout = packageRoot, app = undefined } = {}) {
  // Somebody's own emulator may hold a stack named Scangate.
  const stackName = `ScangateTest${randomBytes(3).toString('hex')}`;
  const dir = mkdtempSync(join(tmpdir(), 'scangate-deployment-'));
  const signaturesDir = join(dir, 'signatures');
  writeMarkerSignature(signaturesDir);

  function cdk(args, context = {}) {
    const contextArguments = Object.entries({ stackName, ...context }).flatMap(([name, value]) => [
      '--context',
      `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`,
    ]);
    const options = ['--output', join(dir, 'cdk.out'), ...(app ? ['--app', `node "${app}"`] : [])];
    return run('npx', ['--no-install', 'cdk', ...args, ...options, ...contextArguments], {
      cwd: deployment.checkout,
      env: { CDK_HOME: dir },
    });
  }

  /** By logical id. */
  async function physicalIds(type = undefined) {
    const ids = {};
    for await (const page of paginateListStackResources({ client: cloudFormation }, { StackName: stackName }))
      for (const { ResourceType, LogicalResourceId, PhysicalResourceId } of page.StackResourceSummaries)
        if (ResourceType === (type ?? ResourceType)) ids[LogicalResourceId] = PhysicalResourceId;
    return ids;
  }

  /** The configuration of a function, by its name in `lambdas/` or, for a scanner, such as `scanner-bulk`. */
  async function functionOf(name) {
    for await (const { Functions } of paginateListFunctions({ client: lambda }, {}))
      for (const found of Functions)
        if (found.FunctionName.startsWith(stackName) && found.Description === `Scangate ${name}`)
          return found;
    throw new Error(`The stack has no function ${name}.`);
  }

  const deployment = {
    checkout,
    stackName,
    signaturesDir,
    physicalIds,
    functionOf,
    /** Once for each emulator, as for each account and region. */
    bootstrap: async () => (await statusOf('CDKToolkit')) ?? cdk(['bootstrap']),
    deploy: (context = {}) =>
      cdk(['deploy', '--require-approval', 'never', '--progress', 'errors-only'], context),
    destroy: () => cdk(['destroy', '--force']),
    /** Runs an operator's command, which has to succeed, and returns what it printed as JSON. */
    async scangate(...args) {
      const command = ['dist/bin/scangate.js', ...args, '--stack', stackName, '--json'];
      return JSON.parse((await run(process.execPath, command, { cwd: deployment.checkout })).stdout);
    },
    /** The status of each of `doctor`'s checks. */
    async doctor() {
      const results = await deployment.scangate('doctor');
      return Object.fromEntries(results.map(({ check, status }) => [check, status]));
    },
    /** The names of the tables and buckets that the stack made and that still exist. */
    async storage() {
      const { TableNames } = await clients.dynamo.send(new ListTablesCommand({}));
      const { Buckets = [] } = await clients.s3.send(new ListBucketsCommand({}));
      return [...TableNames, ...Buckets.map(({ Name }) => Name)].filter((name) =>
        name.toLowerCase().startsWith(stackName.toLowerCase()),
      );
    },
    /** Points functions at the tests' own servers, for which the construct has no prop. */
    async addVariables(names, variables) {
      for (const name of names) {
        const { FunctionName, Environment } = await functionOf(name);
        Object.assign(Environment.Variables, variables);
        await lambda.send(new UpdateFunctionConfigurationCommand({ FunctionName, Environment }));
        await waitUntilFunctionUpdatedV2({ client: lambda, maxWaitTime: 120 }, { FunctionName });
      }
    },
  };

  afterAll(async () => {
    if (await statusOf(stackName)) await deployment.destroy();
    rmSync(dir, { recursive: true, force: true });
  });
  return deployment;
}
