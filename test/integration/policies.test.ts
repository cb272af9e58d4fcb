import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checksOf } from '../conformance/support/openapi-check';
import { numbered, sevenZip, zip } from '../support/archives';
import { callerOf, formOf } from '../support/caller';
import { ABUSE, canvas, pdf, svg } from '../support/content-samples';
import { signedIn } from '../support/dashboard';
import { tokenOf } from '../support/made-up-secrets';
import { randomBytes } from '../support/random-bytes';
import { runCli, startService } from '../support/service';
import { marker, writeMarkerSignature } from '../support/signatures';
import { makeOverdue } from '../support/stored-scans';
import { waitFor } from '../support/wait-for';
import { startWebServer } from '../support/web-server';

const MB = 1024 * 1024;
const ASYNC = { path: '/v1/scan/async' };
const CARD = 'Card: 4111 1111 1111 1111';
const TWO_LISTS = '{"block": ["trait:script"], "bl\\u006fck": ["trait:macro"]}';
const POLICIES = {
  default: { block: ['secret'] },
  avatars: { allow_types: ['image/*'], max_bytes: MB },
  cards: { block: ['pii:CREDIT_DEBIT_NUMBER'] },
};

let web;
let service;
let api;
let checks;

beforeAll(async () => {
  web = await startWebServer();
  service = await startService({
    signatures: writeMarkerSignature,
    allowPrivateUrls: true,
    props: { policies: POLICIES, ocrPages: 0 },
  });
  checks = checksOf((await service.api.request('/openapi.json')).body);
});
beforeEach(async () => {
  const { apiKey, account } = await service.newAccount();
  api = { ...callerOf(service.baseUrl, apiKey, checks.answer), account };
  service.aws.intercept = undefined;
});
afterAll(async () => {
  web.stop();
  await service.stop();
});

const brief = ({ decision }) => [decision.action, ...decision.reasons.map(({ condition }) => condition)];
const decided = async (bytes, policy, fields = {}) => brief(await api.scan(bytes, { policy, ...fields }));

async function delivered(receiver, index = 0) {
  const { event, headers } = await waitFor(() => receiver.deliveries[index]);
  checks.webhook({ body: event, headers: new Headers(headers) });
  return event;
}

describe('every way to a result gives the decision, in the answer and in the webhook', () => {
  const bytes = zip({ 'notes/card.txt': CARD });
  const served = () => web.serve((_, response) => response.end(bytes));

  test.each([
    ['direct', async (fields) => (await api.postFile(bytes, fields)).body.scan_id],
    ['async', async (fields) => (await api.postFile(bytes, fields, ASYNC)).body.scan_id],
    ['URL', async (fields) => (await api.postJson({ ...fields, url: served() })).body.scan_id],
    ['presigned', (fields) => api.upload(bytes, fields)],
    [
      'cache hit',
      (fields) => api.scan(bytes).then(async () => (await api.postFile(bytes, fields)).body.scan_id),
    ],
  ])('%s', async (route, submit) => {
    const receiver = web.receiver();
    const scan = await api.result(
      await submit({ policy: 'cards', filename: 'a.zip', webhook_url: receiver.url }),
    );
    const message = 'notes/card.txt in a.zip contains a payment card number.';
    const decision = {
      action: 'block',
      reasons: [{ condition: 'pii:CREDIT_DEBIT_NUMBER', action: 'block', path: ['notes/card.txt'], message }],
    };
    expect(scan).toMatchObject({ verdict: 'clean', decision, details: { cached: route === 'cache hit' } });
    expect((await delivered(receiver)).decision).toEqual(decision);
  });

  test.each([
    ['upload_expired', { createdAt: 0 }],
    ['internal_error', { status: 'scanning', attempts: 3 }],
  ])('a scan that the sweeper ends as %s', async (reason, change) => {
    const receiver = web.receiver();
    const { body } = await api.postJson({ policy: 'avatars', webhook_url: receiver.url });
    expect((await api.get(body.scan_id)).body).not.toHaveProperty('decision');
    await makeOverdue(service, body.scan_id, change);
    await service.sweep();
    const scan = await api.result(body.scan_id);
    expect([scan.status, ...brief(scan)]).toEqual(['failed', 'block', `failed:${reason}`]);
    expect((await delivered(receiver)).decision).toEqual(scan.decision);
  });

  test('a failed download, whose type nobody knows', async () => {
    const url = web.serve((_, response) => response.writeHead(404).end());
    const { body } = await api.postJson({ url, policy: { allow_types: ['pdf'], review: ['failed'] } });
    expect([body.status, ...brief(body)]).toEqual(['failed', 'review', 'failed:download_failed']);
  });

  test('a file that could not be opened', async () => {
    const locked = await sevenZip('zip', [{ 'a.txt': 'Words' }, '-psecret']);
    expect(await decided(locked, {})).toEqual(['block', 'failed:encrypted']);
    const { body } = await api.postFile(locked, { policy: { review: ['failed:encrypted'] } });
    expect([body.verdict, ...brief(body)]).toEqual(['failed', 'review', 'failed:encrypted']);
  });
});

