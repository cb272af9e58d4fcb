import { encodeTime } from 'ulid';
import { newCacheEntry } from '../../../core/results/cache-entry';
import { historyOf } from '../../../core/results/history';
import { addOverride, removeOverrides } from '../../../core/results/overrides';
import { revise } from '../../../core/results/revision';
import { judgeResult } from '../../../core/scans/record';
import { finish } from '../../../core/scans/states';
import { listedScan } from '../../../core/search/listed-scan';
import { derivedHistory } from '../../../core/upgrade/history';
import { recordAttempt, resendEvent } from '../../../core/webhooks/events';
import { HASH, resultOf, scanOf, virusUnder } from '../../support/records';

const A = ['malware:A'];
const blank = newCacheEntry({ accountId: 'acc_1', hash: HASH }, 0);
const overridden = (file, at) => addOverride(file, { at, scanId: 's', verdict: 'clean', reason: 'Ours' }, A);
const restored = (file, at) => removeOverrides(file, { at, scanId: 's', reason: 'Not ours' });
const infected = (given = {}) =>
  finish(
    scanOf({ source: { kind: 'upload' }, ...given }),
    resultOf({ virus: virusUnder('v1', ['A']) }),
    undefined,
  );
const told = (scan) =>
  historyOf(scan).map(({ at, event, verdict, reason }) => [at, event, verdict, reason].join(' ').trim());

test("a late writer cannot put back an override that has been removed, whatever the operators' clocks say", () => {
  const first = overridden(blank, 5000);
  const scan = revise(revise(infected(), first, 5000), restored(first, 4000), 6000);
  expect(revise(scan, first, 7000)).toBe(scan);
  expect(judgeResult(scan.result).verdict).toBe('infected');
});

test('a long history keeps its first entry and the latest', () => {
  let [scan, file] = [infected(), blank];
  for (let turn = 1; turn <= 30; turn++) {
    file = (turn % 2 ? overridden : restored)(file, 1000 + turn);
    scan = revise(scan, file, 1000 + turn);
  }
  const history = told(scan);
  expect([history.length, history[0], history[1], history[19]]).toEqual([
    20,
    '1000 completed infected',
    '1012 override_removed infected Not ours',
    '1030 override_removed infected Not ours',
  ]);
});

test('an override of a finding that a scan does not have is not in its history', () => {
  const scan = revise(
    finish(scanOf({ source: { kind: 'upload' } }), resultOf(), undefined),
    overridden(blank, 2000),
    2000,
  );
  expect([told(scan), listedScan(scan).revised]).toEqual([['1000 completed clean'], false]);
});

test.each([
  ['never changed', 500, undefined, ['1000 completed infected']],
  ['was rescanned', 2000, undefined, ['1000 completed clean', '2000 rescanned infected']],
  ['was overridden', 500, 3000, ['1000 completed infected', '3000 overridden clean Ours']],
  ['came after an override', 500, 700, ['1000 completed clean', '1000 overridden clean Ours']],
  ['was both', 2000, 3000, ['1000 completed clean', '2000 rescanned infected', '3000 overridden clean Ours']],
])('the history of a scan of format 1 that %s is derived', (_, publishedAt, overriddenAt, expected) => {
  const virus = virusUnder(encodeTime(publishedAt).padEnd(26, '0'), ['A']);
  const scan = scanOf({ result: { ...resultOf({ virus }), dismissed: overriddenAt ? A : [] } });
  const history = derivedHistory(scan.result, overriddenAt && overridden(blank, overriddenAt));
  expect(told({ ...scan, history })).toEqual(expected);
});

describe('with two events', () => {
  const answer = (scan, status, eventId, delaysSeconds = []) =>
    recordAttempt(scan, { at: 0, status, error: null }, { delaysSeconds, jitter: 0, now: 0 }, eventId);
  const both = revise(infected({ webhookUrl: 'https://receiver.example' }), overridden(blank, 2000), 2000);
  const [first, second] = both.events.map(({ id }) => id);

  test('an attempt counts for its own event, though an earlier one was resent while it was out', () => {
    const { events } = answer(resendEvent(answer(both, 500, first), 3000, first), 200, second);
    expect(events.map(({ status }) => status)).toEqual(['pending', 'delivered']);
  });

  test('resending the later one does not leave it waiting for hours behind the earlier', () => {
    expect(resendEvent(answer(both, 500, first, [7200]), 3000, second).events[0].nextAttemptAt).toBe(3000);
  });

  test('a delivery does not hide a failure before it', () => {
    expect(listedScan(answer(answer(both, 500, first), 200, second)).webhook_status).toBe('failed');
  });
});
