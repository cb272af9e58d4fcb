import type { Construct } from 'constructs';
import { LIMITS } from '../core/contract/limits';
import { FILE_PREFIX, MANIFEST_KEY, OUTPUT_PREFIX, UPLOAD_PREFIX } from '../core/wiring/bucket-layout';
import type { apiEnvironment, Variables } from '../core/wiring/environment';
import { KEY_PREFIXES, LIST_INDEX } from '../core/wiring/table-layout';
import { ServiceFunction } from './service-function';
import {
  accountVariables,
  contentVariables,
  definitionsVariables,
  engineVariables,
  type SharedResources,
  scanVariables,
} from './shared-resources';

/** A function that serves the `/v1` routes, with the rights that they need apart from authentication. */
export function createApiFunction(scope: Construct, name: string, shared: SharedResources): ServiceFunction {
  const { scansTable, accountsTable, filesBucket, definitionsBucket } = shared.storage;
  const { scan, file, idempotency, account, usage, audit } = KEY_PREFIXES;
  const api = new ServiceFunction<Variables<typeof apiEnvironment>>(scope, name, shared, {
    environment: {
      ...scanVariables(shared),
      ...accountVariables(shared),
      ...definitionsVariables(shared),
      ...contentVariables(shared),
      ...engineVariables(shared),
      POLICIES: shared.packedPolicies,
    },
    // It is billed mostly for waiting, so it is small.
    memoryMb: 512,
    timeoutSeconds: LIMITS.gatewaySeconds,
  });
  api.allowItems(accountsTable, ['GetItem'], [account, usage]);
  api.allowItems(accountsTable, ['UpdateItem'], [usage]);
  api.allowItems(accountsTable, ['PutItem', 'Query'], [audit]);
  api.allowItems(scansTable, ['GetItem', 'PutItem'], [scan, file, idempotency]);
  api.allowItems(scansTable, ['Query', 'DeleteItem'], [scan, file]);
  api.allowItems(scansTable, ['BatchGetItem'], [scan]);
  api.allowIndex(LIST_INDEX.name);
  // An address to upload to or to download from carries the rights of the role that signed it.
  api.allowObjects(filesBucket, ['PutObject', 'GetObject', 'DeleteObject'], `${FILE_PREFIX}*`);
  api.allowObjects(filesBucket, ['GetObject', 'DeleteObject'], `${OUTPUT_PREFIX}*`);
  api.allowObjects(filesBucket, ['PutObject', 'GetObject', 'DeleteObject'], `${UPLOAD_PREFIX}*`);
  api.allowMissingObjects(filesBucket);
  api.allowObjects(definitionsBucket, ['GetObject'], MANIFEST_KEY);
  api.allowMissingObjects(definitionsBucket);
  api.allowSending('direct', 'bulk', 'fetch', 'webhook');
  return api;
}
