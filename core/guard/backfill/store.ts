import { expiryAttribute, Records } from '../../aws/records';
import type { Table } from '../../aws/table';
import { KEY_PREFIXES } from '../../wiring/table-layout';
import { type Backfill, backfillSchema } from './record';

const keyOf = (bucket: string, sk = 'backfill') => ({ pk: KEY_PREFIXES.backfill + bucket, sk });

/** A bucket's partition holds its latest backfill, and the id of each scan that a backfill found blocked. */
export class BackfillStore {
  private readonly records: Records<Backfill>;

  constructor(private readonly table: Table) {
    this.records = new Records(table, backfillSchema, ({ bucket }) => keyOf(bucket));
  }

  read(bucket: string): Promise<Backfill | undefined> {
    return this.records.read(keyOf(bucket));
  }

  change<Next extends Backfill | undefined>(
    bucket: string,
    known: Backfill | undefined,
    decide: (current: Backfill | undefined) => Next,
  ): Promise<Next> {
    return this.records.change(keyOf(bucket), known, decide);
  }

  noteBlocked({ bucket, id }: Backfill, scanId: string, until: number): Promise<void> {
    return this.table.put({ ...keyOf(bucket, `blocked#${id}#${scanId}`), scanId, ...expiryAttribute(until) });
  }

  async *blockedScans({ bucket, id }: Backfill): AsyncGenerator<string> {
    const items = this.table.query({
      KeyConditionExpression: 'pk = :pk AND begins_with(sk, :blocked)',
      ExpressionAttributeValues: { ':pk': keyOf(bucket).pk, ':blocked': `blocked#${id}#` },
      ConsistentRead: true,
    });
    for await (const item of items) yield String(item.scanId);
  }
}
