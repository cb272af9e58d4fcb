import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DefinitionsStore } from '../../core/definitions/store';
import { bucketObjects } from '../../core/updaters/object-store';
import { zip } from '../support/archives';
import { randomBytes } from '../support/random-bytes';
import { startService } from '../support/service';
import { marker, writeMarkerSignature } from '../support/signatures';
import { isWriteOf } from '../support/stored-scans';
import { waitFor } from '../support/wait-for';
import { startWebServer } from '../support/web-server';

let web;
let service;
let api;

beforeAll(async () => {
  web = await startWebServer();
  service = await startService({
    signatures: writeMarkerSignature,
    allowPrivateUrls: true,
    environment: () => ({ POWERTOOLS_METRICS_DISABLED: undefined }),
    props: { webhookDelaysSeconds: [1, 1, 1, 1, 1] },
  });
});
beforeEach(async () => {
  api = await service.newAccount();
  service.aws.intercept = undefined;
});
afterAll(async () => {
  web.stop();
  await service.stop();
});

const holding = (name) => Buffer.concat([randomBytes(20), marker(name)]);
const manifest = () =>
  new DefinitionsStore(
    bucketObjects(service.clients.s3, service.resources.DEFINITIONS_BUCKET),
  ).readManifest();
const verdictOf = async ({ scan_id }) => (await api.get(scan_id)).body.verdict;
const knownFile = ({ file_hash }) =>
  service.operator.cache.read({ accountId: api.account.id, hash: file_hash.slice(7) });
const override = ({ scan_id }, verdict) =>
  service.cli('verdict', 'override', scan_id, verdict, '--reason', 'Our own file');
const summaries = ({ deliveries }) =>
  deliveries.map(({ event }) => [event.event, event.verdict, event.previous_verdict]);

async function publish(change) {
  const { version } = await manifest();
  change(service.definitionsDir);
  return waitFor(async () => {
    const current = await manifest();
    return current.version !== version && current.version;
  });
}
const addSignature = (name) => publish((folder) => writeMarkerSignature(folder, name));
const rescanned = (scan, version) =>
  waitFor(async () => (await knownFile(scan)).retained.judgedUnder === version);

test('a new signature revises every scan of those bytes, in order, for no quota and no content analysis', async () => {
  const bytes = holding('Late.A');
  const [first, hit] = [web.receiver(), web.receiver()];
  const scan = await api.scan(bytes, { webhook_url: first.url });
  expect((await api.scan(bytes, { webhook_url: hit.url })).details.cached).toBe(true);
  const contentOnly = await api.scan(bytes, { scan_types: ['nsfw'] });
  await addSignature('Late.A');

  for (const receiver of [first, hit]) {
    await waitFor(() => receiver.deliveries.length === 2);
    expect(summaries(receiver)).toEqual([
      ['scan.complete', 'clean', undefined],
      ['scan.verdict_updated', 'infected', 'clean'],
    ]);
    expect(new Set(receiver.deliveries.map(({ headers }) => headers['webhook-id'])).size).toBe(2);
  }
  expect((await api.get(scan.scan_id)).body).toMatchObject({
    verdict: 'infected',
    virus: { clean: false, signature: 'Late.A' },
  });
  expect(await verdictOf(contentOnly)).toBe('clean');
  expect((await api.usage()).scans_used).toBe(3);
  expect(await api.scan(bytes)).toMatchObject({ verdict: 'infected', details: { cached: true } });
});

test('an upload that beats the rescan is scanned anew, and revises the earlier scan', async () => {
  const bytes = holding('Late.B');
  const earlier = await api.scan(bytes);
  service.aws.intercept = (call) => (call.functionName === 'scanner-rescan' ? { kind: 'deny' } : undefined);
  await addSignature('Late.B');

  expect(await api.scan(bytes)).toMatchObject({ verdict: 'infected', details: { cached: false } });
  await service.sweep();
  expect(await verdictOf(earlier)).toBe('infected');
});

