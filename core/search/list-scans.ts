import { BATCH_KEYS } from '../aws/table';
import { MB } from '../contract/limits';
import type { ListedScan } from '../contract/scan-list';
import { idRange } from '../scans/ids';
import { isVisible } from '../scans/record';
import type { ScanServices } from '../services';
import { MINUTE_MS } from '../time';
import { type ScanFilters, scanMatches } from './filters';
import { type Candidate, findCandidates } from './find-candidates';
import { listedScan } from './listed-scan';

export interface ScanSearch {
  filters: ScanFilters;
  limit: number;
  /** The id that the page before ended at. */
  below?: string;
  /** For the first page of a search by a flag. */
  isOldestFirst?: boolean;
}

/** A page ends early at any of these. The last keeps an answer well under Lambda's 6 MB. */
export const PAGE_BOUNDS = { candidates: 5000, records: 500, answerBytes: 2 * MB };

/** A scan's id can be this much older than the scan. */
const ID_LEAD_MS = 2 * MINUTE_MS;

/** How many index entries are asked for at once, where most may be ruled out. */
const SPARSE_PAGE_SIZE = 500;

/** One page. The records decide, so an index that lags or has an entry too many shows nothing wrong. */
export async function listScans(
  services: ScanServices,
  accountId: string,
  { filters, limit, below, isOldestFirst }: ScanSearch,
): Promise<{ scans: ListedScan[]; endedAt?: string }> {
  const { since = 0, until, filename, status } = filters;
  const range = { ...idRange({ since: since - ID_LEAD_MS, until, below }), isAscending: isOldestFirst };
  const pageSize = filename || status ? SPARSE_PAGE_SIZE : Math.max(limit + 1, 25);
  const candidates = findCandidates(services, accountId, filters, range, pageSize);
  const scans: ListedScan[] = [];
  const used = { candidates: 0, records: 0, answerBytes: 0 };
  const hasRoom = () => scans.length < limit && used.answerBytes < PAGE_BOUNDS.answerBytes;
  const mayRead = () => used.candidates < PAGE_BOUNDS.candidates && used.records < PAGE_BOUNDS.records;

  let next = await candidates.next();
  let endedAt: string | undefined;
  while (!next.done && hasRoom() && mayRead()) {
    // No more than are missing at first, and then twice as many each time.
    const wanted = Math.min(Math.max(limit - scans.length, used.records), BATCH_KEYS);
    const batch: Candidate[] = [];
    for (; !next.done && batch.length < wanted && mayRead(); next = await candidates.next()) {
      endedAt = next.value.scanId;
      used.candidates++;
      if (next.value.isRuledOut) continue;
      used.records++;
      batch.push(next.value);
    }

    const records = await services.scans.readMany(batch.map(({ scanId }) => scanId));
    await Promise.all(batch.map(({ scanId, checkEntry }) => checkEntry?.(records.get(scanId))));
    for (const { scanId } of batch) {
      const scan = records.get(scanId);
      const listed = scan?.accountId === accountId && isVisible(scan, services.clock()) && listedScan(scan);
      if (!listed || !scanMatches(listed, filters)) continue;
      // The queue has each object once.
      if (filters.decision === 'review' && scan?.object?.isReplaced) continue;
      if (!hasRoom()) return { scans, endedAt: scans.at(-1)?.scan_id };
      scans.push(listed);
      used.answerBytes += Buffer.byteLength(JSON.stringify(listed));
    }
  }
  return { scans, endedAt: next.done ? undefined : endedAt };
}
