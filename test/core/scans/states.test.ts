import fc from 'fast-check';
import { isAccepted, nextEvent, scanDueAt, scanRecordSchema } from '../../../core/scans/record';
import * as states from '../../../core/scans/states';
import { recordAttempt, resendEvent } from '../../../core/webhooks/events';
import { resultOf, SEEDED, scanOf } from '../../support/records';

const THROTTLED = { throttled: true, ranMs: 1000 };
const DELAYS = [5, 30, 300, 1800, 7200];
const attempt = (scan, status, now, jitter = 0) =>
  recordAttempt(scan, { at: now, status, error: null }, { delaysSeconds: DELAYS, jitter, now });
const ended = () => states.finish(scanOf({ webhookUrl: 'https://receiver.example' }), resultOf(), undefined);

const STEPS = {
  accept: states.accept,
  abandon: states.abandon,
  upload: states.noteUpload,
  handOver: states.handOverToBulk,
  start: (scan, now) => {
    const started = states.startAttempt(scan, 'scan');
    return started ? states.renewLease(started, 'token', now) : scan;
  },
  throttle: (scan, now) => (scan.lease && states.postpone(scan, THROTTLED, now)?.scan) || scan,
  check: states.checkLater,
  finish: (scan, now) => states.finish(scan, { ...resultOf(), completedAt: now }, now + 5),
  fail: (scan, now) => states.finish(scan, states.failedResult(scan, 'internal_error', now), undefined),
  refuse: (scan, now) => attempt(scan, 500, now),
  deliver: (scan, now) => attempt(scan, 200, now),
  resend: resendEvent,
};

test('in any order of steps, owed work has a due time, an ending is final, and it has one event', () => {
  fc.assert(
    fc.property(
      fc.constantFrom('direct', 'presigned'),
      fc.array(fc.constantFrom(...Object.keys(STEPS)), { maxLength: 40, size: 'max' }),
      (mode, steps) => {
        let scan = scanOf({ mode, status: 'accepting', webhookUrl: 'https://receiver.example' });
        for (const [now, step] of steps.entries()) {
          const before = scan;
          scan = STEPS[step](scan, now);
          scanRecordSchema.parse(scan);
          if (!scan.result || nextEvent(scan)) expect(scanDueAt(scan)).toEqual(expect.any(Number));
          if (before.result) expect([scan.status, scan.result]).toEqual([before.status, before.result]);
          if (before.status === 'abandoned' || isAccepted(before))
            expect(isAccepted(scan)).toBe(isAccepted(before));
          expect(scan.events).toHaveLength(scan.result ? 1 : 0);
          expect(scan.attempts).toBeLessThanOrEqual(states.MAX_ATTEMPTS);
        }
      },
    ),
    SEEDED,
  );
});

test('lasting throttling waits longer each time, and ends before Lambda would see a loop', () => {
  const delays = [];
  const throttle = (scan) => states.postpone(states.startAttempt(scan, 'scan'), THROTTLED, 0);
  for (let later = throttle(scanOf()); later; later = throttle(later.scan)) delays.push(later.delaySeconds);
  expect(delays).toEqual([1, 2, 4, 8, 16, 32, 60, 60, 60, 60, 1, 2]);
});

test('a failing webhook follows the schedule, and is failed after the sixth attempt', () => {
  let scan = ended();
  const waits = [];
  for (let now = 0; nextEvent(scan); now = scan.events[0].nextAttemptAt) {
    scan = attempt(scan, 500, now);
    if (nextEvent(scan)) waits.push((nextEvent(scan).nextAttemptAt - now) / 1000);
  }
  expect(waits).toEqual(DELAYS);
  expect([scan.events[0].status, scan.events[0].attempts.length]).toEqual(['failed', 6]);
});

test('a wait too long for the queue is due for the sweeper at its very time, and jitter adds a tenth at most', () => {
  let scan = ended();
  for (let count = 0; count < 4; count++) scan = attempt({ ...scan, discardAt: undefined }, 500, 0, 1);
  expect(scanDueAt(scan)).toBe(1980 * 1000);
});

test.each([
  [199, false],
  [200, true],
  [204, true],
  [299, true],
  [301, false],
  [410, false],
  [null, false],
])('status %s delivers: %s', (status, delivers) => {
  expect(attempt(ended(), status, 0).events[0].status).toBe(delivers ? 'delivered' : 'pending');
});

test('a throttled try is given back only while such tries have not run long', () => {
  const after = (ranMs) =>
    states.postpone(scanOf({ attempts: 1, deferredMs: 100_000 }), { throttled: true, ranMs }, 0).scan
      .attempts;
  expect([after(50_000), after(50_001)]).toEqual([0, 1]);
});
