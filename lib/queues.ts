import { Duration, Stack } from 'aws-cdk-lib';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import type { Bucket, CfnBucket } from 'aws-cdk-lib/aws-s3';
import { Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { LIMITS } from '../core/contract/limits';
import { UPLOAD_PREFIX } from '../core/wiring/bucket-layout';
import { type GuardQueueName, QUEUE_NAMES, type QueueName } from '../core/wiring/messages';
import type { Alarms } from './alarms';

/** Only S3 sends to `uploads`, so no function is told its address. */
type ServiceQueueName = QueueName | 'uploads';
export type AnyQueueName = ServiceQueueName | GuardQueueName;

const SCANNER_SECONDS = LIMITS.scannerTimeoutSeconds;

/** The timeout of the function behind each queue. */
export const CONSUMER_SECONDS: Record<AnyQueueName, number> = {
  direct: SCANNER_SECONDS,
  bulk: SCANNER_SECONDS,
  rescan: SCANNER_SECONDS,
  fetch: LIMITS.downloadSeconds + 30,
  webhook: 60,
  uploads: 30,
  guard: 30,
  objects: LIMITS.objectScannerTimeoutSeconds,
  backfill: LIMITS.objectScannerTimeoutSeconds,
};

/** How old a queue's oldest message may get. One that a crashed function held comes back after its visibility timeout. */
const MAX_WAIT_MINUTES: Record<AnyQueueName, number | undefined> = {
  // No scan waits for this queue: the sweeper finds an upload without its event.
  uploads: undefined,
  direct: 10,
  bulk: 30,
  rescan: 360,
  fetch: 30,
  webhook: 30,
  guard: 10,
  objects: 30,
  backfill: 360,
};

const SECURED = { encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true };

export type WorkQueues = Record<ServiceQueueName, Queue> & Partial<Record<GuardQueueName, Queue>>;

export function createQueue(
  scope: Construct,
  name: AnyQueueName,
  { alarms, deadLetters }: { alarms: Alarms; deadLetters: Queue },
): Queue {
  // S3's event is all that tells of a new object until its scan is stored, so it has to outlast an outage.
  const isOnlyCopy = name === 'guard';
  const queue = new Queue(scope, `${name}-queue`, {
    ...SECURED,
    visibilityTimeout: Duration.seconds(CONSUMER_SECONDS[name] + 30),
    retentionPeriod: isOnlyCopy ? Duration.days(7) : undefined,
    // Generous, because a receive that Lambda throttles counts too.
    deadLetterQueue: { queue: deadLetters, maxReceiveCount: isOnlyCopy ? 1000 : 10 },
  });
  const minutes = MAX_WAIT_MINUTES[name];
  if (minutes === undefined) return queue;
  alarms.add(`queue-age-${name}`, {
    meaning: `A message has been in the ${name} queue for ${minutes} minutes.`,
    section: 'queue-age',
    metric: queue.metricApproximateAgeOfOldestMessage(),
    threshold: minutes * 60,
  });
  return queue;
}

/** The queues share one place for dead letters: they are only hints, and one alarm costs less than six. */
export function createQueues(scope: Construct, alarms: Alarms): { queues: WorkQueues; deadLetters: Queue } {
  const deadLetters = new Queue(scope, 'DeadLetters', { ...SECURED, retentionPeriod: Duration.days(14) });
  alarms.add('dead-letters', {
    meaning: 'A queue message failed ten times.',
    metric: deadLetters.metricApproximateNumberOfMessagesVisible(),
    threshold: 1,
  });

  const queues = Object.fromEntries(
    [...QUEUE_NAMES, 'uploads' as const].map((name) => [
      name,
      createQueue(scope, name, { alarms, deadLetters }),
    ]),
  ) as WorkQueues;
  return { queues, deadLetters };
}

/** Set on the bucket itself: `addEventNotification` would deploy a function of CDK's own to do it. */
export function reportUploads(bucket: Bucket, queue: Queue): void {
  const { policyDependable } = queue.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal('s3.amazonaws.com')],
      actions: ['sqs:SendMessage'],
      resources: [queue.queueArn],
      // Naming the bucket would be a cycle, since S3 checks this policy while it creates the bucket.
      conditions: { StringEquals: { 'aws:SourceAccount': Stack.of(queue).account } },
    }),
  );
  const resource = bucket.node.defaultChild as CfnBucket;
  if (policyDependable) resource.node.addDependency(policyDependable);
  resource.notificationConfiguration = {
    queueConfigurations: [
      {
        event: 's3:ObjectCreated:*',
        queue: queue.queueArn,
        filter: { s3Key: { rules: [{ name: 'prefix', value: UPLOAD_PREFIX }] } },
      },
    ],
  };
}
