import fc from 'fast-check';
import { SCAN_FAILURES } from '../../../core/contract/vocabulary';
import { narrowPrefixes } from '../../../core/guard/backfill/record';
import { guardDutyResult } from '../../../core/guard/guardduty';
import {
  isContested,
  notePublished,
  scheduleRestore,
  scheduleTag,
  scheduleUpdate,
} from '../../../core/guard/states';
import { decisionOf } from '../../../core/policy/decision';
import { failed } from '../../../core/report/analysis';
import { scanDueAt } from '../../../core/scans/record';
import { failedResult, finish } from '../../../core/scans/states';
import { DAY_MS, MINUTE_MS } from '../../../core/time';
import { anyAnalyses, resultOf, SEEDED, scanOf } from '../../support/records';

const objectScan = (object = {}, policy = {}) =>
  scanOf({
    ...{ mode: 'bucket', stored: false, policy, scanTypes: ['virus'] },
    source: { kind: 'bucket', bucket: 'uploads', key: 'a', version_id: 'v1' },
    object: { versionId: 'v1', etag: 'e', ...object },
  });
const ended = (result = resultOf(), object = {}) => finish(objectScan(object), result, undefined);
const publishing = (read, more = {}) => ({
  tagRequests: read.object.tagRequests,
  tagging: 'tagged',
  isStale: false,
  ...more,
});
const published = (scan) => notePublished(scan, publishing(scan), 2000);

describe('what an object is owed', () => {
  test("keeps its scan in the sweeper's sight until the tag and the event are done, and no bytes are ever to be deleted", () => {
    const scan = ended();
    expect(scan).toMatchObject({
      discardAt: undefined,
      object: { isTagPending: true, pendingEvent: 'Object Scanned' },
    });
    expect(scanDueAt(scan)).toBeDefined();
    expect(
      scanDueAt(notePublished(scan, publishing(scan, { unsentEvent: 'Object Scanned' }), 2000)),
    ).toBeDefined();
    expect(scanDueAt(published(scan))).toBeUndefined();
  });

  test('a request for the tag that comes during its writing is not lost', () => {
    const read = ended();
    expect(notePublished(scheduleTag(read, 1500), publishing(read), 2000).object.isTagPending).toBe(true);
  });

  test('a writer that was overtaken owes the newer outcome again, though another has published it', () => {
    const read = ended();
    const overtaken = published(scheduleUpdate(read, 1500));
    expect(notePublished(overtaken, publishing(read, { isStale: true }), 3000).object).toMatchObject({
      isTagPending: true,
      pendingEvent: 'Object Decision Updated',
    });
  });

  test('a refused tag is tried for about a day', () => {
    const refusedAfter = (checks) => {
      const scan = ended();
      const checked = { ...scan, object: { ...scan.object, checks } };
      return scanDueAt(notePublished(checked, publishing(scan, { tagging: 'refused' }), 0));
    };
    expect([refusedAfter(99), refusedAfter(100)]).toEqual([15 * MINUTE_MS, undefined]);
  });

  test('a fight over the tags pauses after 100 rounds, until its day is over', () => {
    let scan = published(ended());
    for (let round = 0; round < 100; round++) scan = published(scheduleRestore(scan, 5000));
    expect(isContested(scan)).toBe(false);
    scan = scheduleRestore(scan, 6000);
    expect([isContested(scan), scanDueAt(scan)]).toEqual([true, 5000 + DAY_MS]);
    expect(isContested(scheduleRestore(scan, 5000 + DAY_MS))).toBe(false);
  });

  test('an outage earns up to eight more scans, and a locked file none', () => {
    const waitAfter = (reason, retries) =>
      ended(resultOf({ virus: failed('virus', reason) }), { retries }).object.retryAt;
    expect([0, 1, 7, 8].map((retries) => waitAfter('engine_unavailable', retries))).toEqual(
      [1, 3, 2187].map((minutes) => 1000 + minutes * MINUTE_MS).concat(undefined),
    );
    expect(waitAfter('encrypted', 0)).toBeUndefined();
  });
});

test.each(SCAN_FAILURES)('an object that ends as %s is blocked, whatever the policy says', (failure) => {
  const scan = objectScan({}, { review: ['failed'] });
  expect(decisionOf(scan, failedResult(scan, failure, 0)).action).toBe('block');
});

describe("GuardDuty's status", () => {
  test('is NO_THREATS_FOUND exactly with allow, and has reasons exactly when skipped', () => {
    fc.assert(
      fc.property(anyAnalyses, (analyses) => {
        const scan = ended(resultOf(analyses));
        const decision = decisionOf(scan);
        const { status, scanStatus, statusReasons, threats } = guardDutyResult(scan.result, decision);
        expect(status === 'NO_THREATS_FOUND').toBe(decision.action === 'allow');
        expect(status === 'THREATS_FOUND').toBe(analyses.virus.findings.length > 0);
        expect(threats !== null).toBe(status === 'THREATS_FOUND');
        expect(statusReasons !== null).toBe(scanStatus === 'SKIPPED');
      }),
      SEEDED,
    );
  });

  test.each([
    ['file_too_large', 'UNSUPPORTED', ['OBJECT_SIZE_LIMIT_EXCEEDED']],
    ['archived', 'UNSUPPORTED', ['UNSUPPORTED_STORAGE_CLASS']],
    ['access_denied', 'ACCESS_DENIED', ['UNAUTHORIZED_TO_GET_OBJECT']],
    ['customer_key', 'ACCESS_DENIED', ['SSE_C_ENCRYPTED_OBJECT']],
    ['internal_error', 'FAILED', null],
  ])('for %s is %s', (failure, status, statusReasons) => {
    const scan = ended(failedResult(objectScan(), failure, 0));
    expect(guardDutyResult(scan.result, decisionOf(scan))).toMatchObject({ status, statusReasons });
  });
});

test.each([
  [[''], 'a/', ['a/']],
  [['a/x/', 'a/y/', 'b/'], 'a/', ['a/x/', 'a/y/']],
  [['a/', 'b/'], 'a/x', ['a/x']],
  [['a/'], 'b/', []],
])('a backfill of the guarded %j under %j lists %j', (guarded, asked, listed) => {
  expect(narrowPrefixes(guarded, asked)).toEqual(listed);
});
