import { expiryAttribute, Records } from '../aws/records';
import { dueAttributes, shardOf, shardStreams } from '../aws/sharded-index';
import type { Table } from '../aws/table';
import type { IdRange } from '../scans/ids';
import { EXPIRY_SLACK_MS } from '../search/term-index';
import { upgradeCacheEntry } from '../upgrade/cache-entry';
import { LINKS_BY_TIME, upgradeLink } from '../upgrade/link';
import { CACHE_ENTRY_FORMAT, DUE_INDEX, KEY_PREFIXES, LIST_INDEX } from '../wiring/table-layout';
import { type CacheEntry, cacheEntrySchema, type EntryKey } from './cache-entry';
import { entryDueAt, watchedVersion } from './rescan-states';

const keyOf = ({ accountId, hash }: EntryKey, sk = 'file') => ({
  pk: `${KEY_PREFIXES.file}${accountId}#${hash}`,
  sk,
});

export interface Link {
  scanId: string;
  until: number;
}

const LINK = 'link#';
const LINKS_PER_PAGE = 200;

async function* identities(keys: AsyncIterable<string>): AsyncGenerator<EntryKey> {
  for await (const pk of keys) {
    const [accountId = '', hash = ''] = pk.slice(KEY_PREFIXES.file.length).split('#');
    yield { accountId, hash };
  }
}

function layOut(entry: CacheEntry) {
  const version = watchedVersion(entry);
  return {
    ...keyOf(entry),
    // An override holds for good.
    ...(entry.dismissed.length === 0 && expiryAttribute(entry.expiresAt)),
    ...dueAttributes('files', entry.hash, entryDueAt(entry)),
    ...(version && { [LIST_INDEX.partition]: shardOf('judged', entry.hash), [LIST_INDEX.sort]: version }),
  };
}

/** A file's partition holds its record, a link to each scan of it, and the paid answers about it. */
export class CacheStore {
  private readonly records: Records<CacheEntry>;

  constructor(private readonly table: Table) {
    this.records = new Records(table, cacheEntrySchema, layOut, {
      format: CACHE_ENTRY_FORMAT,
      upgrade: upgradeCacheEntry,
    });
  }

  read(identity: EntryKey): Promise<CacheEntry | undefined> {
    return this.records.read(keyOf(identity));
  }

  /** Starts from a fresh read. */
  async change<Next extends CacheEntry | undefined>(
    identity: EntryKey,
    decide: (current: CacheEntry | undefined) => Next,
  ): Promise<Next> {
    return this.records.change(keyOf(identity), await this.read(identity), decide);
  }

  /**
   * Like `change`, from an earlier read. A write's condition shows that this still holds, so it is read again
   * only if there is nothing to write.
   */
  changeFrom<Next extends CacheEntry | undefined>(
    identity: EntryKey,
    entry: CacheEntry | undefined,
    decide: (current: CacheEntry | undefined) => Next,
  ): Promise<Next> {
    return (decide(entry) ?? entry) === entry
      ? this.change(identity, decide)
      : this.records.change(keyOf(identity), entry, decide);
  }

  dueBefore(time: number): AsyncIterable<EntryKey>[] {
    return shardStreams(this.table, DUE_INDEX, 'files', time).map(identities);
  }

  judgedBefore(definitionsVersion: string): AsyncIterable<EntryKey>[] {
    return shardStreams(this.table, LIST_INDEX, 'judged', definitionsVersion).map(identities);
  }

  /** False if it has changed since it was read. */
  delete(entry: CacheEntry): Promise<boolean> {
    return this.records.delete(keyOf(entry), entry);
  }

  /** The scan hears of this file's revisions `until` then, and is found by its hash for as long as it is stored. */
  link(identity: EntryKey, scanId: string, { until, expiresAt }: { until: number; expiresAt: number }) {
    const expiry = expiryAttribute(Math.max(until, expiresAt + EXPIRY_SLACK_MS));
    return this.table.put({ ...keyOf(identity, LINK + scanId), scanId, until, ...expiry });
  }

  /** Newest first: the links of the scans that hear of revisions at this time, or all. */
  async *links(identity: EntryKey, time = 0): AsyncGenerator<Link> {
    const range = { from: LINK, to: `${LINK}~` };
    for await (const item of this.table.between(keyOf(identity).pk, range, LINKS_PER_PAGE)) {
      const link = upgradeLink(item);
      if (link.until >= time) yield link;
    }
  }

  async *scansOf(identity: EntryKey, { from, to }: IdRange, pageSize: number): AsyncGenerator<Link> {
    const range = { from: LINK + from, to: LINK + to };
    for await (const item of this.table.between(keyOf(identity).pk, range, pageSize)) yield upgradeLink(item);
  }

  async unlink(identity: EntryKey, scanIds: string[]): Promise<void> {
    for (const scanId of scanIds) await this.table.delete(keyOf(identity, LINK + scanId));
    for await (const item of this.table.between(keyOf(identity).pk, LINKS_BY_TIME))
      if (scanIds.includes(upgradeLink(item).scanId))
        await this.table.delete(keyOf(identity, String(item.sk)));
  }

  async deletePaidAnswers(identity: EntryKey): Promise<void> {
    for await (const { sk } of this.table.between(keyOf(identity).pk, { from: 'paid#', to: 'paid$' }))
      await this.table.delete(keyOf(identity, String(sk)));
  }

  async readPaidAnswer(identity: EntryKey, callKey: string): Promise<unknown> {
    const item = await this.table.get(keyOf(identity, `paid#${callKey}`));
    return item && JSON.parse(String(item.data));
  }

  writePaidAnswer(identity: EntryKey, callKey: string, answer: unknown, until: number): Promise<void> {
    return this.table.put({
      ...keyOf(identity, `paid#${callKey}`),
      data: JSON.stringify(answer),
      ...expiryAttribute(until),
    });
  }
}
