// Each test stages a race, and then searches everything that the service stores or logs.

import { randomUUID } from 'node:crypto';
import { ulid } from 'ulid';
import { Scangate } from '../../client';
import { DefinitionsStore } from '../../core/definitions/store';
import { overrideVerdict } from '../../core/results/override-verdict';
import { sweep } from '../../core/sweeper/sweep';
import { DAY_MS, HOUR_MS } from '../../core/time';
import { bucketObjects } from '../../core/updaters/object-store';
import { zip } from '../support/archives';
import { formOf, hashOf } from '../support/caller';
import { signedIn } from '../support/dashboard';
import { randomBytes } from '../support/random-bytes';
import { scanOf } from '../support/records';
import { recordsAccount } from '../support/scopes';
import { runCli, startService } from '../support/service';
import { marker, writeMarkerSignature } from '../support/signatures';
import { isWriteOf, storedKeys } from '../support/stored-scans';
import { allItems, tracesInStores, tracesOnDisk } from '../support/traces';
import { waitFor } from '../support/wait-for';
import { startWebServer } from '../support/web-server';

const ASYNC = { path: '/v1/scan/async' };

let web;
let service;
let api;

beforeAll(async () => {
  web = await startWebServer();
  service = await startService({
    signatures: writeMarkerSignature,
    allowPrivateUrls: true,
    props: { webhookDelaysSeconds: [1, 1, 1, 1, 1] },
  });
});
beforeEach(async () => {
  api = await recordsAccount(service);
  service.aws.intercept = undefined;
});
afterAll(async () => {
  web.stop();
  await service.stop();
});

const word = () => randomBytes(9).toString('hex');

/** An infected zip and its fields, each with a word of its own. `own` is what no other scan of the bytes has. */
function person(signature = undefined) {
  const [name, note, subject, part, content] = Array.from({ length: 5 }, word);
  const bytes = zip({ [`${part}.bin`]: Buffer.concat([Buffer.from(content), marker(signature)]) });
  const fields = { filename: `${name}.zip`, metadata: { note }, subject, scan_types: ['virus'], policy: {} };
  const own = [name, note, subject];
  const hash = hashOf(bytes).slice('sha256:'.length);
  return { bytes, fields, subject, hash, own, all: [...own, part, content, bytes] };
}

/** Holds the first matching call. The returned function waits for that call, and gives a function that lets it go. */
function hold(matches) {
  let release;
  service.aws.intercept = (call) =>
    !release && matches(call)
      ? new Promise((resolve) => {
          release = () => resolve(undefined);
        })
      : undefined;
  return () => waitFor(() => release);
}

const isBy = (name, action, start) => (call) =>
  call.functionName === name && call.action === action && (call.pk ?? call.key ?? '').startsWith(start);

/** A sweep as it will be some time from now. */
function sweepIn(ms) {
  const definitions = new DefinitionsStore(
    bucketObjects(service.clients.s3, service.resources.DEFINITIONS_BUCKET),
  );
  const { scans } = service.operator;
  const dueBefore = (time) =>
    scans.dueBefore(time).map(async function* (ids) {
      for await (const id of ids) if ((await scans.read(id))?.accountId === api.account.id) yield id;
    });
  const own = Object.assign(Object.create(scans), { dueBefore });
  return sweep(
    { ...service.operator, scans: own, definitions, clock: () => Date.now() + ms },
    { refill: false },
  );
}

async function expectNoTrace(needles) {
  const traces = async () => [...(await tracesInStores(service, needles)), ...tracesOnDisk(service, needles)];
  await waitFor(async () => (await traces()).length === 0, 15_000).catch(() => {});
  expect(await traces()).toEqual([]);
}

/** In the end the table holds one item about the scan, which expires and has ids and times only. */
async function expectOnlyTombstone(scanId, hash) {
  await sweepIn(2 * HOUR_MS);
  const items = await allItems(service, service.resources.SCANS_TABLE);
  const left = items.filter((item) => JSON.stringify(item).includes(scanId) && item.sk !== 'claim');
  expect(left).toEqual([expect.objectContaining({ pk: `scan#${scanId}`, expiresAt: expect.any(Number) })]);
  expect(await tracesInStores(service, [hash])).toEqual([]);
  expect((await storedKeys(service)).filter((key) => key.includes(scanId))).toEqual([]);
  expect((await api.get(scanId)).status).toBe(404);
}