test('a token is a secret and no personal data, and changes no verdict', async () => {
  const text = `token = ${tokenOf('GITHUB_TOKEN')}`;
  const scan = await api.scan(text);
  expect(scan).toMatchObject({ verdict: 'clean', text: { pii: { count: 0, entities: [] } } });
  expect(await decided(text, 'default')).toEqual(['block', 'secret:GITHUB_TOKEN']);
  expect(await decided(text, { block: ['pii'] })).toEqual(['allow']);
});

test('a scan without a policy has no decision, whatever "default" is, and a cache hit is judged afresh', async () => {
  const key = `aws_access_key_id = AKIA${'IOSFODNN7EXAMPLE'}`;
  const plain = await api.scan(key);
  expect(plain).not.toHaveProperty('decision');
  expect(plain.details.findings.map(({ kind }) => kind)).toEqual(['secret', 'pii']);
  expect(plain.text.pii).toMatchObject({ count: 1, entities: [{ type: 'AWS_ACCESS_KEY' }] });
  expect(await decided(key, 'default')).toEqual(['block', 'secret:AWS_ACCESS_KEY']);
  expect(await decided(key, {})).toEqual(['allow']);
  expect(await decided(key, { block: ['trait:script'] }, { filename: 'a.sh' })).toEqual([
    'block',
    'trait:script',
  ]);
  expect(await decided(key, { block: ['trait:script'] }, { filename: 'a.txt' })).toEqual(['allow']);
});

describe('the decision is made on the whole report', () => {
  test('120 addresses hide no card, and no sentence repeats what was found', async () => {
    const bytes = zip({ ...numbered(120, (index) => `Write to user${index}@example.com`), last: CARD });
    const { decision } = await api.scan(bytes, {
      policy: { review: ['pii'], block: ['pii:CREDIT_DEBIT_NUMBER'] },
    });
    expect(decision).toMatchObject({ action: 'block', reasons: { 0: { path: ['last'] } } });
    expect(decision.reasons.length).toBeLessThanOrEqual(100);
    expect(JSON.stringify(decision)).not.toMatch(/4111|example\.com/);
  });

  test('150 archives hide no script', async () => {
    const bytes = zip({ ...numbered(150, () => zip({})), 'run.sh': '#!/bin/sh\necho hello\n' });
    const policy = { block: ['trait:script'], review: ['trait:archive'] };
    const { decision } = await api.scan(bytes, { policy, scan_types: ['virus'] });
    expect(decision.reasons[0]).toMatchObject({ condition: 'trait:script', path: ['run.sh'] });
    expect(decision.reasons.length).toBeGreaterThan(50);
  });
});

describe('types and sizes', () => {
  test('are judged by the bytes, and SVG is no ordinary picture', async () => {
    const png = await canvas().png().toBuffer();
    expect(await decided(png, 'avatars', { filename: 'a' })).toEqual(['allow']);
    expect(await decided(png, 'avatars', { filename: 'a.exe' })).toEqual(['block', 'trait:name_mismatch']);
    for (const other of [svg(), pdf('Words'), zip({ 'a.png': png })])
      expect(await decided(other, 'avatars', { filename: 'a.png', scan_types: ['virus'] })).toEqual([
        'block',
        'type',
        'trait:name_mismatch',
      ]);
    expect(await decided(pdf('Words'), { allow_types: ['.PDF', 'jpg'] })).toEqual(['allow']);
  });

  test('a picture is looked at, however it is padded', async () => {
    const padded = Buffer.concat([await canvas().png().toBuffer(), Buffer.alloc(10 * MB)]);
    const scan = await api.result(await api.upload(padded, { policy: 'avatars' }));
    expect([brief(scan), scan.details.analyses.nsfw.status]).toEqual([['block', 'size'], 'done']);
  });

  test('an upload that could never be stored still has its size judged', async () => {
    service.aws.intercept = ({ action }) => (action === 'PutObject' ? { kind: 'deny' } : undefined);
    const scanId = await api.upload(randomBytes(51), { policy: { max_bytes: 50 }, scan_types: ['virus'] });
    expect(brief(await api.result(scanId))).toEqual(['block', 'size']);
  });
});

