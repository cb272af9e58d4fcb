// Fills a stopped service's table. The stores make the items, which go into dynalite's database without its HTTP.
import { join } from 'node:path';
import { PutCommand } from '@aws-sdk/lib-dynamodb';
import { Level } from 'level';
import { ulid } from 'ulid';
import { sha256 } from '../../core/accounts/secrets';
import type { ScanRecord, ScanResult } from '../../core/scans/record';
import { type Clients, createScanServices, type ScanServices } from '../../core/services';
import { databaseWrites } from '../../local/atomic-indexes';
import type { LocalService } from '../../local/local-service';

export type EndedScan = ScanRecord & { result: ScanResult };

/** Stores the scan again under a new id and hash, with its index entries and its link. */
export async function storeCopy({ scans, cache }: ScanServices, original: EndedScan) {
  const createdAt = Date.now();
  const id = `scn_${ulid(createdAt)}`;
  const { accountId, expiresAt } = original;
  const hash = sha256(id);
  await cache.link({ accountId, hash }, id, { until: expiresAt, expiresAt });
  await scans.create({ ...original, id, createdAt, result: { ...original.result, fileHash: hash } });
  return { id, accountId, hash };
}

const typed = (value: unknown) => (typeof value === 'number' ? { N: String(value) } : { S: value });

/** Every ten copies have a subject of their own. */
export async function fillWithCopies(
  stopped: LocalService,
  original: EndedScan,
  count: number,
): Promise<void> {
  const database = new Level<string, object>(join(stopped.folder.dir, 'tables'), { valueEncoding: 'json' });
  const table = (await database.get(`table~${stopped.resources.SCANS_TABLE}`)) as { TableName: string };
  const items: object[] = [];
  async function send(command: unknown) {
    if (!(command instanceof PutCommand)) throw new Error('Storing a copy was expected only to write');
    const attributes = Object.entries(command.input.Item ?? {}).map(([name, value]) => [name, typed(value)]);
    return { Count: items.push(Object.fromEntries(attributes)) };
  }
  const services = createScanServices(stopped.resources, {
    ...stopped.clients,
    dynamo: { send },
  } as unknown as Clients);
  for (let made = 1; made <= count; made++) {
    await storeCopy(services, { ...original, subject: `user-${Math.ceil(made / 10)}` });
    if (made % 1000 === 0 || made === count)
      await database.batch(items.splice(0).flatMap((item) => databaseWrites(table, undefined, item)));
  }
  await database.close();
}
