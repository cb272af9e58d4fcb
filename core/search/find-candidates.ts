import type { IdRange } from '../scans/ids';
import type { ScanRecord } from '../scans/record';
import type { ScanServices } from '../services';
import { MINUTE_MS } from '../time';
import { entryMatches, flagFor, type ScanFilters } from './filters';
import { flagsOf } from './flags';
import { subjectTerm } from './term-index';

export interface Candidate {
  scanId: string;
  /** The index alone shows that it does not match, so its record need not be read. */
  isRuledOut?: boolean;
  /** Told of the record, if there is one, so that an entry which is out of date is paid for only once. */
  checkEntry?(scan: ScanRecord | undefined): Promise<void>;
}

/** No function runs for longer, so the write that an entry this old was made for has ended. */
const SETTLED_MS = 15 * MINUTE_MS;

/** Every scan that may meet the filters, newest first, from the narrowest index that holds them all. */
export async function* findCandidates(
  { scans, cache, migration, clock }: ScanServices,
  accountId: string,
  filters: ScanFilters,
  range: IdRange,
  pageSize: number,
): AsyncGenerator<Candidate> {
  const { subject, fileHash } = filters;
  if (subject) return yield* scans.index.entries(accountId, subjectTerm(subject), range, pageSize);

  const flag = flagFor(filters);
  const hasIndex = (fileHash || flag) && (await migration.read()).isIndexed;
  if (hasIndex && fileHash) return yield* cache.scansOf({ accountId, hash: fileHash }, range, pageSize);
  if (hasIndex && flag) {
    for await (const entry of scans.index.entries(accountId, flag, range, pageSize)) {
      const isSettled = entry.writtenAt < clock() - SETTLED_MS;
      const checkEntry = async (scan: ScanRecord | undefined) => {
        if (isSettled && !(scan && flagsOf(scan).includes(flag)))
          await scans.index.remove(accountId, flag, entry);
      };
      yield { scanId: entry.scanId, checkEntry };
    }
    return;
  }
  for await (const summary of scans.summaries(accountId, range, pageSize))
    yield { scanId: summary.id, isRuledOut: !entryMatches(summary, filters) };
}