test('a scan that ends just after a detection is revised too', async () => {
  const bytes = holding('Late.C');
  let release;
  service.aws.intercept = (call) =>
    call.functionName === 'scanner-bulk' && isWriteOf(call, 'complete')
      ? new Promise((resolve) => {
          release = resolve;
        })
      : undefined;
  const slow = { scan_id: await api.upload(bytes) };
  await waitFor(() => release);
  await addSignature('Late.C');
  expect((await api.scan(bytes)).verdict).toBe('infected');
  await service.sweep();
  service.aws.intercept = undefined;
  release();

  await api.result(slow.scan_id);
  await service.sweep();
  expect(await verdictOf(slow)).toBe('infected');
});

test('an update waits behind a delivery that is still being retried, which keeps its own verdict', async () => {
  let isUp = false;
  const receiver = web.receiver(() => (isUp ? 200 : 503));
  const scan = await api.scan(holding(), { webhook_url: receiver.url });
  await override(scan, 'clean');
  isUp = true;

  await waitFor(() => receiver.deliveries.some(({ event }) => event.previous_verdict));
  expect(summaries(receiver).slice(-2)).toEqual([
    ['scan.complete', 'infected', undefined],
    ['scan.verdict_updated', 'clean', 'infected'],
  ]);
});

test('a file is rescanned twice at most; a changed copy and a withdrawn signature change nothing', async () => {
  const kept = await api.scan(holding('Late.D'));
  const tampered = await api.scan(randomBytes(20));
  await service.operator.files.put(tampered.scan_id, holding());
  await rescanned(kept, await addSignature('Withdrawn'));
  await waitFor(async () => !(await knownFile(tampered)).retained);
  const infected = await api.scan(holding('Withdrawn'));
  await rescanned(kept, await publish((folder) => rmSync(join(folder, 'Withdrawn.ndb'))));

  await addSignature('Late.D');
  await service.sweep();
  expect((await knownFile(kept)).retained).toEqual(
    expect.not.objectContaining({ rescan: expect.anything() }),
  );
  expect(await Promise.all([kept, tampered, infected].map(verdictOf))).toEqual([
    'clean',
    'clean',
    'infected',
  ]);
});

test('an override holds for later uploads and through a rescan, but only for its finding and its account', async () => {
  const bytes = Buffer.concat([holding(), marker('Late.E')]);
  const scan = await api.scan(bytes);
  expect((await override(scan, 'clean')).code).toBe(0);
  expect((await api.get(scan.scan_id)).body).toMatchObject({
    verdict: 'clean',
    virus: { clean: true, signature: null },
  });
  expect((await (await service.newAccount()).scan(bytes)).verdict).toBe('infected');

  await rescanned(scan, await addSignature('Unrelated'));
  expect([await verdictOf(scan), (await api.scan(bytes)).verdict]).toEqual(['clean', 'clean']);

  await addSignature('Late.E');
  await waitFor(async () => (await api.get(scan.scan_id)).body.virus.signature === 'Late.E');
});

test('an override never allows what a newer signature matches, even for a moment', async () => {
  const receiver = web.receiver();
  const scan = await api.scan(Buffer.concat([holding(), marker('Late.G')]), { webhook_url: receiver.url });
  await addSignature('Late.G');
  expect((await override(scan, 'clean')).code).toBe(1);
  expect((await api.get(scan.scan_id)).body).toMatchObject({
    verdict: 'infected',
    virus: { signature: 'Late.G' },
  });
  expect((await historyOf(scan)).map(([, verdict]) => verdict)).not.toContain('clean');
  expect(summaries(receiver).map(([, verdict]) => verdict)).not.toContain('clean');
});

test("an override is refused while the file cannot meet today's definitions", async () => {
  const scan = await api.scan(holding());
  await service.operator.files.deleteFile(scan.scan_id);
  await addSignature('Unrelated.Too');
  expect(await override(scan, 'clean')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Send it again'),
  });
  expect(await verdictOf(scan)).toBe('infected');
});

