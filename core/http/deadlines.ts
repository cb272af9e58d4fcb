import { KB, LIMITS } from '../contract/limits';
import type { Deadlines } from '../scans/submission';
import { SECOND_MS } from '../time';
import type { RestBindings } from './rest-handler';

/** The gateway's timeout starts once it has the whole body, and its timestamp may be from before the upload. */
const SLOW_UPLOAD_BYTES_PER_SECOND = 16 * KB;

/** Counts from the request's arrival, so that a cold start or a busy process leaves less time, not more. */
export function deadlinesOf({ event, context }: RestBindings, now: number): Deadlines {
  // The function's timeout is the gateway's.
  const invokedAt = context
    ? now + context.getRemainingTimeInMillis() - LIMITS.gatewaySeconds * SECOND_MS
    : now;
  const arrivedAt = Math.min(event.requestContext?.requestTimeEpoch ?? now, invokedAt);
  const uploadMs = ((event.body?.length ?? 0) / SLOW_UPLOAD_BYTES_PER_SECOND) * SECOND_MS;
  const receivedAt = Math.min(arrivedAt + uploadMs, invokedAt);
  return {
    acceptBy: receivedAt + LIMITS.acceptSeconds * SECOND_MS,
    answerBy: receivedAt + LIMITS.waitSeconds * SECOND_MS,
    waitUntil: arrivedAt + LIMITS.waitSeconds * SECOND_MS,
  };
}
