import type { Queue } from 'aws-cdk-lib/aws-sqs';
import type { scanEnvironment, Variables } from '../core/wiring/environment';
import { pack } from '../core/wiring/packed';
import type { Alarms } from './alarms';
import { customPatterns } from './custom-patterns';
import type { Layers } from './layers';
import type { WorkQueues } from './queues';
import type { ServiceFunction } from './service-function';
import { contentSettings, type Settings } from './settings';
import type { Storage } from './storage';

/** What the functions of one ScanService share. */
export interface SharedResources {
  /** Unique in the account and region: the `service` of its logs and metrics. */
  serviceName: string;
  settings: Settings;
  packedPolicies: string | undefined;
  storage: Storage;
  queues: WorkQueues;
  deadLetters: Queue;
  layers: Layers;
  alarms: Alarms;
  /** Absent where text analysis is off. */
  text?: ServiceFunction;
}

export function scanVariables({
  storage,
  queues,
  settings,
}: SharedResources): Variables<typeof scanEnvironment> {
  return {
    SCANS_TABLE: storage.scansTable.tableName,
    FILES_BUCKET: storage.filesBucket.bucketName,
    DIRECT_QUEUE_URL: queues.direct.queueUrl,
    BULK_QUEUE_URL: queues.bulk.queueUrl,
    RESCAN_QUEUE_URL: queues.rescan.queueUrl,
    FETCH_QUEUE_URL: queues.fetch.queueUrl,
    WEBHOOK_QUEUE_URL: queues.webhook.queueUrl,
    FILE_RETENTION_HOURS: String(settings.fileRetentionHours),
    HELD_DAYS: String(settings.reviewRetentionDays),
    RESULT_RETENTION_DAYS: String(settings.resultRetentionDays),
  };
}

export const accountVariables = ({ storage }: SharedResources) => ({
  ACCOUNTS_TABLE: storage.accountsTable.tableName,
});

export const definitionsVariables = ({ storage, settings }: SharedResources) => ({
  DEFINITIONS_BUCKET: storage.definitionsBucket.bucketName,
  MAX_DEFINITIONS_AGE_DAYS: String(settings.maxDefinitionsAgeDays),
});

export const engineVariables = ({ layers }: SharedResources) => ({ ENGINE_VERSION: layers.engineVersion });

export function patternVariables({ settings }: SharedResources): Record<string, string> {
  const patterns = customPatterns(settings);
  return patterns.length > 0 ? { CUSTOM_PATTERNS: pack(patterns) } : {};
}

export const contentVariables = ({ settings }: SharedResources) => ({
  CONTENT_SETTINGS: JSON.stringify(contentSettings(settings)),
});
