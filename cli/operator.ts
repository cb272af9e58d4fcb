import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import type { AwsAccess } from '../core/aws/clients';
import { DefinitionsStore } from '../core/definitions/store';
import type { OverrideServices } from '../core/results/rescan-for-override';
import {
  type AccountServices,
  type Clients,
  createAccountServices,
  createClients,
  createScanServices,
} from '../core/services';
import { bucketObjects } from '../core/updaters/object-store';
import { type Environment, operatorResources } from '../core/wiring/environment';
import { RESOURCES_OUTPUT_DESCRIPTION } from '../core/wiring/template-labels';
import { DataFolder, DEFAULT_DATA_DIR } from '../local/data-folder';

export interface OperatorTarget {
  stack?: string;
  region?: string;
  dataDir?: string;
}

interface ServiceLocation {
  output: unknown;
  access: AwsAccess;
  /** For a Lambda client, which locally has an endpoint of its own. */
  lambdaAccess: AwsAccess;
  /** Set for the local service only. */
  folder?: DataFolder;
}

export interface Operator extends OverrideServices, AccountServices, Omit<ServiceLocation, 'output'> {
  resources: Environment<typeof operatorResources>;
  clients: Clients;
}

/** A stack with several services is named as `STACK/ID`, by the start of the construct's id. */
async function findDeployment(name: string, region: string | undefined): Promise<ServiceLocation> {
  const [StackName, instance = ''] = name.split('/');
  const access = region ? { region } : {};
  const { Stacks } = await new CloudFormationClient(access)
    .send(new DescribeStacksCommand({ StackName }))
    .catch((error: Error) => {
      throw new Error(
        `The stack ${StackName} could not be read (${error.message}). Check --stack, --region and your AWS credentials.`,
      );
    });
  const outputs = (Stacks?.[0]?.Outputs ?? []).filter(
    ({ Description, OutputKey }) =>
      Description === RESOURCES_OUTPUT_DESCRIPTION && OutputKey?.startsWith(instance),
  );
  if (outputs.length > 1) {
    const names = outputs.map(({ OutputKey }) => `${StackName}/${OutputKey}`);
    throw new Error(
      `The stack ${StackName} holds several services. Pass --stack with one of ${names.join(', ')}.`,
    );
  }
  if (!outputs[0]?.OutputValue) throw new Error(`The stack ${name} holds no deployed ScanService.`);
  return { output: JSON.parse(outputs[0].OutputValue), access, lambdaAccess: access };
}

async function findLocalService(dataDir: string): Promise<ServiceLocation> {
  const folder = new DataFolder(dataDir);
  const local = folder.read('operator.json');
  const answer =
    local &&
    (await fetch(local.lambdaEndpoint, { signal: AbortSignal.timeout(10_000) }).catch(() => undefined));
  if (!local || answer?.status !== 403) {
    throw new Error(
      `No local service is running on ${folder.dir}. Start one with "scangate serve", or pass --data-dir or --stack.`,
    );
  }
  return {
    output: local.resources,
    access: local.access,
    lambdaAccess: { ...local.access, endpoint: local.lambdaEndpoint },
    folder,
  };
}

export async function connectOperator({
  stack,
  region,
  dataDir = DEFAULT_DATA_DIR,
}: OperatorTarget): Promise<Operator> {
  const { output, ...location } = stack
    ? await findDeployment(stack, region)
    : await findLocalService(dataDir);
  const resources = operatorResources.parse(output);
  const clients = createClients(location.access);
  return {
    ...createScanServices(resources, clients),
    ...createAccountServices(resources, clients),
    ...location,
    definitions: new DefinitionsStore(bucketObjects(clients.s3, resources.DEFINITIONS_BUCKET)),
    maxDefinitionsAgeDays: resources.MAX_DEFINITIONS_AGE_DAYS,
    resources,
    clients,
  };
}
