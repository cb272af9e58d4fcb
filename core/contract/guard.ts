// What a guarded bucket's applications see.
import type { Action } from './conditions';
import type { Verdict } from './vocabulary';

export const TAG_KEYS = {
  decision: 'scangate-decision',
  scanId: 'scangate-scan-id',
  guardDuty: 'GuardDutyMalwareScanStatus',
} as const;

/** The tags that only a guard may write. */
export const tagKeysOf = ({ guardDutyCompatible }: { guardDutyCompatible: boolean }): string[] => [
  TAG_KEYS.decision,
  TAG_KEYS.scanId,
  ...(guardDutyCompatible ? [TAG_KEYS.guardDuty] : []),
];

export const EVENT_SOURCE = 'scangate';

/** The account that the scans of all guarded buckets belong to. */
export const GUARD_ACCOUNT_ID = 'acc_guarded_buckets';

export interface BusEvent {
  type: string;
  detail: object;
}

/** The `detail` of the EventBridge events `Object Scanned` and `Object Decision Updated`. */
export interface ObjectEventDetail {
  bucket: string;
  key: string;
  /** Null without versioning. */
  version_id: string | null;
  etag: string;
  scan_id: string;
  verdict: Verdict;
  decision: Action;
  /** Why the scan failed, else the decision's first condition, such as `trait:macro`. Null for `allow`. */
  reason: string | null;
  /** Present only if the guard promotes: where the object or its safe copy now lies, or null. */
  promoted?: { bucket: string; key: string } | null;
  /** Present only if the object could not be tagged. */
  tag_error?: 'no_room' | 'refused';
}
