import type { Construct } from 'constructs';
import { UPLOAD_PREFIX } from '../core/wiring/bucket-layout';
import type { scanEnvironment, Variables } from '../core/wiring/environment';
import { KEY_PREFIXES } from '../core/wiring/table-layout';
import { CONSUMER_SECONDS, reportUploads } from './queues';
import { ServiceFunction } from './service-function';
import { type SharedResources, scanVariables } from './shared-resources';

/** Turns S3's events into messages of their accounts. It has to outrun the scanners, so that no backlog forms before it. */
export function createIntake(scope: Construct, shared: SharedResources): ServiceFunction {
  const { filesBucket, scansTable } = shared.storage;
  const intake = new ServiceFunction<Variables<typeof scanEnvironment>>(scope, 'intake', shared, {
    environment: scanVariables(shared),
    memoryMb: 512,
    timeoutSeconds: CONSUMER_SECONDS.uploads,
  });
  reportUploads(filesBucket, shared.queues.uploads);
  intake.consume('uploads', { batchSize: 10 });
  intake.allowItems(scansTable, ['GetItem', 'PutItem'], [KEY_PREFIXES.scan]);
  intake.allowObjects(filesBucket, ['DeleteObject'], `${UPLOAD_PREFIX}*`);
  intake.allowSending('bulk');
  return intake;
}
