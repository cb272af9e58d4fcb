import { PutCommand } from '@aws-sdk/lib-dynamodb';
import { parse as parseCsv } from 'csv-parse/sync';
import pMap from 'p-map';
import { ulid } from 'ulid';
import { Scangate } from '../../client';
import { Table } from '../../core/aws/table';
import { overrideVerdict } from '../../core/results/override-verdict';
import { finish } from '../../core/scans/states';
import { listScans, PAGE_BOUNDS } from '../../core/search/list-scans';
import { DAY_MS, HOUR_MS } from '../../core/time';
import { migrateScans } from '../../core/upgrade/migrate-scans';
import { MigrationStore } from '../../core/upgrade/migration-store';
import { zip } from '../support/archives';
import { ABUSE } from '../support/content-samples';
import { signedIn } from '../support/dashboard';
import { randomBytes } from '../support/random-bytes';
import { HASH, resultOf, scanOf, virusUnder } from '../support/records';
import { recordsAccount } from '../support/scopes';
import { runCli, startService } from '../support/service';
import { marker, writeMarkerSignature } from '../support/signatures';
import { editScan } from '../support/stored-scans';
import { allItems } from '../support/traces';
import { waitFor } from '../support/wait-for';
import { startWebServer } from '../support/web-server';

const VIRUS = { scan_types: ['virus'] };

let web;
let service;

beforeAll(async () => {
  web = await startWebServer();
  service = await startService({
    signatures: writeMarkerSignature,
    allowPrivateUrls: true,
    props: { webhookDelaysSeconds: [0, 0, 0, 0, 0] },
  });
  await service.sweep();
});
afterAll(async () => {
  web.stop();
  await service.stop();
});

const holding = (name = undefined) => Buffer.concat([randomBytes(20), marker(name)]);

/** Stores an ended scan, as a scanner would have. */
function store(api, given = {}, analyses = {}) {
  const createdAt = given.createdAt ?? Date.now();
  const identity = { id: `scn_${ulid(createdAt)}`, accountId: api.account.id, source: { kind: 'upload' } };
  const scan = scanOf({ ...identity, createdAt, expiresAt: Date.now() + DAY_MS, stored: false, ...given });
  return service.operator.scans.create(finish(scan, resultOf(analyses), undefined));
}

/** How many records the API's function reads for this. */
async function recordsRead(action) {
  const start = service.aws.calls.length;
  await action();
  const batches = service.aws.calls.slice(start).filter((call) => call.action === 'BatchGetItem');
  return batches.flatMap(({ input }) => Object.values(input.RequestItems)[0].Keys).length;
}

