import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { SECOND_MS } from '../time';
import { RECORD_FORMAT } from '../wiring/table-layout';
import type { Item, ItemKey, Table } from './table';
import { ContentionError } from './transient-errors';

const envelopeSchema = z.object({ revision: z.string(), format: z.int(), data: z.string() });
const MAX_ROUNDS = 12;

/** Short, because a write is billed by the kilobyte, and a typical cache entry only just fits in one. */
const newRevision = (): string => randomBytes(9).toString('base64url');

/** DynamoDB's time to live counts in seconds. */
export const expiryAttribute = (timeMs: number): { expiresAt: number } => ({
  expiresAt: Math.ceil(timeMs / SECOND_MS),
});

export interface RecordOptions<T> {
  /** The format that is written, and the latest that is read. */
  format?: number;
  /** Gives the data of any earlier format today's shape. */
  upgrade?(data: unknown, format: number): unknown;
  /** Stores what has to be there before the record is. */
  prepare?(current: T | undefined, next: T): Promise<void>;
}

/**
 * Records of one kind. Each is one item: JSON text in `data`, because marshalling trips over
 * arbitrary values, beside the attributes that the indexes need. Every change is one conditional write.
 */
export class Records<T extends object> {
  private readonly revisions = new WeakMap<T, string>();
  private readonly format: number;

  constructor(
    private readonly table: Table,
    private readonly schema: z.ZodType<T>,
    /** Its key, and the attributes that the indexes need. */
    private readonly layOut: (record: T) => ItemKey & Item,
    private readonly options: RecordOptions<T> = {},
  ) {
    this.format = options.format ?? RECORD_FORMAT;
  }

  parse(item: Item): T {
    const { upgrade } = this.options;
    const { revision, format, data } = envelopeSchema.parse(item);
    const stored: unknown = JSON.parse(data);
    const record = this.schema.parse(upgrade && format < this.format ? upgrade(stored, format) : stored);
    this.revisions.set(record, revision);
    return record;
  }

  async read(key: ItemKey): Promise<T | undefined> {
    const item = await this.table.get(key, this.format);
    return item && this.parse(item);
  }

  /** False if the record has changed since `known` was read or written here. */
  delete(key: ItemKey, known: T): Promise<boolean> {
    return this.table.deleteIf(key, 'revision', this.revisions.get(known) ?? '');
  }

  /**
   * Stores what `decide` makes of the record, starting from `known` (as last read or written here, or
   * undefined for none). If another writer came first, `decide` runs again on what they wrote, so it
   * has to be pure and safe to repeat. Returning its argument writes nothing.
   */
  async change<Next extends T | undefined>(
    key: ItemKey,
    known: T | undefined,
    decide: (current: T | undefined) => Next,
  ): Promise<Next> {
    let current = known;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const next = decide(current);
      if (!next || next === current) return next;
      await this.options.prepare?.(current, next);
      const revision = newRevision();
      const item = { ...this.layOut(next), revision, data: JSON.stringify(next) };
      if (!(await this.table.replace(item, current && this.revisions.get(current), this.format))) {
        if (round > 0) await sleep(Math.random() * 10 * round ** 2);
        current = await this.read(key);
        // The SDK repeats a write whose reply was lost, and the repeat fails on our own revision.
        if (!current || this.revisions.get(current) !== revision) continue;
      }
      this.revisions.set(next, revision);
      return next;
    }
    throw new ContentionError();
  }
}
