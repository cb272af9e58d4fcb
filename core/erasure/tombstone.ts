// An erased scan is replaced by a tombstone: a record of ids and times, which refuses every late write and
// says what is still to be deleted.

import { LIMITS } from '../contract/limits';
import type { ScanRecord } from '../scans/record';
import { FLAGS } from '../search/flags';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../time';
import { PREVIEW_FILE } from '../wiring/bucket-layout';

/** Longer than a webhook attempt or a request can take. */
const SETTLING_MS = 90 * SECOND_MS;

/** Until when a scanner or the fetcher that had begun can go on writing. Undefined if none had. */
function busyUntil({ result, attempts, lease, mode, preview }: ScanRecord, now: number): number | undefined {
  // A worker that lost its lease goes on, even once a later attempt has ended the scan.
  if (!preview?.attempts && (result ? attempts < 2 : !lease && attempts === 0)) return undefined;
  const seconds = mode === 'bucket' ? LIMITS.objectScannerTimeoutSeconds : LIMITS.downloadSeconds;
  return ((!preview && result?.completedAt) || now) + seconds * SECOND_MS + MINUTE_MS;
}

/** `terms` are those that the scan is indexed under. */
export function erase(scan: ScanRecord, terms: string[], now: number): ScanRecord {
  const { id, accountId, createdAt, periodId, mode } = scan;
  const busy = busyUntil(scan, now);
  const hashes = [...(scan.outputFiles?.hashes ?? []), ...(scan.preview ? [PREVIEW_FILE] : [])];
  // S3's event has a late upload deleted at once. The last round is for one whose event was lost.
  const uploadsUntil = mode === 'presigned' ? createdAt + LIMITS.uploadDeadlineSeconds * SECOND_MS : 0;
  const until = Math.max(now + SETTLING_MS, busy ?? 0, uploadsUntil);
  return {
    ...{ id, accountId, createdAt, periodId, mode, status: 'erased' },
    // It outlives the scan's Idempotency-Key, whose repeat it has to refuse.
    expiresAt: Math.max(createdAt + LIMITS.idempotencySeconds * SECOND_MS, until) + HOUR_MS,
    fileHash: scan.result?.fileHash ?? scan.fileHash,
    outputFiles: hashes.length > 0 ? { hashes } : undefined,
    erasure: { terms, busyUntil: busy, until },
    ...{ webhookDetails: false, scanTypes: [], metadataJson: '{}', stored: false, events: [] },
    ...{ attempts: 0, deferrals: 0, checks: 0, checkAt: now },
  };
}

/**
 * After a round of deleting that began at `startedAt`. There is one at every sweep while a worker may be busy,
 * and a last one at `until`. `lentUntil` is set while other scans share the kept file.
 */
export function noteDeleted(
  tombstone: ScanRecord,
  startedAt: number,
  lentUntil: number | undefined,
): ScanRecord {
  const { erasure, fileHash, outputFiles } = tombstone;
  const done = {
    ...tombstone,
    discardAt: lentUntil,
    fileHash: undefined,
    outputFiles: undefined,
    erasure: undefined,
  };
  if (!erasure || startedAt >= erasure.until) return done;
  // A writer that lost the race may have indexed the scan under any flag first.
  const again = { ...done, erasure: { ...erasure, terms: [...FLAGS] } };
  return startedAt < (erasure.busyUntil ?? 0)
    ? { ...again, fileHash, outputFiles }
    : { ...again, checkAt: erasure.until };
}
