import { expiryAttribute, Records } from '../aws/records';
import { dueAttributes, shardOf, shardStreams } from '../aws/sharded-index';
import type { Item, Table } from '../aws/table';
import type { IdRange } from '../scans/ids';
import { EXPIRY_SLACK_MS } from '../search/term-index';
import { isoTime } from '../time';
import { upgradeCacheEntry } from '../upgrade/cache-entry';
import { CACHE_ENTRY_FORMAT, DUE_INDEX, KEY_PREFIXES, LIST_INDEX } from '../wiring/table-layout';
import { type CacheEntry, cacheEntrySchema, type FileIdentity } from './cache-entry';
import { entryDueAt, watchedVersion } from './rescan-states';

const keyOf = ({ accountId, hash }: FileIdentity, sk = 'file') => ({
  pk: `${KEY_PREFIXES.file}${accountId}#${hash}`,
  sk,
});

export interface Link {
  scanId: string;
  until: number;
}

// Release 0.1.0 keys a link by its time, and reads all from the present on. An id sorts after every time, so
// during a deploy it still meets the new links, and leaves a revision owed that it cannot make.
const LINK = 'link#';
const OLD_LINKS = { from: `${LINK}0`, to: `${LINK}9` };
const LINKS_PER_PAGE = 200;

const parseLink = ({ sk, scanId, until }: Item): Link => ({
  scanId: String(scanId),
  until: typeof until === 'number' ? until : Date.parse(String(sk).split('#')[1] ?? ''),
});

async function* identities(keys: AsyncIterable<string>): AsyncGenerator<FileIdentity> {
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

  read(identity: FileIdentity): Promise<CacheEntry | undefined> {
    return this.records.read(keyOf(identity));
  }

  /** Starts from a fresh read. */
  async change<Next extends CacheEntry | undefined>(
    identity: FileIdentity,
    decide: (current: CacheEntry | undefined) => Next,
  ): Promise<Next> {
    return this.records.change(keyOf(identity), await this.read(identity), decide);
  }

  /**
   * Like `change`, from an earlier read. A write's condition shows that this still holds, so it is read again
   * only if there is nothing to write.
   */
  changeFrom<Next extends CacheEntry | undefined>(
    identity: FileIdentity,
    known: CacheEntry | undefined,
    decide: (current: CacheEntry | undefined) => Next,
  ): Promise<Next> {
    return (decide(known) ?? known) === known
      ? this.change(identity, decide)
      : this.records.change(keyOf(identity), known, decide);
  }

  dueBefore(time: number): AsyncIterable<FileIdentity>[] {
    return shardStreams(this.table, DUE_INDEX, 'files', time).map(identities);
  }

  judgedBefore(definitionsVersion: string): AsyncIterable<FileIdentity>[] {
    return shardStreams(this.table, LIST_INDEX, 'judged', definitionsVersion).map(identities);
  }

  /** False if it has changed since it was read. */
  delete(known: CacheEntry): Promise<boolean> {
    return this.records.delete(keyOf(known), known);
  }

  /** The scan hears of this file's revisions `until` then, and is found by its hash for as long as it is stored. */
  link(identity: FileIdentity, scanId: string, { until, expiresAt }: { until: number; expiresAt: number }) {
    const expiry = expiryAttribute(Math.max(until, expiresAt + EXPIRY_SLACK_MS));
    return this.table.put({ ...keyOf(identity, LINK + scanId), scanId, until, ...expiry });
  }

  /** Newest first: the links of the scans that hear of revisions at this time, or all. */
  async *links(identity: FileIdentity, time = 0): AsyncGenerator<Link> {
    const range = { from: LINK + isoTime(time), to: `${LINK}~` };
    for await (const item of this.table.descending(keyOf(identity).pk, range, LINKS_PER_PAGE)) {
      const link = parseLink(item);
      if (link.until >= time) yield link;
    }
  }

  async *scansOf(identity: FileIdentity, { from, to }: IdRange, pageSize: number): AsyncGenerator<Link> {
    const range = { from: LINK + from, to: LINK + to };
    for await (const item of this.table.descending(keyOf(identity).pk, range, pageSize))
      yield parseLink(item);
  }

  async unlink(identity: FileIdentity, scanIds: string[]): Promise<void> {
    for (const scanId of scanIds) await this.table.delete(keyOf(identity, LINK + scanId));
    for await (const item of this.table.descending(keyOf(identity).pk, OLD_LINKS))
      if (scanIds.includes(parseLink(item).scanId)) await this.table.delete(keyOf(identity, String(item.sk)));
  }

  async deletePaidAnswers(identity: FileIdentity): Promise<void> {
    for await (const { sk } of this.table.descending(keyOf(identity).pk, { from: 'paid#', to: 'paid$' }))
      await this.table.delete(keyOf(identity, String(sk)));
  }

  async readPaidAnswer(identity: FileIdentity, callKey: string): Promise<unknown> {
    const item = await this.table.get(keyOf(identity, `paid#${callKey}`));
    return item && JSON.parse(String(item.data));
  }

  writePaidAnswer(identity: FileIdentity, callKey: string, answer: unknown, until: number): Promise<void> {
    return this.table.put({
      ...keyOf(identity, `paid#${callKey}`),
      data: JSON.stringify(answer),
      ...expiryAttribute(until),
    });
  }
}