describe('among scans of every kind', () => {
  const FORMULA = '=HYPERLINK("x");@a\u001b[2J\r\n.bin';
  const scans = {};
  let api;
  const named = async (query) => {
    const ids = await api.ids({ limit: 2, ...query });
    return ids.map((id) => Object.keys(scans).find((name) => scans[name].scan_id === id)).join(' ');
  };

  beforeAll(async () => {
    api = await recordsAccount(service);
    scans.clean = await api.scan(randomBytes(20), {
      ...VIRUS,
      filename: 'Re\u0301sume\u0301.PDF',
      subject: 'jo',
      policy: {},
    });
    scans.infected = await api.scan(holding(), { ...VIRUS, filename: FORMULA, subject: 'jo', policy: {} });
    scans.mixed = await api.scan(zip({ 'a.bin': holding(), 'b.txt': ABUSE }), { subject: 'Jo' });
    scans.pii = await api.scan('Write to jo@example.com', { policy: { review: ['pii'] } });
    scans.unchecked = await api.scan(zip({ a: randomBytes(500) }).subarray(0, -10), VIRUS);
    const missing = web.serve((_, response) => response.writeHead(404).end());
    scans.failed = await api.result((await api.postJson({ url: `${missing}/lost.txt?key=1` })).body.scan_id);
    scans.undelivered = await api.scan(randomBytes(20), {
      ...VIRUS,
      webhook_url: web.receiver(() => 500).url,
    });
    scans.awaiting = (await api.postJson({ subject: 'jo' })).body;
    await waitFor(
      async () => (await api.get(scans.undelivered.scan_id)).body.details.webhook.status === 'failed',
    );
  });

  test.each([
    [{}, 'awaiting undelivered failed unchecked pii mixed infected clean'],
    [{ verdict: 'clean' }, 'undelivered pii clean'],
    [{ verdict: 'infected' }, 'infected'],
    [{ verdict: 'mixed' }, 'mixed'],
    [{ verdict: 'toxic' }, ''],
    [{ verdict: 'failed' }, 'failed unchecked'],
    [{ status: 'failed' }, 'failed'],
    [{ status: 'awaiting_upload' }, 'awaiting'],
    [{ finding: 'malware' }, 'mixed infected'],
    [{ finding: 'toxic' }, 'mixed'],
    [{ finding: 'pii' }, 'pii'],
    [{ decision: 'allow' }, 'clean'],
    [{ decision: 'review' }, 'pii'],
    [{ decision: 'block' }, 'infected'],
    [{ webhook: 'failed' }, 'undelivered'],
    [{ webhook: 'delivered' }, ''],
    [{ subject: 'jo' }, 'awaiting infected clean'],
    [{ subject: ' jo', finding: 'malware' }, 'infected'],
    [{ filename: 'résumé.p' }, 'clean'],
    [{ filename: 'lost' }, 'failed'],
    [{ until: '2001-01-01' }, ''],
  ])('%j finds: %s', async (query, expected) => expect(await named(query)).toBe(expected));

  test('a hash is found however it is written, and a span includes its start but not its end', async () => {
    const { file_hash } = scans.mixed;
    for (const written of [file_hash, file_hash.slice(7).toUpperCase()])
      expect(await named({ file_hash: written })).toBe('mixed');
    const [since, until] = [scans.infected, scans.pii].map(({ details }) => details.created_at);
    expect(await named({ since, until })).toBe('mixed infected');
    expect(await named({ since, until, finding: 'malware' })).toBe('mixed infected');
  });

  test('a failed scan can be told from another', async () => {
    expect((await api.list({ status: 'failed' })).body.scans[0]).toMatchObject({
      verdict: null,
      reason: 'download_failed',
      filename: 'lost.txt',
      source: { kind: 'url', url: expect.stringMatching(/lost\.txt$/) },
    });
  });

  test("another account sees none of them, and cannot use this one's cursor; a first key cannot list", async () => {
    const [other, { body }] = [await recordsAccount(service), await api.list({ limit: 1 })];
    for (const query of [{}, { subject: 'jo' }, { finding: 'malware' }, { file_hash: scans.mixed.file_hash }])
      expect(await other.ids(query)).toEqual([]);
    expect((await other.list({ cursor: body.next_cursor })).status).toBe(400);
    expect((await api.scanOnly.request('/v1/scans')).status).toBe(403);
  });

  test('the dashboard and the client get the same list', async () => {
    const { scans: listed } = (await api.list()).body;
    expect((await (await signedIn(service, api.account.id)).get('v1/scans')).body.scans).toEqual(listed);
    const client = new Scangate({ baseUrl: service.baseUrl, apiKey: api.apiKey });
    const iterated = [];
    for await (const scan of client.list({ limit: 3, since: new Date(0) })) iterated.push(scan);
    expect(iterated).toEqual(listed);
    expect((await client.listPage({ fileHash: scans.pii.file_hash })).scans).toHaveLength(1);
    await expect(client.listPage({ subjekt: 'jo' })).rejects.toThrow('Did you mean "subject"?');
  });

  test("the command line needs no key, and an uploader's name stays text", async () => {
    const list = (...flags) => service.cli('scans', 'list', '--account', api.account.id, ...flags);
    expect(JSON.parse((await list('--json')).stdout)).toEqual((await api.list()).body.scans);
    const rows = parseCsv((await list('--csv', '--finding', 'malware')).stdout, { columns: true });
    expect(rows).toMatchObject([
      { verdict: 'mixed', finding_kinds: 'malware toxic' },
      { decision: 'block', filename: `'=HYPERLINK("x");'@a\\u001b[2J\\u000d\\u000a.bin` },
    ]);
    const table = await list('--subject', 'jo', '--limit', '2');
    expect(table.stdout.trimEnd().split('\n')).toHaveLength(3);
    expect([table.stdout.includes('\u001b'), table.stderr]).toEqual([
      false,
      expect.stringContaining('newest 2'),
    ]);
    expect(await list('--csv', '--since', 'May')).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('since'),
    });
  });

  test('with a key it calls the API, and without an account it lists the local one', async () => {
    const env = { ...process.env, SCANGATE_URL: service.baseUrl, SCANGATE_API_KEY: api.apiKey };
    expect(
      JSON.parse((await runCli(['scans', 'list', '--json', '--limit', '3'], { env })).stdout),
    ).toHaveLength(3);
    const { scan_id } = (await service.api.postJson()).body;
    expect(JSON.parse((await service.cli('scans', 'list', '--json')).stdout)).toMatchObject([{ scan_id }]);
  });
});

