import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { type Clock, DAY_MS, SECOND_MS } from '../time';
import { KEY_PREFIXES } from '../wiring/table-layout';
import { expiryAttribute, Records } from './records';
import type { Table } from './table';
import { logger } from './telemetry';

const LEASE_MS = 45 * SECOND_MS;

const leaseSchema = z.object({
  token: z.string(),
  until: z.int(),
  /** A run was turned away meanwhile, which may have had more to do than the holder. */
  isWanted: z.boolean().optional(),
});

type Lease = z.infer<typeof leaseSchema>;

/** Lets one function at a time do a piece of work, such as an update, whatever started it. */
export class NamedLease {
  private readonly key;
  private readonly records: Records<Lease>;

  constructor(
    table: Table,
    name: string,
    private readonly clock: Clock = Date.now,
  ) {
    this.key = { pk: KEY_PREFIXES.lease + name, sk: 'lease' };
    this.records = new Records(table, leaseSchema, () => ({
      ...this.key,
      ...expiryAttribute(clock() + 7 * DAY_MS),
    }));
  }

  async isWanted(): Promise<boolean> {
    return (await this.records.read(this.key))?.isWanted === true;
  }

  /** Undefined if another run holds the lease. Nobody repeats a `scheduled` run, so the lease then notes it. */
  async hold<T>(work: () => Promise<T>, { scheduled = false } = {}): Promise<T | undefined> {
    const token = randomUUID();
    const taken = await this.change((lease) => {
      if (!lease || lease.until <= this.clock()) return { token, until: this.clock() + LEASE_MS };
      return scheduled && !lease.isWanted && lease.token !== token ? { ...lease, isWanted: true } : lease;
    });
    if (taken?.token !== token) return undefined;

    const holdUntil = (until: number) =>
      this.change((lease) => (lease?.token === token ? { ...lease, until } : lease)).catch((error: unknown) =>
        logger.warn('A lease was not changed', { error }),
      );
    const renewal = setInterval(() => holdUntil(this.clock() + LEASE_MS), LEASE_MS / 3);
    try {
      return await work();
    } finally {
      clearInterval(renewal);
      await holdUntil(0);
    }
  }

  private async change(decide: (current: Lease | undefined) => Lease | undefined) {
    return this.records.change(this.key, await this.records.read(this.key), decide);
  }
}
