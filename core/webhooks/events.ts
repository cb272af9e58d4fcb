import { type DeliveryAttempt, nextEvent, type ScanEvent, type ScanRecord } from '../scans/record';
import { SECOND_MS } from '../time';

/** SQS delays a message no longer than this. The sweeper queues an attempt that is further off. */
export const MAX_QUEUE_DELAY_SECONDS = 900;

const QUEUE_GRACE_MS = 30 * SECOND_MS;
const ATTEMPTS_KEPT = 24;

function scheduled(scan: ScanRecord, now: number): ScanRecord {
  const at = Math.max(nextEvent(scan)?.nextAttemptAt ?? now, now);
  const isQueued = at - now <= MAX_QUEUE_DELAY_SECONDS * SECOND_MS;
  return { ...scan, checkAt: isQueued ? at + QUEUE_GRACE_MS : at, checks: 0 };
}

const replaceEvent = (scan: ScanRecord, changed: ScanEvent): ScanRecord => ({
  ...scan,
  events: scan.events.map((event) => (event.id === changed.id ? changed : event)),
});

export function queueEvent(
  scan: ScanRecord,
  kind: Pick<ScanEvent, 'type' | 'previousVerdict'>,
  now: number,
): ScanRecord {
  if (!scan.webhookUrl) return scan;
  // Derived rather than random, so a repeated write cannot make a second id for one event.
  const id = `${scan.id.replace('scn_', 'msg_')}_${scan.events.length + 1}`;
  const event: ScanEvent = { id, ...kind, status: 'pending', attempts: [], failures: 0, nextAttemptAt: now };
  return scheduled({ ...scan, events: [...scan.events, event] }, now);
}

export const isDelivered = ({ status }: DeliveryAttempt): boolean =>
  status !== null && status >= 200 && status < 300;

/** `jitter` runs from 0 to 1 and lengthens the wait by up to a tenth. An earlier event may have been resent meanwhile. */
export function recordAttempt(
  scan: ScanRecord,
  attempt: DeliveryAttempt,
  retry: { delaysSeconds: readonly number[]; jitter: number; now: number },
  eventId = nextEvent(scan)?.id,
): ScanRecord {
  const event = scan.events.find(({ id }) => id === eventId);
  if (!event) return scan;
  const attempts = [...event.attempts, attempt].slice(-ATTEMPTS_KEPT);
  const delaySeconds = retry.delaysSeconds[event.failures];
  const change: Partial<ScanEvent> =
    isDelivered(attempt) || delaySeconds === undefined
      ? { status: isDelivered(attempt) ? 'delivered' : 'failed', result: undefined }
      : {
          failures: event.failures + 1,
          nextAttemptAt: retry.now + Math.round(delaySeconds * (1 + retry.jitter / 10)) * SECOND_MS,
        };
  return scheduled({ ...replaceEvent(scan, { ...event, attempts, ...change }), lease: undefined }, retry.now);
}

/** The named event, or else the one that is pending, or else the latest. */
export const eventToResend = (scan: ScanRecord, eventId?: string): ScanEvent | undefined =>
  eventId === undefined
    ? (nextEvent(scan) ?? scan.events.at(-1))
    : scan.events.find(({ id }) => id === eventId);

/**
 * Starts a fresh round, now, and its id stays. An event that had ended reports the result as it is by then, so
 * it cannot bring back a verdict that a later event has replaced.
 */
export function resendEvent(scan: ScanRecord, now: number, eventId?: string): ScanRecord {
  const event = eventToResend(scan, eventId);
  if (!event) return scan;
  const resent = replaceEvent(scan, { ...event, status: 'pending', failures: 0, nextAttemptAt: now });
  // It would wait for an earlier event's next attempt, which can be hours off.
  const first = nextEvent(resent) ?? event;
  return scheduled(replaceEvent(resent, { ...first, nextAttemptAt: now }), now);
}
