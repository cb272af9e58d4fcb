// What a review does to a scan. Each transition is pure, and throws the refusal where it does not apply.

import { FILE_ERRORS, REVIEW_ERRORS, Refusal } from '../contract/errors';
import { KB } from '../contract/limits';
import { hasMalware } from '../outputs/json';
import { decisionOf, reasonIds } from '../policy/decision';
import { completedItem, historyOf, withEvents } from '../results/history';
import { replaceResult } from '../results/revision';
import { type HistoryItem, judgeResult, type ScanRecord, type ScanResult } from '../scans/record';
import { HOUR_MS } from '../time';
import type { EarlierReview, StoredReview } from './record';

/** Each event that has not gone out holds a copy of the result, and DynamoDB stores 400 KB. */
const MAX_RECORD_BYTES = 250 * KB;

function reviewable({ result, policy, object }: ScanRecord) {
  if (!result) throw new Refusal(FILE_ERRORS.scanNotEnded);
  if (!policy) throw new Refusal(REVIEW_ERRORS.noPolicy);
  if (object?.isReplaced) throw new Refusal(REVIEW_ERRORS.scanReplaced);
  return { result, policy };
}

const itemOf = (result: ScanResult, at: number): HistoryItem => ({
  at,
  event: result.review ? 'reviewed' : 'review_removed',
  verdict: judgeResult(result).verdict,
  reason: result.review?.note,
});

function changeReview(
  scan: ScanRecord,
  previous: ScanResult,
  review: StoredReview | undefined,
  now: number,
): ScanRecord {
  const [result, history] = [{ ...previous, review }, historyOf(scan)];
  const item = itemOf(result, Math.max(now, (history.at(-1)?.at ?? 0) + 1));
  const changed = replaceResult(scan, [previous, result], withEvents(history, [item]), now);
  if (new TextEncoder().encode(JSON.stringify(changed)).length > MAX_RECORD_BYTES)
    throw new Refusal(REVIEW_ERRORS.tooManyChanges);
  return changed;
}

/** Whoever hears of the `allow` has an hour to fetch what is still there. */
function keptAnHour(scan: ScanRecord, now: number): ScanRecord {
  const later = (at: number | undefined) =>
    at && at > now ? Math.max(at, Math.min(now + HOUR_MS, scan.expiresAt)) : at;
  const outputFiles = scan.outputFiles && {
    ...scan.outputFiles,
    discardAt: later(scan.outputFiles.discardAt),
  };
  return { ...scan, discardAt: later(scan.discardAt), outputFiles };
}

/** An `allow` that a later reason has overtaken can be decided anew. */
export function addReview(scan: ScanRecord, review: Omit<StoredReview, 'covers'>): ScanRecord {
  const { result, policy } = reviewable(scan);
  const earlier = result.review;
  if (earlier?.at === review.at && earlier.by === review.by && earlier.action === review.action) return scan;
  if (earlier && earlier.action === decisionOf(scan)?.action) {
    const message = `${earlier.by} has ${earlier.action}ed this file already`;
    throw new Refusal({ status: 409, code: 'already_reviewed', message });
  }
  if (review.action === 'block') return changeReview(scan, result, { ...review, covers: [] }, review.at);
  if (hasMalware(result)) throw new Refusal(REVIEW_ERRORS.malware);
  if (result.failure) throw new Refusal(REVIEW_ERRORS.neverRead);
  const covers = reasonIds(policy, scan, result);
  return keptAnHour(changeReview(scan, result, { ...review, covers }, review.at), review.at);
}

export function removeReview(scan: ScanRecord, now: number): ScanRecord {
  const { result } = reviewable(scan);
  if (!result.review) throw new Refusal(REVIEW_ERRORS.notReviewed);
  return changeReview(scan, result, undefined, now);
}

/** A scan that read nothing passes on what it was given. */
export function reviewToPassOn({ result, object }: ScanRecord): EarlierReview | undefined {
  if (result?.review) return { review: result.review, fileHash: result.fileHash };
  return result?.fileHash ? undefined : object?.earlierReview;
}

/** For a scan that is about to end. Without versioning, its object may hold other bytes than were allowed. */
export function withEarlierReview(
  { object }: ScanRecord,
  result: ScanResult,
  history: HistoryItem[] | undefined,
) {
  const { review, fileHash } = object?.earlierReview ?? {};
  if (!review || (review.action === 'allow' && fileHash !== result.fileHash)) return { result, history };
  const reviewed = { ...result, review };
  return {
    result: reviewed,
    history: [...(history ?? [completedItem(result)]), itemOf(reviewed, result.completedAt)],
  };
}
