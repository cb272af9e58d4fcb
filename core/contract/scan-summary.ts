// What a list and a scan's own page both say about a scan, read from its details.

import type { HistoryEntry, ScanDetails, ScanSource } from './details';
import type { Decision } from './policy';
import type { ListedScan } from './scan-list';
import {
  ANALYSIS_NAMES,
  DISMISSAL_NOTE,
  FINDING_KINDS,
  type ScanStatus,
  type Verdict,
  type WebhookStatus,
} from './vocabulary';

export type ScanSummary = Pick<
  ListedScan,
  | 'status'
  | 'verdict'
  | 'decision'
  | 'checked'
  | 'has_gaps'
  | 'revised'
  | 'rescanned'
  | 'overridden'
  | 'webhook_status'
  | 'finding_kinds'
>;

/** A later delivery does not hide an earlier event that failed. `whenNone` is for a scan that has no event yet. */
export const webhookStatusOf = (
  events: { status: WebhookStatus }[],
  whenNone: WebhookStatus,
): WebhookStatus =>
  (['failed', 'pending', 'delivered'] as const).find((each) =>
    events.some(({ status }) => status === each),
  ) ?? whenNone;

export const hasDismissal = ({ notes }: { notes: string[] }): boolean =>
  notes.some((note) => note.startsWith(DISMISSAL_NOTE));

/** An override that came before the scan is in its history, but has changed nothing since it ended. */
const isRevised = ([first, ...later]: HistoryEntry[]): boolean =>
  later.some(
    ({ at, event, verdict }) =>
      !/^(rescan_abandoned|review)/.test(event) && (at !== first?.at || verdict !== first.verdict),
  );

export function summarize(
  { status, verdict, decision }: { status: ScanStatus; verdict?: Verdict; decision?: Decision },
  { analyses, findings, gaps, history = [], webhook }: Partial<ScanDetails> = {},
): ScanSummary {
  return {
    status,
    verdict: (status === 'complete' && verdict) || null,
    decision: decision ?? null,
    checked: ANALYSIS_NAMES.filter((name) => analyses?.[name].status === 'done'),
    has_gaps: gaps ? gaps.length > 0 : null,
    revised: isRevised(history),
    rescanned: history.some(({ event }) => event === 'rescanned' || event === 'threat_tagged'),
    finding_kinds: FINDING_KINDS.filter((kind) => findings?.some((finding) => finding.kind === kind)),
    overridden: Object.values(analyses ?? {}).some(hasDismissal),
    webhook_status: webhook ? webhookStatusOf(webhook.events, webhook.status) : 'none',
  };
}

/** Undefined for an upload. */
export function sourceAddress(source: ScanSource | null): string | undefined {
  if (source?.kind === 'bucket') return `s3://${source.bucket}/${source.key}`;
  return source?.kind === 'url' ? source.url : undefined;
}