const erase = async (scanId) => expect((await api.erase(scanId)).status).toBe(204);
const identityOf = ({ hash }) => ({ accountId: api.account.id, hash });

test('an ended scan leaves nothing, though the same searches found it everywhere before', async () => {
  const jo = person();
  const [reason, paid, token] = [word(), word(), word()];
  const { scan_id } = await api.scan(jo.bytes, {
    ...jo.fields,
    webhook_url: `${web.receiver().url}?t=${token}`,
  });
  await overrideVerdict(service.operator, { scanId: scan_id, verdict: 'clean', reason });
  await service.operator.cache.writePaidAnswer(identityOf(jo), 'call', { paid }, Date.now() + DAY_MS);
  await api.list({ subject: jo.subject, filename: jo.fields.filename });
  const needles = [...jo.all.filter((_, index) => index !== 4), reason, paid, token];
  for (const needle of needles) {
    expect(await tracesInStores(service, [needle])).not.toEqual([]);
    expect(tracesOnDisk(service, [needle])).not.toEqual([]);
  }

  expect((await (await recordsAccount(service)).erase(scan_id)).status).toBe(404);
  expect((await api.scanOnly.request(`/v1/scan/${scan_id}`, { method: 'DELETE' })).status).toBe(403);
  await erase(scan_id);
  expect(await tracesInStores(service, [...needles, jo.hash])).toEqual([]);
  await expectNoTrace(needles);
  await expectOnlyTombstone(scan_id, jo.hash);
  expect((await api.usage()).scans_used).toBe(1);
});

describe.each([
  ['direct', async ({ bytes, fields }) => (await api.postFile(bytes, fields, ASYNC)).body.scan_id],
  ['bulk', ({ bytes, fields }) => api.upload(bytes, fields)],
])('against the %s scanner', (queue, submit) => {
  const scanner = `scanner-${queue}`;

  test.each([
    ['takes its lease', isBy(scanner, 'PutItem', 'scan#')],
    [
      'stores the bytes or their result',
      isBy(scanner, ...(queue === 'bulk' ? ['PutObject', 'files/'] : ['PutItem', 'file#'])),
    ],
    ['writes the verdict', (call) => isWriteOf(call, 'complete')],
  ])('just before it %s', async (_, matches) => {
    const jo = person();
    const held = hold(matches);
    const receiver = web.receiver();
    const scanId = await submit({ ...jo, fields: { ...jo.fields, webhook_url: receiver.url } });
    const release = await held();
    await erase(scanId);
    release();
    // The one scanner takes this next, so by its end the first has done all that it will.
    await api.result(await submit(person()));
    await service.sweep();

    await expectNoTrace(jo.all);
    await expectOnlyTombstone(scanId, jo.hash);
    expect([receiver.deliveries, (await api.usage()).scans_used]).toEqual([[], 2]);
  });
});

test('against a scanner that lost its lease, and goes on after another has ended the scan', async () => {
  const jo = person();
  const held = hold(isBy('scanner-direct', 'PutItem', 'file#'));
  const scanId = (await api.postFile(jo.bytes, jo.fields, ASYNC)).body.scan_id;
  const release = await held();
  const { scans } = service.operator;
  await scans.change(await scans.read(scanId), (scan) => ({ ...scan, lease: undefined }));
  await service.pool.invoke('scanner-bulk', {
    Records: [{ messageId: 'm', body: JSON.stringify({ scanId }) }],
  });
  expect((await api.get(scanId)).body.verdict).toBe('infected');
  await erase(scanId);
  release();
  await api.scan(person().bytes, { scan_types: ['virus'] });
  await service.sweep();

  await expectNoTrace(jo.all);
  await expectOnlyTombstone(scanId, jo.hash);
});

test('a request that is waiting for the verdict is told, and so is its repeat', async () => {
  const jo = person();
  const held = hold((call) => isWriteOf(call, 'complete'));
  const submit = () => api.postFile(jo.bytes, jo.fields, { headers: { 'idempotency-key': 'k' } });
  const waiting = submit();
  const release = await held();
  expect((await api.eraseSubject(jo.subject)).status).toBe(202);
  release();
  expect([(await waiting).status, (await submit()).status]).toEqual([410, 410]);
  await service.sweep();
  await expectNoTrace(jo.all);
  expect((await api.usage()).scans_used).toBe(1);
});

