import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  createReadStream,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import sharp from 'sharp';
import { isClean, Scangate, verifyWebhook } from '../../client';
import { packageRoot } from '../../layers/locations';
import { freshBytes, MB } from '../conformance/support/expectations';
import { freshPicture } from '../conformance/support/pictures';
import { zip } from '../support/archives';
import { hashOf } from '../support/caller';
import { jsonLines, run, startProgram } from '../support/run';
import { CLI, runCli, startService } from '../support/service';
import { marker, writeMarkerSignature } from '../support/signatures';
import { waitFor } from '../support/wait-for';
import { startWebServer } from '../support/web-server';

const cwd = mkdtempSync(join(tmpdir(), 'scangate-callers-'));
const here = {};
const example = (name) => join(packageRoot, 'examples', name);

beforeAll(async () => {
  here.service = await startService({ allowPrivateUrls: true, signatures: writeMarkerSignature });
  here.web = await startWebServer();
  // With the stage's name, as on AWS.
  here.env = { SCANGATE_URL: `${here.service.baseUrl}/api/`, SCANGATE_API_KEY: here.service.api.apiKey };
  here.client = new Scangate({ baseUrl: here.env.SCANGATE_URL, apiKey: here.env.SCANGATE_API_KEY });
});
afterAll(async () => {
  here.web.stop();
  await here.service.stop();
  rmSync(cwd, { recursive: true });
});

function saved(name, bytes) {
  writeFileSync(join(cwd, name), bytes);
  return join(cwd, name);
}

test("behind a stage's prefix, the OpenAPI document names an address with that prefix", async () => {
  const { servers } = await (await fetch(`${here.env.SCANGATE_URL}openapi.json`)).json();
  expect(servers).toEqual([{ url: `${here.service.baseUrl}/api` }]);
});

describe('the client', () => {
  test.each([
    ['an empty file', 0, (bytes) => saved('empty', bytes)],
    ['a file: URL of exactly 4 MB', 4 * MB, (bytes) => pathToFileURL(saved('a ü', bytes))],
    ['a path of one byte more', 4 * MB + 1, (bytes) => saved('large', bytes)],
    ['an ArrayBuffer', 64, (bytes) => new Uint8Array(bytes).buffer],
    ['a Blob', 64, (bytes) => new Blob([bytes])],
    ['a web stream', 64, (bytes) => new Blob([bytes]).stream()],
    ['a long Node stream', 5 * MB, (bytes) => createReadStream(saved('long', bytes))],
  ])('scans %s', async (_, size, input) => {
    const bytes = freshBytes(size);
    const result = await here.client.scan(input(bytes), { metadata: { size } });
    expect(result).toMatchObject({ file_hash: hashOf(bytes), metadata: { size } });
    expect(isClean(result)).toBe(true);
  });

  test.each([
    ['a path', () => saved('ü\x1b"a".txt', 'x'), {}, 'ü\x1b"a".txt'],
    ['a large file: URL', () => pathToFileURL(saved('b ü.bin', freshBytes(4 * MB + 1))), {}, 'b ü.bin'],
    ["a file's stream", () => createReadStream(Buffer.from(saved('c.txt', 'x'))), {}, 'c.txt'],
    ['a File', () => new File(['x'], 'd.txt'), {}, 'd.txt'],
    ['the option', () => saved('tmp123', 'x'), { filename: 'e.txt' }, 'e.txt'],
    ['nothing', () => Buffer.from('x'), {}, null],
  ])('takes the file name from %s', async (_, input, options, filename) => {
    expect((await here.client.scan(input(), options)).details.filename).toBe(filename);
  });

  test('the command line records the name that it is given for standard input', async () => {
    const flags = ['scan', '--json', '--stdin-filename', 'piped.txt', '-'];
    const { stdout } = await run(process.execPath, [CLI, ...flags], { env: here.env, input: 'x' });
    expect(JSON.parse(stdout).details.filename).toBe('piped.txt');
  });

  test('submits a URL, verifies its webhook, and waits for the same result', async () => {
    const { url: webhookUrl, deliveries } = here.web.receiver();
    const url = here.web.serve((_, response) => response.end(marker()));
    const { scan_id } = await here.client.submit({ url }, { webhookUrl, scanTypes: ['virus'] });
    const { status, details, ...result } = await here.client.wait(scan_id);
    const { raw, headers } = await waitFor(() => deliveries[0]);
    expect(result.verdict).toBe('infected');
    expect(verifyWebhook(raw, headers, here.service.connection.webhook_secret)).toMatchObject(result);
  });
});

