import * as z from 'zod';
import { Records } from '../aws/records';
import type { Table } from '../aws/table';
import { parseListEntry } from '../search/list-index';
import { INDEX_PREFIX, KEY_PREFIXES, LIST_INDEX } from '../wiring/table-layout';

const progressSchema = z.object({
  /** Whether every scan has its index entries. Until then, only an account's whole list is sure to hold them all. */
  isIndexed: z.boolean(),
  /** When the next pass is due. Absent once a whole pass has found nothing to do. */
  passAt: z.int().optional(),
  position: z.record(z.string(), z.unknown()).optional(),
  hasMigrated: z.boolean().optional(),
});

export type MigrationProgress = z.infer<typeof progressSchema>;

const KEY = { pk: `${INDEX_PREFIX}old-scans`, sk: 'progress' };
const PAGE_SIZE = 1000;

/** Format 1 of this record is from a release that indexed the scans, and left them in their format. */
const upgradeProgress = (data: unknown): MigrationProgress => ({
  isIndexed: z.object({ hasPassed: z.boolean() }).parse(data).hasPassed,
  passAt: 0,
});

export class MigrationStore {
  private readonly records: Records<MigrationProgress>;
  private known: MigrationProgress = { isIndexed: false, passAt: 0 };

  constructor(private readonly table: Table) {
    this.records = new Records(table, progressSchema, () => KEY, { format: 3, upgrade: upgradeProgress });
  }

  /** Reads nothing once the migration has ended. */
  async read(): Promise<MigrationProgress> {
    if (this.known.passAt !== undefined) this.known = (await this.records.read(KEY)) ?? this.known;
    return this.known;
  }

  async write(progress: MigrationProgress): Promise<void> {
    await this.records.change(KEY, await this.records.read(KEY), () => progress);
  }

  /** The scans of format 1 in one page of every account's list. `position` is undefined after the last page. */
  async find(position: MigrationProgress['position']) {
    const { items, next } = await this.table.scanIndex(LIST_INDEX.name, position, PAGE_SIZE);
    const scanIds = items
      .filter(
        (item) => item[LIST_INDEX.projected] !== undefined && parseListEntry(item).filename === undefined,
      )
      .map(({ pk }) => String(pk).slice(KEY_PREFIXES.scan.length));
    return { scanIds, position: next };
  }
}