test('against the fetcher, which stores the bytes afterwards', async () => {
  const jo = person();
  const held = hold(isBy('fetcher', 'PutObject', 'files/'));
  const url = `${web.serve((_, response) => response.end(jo.bytes))}/${jo.own[0]}?t=${jo.own[1]}`;
  const { scan_id } = (await api.postJson({ ...jo.fields, url }, ASYNC)).body;
  const release = await held();
  await erase(scan_id);
  release();
  await waitFor(() => service.aws.calls.find(isBy('fetcher', 'DeleteObject', `files/${scan_id}`))?.status);
  await expectNoTrace(jo.all);
  await expectOnlyTombstone(scan_id, jo.hash);
});

test.each([
  ['at once', undefined],
  [
    'by the sweeper, if the intake cannot',
    (call) => (isBy('intake', 'DeleteObject', 'uploads/')(call) ? { kind: 'deny' } : undefined),
  ],
])('a late PUT is deleted %s', async (_, intercept) => {
  const jo = person();
  const { scan_id, upload_url } = (await api.postJson(jo.fields)).body;
  await erase(scan_id);
  service.aws.intercept = intercept;
  expect((await fetch(upload_url, { method: 'PUT', body: jo.bytes })).status).toBe(200);
  await waitFor(() => service.aws.calls.find(isBy('intake', 'DeleteObject', `uploads/${scan_id}`)));
  if (intercept) await sweepIn(2 * HOUR_MS);
  await expectNoTrace(jo.all);
  await expectOnlyTombstone(scan_id, jo.hash);
});

test('against a webhook attempt, which is not recorded, and is the last', async () => {
  const jo = person();
  let answer;
  const receiver = web.receiver(() => new Promise((resolve) => (answer = resolve)));
  const { scan_id } = await api.scan(jo.bytes, { ...jo.fields, webhook_url: receiver.url });
  await waitFor(() => answer);
  await erase(scan_id);
  answer(503);
  await waitFor(() =>
    service
      .log()
      .split('\n')
      .some((line) => line.includes('Webhook attempted') && line.includes(scan_id)),
  );
  const Records = [{ messageId: 'again', body: JSON.stringify({ scanId: scan_id }) }];
  await service.pool.invoke('webhook', { Records });

  await expectNoTrace(jo.all);
  await expectOnlyTombstone(scan_id, jo.hash);
  expect(receiver.deliveries).toHaveLength(1);
});

test('against a rescan that has found something', async () => {
  const jo = person('Late.A');
  const receiver = web.receiver();
  const { scan_id } = await api.scan(jo.bytes, { ...jo.fields, webhook_url: receiver.url });
  const held = hold(
    (call) =>
      call.functionName === 'scanner-rescan' && call.record?.hash === jo.hash && call.record.detection,
  );
  writeMarkerSignature(service.definitionsDir, 'Late.A');
  const release = await held();
  const calls = service.aws.calls.length;
  await erase(scan_id);
  release();
  await waitFor(
    () =>
      service.aws.calls.slice(calls).find(isBy('scanner-rescan', 'GetItem', `file#${api.account.id}`))
        ?.status,
  );

  await expectNoTrace(jo.all);
  await expectOnlyTombstone(scan_id, jo.hash);
  expect(receiver.deliveries.map(({ event }) => event.verdict)).toEqual(['clean']);
});

test("against an operator's override", async () => {
  const [jo, reason] = [person(), word()];
  const { scan_id: scanId } = await api.scan(jo.bytes, jo.fields);
  const { cache } = service.operator;
  const link = async (...args) => {
    await erase(scanId);
    return cache.link(...args);
  };
  const racing = { ...service.operator, cache: Object.assign(Object.create(cache), { link }) };
  await expect(overrideVerdict(racing, { scanId, verdict: 'clean', reason })).rejects.toThrow(
    'Scan not found',
  );
  await expectNoTrace([...jo.all, reason]);
  await expectOnlyTombstone(scanId, jo.hash);
});

