import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { gzipSync } from 'node:zlib';
import { KB, LIMITS, MB } from '../../../core/contract/limits';
import { UNPACK_LIMITS } from '../../../inspect/limits';
import { nested, numbered, zip } from '../../support/archives';
import { canvas, docx, paragraph, prose } from '../../support/content-samples';
import { randomBytes } from '../../support/random-bytes';
import { startService } from '../../support/service';
import { startWebServer } from '../../support/web-server';
import { watchMemory } from './memory';

jest.setTimeout(300_000);

/** Under what the functions are deployed with. A scanner's 3,008 MB also have to hold the official definitions. */
const CAPS_MB = { api: 320, fetcher: 256, 'scanner-direct': 1024, 'scanner-bulk': 1024 };
const HEAP_CAP_MB = 128;

let service;
let api;
let web;
let memory;

beforeAll(async () => {
  web = await startWebServer();
  service = await startService({
    allowPrivateUrls: true,
    environment: () => ({ NODE_OPTIONS: `--max-old-space-size=${HEAP_CAP_MB}` }),
  });
  api = service.api;
  memory = watchMemory(service, Object.keys(CAPS_MB));
});

afterEach(() => {
  for (const [name, peakMb] of Object.entries(memory.look()))
    expect({ name, peakMb }).toEqual({ name, peakMb: Math.min(peakMb, CAPS_MB[name]) });
});

afterAll(async () => {
  process.stdout.write(`Peak MB: ${JSON.stringify(memory.look())}\n`);
  memory.stop();
  web.stop();
  await service.stop();
});

const scanned = async (bytes, fields = {}) => api.result(await api.upload(bytes, fields), 280_000);
const fetched = async (url) => api.result((await api.postJson({ url })).body.scan_id, 280_000);
const VIRUS_ONLY = { scan_types: ['virus'] };

describe('a request', () => {
  const address = (length) => `${web.serve((_request, response) => response.end())}?`.padEnd(length, 'x');
  const post = (fields) => api.postJson(fields, { path: '/v1/scan/async' });
  const metadata = (bytes) => ({ a: 'x'.repeat(bytes - '{"a":""}'.length) });
  const keyed = (length) => api.postJson({}, { headers: { 'idempotency-key': 'k'.repeat(length) } });

  async function expectRefusal(send, status, message) {
    const { scans_used } = await api.usage();
    const callsBefore = service.aws.calls.length;
    expect(await send()).toMatchObject({ status, body: { error: expect.stringMatching(message) } });
    const calls = service.aws.calls.slice(callsBefore).filter(({ functionName }) => functionName === 'api');
    expect(calls.filter(({ action }) => action !== 'GetItem')).toEqual([]);
    expect(await api.usage()).toMatchObject({ scans_used });
  }

  describe.each([
    [
      'direct upload',
      LIMITS.directUploadBytes,
      100 * MB,
      (size) => api.postFile(Buffer.alloc(size)),
      413,
      /too large/i,
    ],
    [
      'metadata',
      LIMITS.metadataBytes,
      4 * MB,
      (size) => post({ metadata: metadata(size) }),
      400,
      /^metadata/,
    ],
    ['url', LIMITS.urlCharacters, 4 * MB, (size) => post({ url: address(size) }), 400, /^url .*8192/],
    [
      'webhook_url',
      LIMITS.urlCharacters,
      4 * MB,
      (size) => post({ webhook_url: address(size) }),
      400,
      /^webhook_url .*8192/,
    ],
    ['Idempotency-Key', LIMITS.idempotencyKeyCharacters, 8 * KB, keyed, 400, /^Idempotency-Key .*255/],
  ])('%s', (_name, limit, farBeyond, send, status, message) => {
    test('at the limit is accepted', async () => expect((await send(limit)).status).toBe(200));
    test.each([limit + 1, farBeyond])('of %d is refused, and nothing is written', (size) =>
      expectRefusal(() => send(size), status, message),
    );
  });

  test.each([
    ['nested two million deep', () => `{"a":${'['.repeat(2e6)}${']'.repeat(2e6)}}`],
    ['of a million objects', () => `{"a":[${'{},'.repeat(1.3e6)}{}]}`],
  ])('metadata %s is refused', (_name, json) =>
    expectRefusal(() => post(`{"metadata":${json()}}`), 400, /^metadata/),
  );

  test('a million objects in an unknown field are refused', () =>
    expectRefusal(() => post(`{"other":[${'{},'.repeat(1.3e6)}{}]}`), 400, /more than 100000 arrays/));

  test('metadata that is small but for 4 MB of white space is accepted', async () => {
    expect((await post(`{"metadata":{${' '.repeat(4 * MB)}}}`)).status).toBe(200);
  });

  test('two million scan types are refused', () =>
    expectRefusal(() => post({ scan_types: Array(2e6).fill(0) }), 400, /scan_types/));

  test('the scan after a free quota is refused', async () => {
    const free = await service.newAccount('free');
    for (let scans = 0; scans < 10; scans++) expect((await free.postJson()).status).toBe(200);
    await expectRefusal(() => free.postFile(Buffer.alloc(LIMITS.directUploadBytes)), 429, /quota/);
  });
});

