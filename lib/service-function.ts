import { join } from 'node:path';
import { Duration, RemovalPolicy, Size } from 'aws-cdk-lib';
import type { Table } from 'aws-cdk-lib/aws-dynamodb';
import { Rule, RuleTargetInput, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction as LambdaTarget } from 'aws-cdk-lib/aws-events-targets';
import { PolicyStatement, Role, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import {
  Architecture,
  type CfnFunction,
  type ILayerVersion,
  Function as LambdaFunction,
  type RecursiveLoop,
  Runtime,
} from 'aws-cdk-lib/aws-lambda';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { FUNCTION_NAME_KEY } from '../core/wiring/template-labels';
import { packageRoot } from '../layers/locations';
import { codeAsset } from './code-asset';
import { queueConcurrency } from './concurrency';
import { exemptFromNag } from './nag';
import type { AnyQueueName } from './queues';
import type { SharedResources } from './shared-resources';

export interface ServiceFunctionProps<Variables> {
  /** The folder under `lambdas/`, if it is not the function's own name. */
  bundle?: string;
  environment: Variables;
  memoryMb: number;
  timeoutSeconds: number;
  diskMb?: number;
  layers?: ILayerVersion[];
  recursiveLoop?: RecursiveLoop;
  /** Lets a policy in another stack name the role. */
  rolePath?: string;
}

type TableAction = 'GetItem' | 'BatchGetItem' | 'PutItem' | 'UpdateItem' | 'DeleteItem' | 'Query';
type ObjectAction = 'GetObject' | 'PutObject' | 'DeleteObject' | 'AbortMultipartUpload';

/** A function with a role and a log group of its own. It starts with no rights but to write its logs. */
export class ServiceFunction<
  Variables extends Record<string, string | undefined> = Record<string, string | undefined>,
> extends Construct {
  readonly lambda: LambdaFunction;
  readonly role: Role;
  readonly rolePath: string | undefined;

  constructor(
    scope: Construct,
    name: string,
    private readonly shared: SharedResources,
    props: ServiceFunctionProps<Variables>,
  ) {
    super(scope, name);
    const logGroup = new LogGroup(this, 'Logs', {
      retention: shared.settings.logRetentionDays,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    this.rolePath = props.rolePath;
    this.role = new Role(this, 'Role', {
      assumedBy: new ServicePrincipal('lambda.amazonaws.com'),
      path: props.rolePath,
    });
    logGroup.grantWrite(this.role);
    exemptFromNag(this.role, {
      IAM5: 'Object keys are made per scan or by content, and Rekognition and Comprehend have no resource to name.',
    });

    const variables = Object.entries(props.environment).flatMap(([key, value]) =>
      value === undefined ? [] : [[key, value]],
    );
    this.lambda = new LambdaFunction(this, 'Function', {
      description: `Scangate ${name}`,
      runtime: Runtime.NODEJS_24_X,
      architecture: Architecture.X86_64,
      code: codeAsset(join(packageRoot, 'dist/lambdas', props.bundle ?? name)),
      handler: 'index.handler',
      memorySize: props.memoryMb,
      timeout: Duration.seconds(props.timeoutSeconds),
      ephemeralStorageSize: props.diskMb ? Size.mebibytes(props.diskMb) : undefined,
      layers: props.layers,
      recursiveLoop: props.recursiveLoop,
      environment: { ...Object.fromEntries(variables), POWERTOOLS_SERVICE_NAME: shared.serviceName },
      role: this.role,
      logGroup,
    });
    (this.lambda.node.defaultChild as CfnFunction).addMetadata(FUNCTION_NAME_KEY, name);
    exemptFromNag(this.lambda, { L1: 'The runtime is the one that the bundles and layers are tested on.' });
  }

  addVariables(variables: Record<string, string>): void {
    for (const [key, value] of Object.entries(variables)) this.lambda.addEnvironment(key, value);
  }

  allow(actions: string[], resources: string[], conditions?: Record<string, unknown>): void {
    // Under one of CDK's feature flags, `addToRolePolicy` makes a policy that an event source does not wait for.
    this.role.addToPrincipalPolicy(new PolicyStatement({ actions, resources, conditions }));
  }

  /** Only on items whose partition key starts with one of the prefixes. */
  allowItems(table: Table, actions: TableAction[], prefixes: string[]): void {
    this.allow(
      actions.map((action) => `dynamodb:${action}`),
      [table.tableArn],
      {
        'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': prefixes.map((prefix) => `${prefix}*`) },
      },
    );
  }

  allowIndex(indexName: string, action: 'Query' | 'Scan' = 'Query'): void {
    this.allow([`dynamodb:${action}`], [`${this.shared.storage.scansTable.tableArn}/index/${indexName}`]);
  }

  allowObjects(bucket: IBucket, actions: ObjectAction[], keyPattern: string): void {
    this.allow(
      actions.map((action) => `s3:${action}`),
      [bucket.arnForObjects(keyPattern)],
    );
  }

  /** Without the right to list a bucket, S3 answers 403 for a missing object, where it would say 404. */
  allowMissingObjects(bucket: IBucket): void {
    this.allow(['s3:ListBucket'], [bucket.bucketArn]);
  }

  private queueArn(name: AnyQueueName): string {
    const queue = this.shared.queues[name];
    if (!queue) throw new Error(`${this.node.id} was not given the ${name} queue`);
    return queue.queueArn;
  }

  allowSending(...names: AnyQueueName[]): void {
    this.allow(
      ['sqs:SendMessage'],
      names.map((name) => this.queueArn(name)),
    );
  }

  consume(name: AnyQueueName, { batchSize }: { batchSize: number }, id = 'Messages'): void {
    const queueArn = this.queueArn(name);
    this.allow(['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'], [queueArn]);
    this.lambda.addEventSourceMapping(id, {
      eventSourceArn: queueArn,
      reportBatchItemFailures: true,
      batchSize,
      maxConcurrency: queueConcurrency(this.shared.settings)[name],
    });
  }

  allowInvoking({ lambda }: ServiceFunction): void {
    this.allow(['lambda:InvokeFunction'], [lambda.functionArn]);
  }

  /** A run that is missed is not worth making up once the next one is due. */
  runEvery(interval: Duration, event: object = {}, callsAtOnce = 1): void {
    this.lambda.configureAsyncInvoke({ retryAttempts: 0, maxEventAge: interval });
    new Rule(this, 'Schedule', {
      schedule: Schedule.rate(interval),
      targets: Array.from(
        { length: callsAtOnce },
        () => new LambdaTarget(this.lambda, { event: RuleTargetInput.fromObject(event) }),
      ),
    });
  }
}
