import type { BusEvent, ObjectEventDetail } from '../contract/guard';
import { decisionOf } from '../policy/decision';
import { judgeResult, type ScanRecord } from '../scans/record';
import { guardDutyResult } from './guardduty';
import { lastingVersionId, type ObjectEvent, type Tagging } from './object';
import { isUntagged, versionOf } from './states';

/** Undefined until the scan has ended. */
export function describeObject(scan: ScanRecord, tagging?: Tagging): ObjectEventDetail | undefined {
  const version = versionOf(scan);
  const decision = decisionOf(scan);
  if (!version || !decision || !scan.result) return undefined;
  const { verdict, reason } = judgeResult(scan.result);
  return {
    bucket: version.bucket,
    key: version.key,
    version_id: lastingVersionId(version),
    etag: version.etag,
    scan_id: scan.id,
    verdict,
    decision: decision.action,
    reason: decision.action === 'allow' ? null : (reason ?? decision.reasons[0]?.condition ?? 'review'),
    ...(isUntagged(tagging) && { tag_error: tagging }),
  };
}

export function eventsFor(
  scan: ScanRecord,
  type: ObjectEvent,
  tagging: Tagging | undefined,
  guardDutyCompatible: boolean,
  promoted?: ObjectEventDetail['promoted'],
): BusEvent[] {
  const described = describeObject(scan, tagging);
  const detail = described && { ...described, ...(promoted !== undefined && { promoted }) };
  const decision = decisionOf(scan);
  if (!detail || !decision || !scan.result) return [];
  // A consumer that looks only at the key would take this for an `allow` of whatever lies there now.
  if (tagging === 'obsolete' && detail.decision === 'allow') return [];
  if (!guardDutyCompatible) return [{ type, detail }];

  const { status, scanStatus, threats, statusReasons } = guardDutyResult(scan.result, decision);
  const guardDutyDetail = {
    schemaVersion: '1.0',
    scanStatus,
    resourceType: 'S3_OBJECT',
    s3ObjectDetails: {
      bucketName: detail.bucket,
      objectKey: detail.key,
      eTag: detail.etag,
      versionId: detail.version_id,
      s3Throttled: false,
    },
    scanResultDetails: { scanResultStatus: status, threats, statusReasons },
  };
  return [
    { type, detail },
    { type: 'GuardDuty Malware Protection Object Scan Result', detail: guardDutyDetail },
  ];
}
