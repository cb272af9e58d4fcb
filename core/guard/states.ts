// What is pending for a guarded object once its scan has ended. Each transition is pure, and safe to repeat.

import { outagesOf } from '../results/findings';
import type { ScanRecord, ScanResult } from '../scans/record';
import { checkDelayMs, DAY_MS, MINUTE_MS } from '../time';
import type { GuardedObject, ObjectEvent, ObjectVersion, Tagging } from './object';

/** The waits triple from a minute, so these span more than two days. They cap what a file that crashes the scanner costs. */
const MAX_RETRIES = 8;

/** At the sweeper's pace, about a day. */
const MAX_REFUSED_CHECKS = 100;

/** Two programs that undo each other's tags would otherwise never stop. */
const MAX_RESTORES_A_DAY = 100;

export function versionOf({ source, object, sizeBytes }: ScanRecord): ObjectVersion | undefined {
  if (source?.kind !== 'bucket' || !object) return undefined;
  const { versionId, etag, modifiedAt } = object;
  return { bucket: source.bucket, key: source.key, versionId, etag, modifiedAt, sizeBytes };
}

const changeObject = (scan: ScanRecord, change: Partial<GuardedObject>): ScanRecord =>
  scan.object ? { ...scan, object: { ...scan.object, ...change } } : scan;

const metOutage = ({ failure, analyses }: ScanResult): boolean =>
  failure === 'internal_error' || outagesOf(analyses).length > 0;

/** Whether the result says something about the service, a permission or a storage class, and not about the bytes. */
export const isInconclusive = (result: ScanResult): boolean =>
  metOutage(result) || result.failure === 'access_denied' || result.failure === 'archived';

export function scheduleTag(scan: ScanRecord, now: number): ScanRecord {
  const tagRequests = (scan.object?.tagRequests ?? 0) + 1;
  return changeObject(scan, { isTagPending: true, tagRequests, checkAt: now + checkDelayMs(0), checks: 0 });
}

/** A first event that has not gone out yet reports the later outcome, so it needs no second one. */
export const scheduleUpdate = (scan: ScanRecord, now: number): ScanRecord =>
  changeObject(scheduleTag(scan, now), {
    pendingEvent: scan.object?.pendingEvent ?? 'Object Decision Updated',
  });

export function scheduleResult(scan: ScanRecord, result: ScanResult): ScanRecord {
  const retries = scan.object?.retries ?? 0;
  const isRetried = metOutage(result) && retries < MAX_RETRIES;
  return changeObject(scheduleTag(scan, result.completedAt), {
    pendingEvent: 'Object Scanned',
    retryAt: isRetried ? result.completedAt + MINUTE_MS * 3 ** retries : undefined,
  });
}

/** Past the day's limit the tag is still pending, but only when that day ends. */
export function scheduleRestore(scan: ScanRecord, now: number): ScanRecord {
  const earlier = scan.object?.restores;
  const { since, count } = earlier && earlier.since + DAY_MS > now ? earlier : { since: now, count: 0 };
  const pending = changeObject(scheduleTag(scan, now), { restores: { since, count: count + 1 } });
  return count < MAX_RESTORES_A_DAY ? pending : changeObject(pending, { checkAt: since + DAY_MS });
}

export const isContested = ({ object }: ScanRecord): boolean =>
  (object?.restores?.count ?? 0) > MAX_RESTORES_A_DAY;

export const needsTag = ({ isTagPending, tagging, checks = 0 }: GuardedObject): boolean =>
  isTagPending === true || (tagging === 'refused' && checks < MAX_REFUSED_CHECKS);

export const isUntagged = (tagging: Tagging | undefined): tagging is 'no_room' | 'refused' =>
  tagging === 'no_room' || tagging === 'refused';

/** Losing its tags, or getting them at last, is news about an object too. */
export const eventAfter = (object: GuardedObject, tagging: Tagging | undefined): ObjectEvent | undefined =>
  object.pendingEvent ??
  (tagging !== 'obsolete' && isUntagged(tagging) !== isUntagged(object.tagging)
    ? 'Object Decision Updated'
    : undefined);

export interface Publication {
  /** As read before the tag was written. */
  tagRequests: number | undefined;
  tagging: Tagging | undefined;
  unsentEvent: ObjectEvent | undefined;
  /** Whether the scan's outcome has changed since it was read. */
  isStale: boolean;
}

/** Writers take no lease. One that wrote a stale outcome finds that out here, and schedules the new one again. */
export function notePublished(scan: ScanRecord, done: Publication, now: number): ScanRecord {
  if (!scan.object) return scan;
  const { tagRequests, isTagPending, checks = 0 } = scan.object;
  const { tagging, unsentEvent: pendingEvent } = done;
  const object = {
    ...scan.object,
    tagging,
    pendingEvent,
    isTagPending: isTagPending && tagRequests !== done.tagRequests,
  };
  if (done.isStale) return scheduleUpdate({ ...scan, object }, now);
  const checkAt = needsTag(object) || pendingEvent ? now + checkDelayMs(checks) : undefined;
  return { ...scan, object: { ...object, checkAt } };
}

export const noteReplaced = (scan: ScanRecord): ScanRecord =>
  scan.object?.isReplaced ? scan : changeObject(scan, { isReplaced: true });

export const noteRetried = (scan: ScanRecord): ScanRecord =>
  scan.object?.retryAt === undefined ? scan : changeObject(scan, { retryAt: undefined });

export function checkObjectLater(scan: ScanRecord, now: number): ScanRecord {
  if ((scan.object?.checkAt ?? Number.POSITIVE_INFINITY) > now) return scan;
  const checks = (scan.object?.checks ?? 0) + 1;
  return changeObject(scan, { checkAt: now + checkDelayMs(checks), checks });
}

/** For an object that is gone or no longer guarded. A scan that has not ended is removed, as nobody knows of it yet. */
export function releaseObject(scan: ScanRecord, now: number): ScanRecord {
  if (!scan.result) return { ...scan, status: 'abandoned', lease: undefined, checkAt: now };
  const nothingPending = {
    isTagPending: undefined,
    pendingEvent: undefined,
    checkAt: undefined,
    retryAt: undefined,
  };
  return changeObject(scan, { ...nothingPending, tagging: 'obsolete' });
}
