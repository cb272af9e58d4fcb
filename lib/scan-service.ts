import { CfnOutput, Lazy, Names, Stack, Token } from 'aws-cdk-lib';
import type { RestApi } from 'aws-cdk-lib/aws-apigateway';
import { Bucket, type IBucket } from 'aws-cdk-lib/aws-s3';
import type { Topic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import type { operatorResources, Variables } from '../core/wiring/environment';
import { RESOURCES_OUTPUT_DESCRIPTION } from '../core/wiring/template-labels';
import { Alarms } from './alarms';
import { createApi } from './api';
import { concurrencyVariables } from './concurrency';
import { createDashboard } from './dashboard';
import { createDefinitions } from './definitions';
import { createFetcher } from './fetcher';
import { Guards } from './guard';
import { keepNotificationsOnRemoval } from './guard/bucket-events';
import type { GuardOptions } from './guard/props';
import { createIntake } from './intake';
import { createLayers } from './layers';
import { createMonitoring, monitorGuards } from './monitoring';
import { packedPolicies } from './policies';
import type { ScanServiceProps } from './props';
import { PropsError } from './props-error';
import { createQueues } from './queues';
import { createScanners } from './scanner';
import { resolveSettings } from './settings';
import {
  accountVariables,
  contentVariables,
  definitionsVariables,
  type SharedResources,
  scanVariables,
} from './shared-resources';
import { Storage } from './storage';
import { createSweeper } from './sweeper';
import { createText } from './text';
import { createWebhook } from './webhook';

/** The whole scanning service. Its tables and buckets are retained when it is removed. */
export class ScanService extends Construct {
  /** For adding a custom domain or a firewall. */
  readonly api: RestApi;
  /** The address that `/v1` is under, with no slash at its end. */
  readonly baseUrl: string;
  /** Holds uploads while they are scanned and retained. */
  readonly filesBucket: Bucket;
  /** Holds the ClamAV definitions. */
  readonly definitionsBucket: Bucket;
  /** Is sent every alarm. */
  readonly alarmTopic: Topic;

  private guards: Guards | undefined;
  private readonly createGuards: () => Guards;
  private readonly describeGuards: (variables: object) => void;

  constructor(scope: Construct, id: string, props: ScanServiceProps = {}) {
    super(scope, id);
    const settings = resolveSettings(props);
    const serviceName = Names.uniqueResourceName(this, {
      maxLength: 100,
      separator: '-',
      allowedSpecialCharacters: '-',
    });
    const alarms = new Alarms(this, serviceName, settings.alarmEmail);
    const base: SharedResources = {
      serviceName,
      alarms,
      settings,
      packedPolicies: packedPolicies(settings),
      storage: new Storage(this, 'Storage', settings),
      ...createQueues(this, alarms),
      layers: createLayers(this, settings),
    };

    const { text, modelUpdater } = createText(this, base);
    const shared = { ...base, text };
    const { restApi, api } = createApi(this, shared);
    const sweeper = createSweeper(this, shared);
    const scanners = createScanners(this, shared, sweeper);
    const dashboard = createDashboard(this, shared, restApi);
    createIntake(this, shared);
    createFetcher(this, shared);
    createWebhook(this, shared);
    const definitions = createDefinitions(this, shared);
    const monitoring = createMonitoring(this, shared, restApi, scanners);
    this.createGuards = () => {
      const guards = new Guards(this, shared, sweeper, [api, dashboard]);
      monitorGuards(monitoring, shared, guards.resources);
      return guards;
    };

    const stack = Stack.of(this);
    this.api = restApi;
    this.baseUrl = `https://${restApi.restApiId}.execute-api.${stack.region}.${stack.urlSuffix}/${restApi.deploymentStage.stageName}`;
    this.filesBucket = shared.storage.filesBucket;
    this.definitionsBucket = shared.storage.definitionsBucket;
    this.alarmTopic = alarms.topic;

    const resources: Variables<typeof operatorResources> = {
      ...scanVariables(shared),
      ...accountVariables(shared),
      ...definitionsVariables(shared),
      ...contentVariables(shared),
      ...concurrencyVariables(shared),
      DEAD_LETTER_QUEUE_URL: shared.deadLetters.queueUrl,
      BASE_URL: this.baseUrl,
      DEFINITIONS_FUNCTION: definitions.lambda.functionName,
      TEXT_FUNCTION: text?.lambda.functionName,
      MODEL_FUNCTION: modelUpdater?.lambda.functionName,
    };
    new CfnOutput(this, 'BaseUrl', { description: 'The address of the API', value: this.baseUrl });
    new CfnOutput(this, 'AlarmTopic', { description: 'Is sent every alarm', value: alarms.topic.topicArn });
    const output = new CfnOutput(this, 'Resources', {
      description: RESOURCES_OUTPUT_DESCRIPTION,
      value: stack.toJsonString(resources),
    });
    this.describeGuards = (variables) => {
      output.value = stack.toJsonString({ ...resources, ...variables });
    };
    const isAlone = () => stack.node.findAll().filter((child) => child instanceof ScanService).length === 1;
    const instance = Lazy.string({ produce: () => (isAlone() ? '' : `/${output.logicalId}`) });
    new CfnOutput(this, 'FirstKey', {
      description: 'Run this to make a first API key',
      value: `npx scangate account create --stack ${stack.stackName}${instance} --region ${stack.region} --name first --plan pro`,
    });

    for (const { bucketName, ...options } of settings.guardedBuckets) {
      const bucket = this.importBucket(bucketName);
      this.guardBucket(bucket, options);
      keepNotificationsOnRemoval(bucket);
    }
  }

  /** Scans each new object version in the bucket where it lies, tags it with the decision, and sends an event. */
  guardBucket(bucket: IBucket, options: GuardOptions = {}): void {
    if (typeof bucket?.bucketName !== 'string')
      throw new PropsError(
        'guardBucket takes a bucket. For a name, use Bucket.fromBucketName(scope, id, name).',
      );
    this.guards ??= this.createGuards();
    this.describeGuards(this.guards.add(bucket, options));
  }

  private importBucket(bucketName: string): IBucket {
    const id = `bucket-${Token.isUnresolved(bucketName) ? this.node.children.length : bucketName}`;
    return (this.node.tryFindChild(id) as IBucket | undefined) ?? Bucket.fromBucketName(this, id, bucketName);
  }
}
