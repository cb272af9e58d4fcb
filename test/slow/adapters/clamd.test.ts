import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { LIMITS, MB } from '../../../core/contract/limits';
import { sevenZip, zip } from '../../support/archives';
import { eicar } from '../../support/eicar';
import { lastingPort } from '../../support/ports';
import { randomBytes } from '../../support/random-bytes';
import { startProgram } from '../../support/run';
import { CLI, startService } from '../../support/service';
import { MARKER_NAME, marker, writeMarkerSignature } from '../../support/signatures';
import { clamdscan, npmClamscan, pythonClamd } from './clients';

jest.setTimeout(300_000);
const HELLO = Buffer.from('Good day');
const running = [];
let service;
let plain;

async function startClamd({ baseUrl, connection }, ...flags) {
  const args = [CLI, 'clamd', '--listen', '0', '--url', baseUrl, '--key', connection.api_key, ...flags];
  const clamd = await startProgram(process.execPath, args, { says: /(?<=protocol on )\S+(?=\. )/ });
  running.push(clamd);
  return { ...clamd, port: Number(clamd.url.split(':').at(-1)) };
}

beforeAll(async () => {
  service = await startService({ signatures: writeMarkerSignature });
  running.push(service);
  plain = await startClamd(service);
});
afterAll(async () => {
  for (const each of running.reverse()) await each.stop();
});

const length = (count) => Buffer.from(count.toString(16).padStart(8, '0'), 'hex');
const stream = (bytes, command = 'zINSTREAM\0') => [command, length(bytes.length), bytes, length(0)];

/** Everything that is answered until the connection ends. */
function ask({ port }, pieces) {
  const socket = connect({ port, host: '127.0.0.1', noDelay: true });
  Readable.from(pieces).pipe(socket, { end: false });
  return text(socket);
}

test.each([
  ['PING', 'PONG\n'],
  ['nPING\n', 'PONG\n'],
  ['zPING\0', 'PONG\0'],
  ['nVERSION\n', expect.stringMatching(/^ClamAV Scangate-[\d.]+\n$/)],
  ['nSHUTDOWN\n', 'UNKNOWN COMMAND\n'],
  ['INSTREAM', 'UNKNOWN COMMAND\n'],
  [`n${'A'.repeat(9000)}`, 'UNKNOWN COMMAND\n'],
  ...['SCAN', 'CONTSCAN', 'MULTISCAN'].map((name) => [
    `z${name} ${__filename}\0`,
    expect.stringMatching(/ERROR\0$/),
  ]),
])('command %#', async (command, reply) => {
  expect(await ask(plain, [command])).toEqual(reply);
});

test('a session numbers its replies, however its bytes are cut up', async () => {
  const pieces = ['nIDSESSION\nnPING\n', ...stream(marker(), 'nINSTREAM\n'), ...stream(HELLO), 'nEND\n'];
  const whole = Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
  for (const cut of [[whole], [...whole].map((byte) => Buffer.of(byte))])
    expect(await ask(plain, cut)).toBe(`1: PONG\n2: stream: ${MARKER_NAME} FOUND\n3: stream: OK\0`);
});

test('whatever the file itself causes is FOUND', async () => {
  const files = [
    await sevenZip('zip', [{ 'pay.txt': 'Figures' }, '-psecret']),
    zip({ 'a.bin': randomBytes(4000) }).subarray(0, 2000),
  ];
  for (const bytes of files)
    expect(await ask(plain, stream(bytes))).toMatch(/^stream: Scangate\.\S+ FOUND\0$/);
  expect(await ask(plain, ['zINSTREAM\0', length(0)])).toBe('stream: OK\0');
});

test('with a policy, only what it allows is OK', async () => {
  const policy = JSON.stringify({ block: ['trait:archive'], review: ['pii'] });
  const strict = await startClamd(service, '--policy', policy, '--types', 'virus,nsfw');
  const files = [HELLO, zip({ 'a.txt': 'Good day' }), Buffer.from('Write to sam@example.com'), marker()];
  expect(await Promise.all(files.map((bytes) => ask(strict, stream(bytes))))).toEqual(
    ['OK', 'Scangate.trait.archive FOUND', 'Scangate.pii.EMAIL FOUND', `${MARKER_NAME} FOUND`].map(
      (answer) => `stream: ${answer}\0`,
    ),
  );
  await expect(startClamd(service, '--policy', 'nothing')).rejects.toThrow(/policy/);
});

