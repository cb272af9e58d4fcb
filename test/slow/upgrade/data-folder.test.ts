import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { verifyWebhook } from '../../../client';
import { createAccountServices } from '../../../core/services';
import { startLocalService } from '../../../local/local-service';
import { closeServer } from '../../../local/loopback';
import { callerOf, hashOf } from '../../support/caller';
import { lastingPort } from '../../support/ports';
import { keyWithAllScopes, recordsCaller } from '../../support/scopes';
import { writeMarkerSignature } from '../../support/signatures';
import { tracesInStores } from '../../support/traces';
import { waitFor } from '../../support/wait-for';
import { FILES, fillFolder, keyed, METADATA, startCallerServer } from './fill-folder';
import { FIRST_RELEASE, RELEASES } from './release';

const portOf = (url) => Number(new URL(url).port);

/** Sets the clock, here and in the functions, so that the test need not wait. */
function setClock(time) {
  const realNow = Date.now;
  const offsetMs = time - realNow();
  Date.now = () => realNow() + offsetMs;
  const shift = `const { now } = Date; Date.now = () => now() + ${offsetMs};`;
  return {
    environment: () => ({ NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(shift)}` }),
    reset: () => Object.assign(Date, { now: realNow }),
  };
}

describe.each(RELEASES)('a data folder that %s filled', (release) => {
  const isFirst = release === FIRST_RELEASE;
  let folder;
  let before;
  let clock;
  let caller;
  let service;
  let api;
  let records;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'scangate-upgrade-'));
    await fillFolder(release, folder, { service: await lastingPort(), caller: await lastingPort() });
    before = JSON.parse(readFileSync(join(folder, 'answers.json'), 'utf8'));
    // By then the dead functions' leases have run out, and the webhook is due.
    clock = setClock(before.stoppedAt + 60_000);
    caller = await startCallerServer(portOf(before.origin), { isWell: true });
    writeMarkerSignature(join(folder, 'definitions'));
    service = await startLocalService({
      port: portOf(before.connection.base_url),
      dataDir: join(folder, 'data'),
      definitionsDir: join(folder, 'definitions'),
      offline: true,
      allowPrivateUrls: true,
      props: { textModel: false },
      environment: clock.environment,
      warn: () => {},
    });
    api = callerOf(service.baseUrl, before.connection.api_key);
    const operator = createAccountServices(service.resources, service.clients);
    records = recordsCaller(
      service.baseUrl,
      await keyWithAllScopes({ operator }, before.connection.account_id),
    );
  }, 900_000);
  afterAll(async () => {
    await service?.stop();
    if (caller) await closeServer(caller.server);
    clock?.reset();
    rmSync(folder, { recursive: true, force: true });
  });

  test('accounts, keys and usage are as they were', async () => {
    expect(service.connection).toEqual(before.connection);
    expect(await api.usage()).toEqual(before.usage);
    expect(await callerOf(service.baseUrl, before.account.api_key).usage()).toMatchObject({ plan: 'growth' });
  });

  test.each([
    ['clean', { verdict: 'clean', text: { pii: { count: 1 } } }],
    ['toxic', { verdict: 'toxic' }],
    ['infected', { verdict: 'infected' }],
    ['overridden', { verdict: 'clean', file_hash: hashOf(FILES.overridden) }],
    ['unchecked', { verdict: 'failed', details: { reason: 'corrupt_archive' } }],
    ['failed', { status: 'failed', details: { reason: 'download_failed' } }],
  ])(
    'the %s scan reads as it did, byte for byte, and its details only gain members',
    async (name, outcome) => {
      const { text, body } = before.ended[name];
      expect(body).toMatchObject(outcome);
      expect((await api.request(`/v1/scan/${body.scan_id}`)).text).toBe(text);
      expect((await api.get(body.scan_id)).body).toMatchObject(body);
    },
  );

  if (!isFirst)
    test('decisions, subjects, named keys and erasures are as they were', async () => {
      for (const [name, action] of [
        ['decided', 'block'],
        ['held', 'review'],
      ]) {
        const { text, body } = before.ended[name];
        expect(body.decision.action).toBe(action);
        expect((await api.request(`/v1/scan/${body.scan_id}`)).text).toBe(text);
        expect((await api.get(body.scan_id)).body).toMatchObject(body);
      }
      expect((await api.get(before.ended.held.body.scan_id)).body.details.gaps).toMatchObject([
        { analysis: 'text', affects: ['toxic', 'pii', 'secret'] },
      ]);
      const reports = recordsCaller(service.baseUrl, before.later.namedKey);
      expect(await reports.ids({ subject: 'user-1' })).toEqual([before.ended.decided.body.scan_id]);
      expect((await api.get(before.later.erasedId)).status).toBe(404);
    });

  if (isFirst)
    test('what the release did not record is null', async () => {
      const [upload, url] = await Promise.all(
        ['clean', 'failed'].map((name) => api.get(before.ended[name].body.scan_id)),
      );
      expect(upload.body.details).toMatchObject({ filename: null, source: { kind: 'upload' } });
      expect(upload.body.details).toMatchObject({
        type: null,
        parts_total: null,
        findings: null,
        traits: null,
        gaps: null,
      });
      expect(upload.body.details.analyses.text).toMatchObject({ complete: null, pii_counts: { EMAIL: 1 } });
      expect(upload.text.split(`"metadata":${METADATA}`)).toHaveLength(3);
      expect(url.body.details).toMatchObject({ filename: null, source: null, metadata: {} });
      expect(Date.parse(url.body.details.created_at)).toBeLessThan(before.stoppedAt);
    });

  test('every scan is still listed', async () => {
    expect(await records.ids({ limit: 3 })).toHaveLength(before.usage.scans_used - (isFirst ? 0 : 1));
  });

  test('the filters find its scans', async () => {
    const idOf = (name) => before.ended[name].body.scan_id;
    await service.pool.invoke('sweeper', {});
    expect(await records.ids({ finding: 'malware' })).toContain(idOf('infected'));
    expect(await records.ids({ finding: 'malware' })).not.toContain(idOf('overridden'));
    expect(await records.ids({ finding: 'pii' })).toContain(idOf('clean'));
    expect(await records.ids({ verdict: 'toxic' })).toEqual([idOf('toxic')]);
    expect((await records.ids({ verdict: 'failed' })).sort()).toEqual(
      [idOf('unchecked'), idOf('failed')].sort(),
    );
    expect(await records.ids({ file_hash: hashOf(FILES.overridden) })).toEqual([idOf('overridden')]);
  });

  test('its override is in the history, with its reason', async () => {
    expect((await api.get(before.ended.overridden.body.scan_id)).body.details.history).toMatchObject([
      { event: 'completed', verdict: 'infected', reason: null },
      { event: 'overridden', verdict: 'clean', reason: expect.stringMatching(/\w/) },
    ]);
  });

  test('an Idempotency-Key still stands for its scan', async () => {
    expect((await api.postFile(FILES.clean, {}, keyed('direct'))).body.scan_id).toBe(
      before.ended.keyed.body.scan_id,
    );
    expect((await api.postJson({}, keyed('presigned'))).body.scan_id).toBe(before.awaiting.scan_id);
    expect((await api.postFile(FILES.toxic, {}, keyed('direct'))).status).toBe(422);
    expect(await api.usage()).toEqual(before.usage);
  });

  test.each(['queued', 'downloading'])('the scan that was %s ends', async (name) => {
    const { scan_id, status } = before.unfinished[name];
    expect(status).toBe('pending');
    expect(await api.result(scan_id)).toMatchObject({ verdict: 'infected', file_hash: hashOf(FILES[name]) });
  });

  test('an upload_url still takes its file', async () => {
    const { scan_id, upload_url } = before.awaiting;
    expect((await fetch(upload_url, { method: 'PUT', body: Buffer.from(FILES.infected) })).status).toBe(200);
    expect((await api.result(scan_id)).verdict).toBe('infected');
  });

  test('the pending webhook arrives, under its id and the same secret', async () => {
    const { raw, headers } = await waitFor(() => caller.deliveries[0]);
    const { scan_id, webhookId } = before.undelivered;
    expect(verifyWebhook(raw, headers, before.connection.webhook_secret)).toMatchObject({
      scan_id,
      verdict: 'infected',
    });
    expect(headers['webhook-id']).toBe(webhookId);
  });

  test('a result that the release cached is not reused, though the definitions are the same', async () => {
    const versionOf = ({ details }) => details.analyses.virus.definitions_version;
    for (const scan_types of [['virus'], ['nsfw']]) {
      const [first, second] = [
        await api.scan(FILES.toxic, { scan_types }),
        await api.scan(FILES.toxic, { scan_types }),
      ];
      expect([first.details.cached, second.details.cached]).toEqual([false, true]);
      if (scan_types[0] === 'virus') expect(versionOf(first)).toBe(versionOf(before.ended.toxic.body));
    }
  });

  test('the override holds for a new upload of those bytes', async () => {
    expect((await api.scan(FILES.overridden)).verdict).toBe('clean');
    expect((await api.scan(FILES.infected)).verdict).toBe('infected');
  });

  test('its scans can be erased, with their links and cached results', async () => {
    const file_hash = hashOf(FILES.overridden);
    const ids = await records.ids({ file_hash });
    expect(ids).toContain(before.ended.overridden.body.scan_id);
    for (const id of ids) expect((await records.erase(id)).status).toBe(204);
    expect(await tracesInStores(service, [file_hash.slice('sha256:'.length), FILES.overridden])).toEqual([]);
  });
});
