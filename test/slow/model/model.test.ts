// The real model and runtime. `scangate model fetch` comes first, as it would for a user.
import { lstatSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fetchIntoStack } from '../../../cli/model/actions';
import { MB } from '../../../core/contract/limits';
import { TEXT_MODEL } from '../../../core/text-model/make-set';
import { cdkSynth } from '../../support/cdk-synth';
import { fromCondaForge } from '../../support/conda-forge';
import { cacheModelSource, MODEL_SOURCE_DIR, startCachedHub } from '../../support/model-source';
import { runCli, startService } from '../../support/service';
import { marker, writeMarkerSignature } from '../../support/signatures';
import { GERMAN_GREETING, GERMAN_THREAT, sendFile } from '../../support/text-model';
import { waitFor } from '../../support/wait-for';
import { artifactsOf, runSandboxed } from '../artifact/lambda-sandbox';

jest.setTimeout(900_000);

const { HF_ENDPOINT: realHub, SCANGATE_MODEL_CACHE: realCache = '' } = JSON.parse(
  process.env.SCANGATE_TEST_OWN_MODEL,
);
const stops = [];
let hub;

beforeAll(async () => {
  await cacheModelSource(realHub);
  hub = await startCachedHub();
  Object.assign(process.env, { HF_ENDPOINT: hub.url, SCANGATE_MODEL_CACHE: realCache });
});
afterEach(async () => {
  for (let stop = stops.pop(); stop; stop = stops.pop()) await stop();
  hub.downloads.length = 0;
  process.env.SCANGATE_MODEL_CACHE = realCache;
});
afterAll(() => hub?.stop());

async function start(options) {
  const service = await startService({ ...options, props: { textModel: true, ...options.props } });
  stops.push(service.stop);
  return service;
}

function useEmptyCache() {
  const cache = mkdtempSync(join(tmpdir(), 'scangate-model-'));
  process.env.SCANGATE_MODEL_CACHE = cache;
  stops.push(() => rmSync(cache, { recursive: true, force: true }));
}

const check = async ({ api }, text) =>
  (await api.postJson({ text }, { path: '/v1/text?include=details' })).body;

async function expectModelAtWork(service) {
  const model = TEXT_MODEL.set.id;
  expect(await check(service, GERMAN_THREAT)).toMatchObject({
    verdict: 'toxic',
    language: 'de',
    gaps: [],
    model,
  });
  expect(await check(service, GERMAN_GREETING)).toMatchObject({ verdict: 'clean', gaps: [], model });
  expect(await service.api.scan(GERMAN_THREAT)).toMatchObject({
    verdict: 'toxic',
    details: { analyses: { text: { complete: true, language: 'de', model } } },
  });
}

test('an offline start uses what model fetch has cached, and doctor reports it', async () => {
  expect(await runCli(['model', 'fetch'])).toMatchObject({ code: 0 });
  const service = await start({});
  await expectModelAtWork(service);
  expect(JSON.parse((await service.cli('doctor', '--json')).stdout)).toContainEqual({
    check: 'text model',
    status: 'ok',
    detail: `In use: ${TEXT_MODEL.set.id}.`,
  });
  expect(service.warnings).toEqual([]);
});

test('a start that is not offline scans while it downloads the model, and then uses it', async () => {
  useEmptyCache();
  let release;
  hub.send = (...download) => {
    hub.send = sendFile;
    release = () => sendFile(...download);
  };
  // With a folder of definitions, no mirror is asked.
  const service = await start({ offline: false, signatures: writeMarkerSignature });
  await waitFor(() => release);
  expect(await service.api.scan(marker())).toMatchObject({ verdict: 'infected' });
  expect((await service.api.scan(GERMAN_THREAT)).details.gaps).toMatchObject([
    { reason: 'engine_unavailable' },
  ]);

  release();
  await waitFor(() => service.warnings.includes('The text model is ready.'), 600_000);
  expect(service.warnings).toContain('Downloading the text model: 60% of 457 MB');
  await expectModelAtWork(service);
});

describe("the bundles and layers as deployed, on Lambda's Node", () => {
  async function deploy(props) {
    for (const program of ['node24', 'bubblewrap']) fromCondaForge(program);
    const assembly = await cdkSynth('--context', `scangate=${JSON.stringify(props)}`);
    stops.push(assembly.remove);
    const artifacts = artifactsOf(assembly);
    const service = await start({
      expectsTextModel: true,
      environment: () => ({ MODEL_DIR: undefined, HF_ENDPOINT: hub.url }),
    });
    const sandboxes = await runSandboxed(service.pool, artifacts);
    stops.push(sandboxes.stop);
    const { code, layers } = artifacts.text;
    const files = [code, ...layers].flatMap((dir) =>
      readdirSync(dir, { recursive: true }).map((name) => join(dir, name)),
    );
    expect(files.reduce((bytes, path) => bytes + lstatSync(path).size, 0)).toBeLessThan(230 * MB);
    return { service, sandboxes, artifacts, files };
  }

  test('the updater publishes the set once, and the text function takes it up', async () => {
    const { service, sandboxes, files } = await deploy({});
    expect(files.filter((path) => path.endsWith('.node'))).toEqual([expect.stringContaining('/linux/x64/')]);
    expect(await check(service, GERMAN_THREAT)).toEqual({ error: 'Scan engine unavailable' });
    for (let run = 0; run < 2; run++)
      expect(await fetchIntoStack(service.operator)).toEqual({ model: TEXT_MODEL.set.id, published: true });
    expect(hub.downloads).toHaveLength(TEXT_MODEL.source.files.length);
    await expectModelAtWork(service);
    expect(sandboxes.output()).not.toMatch(/"level":"ERROR"|umbringen/);
  });

  test('with textModelDir the set is a layer, and nothing asks the hub', async () => {
    useEmptyCache();
    const { service, artifacts } = await deploy({ textModelDir: MODEL_SOURCE_DIR });
    await expectModelAtWork(service);
    expect([artifacts.model, hub.downloads]).toEqual([undefined, []]);
  });
});
