import type { Scan } from '../core/contract/responses';
import type { ListedScan } from '../core/contract/scan-list';
import { ANALYSIS_NAMES, DISMISSAL_NOTE } from '../core/contract/vocabulary';
import type { Outcome } from './labels';

/** What the badges need, so that a scan reads the same in the list and on its own page. */
export type ScanSummary = Pick<
  ListedScan,
  'status' | 'verdict' | 'decision' | 'checked' | 'has_gaps' | 'revised' | 'overridden' | 'webhook_status'
>;

export const decisionOf = (scan: Scan) => ('decision' in scan ? scan.decision : undefined);

export const hasDismissal = ({ notes }: { notes: string[] }): boolean =>
  notes.some((note) => note.startsWith(DISMISSAL_NOTE));

export function summaryOf(scan: Scan): ScanSummary {
  const { analyses, gaps, history = [], webhook } = scan.details ?? {};
  const hasFailedEvent = webhook?.events.some(({ status }) => status === 'failed');
  return {
    status: scan.status,
    verdict: 'verdict' in scan ? scan.verdict : null,
    decision: decisionOf(scan) ?? null,
    checked: ANALYSIS_NAMES.filter((name) => analyses?.[name].status === 'done'),
    has_gaps: gaps ? gaps.length > 0 : null,
    revised: history.slice(1).some(({ event }) => event !== 'rescan_abandoned'),
    overridden: Object.values(analyses ?? {}).some(hasDismissal),
    webhook_status: hasFailedEvent ? 'failed' : (webhook?.status ?? 'none'),
  };
}

export function outcomeOf({ status, verdict, checked, has_gaps }: ScanSummary): Outcome {
  if (status !== 'complete') return status;
  if (verdict !== 'clean') return verdict ?? 'failed';
  if (checked.length === 0) return 'nothing_checked';
  if (!checked.includes('virus')) return 'content_only';
  return has_gaps ? 'partly_checked' : 'clean';
}
