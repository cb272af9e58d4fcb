import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { makeSet } from '../../../core/text-model/make-set';
import { sendFile, startHub, TINY_FILES, tinyRecipe } from '../../support/text-model';
import { waitFor } from '../../support/wait-for';

const root = mkdtempSync(join(tmpdir(), 'scangate-model-'));
const WEIGHTS = TINY_FILES['weights.bin'];
let hub;
let cache;

beforeEach(async () => {
  hub = await startHub();
  cache = mkdtempSync(join(root, 'cache-'));
});
afterEach(() => hub.stop());
afterAll(() => rmSync(root, { recursive: true }));

const make = (options = {}, recipe = tinyRecipe()) =>
  makeSet(
    recipe,
    { setDir: join(cache, 'set'), draftPrefix: join(cache, 'draft-') },
    { endpoint: hub.url, ...options },
  );

function expectOnlyTheSet() {
  expect(readdirSync(cache)).toEqual(['set']);
  expect(readFileSync(join(cache, 'set/packed.bin')).equals(WEIGHTS.subarray(0, 100))).toBe(true);
}

function folderOf(files) {
  const dir = mkdtempSync(join(root, 'source-'));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  return dir;
}

describe('from the hub', () => {
  test('the pinned revision is downloaded once, with progress, and only the packed set is kept', async () => {
    const shares = [];
    await make({ endpoint: `${hub.url}/`, onProgress: (received, total) => shares.push(received / total) });
    await make();
    expectOnlyTheSet();
    expect(hub.downloads.map(([name]) => name)).toEqual(['weights.bin', 'words.json']);
    expect(shares).toEqual([...shares].sort((a, b) => a - b));
    expect([shares[0] < 1, shares.at(-1)]).toEqual([true, 1]);
  });

  test.each([
    ['goes on where it stopped', sendFile],
    ['starts again where the hub knows no ranges', (content, _request, response) => response.end(content)],
  ])('a broken download %s', async (_name, sendLater) => {
    let breakOff;
    hub.send = (content, _request, response) => {
      hub.send = sendLater;
      response.writeHead(200, { 'content-length': content.length }).write(content.subarray(0, 1000));
      breakOff = () => response.destroy();
    };
    const isSaved = () =>
      readdirSync(cache).some((draft) => readFileSync(join(cache, draft, 'weights.bin')).length > 0);
    const making = make();
    await waitFor(() => breakOff && readdirSync(join(cache, readdirSync(cache)[0])).length > 0 && isSaved());
    breakOff();
    await making;
    expectOnlyTheSet();
    expect(hub.downloads[1]).toEqual(['weights.bin', 'bytes=1000-']);
  });

  test.each([
    [
      'other bytes',
      (content) => Buffer.alloc(content.length),
      /weights.bin is not the file of makers\/tiny .* SHA-256/,
    ],
    ['more bytes', (content) => Buffer.concat([content, content]), /longer than 300000 bytes/],
  ])('%s are refused, and nothing is kept', async (_name, spoil, message) => {
    hub.send = (content, _request, response) => response.end(spoil(content));
    await expect(make()).rejects.toThrow(message);
    expect(readdirSync(cache)).toEqual([]);
  });

  test('a refusal is named and not repeated, and a busy hub is asked again', async () => {
    hub.send = (_content, _request, response) => response.writeHead(403).end();
    await expect(make()).rejects.toThrow(
      /^weights.bin could not be downloaded from 127.0.0.1:\d+ \(status 403\)\.$/,
    );
    expect(hub.downloads).toHaveLength(1);
    hub.send = (_content, _request, response) => {
      hub.send = sendFile;
      response.writeHead(429).end();
    };
    await make();
    expectOnlyTheSet();
  });

  test('an endpoint that is no address is named', () =>
    expect(make({ endpoint: 'hub.example' })).rejects.toThrow('HF_ENDPOINT must be an address'));

  test('an interrupted download leaves nothing', async () => {
    const interruption = new AbortController();
    hub.send = (content, _request, response) => response.write(content.subarray(0, 10));
    const onProgress = () => interruption.abort(new Error('Interrupted'));
    await expect(make({ signal: interruption.signal, onProgress })).rejects.toThrow('Interrupted');
    expect(readdirSync(cache)).toEqual([]);
  });

  test('two at once make one set', async () => {
    await Promise.all([make(), make()]);
    expectOnlyTheSet();
  });

  test("a set that has lost a file is made again, and only a killed process's old draft is removed", async () => {
    for (const name of ['set', 'draft-old', 'draft-in-use']) mkdirSync(join(cache, name));
    writeFileSync(join(cache, 'set/stray'), '');
    utimesSync(join(cache, 'draft-old'), 0, 0);
    await make();
    expect(readdirSync(cache)).toEqual(['draft-in-use', 'set']);
    expect(readdirSync(join(cache, 'set'))).toEqual(['packed.bin']);
  });
});

describe('from a folder', () => {
  test('the hub is not asked, and the folder is left as it was', async () => {
    const from = folderOf(TINY_FILES);
    await make({ from });
    expectOnlyTheSet();
    expect([hub.downloads, readdirSync(from)]).toEqual([[], Object.keys(TINY_FILES)]);
  });

  test.each([
    ['no folder', () => join(root, 'typo'), 'typo is not a folder.'],
    [
      'a missing file',
      () => folderOf({ 'weights.bin': WEIGHTS }),
      'has no words.json. It needs weights.bin and',
    ],
    [
      "git's pointer",
      () => folderOf({ ...TINY_FILES, 'weights.bin': 'version https://git-lfs' }),
      'git lfs pull',
    ],
    [
      'other weights',
      () => folderOf({ ...TINY_FILES, 'weights.bin': Buffer.alloc(WEIGHTS.length) }),
      'SHA-256',
    ],
  ])('%s is named', async (_name, folder, message) => {
    await expect(make({ from: folder() })).rejects.toThrow(message);
    expect(existsSync(join(cache, 'set'))).toBe(false);
  });
});
