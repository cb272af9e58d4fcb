// What makes a scan need attention. Few scans have a flag, so each flag can have an index of its own.
import { webhookStatusOf } from '../contract/scan-summary';
import type { FindingKind } from '../contract/vocabulary';
import { FINDING_KINDS } from '../contract/vocabulary';
import { decisionOf } from '../policy/decision';
import { findingsOf } from '../results/findings';
import { judgeResult, type ScanRecord, type ScanResult, shownAnalyses } from '../scans/record';

/** Those that are usually rarest come first, and a search with several reads the index of the first. */
export const FLAGS = [
  'mixed',
  'malware',
  'webhook',
  'secret',
  'nsfw',
  'toxic',
  'failed',
  'block',
  'review',
  'pii',
] as const;

export type Flag = (typeof FLAGS)[number];

export function findingKindsOf(result: ScanResult): FindingKind[] {
  const findings = findingsOf(shownAnalyses(result));
  return FINDING_KINDS.filter((kind) => findings.some((finding) => finding.kind === kind));
}

export function flagsOf(scan: ScanRecord): Flag[] {
  if (!scan.result) return [];
  const action = decisionOf(scan)?.action;
  const facts = [
    ...findingKindsOf(scan.result),
    judgeResult(scan.result).verdict,
    scan.object?.isReplaced && action === 'review' ? undefined : action,
    webhookStatusOf(scan.events, 'none') === 'failed' && 'webhook',
  ];
  return FLAGS.filter((flag) => facts.includes(flag));
}
