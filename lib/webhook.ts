import { RecursiveLoop } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import type { Variables, webhookEnvironment } from '../core/wiring/environment';
import { KEY_PREFIXES } from '../core/wiring/table-layout';
import { CONSUMER_SECONDS } from './queues';
import { ServiceFunction } from './service-function';
import { accountVariables, type SharedResources, scanVariables } from './shared-resources';

export function createWebhook(scope: Construct, shared: SharedResources): ServiceFunction {
  const webhook = new ServiceFunction<Variables<typeof webhookEnvironment>>(scope, 'webhook', shared, {
    environment: {
      ...scanVariables(shared),
      ...accountVariables(shared),
      WEBHOOK_DELAYS_SECONDS: shared.settings.webhookDelaysSeconds.join(','),
    },
    memoryMb: 256,
    timeoutSeconds: CONSUMER_SECONDS.webhook,
    // Retries of different scans share a batch, so Lambda could take them for one endless chain and drop them.
    // The record bounds each event's attempts.
    recursiveLoop: RecursiveLoop.ALLOW,
  });
  // A batch is delivered side by side, so a silent receiver keeps no other message in it waiting.
  webhook.consume('webhook', { batchSize: 10 });
  webhook.allowItems(shared.storage.scansTable, ['GetItem', 'PutItem'], [KEY_PREFIXES.scan]);
  webhook.allowItems(shared.storage.accountsTable, ['GetItem'], [KEY_PREFIXES.account]);
  webhook.allowSending('webhook');
  return webhook;
}
