import { connect } from 'node:net';
import { urlProblem } from '../../../core/aws/outbound-address';
import { asOutboundError, createOutboundClient } from '../../../core/aws/outbound-http';
import { DOWNLOAD_LIMITS, download, TooLargeError } from '../../../core/scans/url-download';
import { startWebServer } from '../../support/web-server';

const STRICT = { allowPrivate: false };
// Only ever handed to the stub connector, which leads every connection to the test's own server.
const PUBLIC = '93.184.215.14';

let web;
beforeAll(async () => {
  web = await startWebServer();
});
afterAll(() => web.stop());

function stubbed(answers, policy = STRICT) {
  const connections = [];
  const request = createOutboundClient(policy, {
    resolve: async () => (answers.length > 1 ? answers.shift() : answers[0]),
    connect: (target, done) => {
      connections.push([target.hostname, target.servername]);
      const socket = connect(Number(new URL(web.origin).port), '127.0.0.1', () => done(null, socket));
    },
  });
  return { request, connections };
}

const named = (handler) => web.serve(handler).replace(web.origin, 'https://files.example');

async function fetchAll(request, url, limits = {}) {
  const chunks = [];
  for await (const chunk of download(request, url, { ...DOWNLOAD_LIMITS, ...limits })) chunks.push(chunk);
  return Buffer.concat(chunks).toString();
}

const NOT_PUBLIC = [
  ...[
    '127.0.0.1',
    '127.9.9.9',
    '0.0.0.0',
    '10.0.0.1',
    '172.31.255.255',
    '192.168.0.1',
    '169.254.1.1',
    '100.64.0.1',
  ],
  ...['192.0.0.8', '198.18.0.1', '224.0.0.1', '255.255.255.255', '240.0.0.1'],
  ...['::1', '::', 'fe80::1', 'fd00::1', 'fec0::1', 'ff02::1', '::ffff:127.0.0.1', '::ffff:a00:1', '::a00:1'],
  ...['64:ff9b::a00:1', '64:ff9b:1::1', '2002:a00:1::', '2001::1'],
];

test.each(NOT_PUBLIC)(
  'a host that resolves to %s, alone or beside a public address, is never connected to',
  async (address) => {
    for (const answer of [[address], [PUBLIC, address]]) {
      const { request, connections } = stubbed([answer]);
      await expect(fetchAll(request, 'https://files.example/')).rejects.toThrow('private address');
      expect(connections).toEqual([]);
    }
  },
);

test.each([
  ...[
    'https://2130706433/',
    'https://0x7f.1/',
    'https://017700000001/',
    'https://127.1/',
    'https://[::ffff:7f00:1]/',
  ],
  ...[
    'https://localhost/',
    'https://a.LOCALHOST./',
    'https://public.example@10.0.0.1/',
    'https://①②⑦.0.0.1/',
  ],
])('%s is a private address as it stands', (url) => {
  expect(urlProblem(url, STRICT)).toMatch('private address');
});

test('the connection goes to the address that was checked, whatever a second look-up would say', async () => {
  const { request, connections } = stubbed([[PUBLIC], ['127.0.0.1']]);
  const url = named((_request, response) => response.end('content'));
  expect(await fetchAll(request, url)).toBe('content');
  await expect(fetchAll(request, url)).rejects.toThrow('private address');
  expect(connections).toEqual([[PUBLIC, 'files.example']]);
});

test.each([
  ['https://10.0.0.1/', 'private address'],
  ['https://inside.example/', 'private address'],
  ['http://files.example/', 'HTTPS'],
])('a download redirected to %s is refused with no second connection', async (location, cause) => {
  const { request, connections } = stubbed([[PUBLIC], ['10.0.0.1']]);
  await expect(
    fetchAll(
      request,
      named((_request, response) => response.writeHead(302, { location }).end()),
    ),
  ).rejects.toThrow(cause);
  expect(connections).toHaveLength(1);
});

test.each([
  ['https://10.0.0.1/', undefined],
  ['http://localhost:1/', undefined],
  ['http://10.0.0.1/', 'must be an HTTPS URL'],
  ['http://files.example/', 'must be an HTTPS URL'],
  ['ftp://127.0.0.1/', 'must be an HTTPS URL'],
])('with private addresses allowed, %s gives %s', (url, problem) => {
  expect(urlProblem(url, { allowPrivate: true })).toBe(problem);
});

test('a user and password in the URL are sent as basic authentication', async () => {
  const url = named((request, response) => response.end(request.headers.authorization)).replace(
    '//',
    '//me:p%C3%A4ss@',
  );
  expect(await fetchAll(stubbed([[PUBLIC]]).request, url)).toBe(
    `Basic ${Buffer.from('me:päss').toString('base64')}`,
  );
});

test('a request ends with its signal while it is still connecting', async () => {
  const controller = new AbortController();
  const request = createOutboundClient(STRICT, {
    resolve: async () => [PUBLIC],
    connect: () => controller.abort(new DOMException('', 'TimeoutError')),
  });
  await expect(
    request('https://files.example/', {
      method: 'POST',
      headers: {},
      silenceMs: 1,
      signal: controller.signal,
    }),
  ).rejects.toThrow('took too long');
});

describe('a download', () => {
  const get = (handler, limits) => fetchAll(stubbed([[PUBLIC]]).request, named(handler), limits);
  const chunked = (bytes) => (_request, response) => response.write('x'.repeat(bytes), () => response.end());

  test('takes exactly the size limit, and stops one byte past it with or without a length', async () => {
    expect(await get(chunked(10), { bytes: 10 })).toHaveLength(10);
    await expect(get(chunked(11), { bytes: 10 })).rejects.toThrow(TooLargeError);
    await expect(
      get((_request, response) => response.writeHead(200, { 'content-length': 11 }).flushHeaders(), {
        bytes: 10,
      }),
    ).rejects.toThrow(TooLargeError);
  });

  test.each([
    ['before its headers', () => {}],
    ['in its body', (_request, response) => response.write('x')],
  ])('gives up on a server that stalls %s', async (_name, handler) => {
    await expect(get(handler, { silenceMs: 50 })).rejects.toThrow('took too long');
  });

  test('refuses bytes that a browser would first decompress, and ignores a label that means nothing', async () => {
    const labelled = (encoding) =>
      get((_request, response) => response.writeHead(200, { 'content-encoding': encoding }).end('content'));
    for (const encoding of ['br', 'deflate', 'x-gzip', 'identity, ZSTD', ['identity', 'br']])
      await expect(labelled(encoding)).rejects.toThrow('Content-Encoding');
    for (const encoding of ['identity', 'UTF-8']) expect(await labelled(encoding)).toBe('content');
  });

  test('gives up on a server that drips for longer than the time limit', async () => {
    const drip = (_request, response) => {
      const timer = setInterval(() => response.write('x'), 10);
      response.on('close', () => clearInterval(timer));
    };
    await expect(get(drip, { totalMs: 200 })).rejects.toThrow('took more than 0.2 seconds');
  });
});

test.each(['ENOTFOUND', 'EAI_AGAIN', 'EBUSY'])('a look-up that fails with %s is named as one', (code) => {
  const error = Object.assign(new Error(), { code, syscall: 'getaddrinfo' });
  expect(asOutboundError(error).message).toBe(`The host name could not be resolved (${code})`);
});