test('the few are found without reading the many, and a rare name is searched for in bounded pages', async () => {
  const api = await recordsAccount(service);
  const { id } = await store(api, { subject: 'jo', filename: 'rare' }, { virus: virusUnder('v1', ['A']) });
  await pMap(Array.from({ length: 40 }), () => store(api), { concurrency: 8 });
  for (const query of [
    { finding: 'malware' },
    { verdict: 'infected' },
    { subject: 'jo' },
    { filename: 'rare' },
  ])
    expect(await recordsRead(async () => expect(await api.ids(query)).toEqual([id]))).toBe(1);

  for (const [bound, filters] of [
    ['candidates', { filename: 'rare' }],
    ['records', { webhook: 'pending' }],
    ['answerBytes', {}],
  ]) {
    const bounded = jest.replaceProperty(PAGE_BOUNDS, bound, 15);
    const pages = [];
    do
      pages.push(
        await listScans(service.operator, api.account.id, {
          filters,
          limit: 200,
          below: pages.at(-1)?.endedAt,
        }),
      );
    while (pages.at(-1).endedAt);
    bounded.restore();
    expect([pages.length, pages.flatMap(({ scans }) => scans).length]).toEqual(
      { candidates: [3, 1], records: [3, 0], answerBytes: [41, 41] }[bound],
    );
  }
});

test('an expired scan is not listed', async () => {
  const api = await recordsAccount(service);
  await editScan(service, (await store(api, { subject: 'jo' })).id, { expiresAt: Date.now() - 1 });
  expect([await api.ids(), await api.ids({ subject: 'jo' })]).toEqual([[], []]);
});

test('the filters follow a rescan and an override, and an entry that is out of date is paid for once', async () => {
  const api = await recordsAccount(service);
  const { scan_id } = await api.scan(holding('Late'), { ...VIRUS, policy: {} });
  writeMarkerSignature(service.definitionsDir, 'Late');
  await waitFor(async () => (await api.ids({ finding: 'malware' }))[0]);
  expect((await api.list({ decision: 'block' })).body.scans).toMatchObject([
    { scan_id, revised: true, overridden: false },
  ]);

  await overrideVerdict(service.operator, { scanId: scan_id, verdict: 'clean', reason: 'Ours' });
  expect((await api.list({ decision: 'allow' })).body.scans).toMatchObject([
    { scan_id, revised: true, overridden: true },
  ]);
  const findsNone = async () => expect(await api.ids({ finding: 'malware' })).toEqual([]);
  expect([await recordsRead(findsNone), await recordsRead(findsNone)]).toEqual([1, 1]);
  const later = { ...service.operator, clock: () => Date.now() + HOUR_MS };
  await listScans(later, api.account.id, { filters: { finding: 'malware' }, limit: 1 });
  expect(await recordsRead(findsNone)).toBe(0);

  await service.cli('verdict', 'restore', scan_id, '--reason', 'Not ours');
  expect(await api.ids({ finding: 'malware' })).toEqual([scan_id]);
});

test('scans of format 1 are found before and after their migration, which then ends for good', async () => {
  const api = await recordsAccount(service);
  const [createdAt, expiresAt, TableName] = [Date.now(), Date.now() + DAY_MS, service.resources.SCANS_TABLE];
  const id = `scn_${ulid(createdAt)}`;
  const virus = { status: 'done', engine: 'ClamAV', signatures: ['A'] };
  const result = { ...resultOf({ virus }), dismissed: { signatures: [], categories: [], toxicLabels: [] } };
  const known = { id, createdAt, expiresAt, status: 'complete' };
  const Item = {
    ...{
      pk: `scan#${id}`,
      sk: 'scan',
      format: 1,
      revision: 'r',
      listKey: `scans#${api.account.id}`,
      listOrder: id,
    },
    summary: JSON.stringify({ ...known, verdict: 'infected' }),
    data: JSON.stringify(scanOf({ ...known, accountId: api.account.id, result })),
  };
  await service.clients.dynamo.send(new PutCommand({ TableName, Item }));
  const table = new Table(service.clients.dynamo, TableName);
  await table.delete({ pk: 'scan#index#old-scans', sk: 'progress' });

  const upgraded = { ...service.operator, migration: new MigrationStore(table) };
  for (const filters of [{ finding: 'malware' }, { fileHash: HASH }])
    expect((await listScans(upgraded, api.account.id, { filters, limit: 5 })).scans).toMatchObject([
      { scan_id: id },
    ]);

  for (const sweeper of service.pool.processes('sweeper')) sweeper.kill();
  await waitFor(() => service.pool.processes('sweeper').length === 0);
  await service.sweep();
  expect(await upgraded.migration.read()).toEqual({ isIndexed: true, passAt: expect.any(Number) });
  for (const query of [{ finding: 'malware' }, { file_hash: HASH }])
    expect(await api.ids(query)).toEqual([id]);
  const stored = (await allItems(service, TableName)).find(({ pk }) => pk === Item.pk);
  expect(stored.format).toBe(3);

  await migrateScans({ ...upgraded, clock: () => Date.now() + DAY_MS }, Infinity);
  const find = jest.spyOn(upgraded.migration, 'find');
  await migrateScans({ ...upgraded, clock: () => Date.now() + 9 * DAY_MS }, 0);
  expect(find).not.toHaveBeenCalled();
});