test('a rescan and an override send the new decision, also where the verdict stays', async () => {
  const receiver = web.receiver();
  const bytes = `${ABUSE} ${marker('First')} ${marker('Second')}`;
  const override = ({ scan_id }, verdict) =>
    service.cli('verdict', 'override', scan_id, verdict, '--reason', 'Ours');
  const scan = await api.scan(bytes, { policy: { ignore: ['toxic'] }, webhook_url: receiver.url });
  writeMarkerSignature(service.definitionsDir, 'First');
  await delivered(receiver, 1);
  await override(scan, 'toxic');
  await delivered(receiver, 2);
  expect(receiver.deliveries.map(({ event }) => [event.event, event.verdict, ...brief(event)])).toEqual([
    ['scan.complete', 'toxic', 'allow'],
    ['scan.verdict_updated', 'mixed', 'block', 'malware:First'],
    ['scan.verdict_updated', 'toxic', 'allow'],
  ]);

  // A scan that stays mixed, of which the operator dismisses one of two signatures through an earlier scan.
  const other = web.receiver();
  const both = `${ABUSE} ${marker('First')} ${marker('Third')}`;
  const earlier = await api.scan(both);
  writeMarkerSignature(service.definitionsDir, 'Third');
  await waitFor(async () => (await api.scan(marker('Third'))).verdict === 'infected');
  await api.scan(both, { policy: { ignore: ['toxic'] }, webhook_url: other.url });
  await override(earlier, 'toxic');
  const updated = await delivered(other, 1);
  expect([updated.previous_verdict, updated.verdict, ...brief(updated)]).toEqual([
    'mixed',
    'mixed',
    'block',
    'malware:Third',
  ]);
});

test('a refused policy names its cause, in JSON and in a form, and uses no quota', async () => {
  const cases = [
    [{ policy: 'avatar' }, 'Unknown policy "avatar". Did you mean "avatars"?'],
    [{ policy: 'constructor' }, 'Unknown policy "constructor".'],
    [{ policy: '' }, 'Unknown policy "".'],
    [{ policy: { block: ['trait:macros'] } }, 'Did you mean "trait:macro"?'],
    [{ policy: TWO_LISTS }, 'Invalid policy: it has the key "block" twice.'],
    [{ policy: ['pii'] }, 'Invalid policy: it must be an object'],
    [{ policy: {}, scan_types: ['nsfw'] }, 'scan_types must include "virus"'],
    [
      { policy: 'cards', scan_types: ['virus'] },
      'Invalid policy "cards": block has "pii:CREDIT_DEBIT_NUMBER"',
    ],
    [{ policy: { block: ['pii:AGE'] } }, 'built-in textEngine finds only'],
    [{ policy: { block: ['pii:NAME'] } }, 'it needs the text model'],
    [{ subject: 'x'.repeat(129) }, 'subject must be a string of at most 128 characters'],
  ];
  for (const [fields, cause] of cases) {
    for (const answer of [await api.postJson(fields), await api.postFile('Words', fields, ASYNC)])
      expect(answer).toMatchObject({ status: 400, body: { error: expect.stringContaining(cause) } });
  }
  expect((await api.postFile('Words', { policy: '{block: []}' })).body.error).toContain('not valid JSON');
  expect((await api.usage()).scans_used).toBe(0);
});

