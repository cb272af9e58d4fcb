import { mkdirSync, mkdtempSync, readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TEXT_MODEL } from '../../core/text-model/make-set';
import { cachedModel, planTextModel, startTextModel } from '../../local/text-model';
import { runCli } from '../support/service';
import { startHub } from '../support/text-model';
import { waitFor } from '../support/wait-for';

const root = mkdtempSync(join(tmpdir(), 'scangate-model-'));
let cache;
let hub;
let warnings;

beforeEach(async () => {
  cache = mkdtempSync(join(root, 'cache-'));
  hub = await startHub(TEXT_MODEL.source, () => Buffer.alloc(10));
  Object.assign(process.env, { XDG_CACHE_HOME: cache, SCANGATE_MODEL_CACHE: cache, HF_ENDPOINT: hub.url });
  warnings = [];
});
afterEach(() => hub.stop());
afterAll(() => rmSync(root, { recursive: true }));

const warn = (sentence) => warnings.push(sentence);
const plan = (options, platform = 'linux-x64') => planTextModel({ warn, ...options }, platform);

const cacheRuntime = () => mkdirSync(cachedModel().runtimeDir, { recursive: true });

function cacheSet() {
  const { setDir } = cachedModel();
  mkdirSync(setDir, { recursive: true });
  for (const name of TEXT_MODEL.set.files) writeFileSync(join(setDir, name), '');
}

/** Sparse files of the right sizes. */
function sourceFolder() {
  const dir = mkdtempSync(join(root, 'source-'));
  for (const { name, bytes } of TEXT_MODEL.source.files) {
    writeFileSync(join(dir, name), '');
    truncateSync(join(dir, name), bytes);
  }
  return dir;
}

const NOT_READY = expect.stringMatching(/^Until the text model is ready.*--no-text-model/);

describe('a start', () => {
  test('uses the cache, offline too, once it has both the set and the runtime', () => {
    cacheSet();
    expect(plan({ offline: false })).toBe('fetch');
    cacheRuntime();
    expect([plan({ offline: true }), plan({ offline: false }), warnings]).toEqual(['cached', 'cached', []]);
  });

  test('that is offline does without a model that is not cached, and says how to get it', () => {
    expect(plan({ offline: true })).toBe('off');
    expect(warnings).toEqual([expect.stringMatching(/only English.*run "scangate model fetch"/)]);
  });

  test('that is offline takes a folder, but installs no runtime for it', () => {
    const options = { offline: true, props: { textModelDir: sourceFolder() } };
    expect(plan(options)).toBe('off');
    expect(warnings[0]).toContain('model fetch --from /');
    cacheRuntime();
    expect(plan(options)).toBe('fetch');
  });

  test('stops at a folder that has no model', () => {
    expect(() => plan({ props: { textModelDir: root } })).toThrow('has no model.safetensors');
  });

  test.each([{ textModel: false }, { textEngine: 'off' }])(
    'with %j fetches nothing, and says nothing',
    (props) => {
      expect([plan({ offline: false, props }), warnings]).toEqual(['off', []]);
    },
  );

  test('on an Intel Mac says why there is no model', () => {
    expect(plan({ offline: false }, 'darwin-x64')).toBe('off');
    expect(warnings).toEqual([expect.stringMatching(/^ONNX Runtime .* has no build for darwin-x64/)]);
  });

  test('passes on why its download failed, and what follows', async () => {
    hub.send = (_content, _request, response) => response.writeHead(403).end();
    await startTextModel({ warn }, { textModel: 'fetch' }, new AbortController().signal);
    expect(warnings).toEqual([
      NOT_READY,
      expect.stringMatching(/^model.safetensors could not be downloaded .*status 403/),
      expect.stringMatching(/^Until "scangate model fetch" succeeds/),
    ]);
  });

  test('shows progress, and its end stops the download and leaves none of it', async () => {
    hub.send = (content, _request, response) => response.write(content);
    const stopping = new AbortController();
    const starting = startTextModel({ warn }, { textModel: 'fetch' }, stopping.signal);
    await waitFor(() => warnings.length > 1);
    stopping.abort();
    await starting;
    await waitFor(() => readdirSync(cache).every((name) => !name.includes('draft')));
    expect(warnings).toEqual([NOT_READY, 'Downloading the text model: 0% of 457 MB']);
  });
});

describe('model fetch', () => {
  test('asks the hub even with SCANGATE_OFFLINE set', async () => {
    hub.send = (_content, _request, response) => response.writeHead(404).end();
    expect(process.env.SCANGATE_OFFLINE).toBe('1');
    expect(await runCli(['model', 'fetch'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('404'),
    });
    expect(hub.downloads).toHaveLength(1);
  });

  test('only names the folders of what is cached', async () => {
    cacheSet();
    cacheRuntime();
    const { stdout, stderr } = await runCli(['model', 'fetch', '--json']);
    const { setDir, runtimeDir } = cachedModel();
    expect(JSON.parse(stdout)).toEqual({
      model: TEXT_MODEL.set.id,
      model_dir: setDir,
      runtime_dir: runtimeDir,
    });
    expect([stderr, hub.downloads]).toEqual(['', []]);
  });
});
