import * as z from 'zod';
import { expiryAttribute, Records } from '../aws/records';
import type { Table } from '../aws/table';
import { KEY_PREFIXES } from '../wiring/table-layout';

const claimSchema = z.object({
  accountId: z.string(),
  keyHash: z.string(),
  fingerprint: z.string(),
  scanId: z.string(),
  claimedAt: z.int(),
  expiresAt: z.int(),
});

export type IdempotencyClaim = z.infer<typeof claimSchema>;

const keyOf = ({ accountId, keyHash }: Pick<IdempotencyClaim, 'accountId' | 'keyHash'>) => ({
  pk: `${KEY_PREFIXES.idempotency}${accountId}#${keyHash}`,
  sk: 'claim',
});

export class IdempotencyStore {
  private readonly records: Records<IdempotencyClaim>;

  constructor(table: Table) {
    this.records = new Records(table, claimSchema, (claim) => ({
      ...keyOf(claim),
      ...expiryAttribute(claim.expiresAt),
    }));
  }

  /** The claim that stands afterwards: this one if the key was free or held by `dead`, else its holder's. */
  claim(claim: IdempotencyClaim, dead?: IdempotencyClaim): Promise<IdempotencyClaim> {
    return this.records.change(keyOf(claim), dead, (current) =>
      !current || current.expiresAt <= claim.claimedAt || current.scanId === dead?.scanId ? claim : current,
    );
  }

  async release(claim: IdempotencyClaim): Promise<void> {
    await this.records.change(keyOf(claim), claim, (current) =>
      current?.scanId === claim.scanId ? { ...current, expiresAt: current.claimedAt } : current,
    );
  }
}