test('what a request could not delete is owed, and the sweeper deletes it', async () => {
  const jo = person();
  const { scan_id } = await api.scan(jo.bytes, jo.fields);
  service.aws.intercept = ({ functionName, action }) =>
    functionName === 'api' && /^(Delete|Query)/.test(action) ? { kind: 'deny' } : undefined;
  await erase(scan_id);
  expect(await tracesInStores(service, jo.own)).toEqual([]);
  expect(await tracesInStores(service, jo.all)).toHaveLength(2);
  await service.sweep();
  await expectNoTrace(jo.all);
});

test("a guarded object's scan is not created again by a late event, and no bytes are touched", async () => {
  const [key, { scans }] = [word(), service.operator];
  const source = { kind: 'bucket', bucket: 'theirs', key, version_id: null };
  const identity = { id: `scn_${ulid()}`, accountId: api.account.id, createdAt: Date.now() };
  const scan = scanOf({ ...identity, mode: 'bucket', source, stored: false, checkAt: Date.now() + DAY_MS });
  await scans.create(scan);
  await erase(scan.id);
  expect((await scans.create(scan)).status).toBe('erased');
  await expectOnlyTombstone(scan.id, key);
  expect(
    service.aws.calls.filter((call) => call.key?.includes(scan.id) || call.resource === 'theirs'),
  ).toEqual([]);
});

describe('with another scan of the same bytes', () => {
  test('that one keeps the shared file, and is rescanned; the last erasure takes the file', async () => {
    const jo = person('Late.B');
    const first = await api.scan(jo.bytes, jo.fields);
    const second = await api.scan(jo.bytes, { scan_types: ['virus'] });
    expect((await storedKeys(service)).filter((key) => key.includes(second.scan_id))).toEqual([]);
    await erase(first.scan_id);
    await sweepIn(HOUR_MS);
    await expectNoTrace(jo.own);

    writeMarkerSignature(service.definitionsDir, 'Late.B');
    await waitFor(async () => (await api.get(second.scan_id)).body.verdict === 'infected');
    expect(await api.ids({ file_hash: jo.hash })).toEqual([second.scan_id]);
    await erase(second.scan_id);
    await expectNoTrace(jo.all);
    await expectOnlyTombstone(second.scan_id, jo.hash);
  });

  test.each([
    ['before that one has linked itself', isBy('api', 'PutItem', 'file#'), ['submit', 'erase']],
    ['while that one comes and goes', ({ record }) => record?.hash && !record.retained, ['erase', 'submit']],
  ])('a cache hit that meets the erasure still has a file to rescan: %s', async (_, matches, order) => {
    const jo = person();
    const { scan_id } = await api.scan(jo.bytes, jo.fields);
    const steps = {
      submit: () => api.scan(jo.bytes, { scan_types: ['virus'] }),
      erase: () => erase(scan_id),
    };
    const held = hold(matches);
    const first = steps[order[0]]();
    const release = await held();
    await steps[order[1]]();
    release();
    await first;
    const { retained } = await service.operator.cache.read(identityOf(jo));
    expect(await tracesInStores(service, [jo.bytes])).toEqual([`files/${retained.scanId}`]);
  });

  test('the shared file still goes when its time is up', async () => {
    const jo = person();
    const { scan_id } = await api.scan(jo.bytes, jo.fields);
    await api.scan(jo.bytes, { scan_types: ['virus'] });
    await erase(scan_id);
    expect(await storedKeys(service)).toContain(`files/${scan_id}`);
    await sweepIn(25 * HOUR_MS);
    expect(await storedKeys(service)).not.toContain(`files/${scan_id}`);
  });

  test('one that is not rescanned keeps the cached result, but not the bytes', async () => {
    const jo = person();
    const { scan_id } = await api.scan(jo.bytes, jo.fields);
    await api.scan(jo.bytes, { scan_types: ['nsfw'] });
    await erase(scan_id);
    await expectNoTrace([...jo.own, jo.bytes]);
    expect((await api.scan(jo.bytes, { scan_types: ['virus'] })).details.cached).toBe(true);
  });

  test('an override stays in force, and its reason leaves their history too', async () => {
    const [jo, reason] = [person(), word()];
    const { scan_id: scanId } = await api.scan(jo.bytes, jo.fields);
    await overrideVerdict(service.operator, { scanId, verdict: 'clean', reason });
    const later = await api.scan(jo.bytes, { scan_types: ['virus'] });
    expect(later.details.history[1].reason).toBe(reason);
    await erase(scanId);
    await service.sweep();
    expect(await tracesInStores(service, [reason])).toEqual([]);
    expect((await api.get(later.scan_id)).body).toMatchObject({
      verdict: 'clean',
      details: { history: [{ event: 'completed' }, { event: 'overridden', reason: null }] },
    });
    await sweepIn(HOUR_MS);
    await expectNoTrace([reason]);
  });

  test('two erasures at once leave nothing', async () => {
    const jo = person();
    const scans = [await api.scan(jo.bytes, jo.fields), await api.scan(jo.bytes, jo.fields)];
    await Promise.all(scans.map(({ scan_id }) => erase(scan_id)));
    await service.sweep();
    await expectNoTrace(jo.all);
  });
});

