import { KeyStore } from './accounts/key-store';
import { MemberStore } from './accounts/member-store';
import { AccountStore } from './accounts/store';
import { UsageStore } from './accounts/usage-store';
import { AuditLog, type AuditServices } from './audit/audit-log';
import { type AwsAccess, createDynamoClient, createS3Client, createSqsClient } from './aws/clients';
import { Table } from './aws/table';
import { ErasureStore } from './erasure/store';
import { CacheStore } from './results/cache-store';
import { FileStore } from './scans/file-store';
import { Queues } from './scans/queues';
import { ScanStore } from './scans/store';
import { type Clock, DAY_MS, HOUR_MS } from './time';
import { MigrationStore } from './upgrade/migration-store';
import type { Environment, scanEnvironment } from './wiring/environment';

export interface ScanServices {
  clock: Clock;
  scans: ScanStore;
  cache: CacheStore;
  erasures: ErasureStore;
  migration: MigrationStore;
  files: FileStore;
  queues: Queues;
  retention: { fileMs: number; reviewMs: number; resultMs: number };
}

export interface AccountServices extends AuditServices {
  clock: Clock;
  accounts: AccountStore;
  keys: KeyStore;
  members: MemberStore;
  usage: UsageStore;
}

export function createClients(access: AwsAccess = {}) {
  return { dynamo: createDynamoClient(access), s3: createS3Client(access), sqs: createSqsClient(access) };
}

export type Clients = ReturnType<typeof createClients>;

export function createScanServices(
  env: Environment<typeof scanEnvironment>,
  { dynamo, s3, sqs }: Clients,
): ScanServices {
  const table = new Table(dynamo, env.SCANS_TABLE);
  return {
    clock: Date.now,
    scans: new ScanStore(table),
    cache: new CacheStore(table),
    erasures: new ErasureStore(table),
    migration: new MigrationStore(table),
    files: new FileStore(s3, env.FILES_BUCKET),
    queues: new Queues(sqs, {
      direct: env.DIRECT_QUEUE_URL,
      bulk: env.BULK_QUEUE_URL,
      rescan: env.RESCAN_QUEUE_URL,
      fetch: env.FETCH_QUEUE_URL,
      webhook: env.WEBHOOK_QUEUE_URL,
      guard: env.GUARD_QUEUE_URL,
      objects: env.OBJECTS_QUEUE_URL,
      backfill: env.BACKFILL_QUEUE_URL,
    }),
    retention: {
      fileMs: Math.round(env.FILE_RETENTION_HOURS * HOUR_MS),
      reviewMs: Math.round(Math.min(env.HELD_DAYS, env.RESULT_RETENTION_DAYS) * DAY_MS),
      resultMs: Math.round(env.RESULT_RETENTION_DAYS * DAY_MS),
    },
  };
}

export function createAccountServices(env: { ACCOUNTS_TABLE: string }, { dynamo }: Clients): AccountServices {
  const table = new Table(dynamo, env.ACCOUNTS_TABLE);
  return {
    clock: Date.now,
    accounts: new AccountStore(table),
    keys: new KeyStore(table),
    members: new MemberStore(table),
    usage: new UsageStore(table),
    audit: new AuditLog(table),
  };
}
