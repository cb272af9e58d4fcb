// Every transition returns the same object when it does not apply, and is safe to repeat.

import { LIMITS } from '../contract/limits';
import type { AnalysisName, ScanFailure } from '../contract/vocabulary';
import { scheduleResult } from '../guard/states';
import { failed, skipped } from '../report/analysis';
import { checkDelayMs, SECOND_MS } from '../time';
import { queueEvent } from '../webhooks/events';
import { isUnderway, type ScanRecord, type ScanResult } from './record';

export const LEASE_MS = 30 * SECOND_MS;
export const MAX_ATTEMPTS = 3;

/** About five minutes of waiting in all, and with the attempts fewer than the 16 hops at which Lambda sees a loop. */
export const MAX_DEFERRALS = 10;

/** Tries that are given back may run this long in all, which caps what one file can cost. */
export const MAX_DEFERRED_MS = 150 * SECOND_MS;

/** Longer than the API's timeout, so a request that is this old is no longer running. */
export const ACCEPTING_MS = 35 * SECOND_MS;

export const uploadDeadline = (scan: ScanRecord): number =>
  scan.createdAt + LIMITS.uploadDeadlineSeconds * SECOND_MS;

export const isLeased = (scan: ScanRecord, now: number): boolean => (scan.lease?.until ?? 0) > now;

export function accept(scan: ScanRecord, now: number): ScanRecord {
  if (scan.status !== 'accepting') return scan;
  const status = scan.mode === 'presigned' ? 'awaiting_upload' : 'pending';
  return { ...scan, status, checkAt: now + checkDelayMs(0) };
}

export const abandon = (scan: ScanRecord): ScanRecord =>
  scan.status === 'accepting' ? { ...scan, status: 'abandoned' } : scan;

export const noteUpload = (scan: ScanRecord, now: number): ScanRecord =>
  scan.status === 'awaiting_upload'
    ? { ...scan, status: 'pending', checkAt: now + checkDelayMs(0), checks: 0 }
    : scan;

export function renewLease(scan: ScanRecord, token: string, now: number): ScanRecord {
  return { ...scan, lease: { token, until: now + LEASE_MS }, checkAt: now + LEASE_MS, checks: 0 };
}

export const needsFetch = (scan: ScanRecord): boolean => scan.mode === 'url' && !scan.stored;

/** Starting work is the only thing that uses up an attempt. */
export function startAttempt(scan: ScanRecord, work: 'fetch' | 'scan'): ScanRecord | undefined {
  const hasWork = isUnderway(scan) && !scan.object?.wasDenied && needsFetch(scan) === (work === 'fetch');
  if (!hasWork || scan.attempts >= MAX_ATTEMPTS) return undefined;
  return { ...scan, attempts: scan.attempts + 1, status: work === 'scan' ? 'scanning' : scan.status };
}

export function handOverToScanner(scan: ScanRecord, sizeBytes: number, now: number): ScanRecord {
  return { ...scan, stored: true, sizeBytes, lease: undefined, attempts: 0, checkAt: now + checkDelayMs(0) };
}

/** The attempt is given back: nothing has gone wrong, and a file is handed over only once. */
export function handOverToBulk(scan: ScanRecord, now: number): ScanRecord {
  if (scan.isHeavy || !isUnderway(scan)) return scan;
  const attempts = Math.max(scan.attempts - 1, 0);
  return { ...scan, isHeavy: true, attempts, lease: undefined, checkAt: now + checkDelayMs(0) };
}

/** With an attempt to spare, so that the sweeper repeats the message and does not end the scan. */
export function handOverToGuard(scan: ScanRecord, now: number): ScanRecord {
  if (!scan.object || !isUnderway(scan)) return scan;
  const attempts = Math.min(scan.attempts, MAX_ATTEMPTS - 1);
  const object = { ...scan.object, wasDenied: true };
  return { ...scan, object, attempts, lease: undefined, checkAt: now + checkDelayMs(0) };
}

/** Gives the lease back for a later try, or undefined if there is to be none. Throttling gets its attempt back. */
export function postpone(
  scan: ScanRecord,
  { throttled, ranMs }: { throttled: boolean; ranMs: number },
  now: number,
): { scan: ScanRecord; delaySeconds: number } | undefined {
  const deferredMs = (scan.deferredMs ?? 0) + ranMs;
  const deferred = throttled && scan.deferrals < MAX_DEFERRALS && deferredMs <= MAX_DEFERRED_MS;
  if (!deferred && scan.attempts >= MAX_ATTEMPTS) return undefined;
  const delaySeconds = deferred ? Math.min(2 ** scan.deferrals, 60) : scan.attempts;
  const counts = deferred ? { attempts: scan.attempts - 1, deferrals: scan.deferrals + 1, deferredMs } : {};
  const checkAt = now + delaySeconds * SECOND_MS + checkDelayMs(0);
  return { scan: { ...scan, ...counts, lease: undefined, checkAt }, delaySeconds };
}

export function checkLater(scan: ScanRecord, now: number): ScanRecord {
  const later = now + checkDelayMs(scan.checks + 1);
  const checkAt = scan.status === 'awaiting_upload' ? Math.min(later, uploadDeadline(scan)) : later;
  return { ...scan, checkAt, checks: scan.checks + 1 };
}

export function failedResult(
  scan: ScanRecord,
  failure: ScanFailure,
  now: number,
  cause?: string,
): ScanResult {
  const analysis = (name: AnalysisName) =>
    scan.scanTypes.includes(name === 'virus' ? name : 'nsfw')
      ? failed(name, failure)
      : skipped('not_selected');
  return {
    completedAt: now,
    fileHash: null,
    mediaType: null,
    cached: false,
    analyses: { virus: analysis('virus'), nsfw: analysis('nsfw'), text: analysis('text') },
    dismissed: [],
    failure,
    cause,
  };
}

export function finish(scan: ScanRecord, result: ScanResult, keepFileUntil: number | undefined): ScanRecord {
  if (scan.result || scan.status === 'abandoned') return scan;
  const mayHaveBytes = scan.stored || scan.mode === 'presigned' || scan.mode === 'url';
  const ended: ScanRecord = {
    ...scan,
    status: result.failure ? 'failed' : 'complete',
    result,
    lease: undefined,
    // It may hold a secret, and nothing reads it again.
    url: undefined,
    fileHash: result.fileHash ? undefined : scan.fileHash,
    discardAt: mayHaveBytes ? (keepFileUntil ?? result.completedAt) : undefined,
  };
  return scheduleResult(queueEvent(ended, { type: 'scan.complete' }, result.completedAt), result);
}
