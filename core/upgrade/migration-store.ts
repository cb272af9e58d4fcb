import * as z from 'zod';
import { Records } from '../aws/records';
import type { Table } from '../aws/table';
import { parseSummary } from '../search/list-index';
import { INDEX_PREFIX, KEY_PREFIXES, LIST_INDEX } from '../wiring/table-layout';

const progressSchema = z.object({
  /** When this release's sweeper last ran, and since when it has run without a break. */
  seenAt: z.int(),
  since: z.int(),
  /** When the next pass is due, if one is, and how far it has come. */
  passAt: z.int().optional(),
  position: z.record(z.string(), z.unknown()).optional(),
  hasPassed: z.boolean(),
});

export type IndexingProgress = z.infer<typeof progressSchema>;

const KEY = { pk: `${INDEX_PREFIX}old-scans`, sk: 'progress' };
const PAGE_SIZE = 1000;

/** Finds the scans that release 0.1.0 stored and that have no index entries yet. */
export class OldScans {
  private readonly records: Records<IndexingProgress>;
  private hasPassed = false;

  constructor(private readonly table: Table) {
    this.records = new Records(table, progressSchema, () => KEY);
  }

  /** Until then, only an account's whole list is sure to hold every scan. */
  async areIndexed(): Promise<boolean> {
    this.hasPassed ||= (await this.records.read(KEY))?.hasPassed === true;
    return this.hasPassed;
  }

  async changeProgress(decide: (current: IndexingProgress | undefined) => IndexingProgress) {
    return this.records.change(KEY, await this.records.read(KEY), decide);
  }

  /** One page of every account's list. `position` is undefined before the first page and after the last. */
  async find(position: IndexingProgress['position']) {
    const { items, next } = await this.table.scanIndex(LIST_INDEX.name, position, PAGE_SIZE);
    const scanIds = items
      .filter((item) => item[LIST_INDEX.projected] !== undefined && !parseSummary(item).isIndexed)
      .map(({ pk }) => String(pk).slice(KEY_PREFIXES.scan.length));
    return { scanIds, position: next };
  }
}
