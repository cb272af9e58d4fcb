import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { buildClamavLayer } from '../../../layers/clamav';
import { buildImageLayer } from '../../../layers/image';
import { sevenZip, zip } from '../../support/archives';
import { svg } from '../../support/content-samples';
import { eicar } from '../../support/eicar';
import { jsonLines } from '../../support/run';
import { runCli, startService } from '../../support/service';
import { marker, writeMarkerSignature } from '../../support/signatures';
import { startWebServer } from '../../support/web-server';

jest.setTimeout(300_000);
const cwd = mkdtempSync(join(tmpdir(), 'scangate-local-'));
const temporary = join(cwd, 'tmp');
const cache = join(cwd, 'cache/scangate');
const scan = (args) =>
  runCli(['scan', ...args], {
    cwd,
    env: { ...process.env, TMPDIR: temporary, XDG_CACHE_HOME: dirname(cache) },
  });
const local = (...args) => scan(['--local', '--definitions', 'signatures', ...args]);

beforeAll(async () => {
  for (const dir of [temporary, cache, join(cwd, 'files')]) mkdirSync(dir, { recursive: true });
  // The programs are shared, and the user's own definitions are left alone.
  for (const { dir } of [buildClamavLayer(), buildImageLayer()]) symlinkSync(dir, join(cache, basename(dir)));
  writeMarkerSignature(join(cwd, 'signatures'));
  const files = {
    'hello.txt': 'Good day',
    'contact.txt': 'Write to sam@example.com',
    'eicar.com': eicar(),
    'marked.zip': zip({ 'inner.zip': zip({ 'a.txt': marker() }) }),
    'locked.zip': await sevenZip('zip', [{ 'pay.txt': 'Figures' }, '-psecret']),
    'plan.svg': svg('<script>alert(1)</script><text y="20">Plan</text>'),
  };
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(cwd, 'files', name), bytes);
});
afterAll(() => rmSync(cwd, { recursive: true }));

test('it prints, saves and exits as a scan through the service does, and leaves nothing behind', async () => {
  const service = await startService({ signatures: writeMarkerSignature });
  const served = (...args) => scan(['--data-dir', service.dataDir, ...args]);
  async function outcomeOf(way, flags) {
    const { code, stdout } = await way('files', '--safe-copies', 'out', '--text', 'out', ...flags);
    const saved = readdirSync(join(cwd, 'out'), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), 'utf8')]);
    rmSync(join(cwd, 'out'), { recursive: true });
    return { code, lines: stdout.split('\n').sort(), saved };
  }
  try {
    for (const flags of [
      ['--types', 'virus'],
      ['--fail-on', 'pii,trait:script', '--redact', 'pii'],
    ]) {
      const outcome = await outcomeOf(local, flags);
      expect(outcome).toEqual(await outcomeOf(served, flags));
      expect([outcome.code, outcome.saved]).toEqual([
        1,
        expect.arrayContaining([['hello.txt.txt', 'Good day']]),
      ]);
    }
  } finally {
    await service.stop();
  }
  expect(readdirSync(temporary)).toEqual([]);
});

test('it exits with 0 for a clean file, and 2 for one that it could not check', async () => {
  for (const [name, code] of [
    ['hello.txt', 0],
    ['locked.zip', 2],
    ['missing.txt', 2],
  ])
    expect(await local('--types', 'virus', `files/${name}`)).toMatchObject({ code });
});

test('a changed folder of signatures counts in the next run', async () => {
  const verdict = async () =>
    jsonLines((await local('--types', 'virus', '--json', 'files/hello.txt')).stdout)[0].verdict;
  expect(await verdict()).toBe('clean');
  writeMarkerSignature(join(cwd, 'signatures'), 'Late.A', Buffer.from('Good day'));
  expect(await verdict()).toBe('infected');
  rmSync(join(cwd, 'signatures/Late.A.ndb'));
  expect(await verdict()).toBe('clean');
});

test('without usable definitions it exits with 2, unless --offline is given', async () => {
  const web = await startWebServer();
  let requests = 0;
  const mirror = web.serve((_, response) => response.writeHead(404).end(`${++requests}`));
  const flags = ['--local', '--types', 'virus', '--mirror', mirror];
  const refused = await scan([...flags, 'files/hello.txt']).finally(web.stop);
  expect(refused).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('no usable malware definitions'),
  });
  expect(requests).toBeGreaterThan(0);

  expect(await scan(['--local', '--offline', '--types', 'virus', 'files/eicar.com'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('WARNING'),
  });
});