describe('by subject', () => {
  test("the sweeper finishes what the request could not, and spares later scans and other accounts'", async () => {
    const [jo, stranger] = [person(), await recordsAccount(service)];
    const submit = async (caller) => (await caller.postJson({ subject: jo.subject })).body.scan_id;
    const [theirs] = [await submit(stranger), await api.scan(jo.bytes, jo.fields), await submit(api)];
    service.aws.intercept = (call) =>
      call.functionName === 'api' && isWriteOf(call, 'erased') ? { kind: 'deny' } : undefined;
    expect((await api.eraseSubject(jo.subject)).status).toBe(202);
    const later = await submit(api);
    expect(await api.ids({ subject: jo.subject })).toHaveLength(3);

    await service.sweep();
    expect([await api.ids({ subject: jo.subject }), await stranger.ids({ subject: jo.subject })]).toEqual([
      [later],
      [theirs],
    ]);
    await expectNoTrace(jo.all.filter((needle) => needle !== jo.subject));
  });

  test('a submission that was being accepted meanwhile is erased too, and then the request itself', async () => {
    const jo = person();
    const held = hold(isBy('api', 'PutItem', 'scan#index#'));
    const submitting = api.postJson(jo.fields);
    const release = await held();
    await api.eraseSubject(jo.subject);
    await service.sweep();
    release();
    const { scan_id } = (await submitting).body;
    await service.sweep();
    await expectNoTrace(jo.own);
    await expectOnlyTombstone(scan_id, jo.hash);
    expect(await tracesInStores(service, [hashOf(jo.subject).slice('sha256:'.length)])).toEqual([]);
  });
});

test("the dashboard's function can erase too", async () => {
  const [jo, page] = [person(), await signedIn(service, api.account.id)];
  await api.result((await page.send('POST', 'v1/scan/async', formOf(jo.bytes, jo.fields))).body.scan_id);
  await page.send('POST', 'v1/scan', { subject: jo.subject });
  expect((await page.get(`v1/scans?subject=${jo.subject}`)).body.scans).toHaveLength(2);
  expect((await page.send('DELETE', `v1/scans?subject=${jo.subject}`)).status).toBe(202);
  await expectNoTrace(jo.all);
});

test('the client and the command line erase by id and by subject', async () => {
  const subject = `a&b=${randomUUID()} é`;
  const submit = async (fields = {}) => (await api.postJson(fields)).body.scan_id;
  const [first, second, third] = [await submit(), await submit(), await submit()];
  const client = new Scangate({ baseUrl: service.baseUrl, apiKey: api.apiKey });
  await client.erase(first);
  await expect(client.erase(first)).rejects.toMatchObject({ name: 'ApiError', status: 404 });
  await submit({ subject });
  await client.eraseSubject(subject);

  expect(await service.cli('scans', 'erase', first, second)).toEqual({
    code: 1,
    stdout: `${second}  erased\n`,
    stderr: `${first}: Scan not found\n`,
  });
  expect((await runCli(['scans', 'erase', third, '--url', service.baseUrl, '--key', api.apiKey])).code).toBe(
    0,
  );
  await submit({ subject });
  const { stdout } = await service.cli(
    'scans',
    'erase',
    '--subject',
    subject,
    '--account',
    api.account.id,
    '--json',
  );
  expect(JSON.parse(stdout)).toEqual({ status: 'erased', account_id: api.account.id, scans: 1 });
  expect(await api.ids()).toEqual([]);
  expect((await service.cli('scans', 'erase')).code).toBe(2);
});
