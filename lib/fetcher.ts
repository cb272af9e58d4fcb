import type { Construct } from 'constructs';
import { FILE_PREFIX } from '../core/wiring/bucket-layout';
import type { fetcherEnvironment, Variables } from '../core/wiring/environment';
import { KEY_PREFIXES } from '../core/wiring/table-layout';
import { CONSUMER_SECONDS } from './queues';
import { ServiceFunction } from './service-function';
import { type SharedResources, scanVariables } from './shared-resources';

export function createFetcher(scope: Construct, shared: SharedResources): ServiceFunction {
  const fetcher = new ServiceFunction<Variables<typeof fetcherEnvironment>>(scope, 'fetcher', shared, {
    environment: scanVariables(shared),
    memoryMb: 512,
    timeoutSeconds: CONSUMER_SECONDS.fetch,
  });
  fetcher.consume('fetch', { batchSize: 1 });
  fetcher.allowItems(shared.storage.scansTable, ['GetItem', 'PutItem'], [KEY_PREFIXES.scan]);
  fetcher.allowObjects(
    shared.storage.filesBucket,
    ['PutObject', 'AbortMultipartUpload', 'DeleteObject'],
    `${FILE_PREFIX}*`,
  );
  fetcher.allowSending('fetch', 'direct', 'bulk', 'webhook');
  return fetcher;
}
