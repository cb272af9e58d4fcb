import { Duration } from 'aws-cdk-lib';
import { TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import type { Construct } from 'constructs';
import { FILE_PREFIX, MANIFEST_KEY, OUTPUT_PREFIX, UPLOAD_PREFIX } from '../core/wiring/bucket-layout';
import type { sweeperEnvironment, Variables } from '../core/wiring/environment';
import { QUEUE_NAMES } from '../core/wiring/messages';
import { DUE_INDEX, KEY_PREFIXES, LIST_INDEX } from '../core/wiring/table-layout';
import { ServiceFunction } from './service-function';
import {
  accountVariables,
  definitionsVariables,
  type SharedResources,
  scanVariables,
} from './shared-resources';

export function createSweeper(scope: Construct, shared: SharedResources): ServiceFunction {
  const { scansTable, accountsTable, filesBucket, definitionsBucket } = shared.storage;
  const sweeper = new ServiceFunction<Variables<typeof sweeperEnvironment>>(scope, 'sweeper', shared, {
    environment: { ...scanVariables(shared), ...accountVariables(shared), ...definitionsVariables(shared) },
    memoryMb: 1024,
    timeoutSeconds: 120,
  });
  sweeper.runEvery(Duration.minutes(1));
  sweeper.allowIndex(DUE_INDEX.name);
  sweeper.allowIndex(LIST_INDEX.name);
  sweeper.allowIndex(LIST_INDEX.name, 'Scan');
  sweeper.allowItems(
    scansTable,
    ['GetItem', 'PutItem', 'DeleteItem', 'Query'],
    [KEY_PREFIXES.scan, KEY_PREFIXES.file],
  );
  sweeper.allowItems(accountsTable, ['UpdateItem'], [KEY_PREFIXES.usage]);
  sweeper.allowObjects(filesBucket, ['DeleteObject'], `${FILE_PREFIX}*`);
  sweeper.allowObjects(filesBucket, ['DeleteObject'], `${OUTPUT_PREFIX}*`);
  sweeper.allowObjects(filesBucket, ['GetObject', 'DeleteObject'], `${UPLOAD_PREFIX}*`);
  sweeper.allowMissingObjects(filesBucket);
  sweeper.allowObjects(definitionsBucket, ['GetObject'], MANIFEST_KEY);
  sweeper.allowMissingObjects(definitionsBucket);
  sweeper.allowSending(...QUEUE_NAMES);
  sweeper.allow(
    ['sqs:GetQueueAttributes'],
    QUEUE_NAMES.map((name) => shared.queues[name].queueArn),
  );

  const period = Duration.minutes(15);
  shared.alarms.add('sweeper-failing', {
    meaning: 'The sweeper keeps failing, so overdue work is not queued again and files are not deleted.',
    metric: sweeper.lambda.metricErrors({ period }),
    threshold: 5,
    // It runs every minute, so silence means that it does not run.
    treatMissingData: TreatMissingData.BREACHING,
  });
  return sweeper;
}
