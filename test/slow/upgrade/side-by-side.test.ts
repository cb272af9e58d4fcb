// During a deploy, and after a rollback, the release's functions meet records that the current ones wrote.
import { randomUUID } from 'node:crypto';
import { GetCommand } from '@aws-sdk/lib-dynamodb';
import { keyIdOf } from '../../../core/accounts/keys';
import { createKey, listKeys, revokeKey } from '../../../core/accounts/manage-keys';
import { callerOf } from '../../support/caller';
import { signedIn } from '../../support/dashboard';
import { recordsAccount } from '../../support/scopes';
import { startService } from '../../support/service';
import { marker, writeMarkerSignature } from '../../support/signatures';
import { makeOverdue } from '../../support/stored-scans';
import { tracesInStores } from '../../support/traces';
import { waitFor } from '../../support/wait-for';
import { startWebServer } from '../../support/web-server';
import { inRelease } from './release';

const ASYNC = { path: '/v1/scan/async' };
const holding = (name = undefined) => `${randomUUID()} ${marker(name)}`;

describe('old and new functions side by side', () => {
  let service;
  let web;
  let api;
  let current;

  /** Gives these functions the release's code, and all the others the current code. */
  function runOld(...names) {
    for (const [name, spec] of current) {
      const codeDir = names.includes(name) ? inRelease('dist/lambdas', name.split('-')[0]) : spec.codeDir;
      if (service.pool.specs.get(name).codeDir === codeDir) continue;
      service.pool.specs.set(name, {
        ...spec,
        codeDir,
        environment: { ...spec.environment, LAMBDA_TASK_ROOT: codeDir },
      });
      for (const running of service.pool.processes(name)) running.kill();
    }
  }

  async function storedItem(scanId) {
    const Key = { pk: `scan#${scanId}`, sk: 'scan' };
    return (
      await service.clients.dynamo.send(new GetCommand({ TableName: service.resources.SCANS_TABLE, Key }))
    ).Item;
  }

  /** A message that fails stays in its queue. `about` is part of its body. */
  const oldFunctionFails = (about) =>
    waitFor(() =>
      service
        .log()
        .split('\n')
        .some((line) => ['A message failed', 'has format 2', about].every((part) => line.includes(part))),
    );

  /** The old sweeper leaves the scan as it is, and the new one needs no message to get its work done. */
  async function sweepOldThenNew(scanId, change = {}) {
    await makeOverdue(service, scanId, change);
    const before = await storedItem(scanId);
    await service.sweep();
    expect(await storedItem(scanId)).toEqual(before);
    runOld();
    await service.sweep();
  }

  beforeAll(async () => {
    inRelease();
    web = await startWebServer();
    service = await startService({ allowPrivateUrls: true, signatures: writeMarkerSignature });
    current = new Map(service.pool.specs);
  }, 900_000);
  beforeEach(async () => {
    runOld();
    api = await service.newAccount();
  });
  afterAll(async () => {
    web?.stop();
    await service?.stop();
  });

  const serve = (bytes) => web.serve((_, response) => response.end(bytes));
  test.each([
    ['scanner-direct', async (fields) => (await api.postFile(holding(), fields, ASYNC)).body.scan_id],
    ['scanner-bulk', (fields) => api.upload(holding(), fields)],
    [
      'fetcher',
      async (fields) => (await api.postJson({ ...fields, url: serve(holding()) }, ASYNC)).body.scan_id,
    ],
  ])('an old %s takes no lease and no attempt of a new scan, which then ends whole', async (name, submit) => {
    runOld(name, 'sweeper');
    const scanId = await submit({ filename: 'kept.txt', subject: 'kept', policy: { max_bytes: 1 } });
    await oldFunctionFails(scanId);
    const { format, data } = await storedItem(scanId);
    expect([format, JSON.parse(data).attempts, JSON.parse(data).lease]).toEqual([2, 0, undefined]);

    await sweepOldThenNew(scanId);
    expect(await api.result(scanId)).toMatchObject({
      verdict: 'infected',
      decision: { action: 'block', reasons: [expect.anything(), { condition: 'size' }] },
      details: { filename: 'kept.txt', subject: 'kept' },
    });
  });

  test('an old webhook function sends nothing for a new scan, and the event stays owed', async () => {
    runOld('webhook', 'sweeper');
    const { url, deliveries } = web.receiver();
    const { scan_id } = await api.scan(holding(), { webhook_url: url, filename: 'kept.txt' });
    await oldFunctionFails(scan_id);
    expect(deliveries).toEqual([]);

    await sweepOldThenNew(scan_id);
    expect((await waitFor(() => deliveries[0])).event).toMatchObject({
      scan_id,
      details: { filename: 'kept.txt' },
    });
  });

  test('a detection by an old rescan stays owed until a new function revises the new scan', async () => {
    const { url, deliveries } = web.receiver();
    const { scan_id, file_hash } = await api.scan(holding('Late'), {
      webhook_url: url,
      filename: 'kept.txt',
      policy: {},
    });
    await waitFor(async () => (await api.get(scan_id)).body.details.webhook.status === 'delivered');
    runOld('scanner-rescan', 'sweeper');
    writeMarkerSignature(service.definitionsDir, 'Late');
    await oldFunctionFails(file_hash.slice('sha256:'.length));
    expect((await api.get(scan_id)).body.verdict).toBe('clean');

    await sweepOldThenNew(scan_id);
    expect((await waitFor(() => deliveries[1])).event).toMatchObject({
      event: 'scan.verdict_updated',
      decision: { action: 'block' },
      verdict: 'infected',
      details: { filename: 'kept.txt' },
    });
  });

  test('an old function that holds a lease cannot overwrite what a new one has stored since', async () => {
    runOld('api', 'fetcher', 'sweeper');
    const held = [];
    const url = web.serve((_, response) =>
      held.push(response) === 1 ? response.write('x') : response.end(holding()),
    );
    const { scan_id } = (await api.postJson({ url }, ASYNC)).body;
    await waitFor(() => held[0]);
    const leased = await service.operator.scans.read(scan_id);
    await service.operator.scans.change(leased, (scan) => ({ ...scan, filename: 'kept.txt' }));
    held[0].end();
    await oldFunctionFails(scan_id);

    await sweepOldThenNew(scan_id, { lease: undefined });
    expect(await api.result(scan_id)).toMatchObject({
      verdict: 'infected',
      details: { filename: 'kept.txt' },
    });
  });

  test('an old API answers 500 for a new scan, never 404, and makes no second scan of a repeat', async () => {
    const [bytes, keyed] = [holding(), { ...ASYNC, headers: { 'idempotency-key': 'new' } }];
    const { scan_id } = (await api.postFile(bytes, {}, keyed)).body;
    runOld('api');
    expect((await api.get(scan_id)).status).toBe(500);
    expect((await api.postFile(bytes, {}, keyed)).status).toBe(500);

    runOld();
    expect((await api.postFile(bytes, {}, keyed)).body.scan_id).toBe(scan_id);
    expect((await api.usage()).scans_used).toBe(1);
  });

  test('new functions end what an old API accepted, and know its repeat though it ignored the filename', async () => {
    runOld('api');
    const bytes = holding();
    const submit = () =>
      api.postFile(
        bytes,
        { filename: 'a.txt', subject: 'a' },
        { ...ASYNC, headers: { 'idempotency-key': 'old' } },
      );
    const { scan_id } = (await submit()).body;

    runOld();
    expect((await submit()).body.scan_id).toBe(scan_id);
    expect(await api.result(scan_id)).toMatchObject({ verdict: 'infected', details: { filename: null } });
  });

  test('an old API ignores a policy, and a new one does not pass that scan off as the answer to it', async () => {
    runOld('api');
    const bytes = holding();
    const submit = () =>
      api.postFile(bytes, { policy: {} }, { ...ASYNC, headers: { 'idempotency-key': 'p' } });
    const { scan_id } = (await submit()).body;

    runOld();
    expect((await submit()).status).toBe(422);
    expect(await api.result(scan_id)).not.toHaveProperty('decision');
  });

  test('old functions refuse a named key whatever its scopes, and their changes to the account keep it', async () => {
    const { id } = api.account;
    const named = await createKey(service.operator, id, { name: 'Reports', scopes: ['list'] });
    const usageStatus = async (apiKey) =>
      (await callerOf(service.baseUrl, apiKey).request('/v1/usage')).status;
    await revokeKey(service.operator, id, keyIdOf(api.account.keyHash));
    const page = await signedIn(service, id);

    runOld('api', 'dashboard');
    expect([await usageStatus(named.apiKey), await usageStatus(api.apiKey)]).toEqual([401, 401]);
    expect((await page.send('POST', 'webhook-secret')).status).toBe(200);
    const { secret } = (await page.send('POST', 'api-key')).body;

    runOld();
    expect(await Promise.all([named.apiKey, api.apiKey, secret].map(usageStatus))).toEqual([200, 401, 200]);
    expect((await listKeys(service.operator, id)).map(({ scopes }) => scopes)).toEqual([['scan'], ['list']]);
  });

  test('an old fetcher cannot bring back a scan that was erased under it, and its bytes go too', async () => {
    const records = await recordsAccount(service);
    const secret = randomUUID();
    const held = [];
    const url = web.serve((_, response) => held.push(response) && response.write(secret));
    runOld('api', 'fetcher');
    const { scan_id } = (await records.scanOnly.postJson({ url, metadata: { secret } }, ASYNC)).body;
    await waitFor(() => held[0]);
    runOld('fetcher');
    expect((await records.erase(scan_id)).status).toBe(204);
    held[0].end();
    await oldFunctionFails(scan_id);
    expect(await tracesInStores(service, [secret])).toEqual([expect.stringContaining(`files/${scan_id}`)]);

    await service.sweep();
    expect(await tracesInStores(service, [secret])).toEqual([]);
    expect((await records.get(scan_id)).status).toBe(404);
  });

  test('what the release scans after a rollback is found by the filters, and stays readable to it', async () => {
    const records = await recordsAccount(service);
    runOld(...current.keys());
    const { scan_id, file_hash } = await records.scanOnly.scan(holding(), { scan_types: ['virus'] });
    runOld();
    await service.pool.invoke('sweeper', { refill: true });
    for (const filter of [{ finding: 'malware' }, { file_hash }])
      expect(await records.ids(filter)).toEqual([scan_id]);
    runOld('api');
    expect((await records.scanOnly.get(scan_id)).body.verdict).toBe('infected');
  });

  test('after a rollback the release scans again, known files too, and the next upgrade finds every scan', async () => {
    const bytes = holding();
    const virusOnly = { scan_types: ['virus'] };
    const before = await api.scan(bytes, { ...virusOnly, filename: 'kept.txt' });
    runOld(...current.keys());
    const during = [await api.scan(bytes, virusOnly), await api.scan(holding(), virusOnly)];
    await service.sweep();
    expect((await storedItem(during[1].scan_id)).format).toBe(1);

    runOld();
    for (const scan of [before, ...during]) {
      expect(scan.verdict).toBe('infected');
      expect((await api.get(scan.scan_id)).body).toMatchObject(scan);
    }
  });
});
