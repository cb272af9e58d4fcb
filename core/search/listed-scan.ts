import type { ListedScan } from '../contract/scan-list';
import { summarize } from '../contract/scan-summary';
import type { ScanStatus } from '../contract/vocabulary';
import { decisionOf } from '../policy/decision';
import { scanDetails } from '../scans/details';
import { judgeResult, type ScanRecord } from '../scans/record';
import { findingKindsOf } from './flags';

/** For a scan that callers can see. */
export function listedScan(scan: ScanRecord): ListedScan {
  const { result } = scan;
  const details = scanDetails(scan);
  const { filename, created_at, subject, source, type, media_type, size_bytes, reason } = details;
  const verdict = result && judgeResult(result).verdict;
  return {
    scan_id: scan.id,
    ...summarize({ status: scan.status as ScanStatus, verdict, decision: decisionOf(scan) }, details),
    ...{ filename, created_at, subject, source, type, media_type, size_bytes, reason },
    file_hash: result?.fileHash ? `sha256:${result.fileHash}` : null,
    finding_kinds: result ? findingKindsOf(result) : [],
  };
}