test('a rescan that is given up leaves a metric, a log line and a mark on the scan', async () => {
  const scan = await api.scan(randomBytes(20));
  await service.operator.files.deleteFile(scan.scan_id);
  const logged = service.log().length;
  await addSignature('Never.Tried');
  await waitFor(async () => !(await knownFile(scan)).retained);
  await service.sweep();
  expect((await historyOf(scan)).at(-1)).toEqual(['rescan_abandoned', 'clean', null]);
  expect(service.log().slice(logged)).toMatch(/A rescan was given up.*"RescansAbandoned":1/s);
});

test('no override makes clean what could not be checked', async () => {
  const scan = await api.scan(zip({ a: randomBytes(500) }).subarray(0, -10));
  const { code, stderr } = await override(scan, 'clean');
  expect([code, stderr]).toEqual([1, expect.stringContaining('never becomes clean')]);
  expect(await verdictOf(scan)).toBe('failed');
});

const restore = ({ scan_id }) => service.cli('verdict', 'restore', scan_id, '--reason', 'Not ours', '--json');
const historyOf = async ({ scan_id }) =>
  (await api.get(scan_id)).body.details.history.map(({ event, verdict, reason }) => [event, verdict, reason]);

test('a restore undoes an override for every scan that had it, however old, and the history tells it all', async () => {
  const [bytes, receiver] = [holding('Late.F'), web.receiver()];
  const scan = await api.scan(bytes, { webhook_url: receiver.url });
  expect(await restore(scan)).toMatchObject({ code: 1, stderr: 'This scan has no override to undo\n' });
  await addSignature('Late.F');
  await waitFor(async () => (await verdictOf(scan)) === 'infected');
  await override(scan, 'clean');
  const heir = await api.scan(bytes);
  const identity = { accountId: api.account.id, hash: heir.file_hash.slice(7) };
  await service.operator.cache.link(identity, heir.scan_id, { until: 1, expiresAt: Date.now() });

  expect(JSON.parse((await restore(scan)).stdout)).toMatchObject({
    verdict: 'infected',
    previous_verdict: 'clean',
    restored: ['Late.F'],
  });
  const sinceOverride = [
    ['overridden', 'clean', 'Our own file'],
    ['override_removed', 'infected', 'Not ours'],
  ];
  expect(await historyOf(scan)).toEqual([
    ['completed', 'clean', null],
    ['rescanned', 'infected', null],
    ...sinceOverride,
  ]);
  expect(await historyOf(heir)).toEqual([['completed', 'clean', null], ...sinceOverride]);
  expect(await historyOf(await api.scan(bytes))).toEqual([['completed', 'infected', null]]);
  await waitFor(() => receiver.deliveries.length === 4);
  expect(summaries(receiver).at(-1)).toEqual(['scan.verdict_updated', 'infected', 'clean']);
});

test('an event that failed shows behind one that was delivered, and its resend brings no old verdict back', async () => {
  const receiver = web.receiver((attempt) => (attempt > 6 ? 200 : 503));
  const scan = await api.scan(holding(), { webhook_url: `${receiver.url}?token=secret` });
  await override(scan, 'clean');
  const webhook = async () => (await api.get(scan.scan_id)).body.details.webhook;
  const states = async () => (await webhook()).events.map(({ status }) => status).join();
  await waitFor(async () => (await states()) === 'failed,delivered');
  const { url, events } = await webhook();
  expect([url, events[0]]).toMatchObject([
    receiver.url,
    { event: 'scan.complete', attempts: 6, next_attempt_at: null },
  ]);

  const resend = (id) => service.cli('webhook', 'resend', scan.scan_id, '--event', id);
  expect(await resend('msg_none')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(events[0].webhook_id),
  });
  await resend(events[0].webhook_id);
  await waitFor(async () => (await states()) === 'delivered,delivered');
  expect(receiver.deliveries.at(-1)).toMatchObject({
    headers: { 'webhook-id': events[0].webhook_id },
    event: { event: 'scan.complete', verdict: 'clean' },
  });
});
