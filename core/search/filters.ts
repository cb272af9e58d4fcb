import type { Action } from '../contract/conditions';
import type { ListedScan, ScanQuery } from '../contract/scan-list';
import type { ScanStatus, Verdict } from '../contract/vocabulary';
import { FLAGS, type Flag } from './flags';

export interface ScanFilters
  extends Pick<
    ScanQuery,
    'status' | 'verdict' | 'finding' | 'decision' | 'webhook' | 'subject' | 'filename'
  > {
  /** SHA-256 in hex. */
  fileHash?: string;
  since?: number;
  until?: number;
}

/** As much of a scan as its account's index holds. A scan whose status is `failed` has that verdict here. */
export interface ListEntry {
  createdAt: number;
  status: ScanStatus;
  verdict?: Verdict;
  action?: Action;
  filename?: string | null;
}

/** A name may have been typed in one Unicode form, and saved in the other. */
const folded = (name: string): string => name.normalize('NFC').toLowerCase();

const meets = <T>(wanted: T | undefined, found: unknown): boolean => wanted === undefined || wanted === found;

/** A summary does not tell these two apart, which saves each scan a write to the index. */
export const indexedStatus = <Status>(status: Status) => (status === 'scanning' ? 'pending' : status);

export function entryMatches(scan: ListEntry, filters: ScanFilters): boolean {
  const { since = 0, until = Number.POSITIVE_INFINITY, filename = '' } = filters;
  return (
    scan.createdAt >= since &&
    scan.createdAt < until &&
    meets(indexedStatus(filters.status), indexedStatus(scan.status)) &&
    meets(filters.verdict, scan.verdict) &&
    meets(filters.decision, scan.action) &&
    folded(scan.filename ?? '').includes(folded(filename))
  );
}

export function scanMatches(scan: ListedScan, filters: ScanFilters): boolean {
  const summary = {
    createdAt: Date.parse(scan.created_at),
    status: scan.status,
    verdict: scan.reason ? 'failed' : (scan.verdict ?? undefined),
    action: scan.decision?.action,
    filename: scan.filename,
  } as const;
  return (
    entryMatches(summary, filters) &&
    meets(filters.status, scan.status) &&
    (!filters.finding || scan.finding_kinds.includes(filters.finding)) &&
    meets(filters.webhook, scan.webhook_status) &&
    meets(filters.subject, scan.subject) &&
    meets(filters.fileHash && `sha256:${filters.fileHash}`, scan.file_hash)
  );
}

/** A flag that every scan which meets these filters has. */
export function flagFor({ status, verdict, finding, decision, webhook }: ScanFilters): Flag | undefined {
  const implied = [
    status,
    verdict === 'infected' ? 'malware' : verdict,
    finding,
    decision,
    webhook === 'failed' && 'webhook',
  ];
  return FLAGS.find((flag) => implied.includes(flag));
}