describe('the command line', () => {
  const scangate = (...args) => runCli([...args, '--data-dir', here.service.dataDir], { cwd });

  test('walks a folder, goes on past what it cannot scan, keeps names as text, and exits with 1', async () => {
    mkdirSync(join(cwd, 'tree/deep'), { recursive: true });
    saved('tree/\x1b[2J\nfine', freshBytes().toString('hex'));
    saved('tree/deep/bad', marker());
    symlinkSync('..', join(cwd, 'tree/loop'));
    const { code, stdout, stderr } = await scangate('scan', 'missing', 'tree/');
    expect(stdout.trimEnd().split('\n').sort()).toEqual([
      expect.stringMatching(/^missing: NOT SCANNED.*ENOENT/),
      'tree/\\u001b[2J\\u000afine: clean',
      'tree/deep/bad: INFECTED (Test.Marker)',
      'tree/loop: skipped (symbolic link)',
    ]);
    expect([code, stderr]).toEqual([1, '\n1 clean, 1 flagged, 1 not scanned, 1 skipped\n']);
  });

  test('--json prints one object a line, and a failed scan exits with 2', async () => {
    const [good, gone] = [200, 404].map((status) =>
      here.web.serve((_, response) => response.writeHead(status).end()),
    );
    const { code, stdout } = await scangate('scan', '--json', '--jobs', '1', good, gone);
    expect(jsonLines(stdout)).toMatchObject([
      { target: good, verdict: 'clean' },
      { target: gone, verdict: 'failed', reason: 'download_failed', scan_id: expect.any(String) },
    ]);
    expect(code).toBe(2);
  });

  test.each([
    ['something', marker, 1, '0 clean, 1 flagged'],
    ['nothing', freshBytes, 2, '1 clean, 0 flagged'],
  ])(
    'after Ctrl-C it prints its summary, and its exit code says that %s was found',
    async (_, make, code, count) => {
      const flags = ['--jobs', '1', '--data-dir', here.service.dataDir];
      const child = spawn(process.execPath, [CLI, 'scan', saved('first', make()), '-', ...flags], {
        env: process.env,
      });
      const stderr = text(child.stderr);
      await once(child.stdout, 'data');
      child.kill('SIGINT');
      expect(await once(child, 'exit')).toEqual([code, null]);
      expect(await stderr).toContain(`Interrupted: ${count}, 1 not scanned`);
    },
  );

  test('scans standard input with the service from the environment, and exits with 0', async () => {
    const { stdout } = await run('node', [CLI, 'scan', '-'], { env: here.env, input: zip({ a: 'text' }) });
    expect(stdout).toBe('-: clean (traits: archive)\n');
  });

  test.each([
    ['a wrong key', ['--key', 'wrong'], /^Invalid or missing API key\n$/],
    [
      'another URL, which never gets the local key,',
      ['--url', 'http://127.0.0.1:9'],
      /^That URL needs a key.*\n$/,
    ],
    ['a bad option', ['--jobs', '0'], /^error: .*from 1 to 99\.\n$/],
  ])('%s gets one line and exit code 2', async (_, flags, line) => {
    expect(await scangate('scan', 'a', ...flags)).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(line),
    });
  });

  test("usage prints the API's answer", async () => {
    expect(JSON.parse((await scangate('usage', '--json')).stdout)).toEqual(await here.service.api.usage());
  });
});

describe('the examples', () => {
  test('scan-file prints the verdict', async () => {
    const { stdout } = await run('node', [example('scan-file.mjs'), example('hello.txt')], { env: here.env });
    expect(stdout.trim()).toBe('clean');
  });

  test('upload-server keeps the safe copy of a clean picture, and nothing else', async () => {
    const server = await startProgram('node', [example('upload-server.mjs')], {
      cwd,
      env: { ...here.env, PORT: '0' },
    });
    const picture = await freshPicture();
    const uploads = [picture, Buffer.concat([picture, marker()]), zip({ picture }), picture.subarray(0, 80)];
    const put = async (body) => {
      const { scan_id, upload_url } = await (await fetch(server.url, { method: 'POST' })).json();
      await fetch(upload_url, { method: 'PUT', body });
      const response = await fetch(`${server.url}/${scan_id}`, { method: 'POST' });
      return { status: response.status, text: await response.text() };
    };
    const answers = await Promise.all(uploads.map(put)).finally(server.stop);
    expect(answers.map(({ status }) => status)).toEqual([201, 422, 422, 422]);
    expect(answers[1].text).toMatch(/contains malware/);
    const [kept, ...others] = readdirSync(join(cwd, 'uploads')).map((name) =>
      readFileSync(join(cwd, 'uploads', name)),
    );
    const pixelsOf = (bytes) => sharp(bytes).raw().toBuffer();
    expect([others, hashOf(await pixelsOf(kept))]).toEqual([[], hashOf(await pixelsOf(picture))]);
  });
});
