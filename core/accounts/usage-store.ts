import { decodeTime } from 'ulid';
import * as z from 'zod';
import type { Table } from '../aws/table';
import type { ScanRecord } from '../scans/record';
import { DAY_MS, isoDate, MINUTE_MS } from '../time';
import { KEY_PREFIXES, RECORD_FORMAT } from '../wiring/table-layout';

const ids = z
  .set(z.string())
  .default(new Set())
  .transform((set) => [...set]);
const counterSchema = z.object({ used: z.int().default(0), noted: ids, fenced: ids });

/** Keeps the counter small through a long outage. */
const MAX_FENCED = 200;

/** AWS refuses a request that was signed over 15 minutes ago. */
const FENCE_MS = 20 * MINUTE_MS;

export interface PeriodUsage {
  used: number;
  /** Scans by UTC date; a day without any is left out. */
  byDay: Record<string, number>;
}

type Counted = Pick<ScanRecord, 'id' | 'accountId' | 'periodId' | 'createdAt'>;

const keyOf = ({ accountId, periodId }: Pick<Counted, 'accountId' | 'periodId'>) => ({
  pk: KEY_PREFIXES.usage + accountId,
  sk: periodId,
});

/**
 * One counter for each account and period. A scan's id is noted on it from the count until the
 * acceptance, which makes counting and refunding safe to repeat. A count that got no answer may still be on its
 * way after that, so its id is also fenced off for a while.
 */
export class UsageStore {
  constructor(private readonly table: Table) {}

  async read(accountId: string, periodId: string): Promise<PeriodUsage> {
    const item = (await this.table.get(keyOf({ accountId, periodId }))) ?? {};
    const days = Object.entries(item).filter(([name]) => /^\d{4}-\d\d-\d\d$/.test(name));
    return {
      used: counterSchema.parse(item).used,
      byDay: z.record(z.string(), z.int()).parse(Object.fromEntries(days)),
    };
  }

  /** The ids that are now on the counter, or undefined when the limit has been reached. */
  async count(scan: Counted, limit: number | undefined): Promise<string[] | undefined> {
    const counting = this.table.update(keyOf(scan), {
      UpdateExpression: 'SET #format = :format ADD used :one, #day :one, noted :ids',
      ConditionExpression:
        'NOT contains(noted, :id) AND NOT contains(fenced, :id) AND (attribute_not_exists(used) OR used < :limit)',
      ExpressionAttributeNames: { '#format': 'format', '#day': isoDate(scan.createdAt) },
      ExpressionAttributeValues: {
        ':format': RECORD_FORMAT,
        ':one': 1,
        ':id': scan.id,
        ':ids': new Set([scan.id]),
        ':limit': limit ?? Number.MAX_SAFE_INTEGER,
      },
      ReturnValues: 'ALL_NEW',
    });
    const updated = await counting.catch(async (error: unknown) => {
      await this.fence(scan);
      throw error;
    });
    const { noted, fenced } = counterSchema.parse(updated?.item ?? (await this.table.get(keyOf(scan))) ?? {});
    if (!noted.includes(scan.id)) return undefined;
    if (!updated || updated.wasRepeated) await this.fence(scan);
    return [...noted, ...fenced];
  }

  /** Only a precaution, so its failure fails nothing. */
  private fence(scan: Counted): Promise<void> {
    return this.addFence(scan).catch(() => {});
  }

  private async addFence(scan: Counted): Promise<void> {
    const updated = await this.table.update(keyOf(scan), {
      UpdateExpression: 'SET #format = :format ADD fenced :ids',
      ExpressionAttributeNames: { '#format': 'format' },
      ExpressionAttributeValues: { ':format': RECORD_FORMAT, ':ids': new Set([scan.id]) },
      ReturnValues: 'UPDATED_NEW',
    });
    const oldest = counterSchema.parse(updated?.item).fenced.sort().slice(0, -MAX_FENCED);
    if (oldest.length === 0) return;
    await this.table.update(keyOf(scan), {
      UpdateExpression: 'DELETE fenced :ids',
      ExpressionAttributeValues: { ':ids': new Set(oldest) },
    });
  }

  /** Takes an accepted scan's note off, and with it any note that is a day old, and any old fence. */
  async settle(scan: Counted, noted: string[]): Promise<void> {
    const olderThan = (ms: number) =>
      noted.filter((id) => decodeTime(id.replace('scn_', '')) < scan.createdAt - ms);
    const stale = olderThan(FENCE_MS);
    await this.table.update(keyOf(scan), {
      UpdateExpression: `DELETE noted :ids${stale.length > 0 ? ', fenced :stale' : ''}`,
      ExpressionAttributeValues: {
        ':ids': new Set([scan.id, ...olderThan(DAY_MS)]),
        ...(stale.length > 0 && { ':stale': new Set(stale) }),
      },
    });
  }

  /** Does nothing if the scan was never counted, or has been refunded already. */
  async refund(scan: Counted): Promise<void> {
    await this.table.update(keyOf(scan), {
      UpdateExpression: 'ADD used :back, #day :back DELETE noted :ids',
      ConditionExpression: 'contains(noted, :id)',
      ExpressionAttributeNames: { '#day': isoDate(scan.createdAt) },
      ExpressionAttributeValues: { ':back': -1, ':id': scan.id, ':ids': new Set([scan.id]) },
    });
  }
}
