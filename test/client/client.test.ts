import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import {
  ApiError,
  ConnectionError,
  FileError,
  isAllowed,
  isClean,
  Scangate,
  verifyWebhook,
  WebhookError,
} from '../../client';
import { LIMITS } from '../../core/contract/limits';
import { packageRoot } from '../../layers/locations';
import { hashOf } from '../support/caller';
import { randomBytes } from '../support/random-bytes';
import { runCli } from '../support/service';

const scratch = mkdtempSync(join(tmpdir(), 'scangate-client-'));
jest.mock('node:os', () => {
  const os = jest.requireActual('node:os');
  return { ...os, tmpdir: jest.fn(os.tmpdir) };
});
tmpdir.mockReturnValue(scratch);

const details = { reason: null, analyses: { virus: { status: 'done' }, nsfw: { status: 'skipped' } } };
const CLEAN = { scan_id: 'scn_1', status: 'complete', verdict: 'clean', details };
const SMALL = Buffer.from('small');
const LARGE = randomBytes(LIMITS.directUploadBytes + 1);

const json =
  (body, status = 200, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(JSON.stringify(body));
const hangUp = (response) => response.destroy();
const presign = (response) =>
  json({ ...CLEAN, status: 'awaiting_upload', upload_url: `${origin()}/upload` })(response);

const requests = [];
const script = [];
const server = createServer(async (request, response) => {
  const body = await buffer(request).catch(() => undefined);
  if (!body) return;
  requests.push({ method: request.method, url: request.url, headers: request.headers, hash: hashOf(body) });
  script.shift()(response);
});
const origin = () => `http://127.0.0.1:${server.address().port}`;

/** A client whose requests get these answers in turn. */
function clientOf(answers, options = {}) {
  requests.length = 0;
  script.splice(0, script.length, ...answers);
  return new Scangate({ baseUrl: origin(), apiKey: 'key', ...options });
}

beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => {
  server.close().closeAllConnections();
  rmSync(scratch, { recursive: true });
});

test.each([
  ['a 503', json({ error: 'Busy' }, 503)],
  ['a 409', json({ error: 'Accepting' }, 409)],
  ["a gateway's 502", json({ error: 'Crashed' }, 502)],
  ['a lost answer', hangUp],
])(
  'after %s the same request is sent under the same key, and the next scan under another',
  async (_, fault) => {
    const client = clientOf([fault, json(CLEAN), json(CLEAN)]);
    await client.scan(SMALL);
    await client.scan(SMALL);
    expect(requests[1]).toEqual(requests[0]);
    expect(new Set(requests.map(({ headers }) => headers['idempotency-key'])).size).toBe(2);
  },
);

test('a field that the service ignores is warned of once', async () => {
  const emitWarning = jest.spyOn(process, 'emitWarning').mockImplementation(() => {});
  const client = clientOf(Array(2).fill(json(CLEAN, 200, { 'x-scangate-ignored': 'filename' })));
  await client.scan(SMALL);
  await client.scan(SMALL);
  expect(emitWarning.mock.calls).toEqual([[expect.stringContaining('ignored: filename'), 'ScangateWarning']]);
  emitWarning.mockRestore();
});

test.each([
  ['a 502', json({ error: 'Down' }, 502, { 'x-scan-id': 'scn_1' }), 'engine_unavailable'],
  [
    'the verdict failed',
    json({ ...CLEAN, verdict: 'failed', details: { reason: 'encrypted' } }),
    'encrypted',
  ],
  [
    'the status failed',
    json({ ...CLEAN, status: 'failed', details: { reason: 'download_failed' } }),
    'download_failed',
  ],
  ['an unknown verdict', json({ ...CLEAN, verdict: 'unheard-of' }), 'internal_error'],
])('%s ends the scan as an error, with no retry', async (_, answer, reason) => {
  await expect(clientOf([answer]).scan(SMALL)).rejects.toMatchObject({
    name: 'ScanFailedError',
    scanId: 'scn_1',
    reason,
  });
  expect(requests).toHaveLength(1);
});

test.each([
  ['a refusal', json({ error: 'Monthly scan quota exceeded' }, 429), ApiError],
  ['a web page', (response) => response.end('<html>'), ApiError],
  ["another API's answer", json({ ok: true }), ApiError],
  ['a redirect', (response) => response.writeHead(307, { location: '/elsewhere' }).end(), ConnectionError],
  ['a broken connection', hangUp, ConnectionError],
])('%s is a typed error', async (_, answer, type) => {
  await expect(clientOf([answer], { retries: 0 }).scan(SMALL)).rejects.toBeInstanceOf(type);
  expect(requests).toHaveLength(1);
});