describe('a file', () => {
  const TOO_LARGE = { status: 'failed', details: { reason: 'file_too_large' } };

  test('uploaded with one byte too many fails unread', async () => {
    const result = await scanned(Buffer.alloc(LIMITS.fileBytes + 1));
    expect(result).toMatchObject(TOO_LARGE);
    const reads = service.aws.calls.filter(({ action }) => action === 'GetObject');
    expect(reads.filter(({ key }) => key.endsWith(result.scan_id))).toEqual([]);
  });

  test.each([
    ['announced as a terabyte is not downloaded', { 'content-length': 2 ** 40 }, 0],
    ['that never ends is dropped at the limit', {}, LIMITS.fileBytes],
  ])('%s', async (_name, headers, neededBytes) => {
    let sentBytes = 0;
    function* endless() {
      for (const chunk = Buffer.alloc(MB); ; sentBytes += MB) yield chunk;
    }
    const url = web.serve((_request, response) =>
      pipeline(Readable.from(endless(), { objectMode: false }), response.writeHead(200, headers)).catch(
        () => {},
      ),
    );
    expect(await fetched(url)).toMatchObject(TOO_LARGE);
    // The sockets' buffers take the rest.
    expect(sentBytes).toBeLessThan(neededBytes + 50 * MB);
  });

  test('behind endless redirects is given up after five', async () => {
    let requests = 0;
    const url = web.serve((_request, response) =>
      response.writeHead(302, { location: `${url}?${++requests}` }).end(),
    );
    expect((await fetched(url)).details).toMatchObject({
      reason: 'download_failed',
      cause: 'More than 5 redirects',
    });
    expect(requests).toBe(LIMITS.downloadRedirects + 1);
  });
});

describe('unpacking', () => {
  const zeros = () => Buffer.alloc(100 * MB);
  test.each([
    ['10 GB in a zip', (member = zeros()) => zip(numbered(100, () => member))],
    ['20 GB in a gzip that states no size', () => Buffer.concat(Array(200).fill(gzipSync(zeros())))],
    ['one member too many', () => zip(numbered(UNPACK_LIMITS.members + 1, () => ''))],
    ['one level too many', () => nested(UNPACK_LIMITS.levels + 1, randomBytes(8))],
    ['1,000 levels', () => nested(1000, randomBytes(8))],
  ])('%s is limit_exceeded', async (_name, make) => {
    expect(await scanned(make(), VIRUS_ONLY)).toMatchObject({
      verdict: 'failed',
      details: { reason: 'limit_exceeded' },
    });
  });
});

describe('content analysis', () => {
  const CONTENT_ONLY = { scan_types: ['nsfw'] };

  test('of text is skipped one byte past its size, and says so', async () => {
    const { details } = await scanned(Buffer.alloc(LIMITS.textBytes + 1, prose(1000)), CONTENT_ONLY);
    expect(details.analyses.text).toMatchObject({ status: 'skipped', reason: 'too_large' });
  });

  function docxBomb() {
    const bomb = docx(paragraph('word'));
    bomb.writeUInt32LE(2000 * MB, bomb.lastIndexOf('PK\x01\x02') + 24);
    return bomb;
  }

  test.each([
    ['a PNG of 256 megapixels', () => canvas(16_000, 16_000).png().toBuffer(), /120 megapixels/],
    ['a DOCX that unpacks to 2 GB', docxBomb, /1000 MB/],
  ])('of %s is limit_exceeded, and names the limit', async (_name, make, note) => {
    const { verdict, details } = await scanned(await make(), CONTENT_ONLY);
    expect([verdict, details.reason]).toEqual(['failed', 'limit_exceeded']);
    expect(JSON.stringify(details.analyses)).toMatch(note);
  });
});

test('every function was measured, none ran out of memory, and scans go on', async () => {
  expect(await api.scan('An ordinary file.')).toMatchObject({ verdict: 'clean' });
  expect(service.log()).not.toMatch(/out of memory/);
  for (const peakMb of Object.values(memory.look())) expect(peakMb).toBeGreaterThan(0);
});
