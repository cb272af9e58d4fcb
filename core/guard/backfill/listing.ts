import type { GuardedBuckets } from '../bucket';
import type { ListedVersion } from '../object';
import type { Backfill, Cursor } from './record';

/** Reads a backfill's versions from a cursor on, in pieces of any size, with one request for each of S3's pages. */
export class Listing {
  private page: { versions: ListedVersion[]; end: Cursor } | undefined;

  constructor(
    private readonly objects: GuardedBuckets,
    private readonly backfill: Pick<Backfill, 'bucket' | 'prefixes'>,
    /** After the last version that was taken. */
    public cursor: Cursor,
  ) {}

  /** May be empty before the end, where a page holds only delete markers. */
  async take(count = Number.POSITIVE_INFINITY): Promise<ListedVersion[]> {
    const { prefixIndex, key, versionId } = this.cursor;
    const prefix = this.backfill.prefixes[prefixIndex];
    if (prefix === undefined) return [];
    if (!this.page) {
      const after = key === undefined ? undefined : { key, versionId };
      const { versions, next } = await this.objects.list(this.backfill.bucket, prefix, after);
      this.page = { versions, end: next ? { prefixIndex, ...next } : { prefixIndex: prefixIndex + 1 } };
    }
    const taken = this.page.versions.splice(0, count);
    const last = taken.at(-1);
    if (this.page.versions.length === 0) [this.cursor, this.page] = [this.page.end, undefined];
    else if (last) this.cursor = { prefixIndex, key: last.key, versionId: last.versionId };
    return taken;
  }
}