test.each(['/api', '/api/'])(
  'a base URL that ends in %s keeps its path, through the polling too',
  async (path) => {
    const answers = [
      json({ ...CLEAN, status: 'scanning' }),
      json({ ...CLEAN, status: 'pending' }),
      json(CLEAN),
    ];
    await clientOf(answers, { baseUrl: origin() + path }).scan(SMALL);
    expect(requests.map(({ url }) => url.split('?')[0])).toEqual([
      '/api/v1/scan',
      '/api/v1/scan/scn_1',
      '/api/v1/scan/scn_1',
    ]);
  },
);

test('a long stream is spooled, PUT with its length and no key, sent again in full, and removed', async () => {
  const sent = [];
  const stream = Readable.from([LARGE.subarray(0, 9), LARGE.subarray(9), SMALL]);
  const size = LARGE.length + SMALL.length;
  await clientOf([presign, json({}, 500), json({}), json(CLEAN)]).scan(stream, {
    onProgress: (progress) => sent.push(progress),
  });
  for (const { method, headers, hash } of requests.slice(1, 3)) {
    expect([method, hash, headers['content-length']]).toEqual([
      'PUT',
      hashOf(Buffer.concat([LARGE, SMALL])),
      `${size}`,
    ]);
    expect([headers['transfer-encoding'], headers['x-api-key']]).toEqual([undefined, undefined]);
  }
  expect(sent.length).toBeGreaterThan(10);
  expect(sent.at(-1)).toEqual({ sentBytes: size, totalBytes: size });
  expect(readdirSync(scratch)).toEqual([]);
});

test("a refused upload names S3's code and the scan", async () => {
  const refuse = (response) => response.writeHead(403).end('<Error><Code>AccessDenied</Code></Error>');
  const error = { status: 403, scanId: 'scn_1', message: expect.stringContaining('AccessDenied') };
  await expect(clientOf([presign, refuse]).scan(LARGE)).rejects.toMatchObject(error);
});

async function* breaking() {
  yield LARGE;
  throw new Error('cut off');
}

async function* endless() {
  for (;;) yield LARGE;
}

function halfRead() {
  const stream = new PassThrough().end(SMALL);
  stream.read(1);
  return stream;
}

test.each([
  ['a missing file', () => join(scratch, 'missing'), /ENOENT/],
  ['a folder', () => scratch, /EISDIR/],
  ['a stream that breaks', breaking, /cut off/],
  ['an endless stream', endless, /larger than 200 MB/],
  ['a stream of text', () => Readable.from(['text']), /must give bytes/],
  ['a stream that was read before', halfRead, /already been read/],
  ['an object that is no file', () => ({ path: 'a' }), /Give a path/],
])('%s is refused before any request, and leaves nothing', async (_, input, message) => {
  await expect(clientOf([]).scan(input())).rejects.toMatchObject({
    name: 'FileError',
    message: expect.stringMatching(message),
  });
  expect([requests, readdirSync(scratch)]).toEqual([[], []]);
});

test('a file that is too large, or changes while it is sent, is an error', async () => {
  const path = join(scratch, 'file');
  writeFileSync(path, LARGE);
  const onProgress = () => truncateSync(path, LIMITS.fileBytes + 1);
  await expect(clientOf([presign]).scan(path, { onProgress })).rejects.toBeInstanceOf(FileError);
  await expect(clientOf([]).scan(path)).rejects.toThrow('larger than 200 MB');
  rmSync(path);
});

test('an abort ends a request, a pause and a silent stream with its own reason', async () => {
  for (const [answer, input] of [
    [() => {}, SMALL],
    [json({}, 503, { 'retry-after': '30' }), SMALL],
    [hangUp, new PassThrough()],
  ]) {
    const signal = AbortSignal.timeout(100);
    expect(
      await clientOf([answer])
        .scan(input, { signal })
        .catch((error) => error),
    ).toBe(signal.reason);
  }
});

test('a result from the test signature alone warns once, and is not clean', async () => {
  const onWarning = jest.fn();
  const warned = json(CLEAN, 200, { 'x-scangate-warning': 'Test only' });
  const client = clientOf([warned, warned, json(CLEAN)], { onWarning });
  const results = [await client.scan(SMALL), await client.scan(SMALL), await client.scan(SMALL)];
  expect(results.map((result) => isClean(result))).toEqual([false, false, true]);
  expect(isClean(results[2], ['virus', 'nsfw'])).toBe(false);
  expect(onWarning.mock.calls).toEqual([['Test only']]);
});

