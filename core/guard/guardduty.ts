// A result in the words of GuardDuty Malware Protection for S3.
import type { Decision } from '../contract/policy';
import type { FailureReason } from '../contract/vocabulary';
import { namesOf } from '../results/findings';
import { judgeResult, type ScanResult, shownAnalyses } from '../scans/record';

const SCAN_STATUS = {
  NO_THREATS_FOUND: 'COMPLETED',
  THREATS_FOUND: 'COMPLETED',
  UNSUPPORTED: 'SKIPPED',
  ACCESS_DENIED: 'SKIPPED',
  FAILED: 'FAILED',
} as const;

type Status = keyof typeof SCAN_STATUS;

const SKIPS: Partial<Record<FailureReason, [Status, string]>> = {
  encrypted: ['UNSUPPORTED', 'PASSWORD_PROTECTED'],
  limit_exceeded: ['UNSUPPORTED', 'EXTRACTED_BYTE_LIMIT_EXCEEDED'],
  file_too_large: ['UNSUPPORTED', 'OBJECT_SIZE_LIMIT_EXCEEDED'],
  archived: ['UNSUPPORTED', 'UNSUPPORTED_STORAGE_CLASS'],
  access_denied: ['ACCESS_DENIED', 'UNAUTHORIZED_TO_GET_OBJECT'],
  customer_key: ['ACCESS_DENIED', 'SSE_C_ENCRYPTED_OBJECT'],
};

/** GuardDuty has no word for what a policy refuses. That is `FAILED`, which consumers do not let through. */
export function guardDutyResult(result: ScanResult, { action }: Decision) {
  const signatures = namesOf(shownAnalyses(result).virus.findings, 'malware');
  const { reason } = judgeResult(result);
  const skip = reason ? SKIPS[reason] : undefined;
  const status: Status =
    action === 'allow'
      ? 'NO_THREATS_FOUND'
      : signatures.length > 0
        ? 'THREATS_FOUND'
        : (skip?.[0] ?? 'FAILED');
  return {
    status,
    scanStatus: SCAN_STATUS[status],
    threats: signatures.length > 0 ? signatures.map((name) => ({ name })) : null,
    statusReasons: skip ? [skip[1]] : null,
  };
}
