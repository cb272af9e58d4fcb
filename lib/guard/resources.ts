import { Duration, Stack } from 'aws-cdk-lib';
import { Stats } from 'aws-cdk-lib/aws-cloudwatch';
import { PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { RecursiveLoop } from 'aws-cdk-lib/aws-lambda';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { EVENT_SOURCE, GUARD_ACCOUNT_ID } from '../../core/contract/guard';
import { LIMITS } from '../../core/contract/limits';
import { CHECK_EVENTS_EVENT, GUARD_QUEUE_NAMES, type GuardQueueName } from '../../core/wiring/messages';
import { KEY_PREFIXES } from '../../core/wiring/table-layout';
import { CONSUMER_SECONDS, createQueue } from '../queues';
import { createObjectScanner } from '../scanner';
import { ServiceFunction } from '../service-function';
import { accountVariables, type SharedResources, scanVariables } from '../shared-resources';

export type GuardResources = ReturnType<typeof createGuardResources>;

const EVENTS_CHECK_INTERVAL = Duration.minutes(5);

/** For each scanner at work: enough that none runs dry between two of the backfill's steps. */
const PENDING_PER_SCANNER = 10;

/** Their ids take 70 KB of the backfill's record. */
const MAX_PENDING = 2000;

/** One function feeds all scanners, and Lambda gives it processor time by its memory. It can use one core: 1,769 MB. */
const backfillMemoryMb = (scanners: number): number => Math.min(Math.max(50 * scanners, 512), 1769);

/** One statement for all rules, since a queue's policy holds only twenty. An event is a hint, which is checked with S3. */
function admitRules(queue: Queue): void {
  const rules = Stack.of(queue).formatArn({ service: 'events', resource: 'rule', resourceName: '*' });
  queue.addToResourcePolicy(
    new PolicyStatement({
      principals: [new ServicePrincipal('events.amazonaws.com')],
      actions: ['sqs:SendMessage'],
      resources: [queue.queueArn],
      conditions: { ArnLike: { 'aws:SourceArn': rules } },
    }),
  );
}

function watchGuard({ alarms }: SharedResources): void {
  alarms.add('objects-unread', {
    meaning: 'The scanner was denied a guarded object or its KMS key, and has blocked the object.',
    metric: alarms.metric('ObjectsUnread'),
    threshold: 1,
  });
  alarms.add('objects-untagged', {
    meaning: 'A guarded object was scanned, and could not be tagged.',
    metric: alarms.metric('ObjectsUntagged'),
    threshold: 1,
  });
  alarms.add('bucket-events-off', {
    meaning: 'A guarded bucket has stopped sending its events, so its new objects are not scanned.',
    metric: alarms.metric('BucketsWithoutEvents', Stats.MINIMUM, EVENTS_CHECK_INTERVAL),
    threshold: 1,
    // The first check can come before the deploy has turned the events on.
    evaluationPeriods: 3,
    datapointsToAlarm: 2,
  });
  alarms.add('guard-failing', {
    meaning: 'Tags, events or a backfill have been failing for 15 minutes.',
    metric: alarms.metric('GuardFailures'),
    threshold: 1,
    evaluationPeriods: 3,
    datapointsToAlarm: 2,
  });
}

/** What all of a service's guards share. The variables that describe the guards are added as each one is. */
export function createGuardResources(scope: Construct, service: SharedResources, sweeper: ServiceFunction) {
  const queues = Object.fromEntries(
    GUARD_QUEUE_NAMES.map((name) => [name, createQueue(scope, name, service)]),
  ) as Record<GuardQueueName, Queue>;
  admitRules(queues.guard);
  admitRules(service.deadLetters);
  const shared = { ...service, queues: { ...service.queues, ...queues } };
  const { scansTable, accountsTable } = shared.storage;
  const { scannerConcurrency } = shared.settings;
  const queueVariables = {
    GUARD_QUEUE_URL: queues.guard.queueUrl,
    OBJECTS_QUEUE_URL: queues.objects.queueUrl,
    BACKFILL_QUEUE_URL: queues.backfill.queueUrl,
  };
  const environment = { ...scanVariables(shared), ...queueVariables };
  const rolePath = (name: string) => `/scangate/${shared.serviceName}/${name}/`;

  // A batch mixes new objects with results, so Lambda could take steady work for one endless chain and drop it.
  // The records bound each object's attempts.
  const recursiveLoop = RecursiveLoop.ALLOW;
  const scanner = createObjectScanner(scope, shared, sweeper, {
    queueVariables,
    recursiveLoop,
    rolePath: rolePath('scanner'),
  });

  // It alone may tag, and it parses no file.
  const tagger = new ServiceFunction(scope, 'guard', shared, {
    environment: { ...environment, ...accountVariables(shared) },
    memoryMb: 256,
    timeoutSeconds: CONSUMER_SECONDS.guard,
    recursiveLoop,
    rolePath: rolePath('guard'),
  });
  tagger.consume('guard', { batchSize: 10 });
  tagger.runEvery(EVENTS_CHECK_INTERVAL, CHECK_EVENTS_EVENT);
  tagger.allowItems(scansTable, ['GetItem', 'PutItem'], [KEY_PREFIXES.scan, KEY_PREFIXES.object]);
  tagger.allowItems(accountsTable, ['GetItem', 'PutItem'], [KEY_PREFIXES.account + GUARD_ACCOUNT_ID]);
  tagger.allowSending(...GUARD_QUEUE_NAMES, 'webhook');
  const bus = Stack.of(scope).formatArn({
    service: 'events',
    resource: 'event-bus',
    resourceName: 'default',
  });
  tagger.allow(['events:PutEvents'], [bus], {
    'ForAllValues:StringEquals': { 'events:source': EVENT_SOURCE },
  });

  const maxPending = Math.min(PENDING_PER_SCANNER * scannerConcurrency, MAX_PENDING);
  const backfill = new ServiceFunction(scope, 'backfill', shared, {
    environment: { ...environment, BACKFILL_MAX_PENDING: String(maxPending) },
    memoryMb: backfillMemoryMb(scannerConcurrency),
    timeoutSeconds: LIMITS.backfillTimeoutSeconds,
  });
  backfill.runEvery(Duration.minutes(1));
  const { scan, object } = KEY_PREFIXES;
  backfill.allowItems(scansTable, ['GetItem', 'PutItem'], [scan, object, KEY_PREFIXES.backfill]);
  backfill.allowSending('guard', 'backfill');
  backfill.allow(['sqs:GetQueueAttributes'], [queues.objects.queueArn]);

  watchGuard(shared);
  return { queues, queueVariables, scanner, tagger, backfill };
}