const ALLOWED = { ...CLEAN, decision: { action: 'allow', reasons: [] } };

test.each([
  ['allow', json(ALLOWED), true],
  ['allow by the test signature alone', json(ALLOWED, 200, { 'x-scangate-warning': 'Test only' }), false],
  ['review', json({ ...CLEAN, decision: { action: 'review', reasons: [] } }), false],
  ['no decision', json(CLEAN), false],
])('isAllowed for %s', async (_, answer, expected) => {
  expect(isAllowed(await clientOf([answer], { onWarning() {} }).get('scn_1'))).toBe(expected);
});

test('with a policy, a 502 is returned as its scan and decision', async () => {
  const failed = { ...CLEAN, verdict: 'failed', decision: { action: 'block', reasons: [] } };
  const client = clientOf([json({ error: 'Down' }, 502, { 'x-scan-id': 'scn_1' }), json(failed)]);
  expect(await client.scan(SMALL, { policy: 'default' })).toMatchObject(failed);
  expect(requests[1].url).toBe('/v1/scan/scn_1?include=details');
});

test('a scan without a decision is an error where a policy was sent', async () => {
  await expect(clientOf([json(CLEAN)]).scan(SMALL, { policy: {} })).rejects.toMatchObject({
    message: expect.stringContaining('no decision'),
    scanId: 'scn_1',
  });
});

test.each(['', 'a\nb', '文', 'k'.repeat(256)])(
  'the idempotency key %j is refused at once',
  async (idempotencyKey) => {
    await expect(clientOf([]).scan(SMALL, { idempotencyKey })).rejects.toThrow('printable ASCII');
  },
);

test.each([
  [true, true],
  [false, false],
  [null, true],
  [undefined, true],
])('where an analysis is done and `complete` is %s, isClean is %s', (complete, expected) => {
  const analyses = { virus: { status: 'done' }, text: { status: 'done', complete } };
  const result = { ...CLEAN, details: { analyses } };
  expect([isClean(result), isClean(result, ['virus', 'text'])]).toEqual([true, expected]);
});

test('the command line repeats the test-only warning, and sends nothing more once the quota is used up', async () => {
  const result = { ...CLEAN, virus: {}, nsfw: { categories: [] }, details: {} };
  clientOf([
    json({ scans_used: 9 }),
    json(result, 200, { 'x-scangate-warning': 'Test only' }),
    json({ error: 'Used up' }, 429),
  ]);
  const files = ['LICENSE', 'package.json', 'biome.json'];
  expect(await runCli(['scan', '--url', origin(), '--key', 'key', '--jobs', '1', ...files])).toEqual({
    code: 2,
    stdout: 'LICENSE: clean\npackage.json: NOT SCANNED. Used up\nbiome.json: NOT SCANNED. Used up\n',
    stderr: 'WARNING: Test only\n\n1 clean, 0 flagged, 2 not scanned\nWARNING: Test only\n',
  });
  expect(requests).toHaveLength(3);
});

test('the built client holds its webhook library, and not zod', () => {
  const bundle = readFileSync(join(packageRoot, 'dist/client/index.js'), 'utf8');
  expect(['standardwebhooks', 'zod'].map((name) => bundle.includes(`node_modules/${name}/`))).toEqual([
    true,
    false,
  ]);
});

test('a webhook is trusted only with its own body and secret, and while it is fresh', () => {
  const [secret, other] = [1, 2].map(() => `whsec_${randomBytes(24).toString('base64')}`);
  const body = '{"verdict":"clean","metadata":{"name":"ü"}}';
  const signedAt = (seconds) => ({
    'Webhook-Id': 'a',
    'Webhook-Timestamp': `${seconds}`,
    'Webhook-Signature': new Webhook(secret).sign('a', new Date(seconds * 1000), body),
  });
  const now = Math.floor(Date.now() / 1000);
  const event = { ...JSON.parse(body), warning: null };
  expect(verifyWebhook(body, signedAt(now), secret)).toEqual(event);
  expect(verifyWebhook(Buffer.from(body), new Headers(signedAt(now)), secret)).toEqual(event);
  for (const forged of [
    [`${body} `, signedAt(now), secret],
    [body, signedAt(now), other],
    [body, signedAt(now), undefined],
    [body, signedAt(now - 600), secret],
    [body, {}, secret],
    [JSON.parse(body), signedAt(now), secret],
  ])
    expect(() => verifyWebhook(...forged)).toThrow(WebhookError);
});