test('nothing that is written twice is dropped in silence', async () => {
  const form = formOf('Words', { policy: 'cards' });
  form.append('policy', new Blob(['{}']));
  const answers = [
    await api.postJson(`{"policy": ${TWO_LISTS}}`),
    await api.postJson('{"policy": "cards", "policy": null}'),
    await api.request('/v1/scan', { method: 'POST', body: form }),
  ];
  expect(answers.map(({ status, body }) => `${status} ${body.error}`)).toEqual([
    '400 Invalid policy: it has the key "block" twice.',
    ...Array(2).fill('400 The request has more than one policy. Send one.'),
  ]);
  const others = '{"policy": {}, "metadata": {"policy": 1, "policy": 2}, "metadata": {}}';
  expect((await api.postJson(others)).body.status).toBe('awaiting_upload');
});

test('a JSON body may hold the policy as JSON text', async () => {
  const scanId = await api.upload('Words', { policy: '\uFEFF{"max_bytes": 1}\r\n' });
  expect(brief(await api.result(scanId))).toEqual(['block', 'size']);
});

test('a long name, of the file or of a part, keeps its traits', async () => {
  const policy = { block: ['trait:script'] };
  const filename = `${'a'.repeat(300)}.js${'.'.repeat(200)}`;
  expect(await decided('Words', policy, { filename })).toEqual(['block', 'trait:script']);
  expect(await decided(zip({ [filename]: 'Words' }), policy)).toEqual(['block', 'trait:script']);
});

test.each([
  [{ policy: { block: ['trait'] } }, 422],
  [{ policy: { block: ['trait'] }, filename: 'b.txt' }, 200],
  [{}, 200],
])('with %j, an Idempotency-Key repeated under another multipart name gets %i', async (fields, status) => {
  const headers = { 'idempotency-key': randomUUID() };
  const send = (name) =>
    api.request(ASYNC.path, { method: 'POST', headers, body: formOf('Words', fields, name) });
  const { scan_id } = (await send('a.txt')).body;
  expect((await send('a.txt')).body.scan_id).toBe(scan_id);
  expect((await send('a.js')).status).toBe(status);
});

test('policy and subject count for an Idempotency-Key, but their order and spelling do not', async () => {
  const options = { ...ASYNC, headers: { 'idempotency-key': randomUUID() } };
  const send = (fields) => api.postFile('Words', fields, options);
  const fields = { subject: 'u1', policy: { block: ['pii', 'secret'], allow_types: ['txt'] } };
  const { scan_id } = (await send(fields)).body;
  const same = { subject: 'u1', policy: { allow_types: ['text'], block: ['secret', 'pii'] } };
  expect((await send(same)).body.scan_id).toBe(scan_id);
  for (const other of [{ ...fields, subject: 'u2' }, { ...fields, policy: {} }, { subject: 'u1' }])
    expect((await send(other)).status).toBe(422);
});

test("the dashboard's function lists the names, and scans with one", async () => {
  const page = await signedIn(service, api.account.id);
  expect((await page.get('account')).body.policies).toEqual(['default', 'avatars', 'cards']);
  const { body } = await page.send('POST', 'v1/scan', formOf(CARD, { policy: '"cards"' }));
  expect(brief(body)).toEqual(['block', 'pii:CREDIT_DEBIT_NUMBER']);
});

describe('serve --policies', () => {
  const MISSPELT = '{\r\n  "cvs": { "block": ["trait:macros"] }\r\n}\r\n';
  const ADVICE = /^Invalid policy "cvs": .*Did you mean "trait:macro"\?\n$/;

  test.each([
    ['UTF-8 with a mark', `\uFEFF${MISSPELT}`, ADVICE],
    ['UTF-16', Buffer.from(`\uFEFF${MISSPELT}`, 'utf16le'), ADVICE],
    ['a trailing comma', '{"cvs": {},}', /policies\.json is not valid JSON: .*position 11/],
    ['a name given twice', '{"cvs": {}, "cvs": {}}', /policies\.json has the key "cvs" twice/],
    ['a list given twice', `{"a": {"block": []}, "b": ${TWO_LISTS}}`, /has the key "block" twice/],
    ['no file', undefined, /missing\.json cannot be read: ENOENT/],
  ])('%s gets one sentence about the fault', async (_name, content, sentence) => {
    const path = join(service.dataDir, content ? 'policies.json' : 'missing.json');
    if (content) writeFileSync(path, content);
    const flags = ['--port', '0', '--data-dir', join(service.dataDir, 'other'), '--policies', path];
    expect(await runCli(['serve', ...flags])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(sentence),
    });
  });
});
