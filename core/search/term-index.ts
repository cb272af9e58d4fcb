import * as z from 'zod';
import { sha256 } from '../accounts/secrets';
import { expiryAttribute } from '../aws/records';
import type { Table } from '../aws/table';
import type { IdRange } from '../scans/ids';
import { isAccepted, type ScanRecord } from '../scans/record';
import { DAY_MS } from '../time';
import { INDEX_PREFIX } from '../wiring/table-layout';
import { flagsOf } from './flags';

/** A scan's expiry moves when it ends. Its entries allow for that, and so need not be written again. */
export const EXPIRY_SLACK_MS = 3 * DAY_MS;

const entrySchema = z.object({ sk: z.string(), writtenAt: z.int() });

export interface IndexEntry {
  scanId: string;
  writtenAt: number;
}

/** A hash, so that a key holds no caller's text. */
export const subjectTerm = (subject: string): string => `subject#${sha256(subject)}`;

export const termsOf = (scan: ScanRecord): string[] =>
  isAccepted(scan) ? [...flagsOf(scan), ...(scan.subject ? [subjectTerm(scan.subject)] : [])] : [];

export const partitionOf = (accountId: string, term: string): string => `${INDEX_PREFIX}${accountId}#${term}`;

/**
 * An account's scans by term: a flag or a subject. Each entry is an item of its own, written before the record
 * that needs it. So there may be an entry too many, and the record decides, but there is never one too few.
 */
export class ScanIndex {
  constructor(private readonly table: Table) {}

  /** Writes the entries that `next` needs and `current` did not. */
  async add(current: ScanRecord | undefined, next: ScanRecord): Promise<void> {
    const known = current && next.expiresAt - current.expiresAt <= EXPIRY_SLACK_MS ? termsOf(current) : [];
    const entry = {
      sk: next.id,
      writtenAt: Date.now(),
      ...expiryAttribute(next.expiresAt + EXPIRY_SLACK_MS),
    };
    await Promise.all(
      termsOf(next)
        .filter((term) => !known.includes(term))
        .map((term) => this.table.put({ pk: partitionOf(next.accountId, term), ...entry })),
    );
  }

  /** With `writtenAt`, an entry that has been written again since stays. */
  async remove(
    accountId: string,
    term: string,
    { scanId, writtenAt }: { scanId: string; writtenAt?: number },
  ) {
    const key = { pk: partitionOf(accountId, term), sk: scanId };
    await (writtenAt ? this.table.deleteIf(key, 'writtenAt', writtenAt) : this.table.delete(key));
  }

  async *entries(
    accountId: string,
    term: string,
    range: IdRange,
    pageSize: number,
  ): AsyncGenerator<IndexEntry> {
    for await (const item of this.table.between(partitionOf(accountId, term), range, pageSize)) {
      const { sk, writtenAt } = entrySchema.parse(item);
      yield { scanId: sk, writtenAt };
    }
  }
}
