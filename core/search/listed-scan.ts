import type { ListedScan } from '../contract/scan-list';
import { ANALYSIS_NAMES, type ScanStatus } from '../contract/vocabulary';
import { decisionOf } from '../policy/decision';
import { gapsOf } from '../results/findings';
import { dismissedNames, isRevised } from '../results/history';
import { sourceOf } from '../scans/details';
import { judgeResult, type ScanRecord, shownAnalyses } from '../scans/record';
import { isoTime } from '../time';
import { findingKindsOf, webhookStatusOf } from './flags';

/** For a scan that callers can see. */
export function listedScan(scan: ScanRecord): ListedScan {
  const { result } = scan;
  const judgement = result && judgeResult(result);
  const analyses = result && shownAnalyses(result);
  return {
    scan_id: scan.id,
    status: scan.status as ScanStatus,
    verdict: judgement && scan.status === 'complete' ? judgement.verdict : null,
    decision: decisionOf(scan) ?? null,
    filename: scan.filename ?? null,
    created_at: isoTime(scan.createdAt),
    subject: scan.subject ?? null,
    file_hash: result?.fileHash ? `sha256:${result.fileHash}` : null,
    webhook_status: webhookStatusOf(scan),
    revised: isRevised(scan),
    overridden: result !== undefined && dismissedNames(result).length > 0,
    source: sourceOf(scan),
    type: result?.type ?? null,
    media_type: result?.mediaType ?? null,
    size_bytes: scan.sizeBytes ?? null,
    reason: judgement?.reason ?? null,
    finding_kinds: result ? findingKindsOf(result) : [],
    checked: ANALYSIS_NAMES.filter((name) => analyses?.[name].status === 'done'),
    has_gaps: analyses && result.partsTotal !== undefined ? gapsOf(analyses).length > 0 : null,
  };
}