test('a stream past the limit is refused, and is never held in memory', async () => {
  const own = await startClamd(service);
  const peakBytes = () => /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${own.pid}/status`, 'utf8'))[1] * 1024;
  const send = (megabytes) =>
    ask(own, [
      'zINSTREAM\0',
      ...Array(megabytes)
        .fill([length(MB), randomBytes(MB)])
        .flat(),
      length(2 ** 31),
    ]);
  expect(await send(80)).toBe('stream: Scangate.size FOUND\0');
  const before = peakBytes();
  expect(await send(LIMITS.fileBytes / MB + 1)).toBe('stream: Scangate.size FOUND\0');
  expect(peakBytes() - before).toBeLessThan(60 * MB);
});

test('a file too large for a direct upload is scanned to its end', async () => {
  const bytes = Buffer.concat([randomBytes(LIMITS.directUploadBytes + MB), marker()]);
  expect(await ask(plain, stream(bytes))).toBe(`stream: ${MARKER_NAME} FOUND\0`);
});

test('a client that stalls or leaves is never answered OK', async () => {
  const begun = ['zINSTREAM\0', length(8), HELLO];
  const leaving = connect(plain.port, '127.0.0.1').end(
    Buffer.concat(begun.map((piece) => Buffer.from(piece))),
  );
  expect(await Promise.all([ask(plain, begun), text(leaving), ask(plain, [])])).toEqual([
    'stream: Scangate.incomplete FOUND\0',
    'stream: Scangate.incomplete FOUND\0',
    'COMMAND READ TIMED OUT\n',
  ]);
});

test('fifty clients at once each get their own answer', async () => {
  const files = Array.from({ length: 50 }, (_, at) => Buffer.from(`File ${at} ${at % 2 ? marker() : ''}`));
  expect(await Promise.all(files.map((bytes) => ask(plain, stream(bytes))))).toEqual(
    files.map((_, at) => `stream: ${at % 2 ? `${MARKER_NAME} FOUND` : 'OK'}\0`),
  );
});

test('a service without real definitions finds EICAR, and calls nothing OK', async () => {
  const bare = await startService();
  running.push(bare);
  const clamd = await startClamd(bare);
  expect(await ask(clamd, stream(eicar()))).toBe('stream: Eicar-Test-Signature FOUND\0');
  expect(await ask(clamd, stream(HELLO))).toMatch(/no real malware definitions\. ERROR\0$/);
});

describe('unchanged clients', () => {
  let down;
  beforeAll(async () => {
    down = await startClamd({ ...service, baseUrl: `http://127.0.0.1:${await lastingPort()}` });
  });

  test('clamdscan, over TCP and a socket, and in a session', async () => {
    const path = join(service.dataDir, 'clamd.sock');
    const killed = await startClamd(service, '--listen', path);
    running.pop();
    process.kill(killed.pid, 'SIGKILL');
    await killed.closed;
    await startClamd(service, '--listen', path);
    const files = { 'a.txt': HELLO, 'b.txt': marker() };
    for (const [address, ...flags] of [[plain.port], [path], [plain.port, '--multiscan']])
      expect(await clamdscan(address, files, '--stream', ...flags)).toEqual([
        1,
        'a.txt: OK',
        `b.txt: ${MARKER_NAME} FOUND`,
      ]);
    expect(await clamdscan(down.port, { 'a.txt': HELLO }, '--stream')).toEqual([
      2,
      expect.stringMatching(/ERROR$/),
    ]);
    expect((await clamdscan(path, { 'a.txt': HELLO }))[0]).toBe(2);
    // docs/clamd.md warns of this: it sends only the first megabyte.
    const long = Buffer.concat([randomBytes(2 * MB), marker()]);
    expect(await clamdscan(path, { long }, '--stream')).toEqual([0, 'long: OK']);
  });

  test("npm's clamscan", async () => {
    expect(await npmClamscan(plain.port, HELLO)).toEqual([false]);
    expect(await npmClamscan(plain.port, marker())).toEqual([true, MARKER_NAME]);
    expect(await npmClamscan(down.port, HELLO)).toBe('rejected');
  });

  test("Python's clamd", async () => {
    expect(await pythonClamd(plain.port, HELLO)).toEqual(['PONG', 'OK', null]);
    expect(await pythonClamd(plain.port, marker())).toEqual(['PONG', 'FOUND', MARKER_NAME]);
    expect(await pythonClamd(down.port, HELLO)).toEqual([
      'PONG',
      'ERROR',
      expect.stringContaining('could not check'),
    ]);
  });
});
