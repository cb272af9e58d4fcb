import { Duration } from 'aws-cdk-lib';
import { Stats } from 'aws-cdk-lib/aws-cloudwatch';
import type { RecursiveLoop } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import {
  FILE_PREFIX,
  MANIFEST_KEY,
  OUTPUT_PREFIX,
  outputKey,
  PREVIEW_FILE,
  SETS_PREFIX,
  UPLOAD_PREFIX,
} from '../core/wiring/bucket-layout';
import type { scannerEnvironment, Variables } from '../core/wiring/environment';
import { KEEP_WARM_EVENT } from '../core/wiring/messages';
import { KEY_PREFIXES } from '../core/wiring/table-layout';
import { CONSUMER_SECONDS } from './queues';
import { ServiceFunction } from './service-function';
import { usesTextModel } from './settings';
import {
  contentVariables,
  definitionsVariables,
  engineVariables,
  patternVariables,
  type SharedResources,
  scanVariables,
} from './shared-resources';
import { allowComprehend, allowTextCalls } from './text';

/** The most that a new account allows. */
export const CLAMAV_MEMORY_MB = 3008;

type ScannerQueue = 'direct' | 'bulk' | 'rescan';

interface ObjectScannerProps {
  queueVariables: Record<string, string>;
  rolePath: string;
  recursiveLoop: RecursiveLoop;
}

/** A scanner parses hostile files. So it gets no right on the accounts table, and none to list files or scans. */
function createScanner(
  scope: Construct,
  shared: SharedResources,
  queue: ScannerQueue | 'objects',
  { queueVariables, ...rest }: Partial<ObjectScannerProps> = {},
): ServiceFunction {
  const { storage, layers } = shared;
  const scanner = new ServiceFunction<Variables<typeof scannerEnvironment>>(
    scope,
    `scanner-${queue}`,
    shared,
    {
      bundle: 'scanner',
      environment: {
        ...scanVariables(shared),
        ...definitionsVariables(shared),
        ...contentVariables(shared),
        ...patternVariables(shared),
        ...engineVariables(shared),
        ...queueVariables,
        CLAMAV_ROOT: layers.clamavRoot,
        LIGHT_FILES_ONLY: queue === 'direct' ? 'true' : undefined,
      },
      layers: queue === 'rescan' ? layers.clamav : [...layers.clamav, ...layers.image],
      memoryMb: CLAMAV_MEMORY_MB,
      diskMb: queue === 'objects' ? 10_240 : 4096,
      ...rest,
      timeoutSeconds: CONSUMER_SECONDS[queue],
    },
  );
  scanner.consume(queue, { batchSize: 1 });
  const records = queue === 'rescan' ? [KEY_PREFIXES.file] : [KEY_PREFIXES.scan, KEY_PREFIXES.file];
  scanner.allowItems(storage.scansTable, ['GetItem', 'PutItem'], records);
  if (queue !== 'objects') scanner.allowObjects(storage.filesBucket, ['GetObject'], `${FILE_PREFIX}*`);
  if (queue === 'direct' || queue === 'bulk')
    scanner.allowObjects(storage.filesBucket, ['PutObject'], `${OUTPUT_PREFIX}*`);
  scanner.allowObjects(storage.definitionsBucket, ['GetObject'], MANIFEST_KEY);
  scanner.allowObjects(storage.definitionsBucket, ['GetObject'], `${SETS_PREFIX}*`);
  scanner.allowMissingObjects(storage.definitionsBucket);
  return scanner;
}

/** The sweeper revises the scans of a file that a rescan has news of. */
function allowRevising(scanner: ServiceFunction, sweeper: ServiceFunction): void {
  scanner.allowInvoking(sweeper);
  scanner.addVariables({ SWEEPER_FUNCTION: sweeper.lambda.functionName });
}

function allowContentEngines(scanner: ServiceFunction, shared: SharedResources): void {
  // This call has no resource to name.
  if (shared.settings.imageEngine === 'aws') scanner.allow(['rekognition:DetectModerationLabels'], ['*']);
  allowComprehend(scanner, shared);
  if (usesTextModel(shared.settings)) allowTextCalls(scanner, shared);
}

function createUploadScanner(
  scope: Construct,
  shared: SharedResources,
  queue: 'direct' | 'bulk',
): ServiceFunction {
  const scanner = createScanner(scope, shared, queue);
  scanner.allowSending('webhook', queue);
  scanner.allowObjects(shared.storage.filesBucket, ['DeleteObject'], `${FILE_PREFIX}*`);
  allowContentEngines(scanner, shared);
  return scanner;
}

/** Each of its two queues has pollers of its own, so a new object never waits behind a backfill or a rescan. */
export function createObjectScanner(
  scope: Construct,
  shared: SharedResources,
  sweeper: ServiceFunction,
  props: ObjectScannerProps,
): ServiceFunction {
  const scanner = createScanner(scope, shared, 'objects', props);
  scanner.consume('backfill', { batchSize: 1 }, 'Backfill');
  scanner.allowSending('guard', 'objects', 'backfill');
  scanner.allowObjects(shared.storage.filesBucket, ['PutObject'], outputKey('*', PREVIEW_FILE));
  allowRevising(scanner, sweeper);
  allowContentEngines(scanner, shared);
  return scanner;
}

function watchEngines({ alarms, settings }: SharedResources): void {
  alarms.add('engine-failures', {
    meaning: 'A scan ended without an answer from an engine, after its retries.',
    metric: alarms.metric('EngineFailures'),
    threshold: 1,
  });
  if (settings.imageEngine !== 'aws' && settings.textEngine !== 'aws') return;
  alarms.add('daily-spend', {
    meaning: `Rekognition and Comprehend have cost $${settings.dailySpendAlarmDollars} in a day.`,
    metric: alarms.metric('PaidAnalysisDollars', Stats.SUM, Duration.days(1)),
    threshold: settings.dailySpendAlarmDollars,
  });
}

export function createScanners(
  scope: Construct,
  shared: SharedResources,
  sweeper: ServiceFunction,
): Record<ScannerQueue, ServiceFunction> {
  const { filesBucket } = shared.storage;

  const direct = createUploadScanner(scope, shared, 'direct');
  direct.allowSending('bulk');
  const warmCount = Number(shared.settings.keepWarm);
  const ping = warmCount > 1 ? { ...KEEP_WARM_EVENT, holdMs: 1000 } : KEEP_WARM_EVENT;
  if (warmCount > 0) direct.runEvery(Duration.minutes(5), ping, warmCount);

  const bulk = createUploadScanner(scope, shared, 'bulk');
  bulk.allowObjects(filesBucket, ['GetObject', 'DeleteObject'], `${UPLOAD_PREFIX}*`);
  bulk.allowObjects(filesBucket, ['PutObject'], `${FILE_PREFIX}*`);

  const rescan = createScanner(scope, shared, 'rescan');
  allowRevising(rescan, sweeper);

  watchEngines(shared);
  return { direct, bulk, rescan };
}
