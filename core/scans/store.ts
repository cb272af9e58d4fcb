import { expiryAttribute, Records } from '../aws/records';
import { dueAttributes, shardStreams } from '../aws/sharded-index';
import type { Table } from '../aws/table';
import { erase } from '../erasure/tombstone';
import { listAttributes, listOf, parseListEntry } from '../search/list-index';
import { ScanIndex, termsOf } from '../search/term-index';
import { checkDelayMs, MINUTE_MS } from '../time';
import { upgradeScan } from '../upgrade/scan';
import { DUE_INDEX, KEY_PREFIXES, LIST_INDEX, SCAN_FORMAT } from '../wiring/table-layout';
import type { IdRange } from './ids';
import { isErased, type ScanRecord, scanDueAt, scanRecordSchema } from './record';

const keyOf = (scanId: string) => ({ pk: KEY_PREFIXES.scan + scanId, sk: 'scan' });

/**
 * Accepting and leasing each put a new scan's due time off by a moment, and moving an index entry costs two writes.
 * So the entry stays at the earliest of those times. The sweeper does nothing until the record itself is due.
 */
function indexedDueAt({ createdAt }: ScanRecord, dueAt: number): number {
  return dueAt > createdAt + MINUTE_MS ? dueAt : Math.min(dueAt, createdAt + checkDelayMs(0));
}

function layOut(scan: ScanRecord) {
  const dueAt = scanDueAt(scan);
  return {
    ...keyOf(scan.id),
    // A record with pending work must not be taken away by its time to live.
    ...(dueAt === undefined
      ? expiryAttribute(scan.expiresAt)
      : dueAttributes('scans', scan.id, indexedDueAt(scan, dueAt))),
    ...listAttributes(scan),
    ...(isErased(scan) && { erased: true }),
  };
}

/** An erased scan is read as its tombstone, which `create` and `change` leave as it is. */
export class ScanStore {
  readonly index: ScanIndex;
  private readonly records: Records<ScanRecord>;

  constructor(private readonly table: Table) {
    this.index = new ScanIndex(table);
    this.records = new Records(table, scanRecordSchema, layOut, {
      format: SCAN_FORMAT,
      upgrade: upgradeScan,
      prepare: (current, next) => this.index.add(current, next),
    });
  }

  read(scanId: string): Promise<ScanRecord | undefined> {
    return this.records.read(keyOf(scanId));
  }

  /** By id, without those that are not there. */
  async readMany(scanIds: string[]): Promise<Map<string, ScanRecord>> {
    const items = await this.table.getMany(scanIds.map(keyOf), SCAN_FORMAT);
    return new Map(items.map((item) => this.records.parse(item)).map((scan) => [scan.id, scan]));
  }

  create(scan: ScanRecord): Promise<ScanRecord> {
    return this.records.change(keyOf(scan.id), undefined, (current) => current ?? scan);
  }

  /** The scan as stored afterwards. One that has been deleted meanwhile comes back as abandoned. */
  async change(known: ScanRecord, decide: (current: ScanRecord) => ScanRecord): Promise<ScanRecord> {
    const changed = await this.records.change(keyOf(known.id), known, (current) =>
      !current || isErased(current) ? current : decide(current),
    );
    return changed ?? { ...known, status: 'abandoned', lease: undefined, result: undefined, events: [] };
  }

  /** The tombstone, or undefined if the record has gone meanwhile. */
  erase(known: ScanRecord, now: number): Promise<ScanRecord | undefined> {
    return this.records.change(keyOf(known.id), known, (current) =>
      !current || isErased(current) ? current : erase(current, termsOf(current), now),
    );
  }

  /** Of two rounds of deleting at once, only the first to end is noted. */
  async changeTombstone(known: ScanRecord, decide: (current: ScanRecord) => ScanRecord): Promise<void> {
    await this.records.change(keyOf(known.id), known, (current) =>
      current === known ? decide(known) : current,
    );
  }

  /** For a submission that came to nothing. */
  delete(scanId: string): Promise<void> {
    return this.table.delete(keyOf(scanId));
  }

  /** Ids of the scans that are due before this time, as one stream for each shard. */
  dueBefore(time: number): AsyncIterable<string>[] {
    return shardStreams(this.table, DUE_INDEX, 'scans', time).map(async function* (keys) {
      for await (const pk of keys) yield pk.slice(KEY_PREFIXES.scan.length);
    });
  }

  /** Newest first. This index may lag a moment behind the records. */
  async *summaries(accountId: string, range: IdRange, pageSize: number) {
    for await (const item of this.table.between(listOf(accountId), range, pageSize, LIST_INDEX))
      yield parseListEntry(item);
  }
}
