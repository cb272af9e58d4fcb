import { GUARD_ACCOUNT_ID } from '../../../core/contract/guard';
import { Queues } from '../../../core/scans/queues';
import { Requeuer } from '../../../core/sweeper/requeuer';
import { sweepEntry } from '../../../core/sweeper/sweep-entry';
import { sweepScan } from '../../../core/sweeper/sweep-scan';
import { checkDelayMs, MINUTE_MS } from '../../../core/time';
import { resultOf, scanOf } from '../../support/records';

const NAMES = ['direct', 'bulk', 'rescan', 'fetch', 'webhook', 'guard', 'objects', 'backfill'];
const NOW = 1000 * MINUTE_MS;

/** `sent` has each message as "queue group". */
function queuesWith(length = async () => 100) {
  const sent = [];
  async function send({ input }) {
    if (!input.MessageBody) return { Attributes: { ApproximateNumberOfMessages: String(await length()) } };
    return sent.push(`${input.QueueUrl} ${input.MessageGroupId}`);
  }
  return { sent, queues: new Queues({ send }, Object.fromEntries(NAMES.map((name) => [name, name]))) };
}

const objectIn = (bucket, object = {}, rest = {}) =>
  scanOf({
    accountId: GUARD_ACCOUNT_ID,
    mode: 'bucket',
    source: { kind: 'bucket', bucket },
    object,
    ...rest,
  });
const owing = (nextAttemptAt) => ({ result: resultOf(), events: [{ status: 'pending', nextAttemptAt }] });

test('each bucket, each backfill and the rescans of objects are tenants of their own', async () => {
  const { queues, sent } = queuesWith();
  for (const scan of [
    objectIn('a'),
    objectIn('b'),
    objectIn('a', { isBackfill: true }),
    objectIn('a', { isTagPending: true }, { result: resultOf() }),
    objectIn('a', { isTagPending: true, isBackfill: true }, { result: resultOf() }),
    objectIn('a', { isBackfill: true }, owing(0)),
    scanOf({ accountId: 'acc', ...owing(0) }),
  ])
    await queues.wake(scan, 0);
  for (const accountId of [GUARD_ACCOUNT_ID, 'acc']) await queues.rescan({ accountId, hash: 'h' });
  expect(sent).toEqual([
    'objects objects/a',
    'objects objects/b',
    'backfill backfill/a',
    'guard objects/a',
    'guard backfill/a',
    'webhook backfill/a',
    'webhook acc',
    `backfill ${GUARD_ACCOUNT_ID}`,
    'rescan acc',
  ]);
});

describe('a sweep over ten overdue records of one tenant', () => {
  async function sentFor(visit, { length = undefined, refill = false } = {}) {
    const { queues, sent } = queuesWith(length);
    const requeuer = new Requeuer(queues, refill);
    for (let count = 0; count < 10; count++) await visit({ queues, clock: () => NOW }, requeuer);
    await requeuer.flush();
    return sent.length;
  }
  const ofScan = (scan) => (services, requeuer) => {
    const scans = { read: async () => scan, change: async (known, decide) => decide(known) };
    return sweepScan({ ...services, scans, files: { findUpload: async () => ({}) } }, scan.id, requeuer);
  };
  const ofFile = (rescan) => (services, requeuer) => {
    const file = { overrides: [], retained: { until: 2 * NOW, judgedUnder: '1', rescansLeft: 1, rescan } };
    const cache = { change: async (_, decide) => decide(file) };
    return sweepEntry({ ...services, cache }, { accountId: 'acc', hash: 'h' }, '2', requeuer);
  };
  const pending = (change = {}) => ofScan(scanOf({ status: 'pending', checkAt: NOW, checks: 0, ...change }));

  test.each([
    ['scans', pending()],
    ['downloads', pending({ mode: 'url', stored: false })],
    ['webhooks', pending(owing(NOW - 30_000))],
    ['tags', ofScan(objectIn('a', { isTagPending: true, checkAt: NOW }, { result: resultOf() }))],
    ['rescans', ofFile({ checks: 2, checkAt: NOW })],
  ])('repeats %s only if their queue is empty, does not answer, or is being refilled', async (_, visit) => {
    expect(await sentFor(visit)).toBe(0);
    expect(await sentFor(visit, { length: async () => 0 })).toBe(10);
    expect(await sentFor(visit, { length: () => Promise.reject(new Error('Throttled')) })).toBe(10);
    expect(await sentFor(visit, { refill: true })).toBe(10);
  });

  test.each([
    ['a dead worker', pending({ lease: { token: 'dead', until: NOW } })],
    ["S3's lost event", pending({ mode: 'presigned', status: 'awaiting_upload' })],
    ['a webhook retry that was too far off for a queue', pending(owing(NOW))],
    ['a refused tag', ofScan(objectIn('a', { tagging: 'refused', checkAt: NOW }, { result: resultOf() }))],
    ['a rescan that has just become owed', ofFile(undefined)],
  ])('does not let a backlog put off %s', async (_, visit) => {
    expect(await sentFor(visit)).toBe(10);
  });

  test('repeats them under a standing backlog at the times that the docs give', async () => {
    const minutes = [];
    for (let checks = 0, waitedMs = 0; checks < 20; checks++) {
      waitedMs += checkDelayMs(checks);
      if ((await sentFor(pending({ checks }))) > 0) minutes.push(waitedMs / MINUTE_MS);
    }
    expect(minutes).toEqual([15.5, 90.5, 240.5]);
  });
});
