import type { ScanDetails } from '../core/contract/details';
import type { Scan } from '../core/contract/responses';
import { type ScanSummary, sourceAddress, summarize } from '../core/contract/scan-summary';
import type { Outcome } from './labels';

export const decisionOf = (scan: Scan) => ('decision' in scan ? scan.decision : undefined);

export const summaryOf = (scan: Scan): ScanSummary => summarize(scan, scan.details);

export function outcomeOf({ status, verdict, checked, has_gaps }: ScanSummary): Outcome {
  if (status !== 'complete') return status;
  if (verdict !== 'clean') return verdict ?? 'failed';
  if (checked.length === 0) return 'nothing_checked';
  if (!checked.includes('virus')) return 'content_only';
  return has_gaps ? 'partly_checked' : 'clean';
}

/** What every page calls a scan's file. */
export const titleOf = (scan: Pick<ScanDetails, 'filename' | 'source'> | undefined): string =>
  scan?.filename ?? sourceAddress(scan?.source ?? null) ?? 'Unnamed file';
