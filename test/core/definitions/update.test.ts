import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NamedLease } from '../../../core/aws/named-lease';
import { recordMetric } from '../../../core/aws/telemetry';
import { chooseMirror, runFreshclam } from '../../../core/definitions/freshclam';
import { listSignatureFiles } from '../../../core/definitions/signature-files';
import { trialLoad } from '../../../core/definitions/trial-load';
import { updateDefinitions } from '../../../core/definitions/update';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../core/time';
import { describeFolder } from '../../../core/updaters/set-store';
import { clamavRoot } from '../../support/archives';
import { eicar } from '../../support/eicar';
import { startMalwareScanner, type TestScanner } from '../../support/inspector';
import { memoryTable } from '../../support/memory-table';
import { marker, markerSignature, unsignedDatabase } from '../../support/signatures';

jest.mock('../../../core/aws/telemetry', () => ({
  ...jest.requireActual('../../../core/aws/telemetry'),
  recordMetric: jest.fn(),
}));
jest.mock('../../../core/definitions/trial-load', () => ({
  trialLoad: jest.fn(jest.requireActual('../../../core/definitions/trial-load').trialLoad),
}));

const MAIN = unsignedDatabase('main', markerSignature('Official.Eicar', eicar()));
const daily = (name, options = {}) => unsignedDatabase('daily', markerSignature(name), options);

let malware: TestScanner;
let root: string;
let lease: NamedLease;
let mirrorUrl: string;
let requests: string[];
/** By path: a file, or a status. */
let served: Record<string, Buffer | number>;

const mirror = createServer((request, response) => {
  requests.push(request.url);
  const answer = served[request.url] ?? served['*'] ?? 404;
  if (typeof answer === 'number') response.writeHead(answer, { 'CF-RAY': '8f1c2d3e4a5b6c7d-IAD' }).end();
  else response.end(answer);
});

beforeAll(async () => {
  await once(mirror.listen(0, '127.0.0.1'), 'listening');
  mirrorUrl = `http://127.0.0.1:${mirror.address().port}`;
});
afterAll(() => mirror.close());

beforeEach(async () => {
  malware = await startMalwareScanner();
  malware.objects.clear();
  root = mkdtempSync(join(tmpdir(), 'updater-'));
  lease = new NamedLease(memoryTable(), 'definitions');
  requests = [];
  served = { '/main.cud': MAIN, '/daily.cud': daily('Daily.One', { builtAtMs: Date.now() - 5 * HOUR_MS }) };
  jest.clearAllMocks();
});
afterEach(async () => {
  await malware.stop();
  rmSync(root, { recursive: true });
});

const privateMirror = (dir) => runFreshclam(clamavRoot, chooseMirror(mirrorUrl, true), dir);

/** freshclam takes unsigned databases only by their own addresses, not from a mirror. */
function unsignedMirror(dir) {
  const { config, args } = chooseMirror(mirrorUrl, true);
  const DatabaseCustomURL = [`${mirrorUrl}/main.cud`, `${mirrorUrl}/daily.cud`];
  return runFreshclam(
    clamavRoot,
    { config: { ...config, DatabaseCustomURL }, args: [...args, '--update-db=custom'] },
    dir,
  );
}

async function run(changes = {}, request = {}) {
  const workDir = join(root, 'work');
  const services = { definitions: malware.definitions, clamavRoot, workDir, clock: Date.now, maxAgeDays: 7 };
  const outcome = await updateDefinitions(
    {
      ...services,
      lease,
      isDeploying: async () => false,
      mirrorName: 'first',
      refresh: unsignedMirror,
      ...changes,
    },
    request,
  );
  expect(existsSync(changes.workDir ?? workDir)).toBe(false);
  return outcome;
}

function folderOf(files) {
  const dir = mkdtempSync(join(root, 'files-'));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
  return dir;
}

async function runImport(contents) {
  const dir = folderOf(contents);
  const importFiles = await describeFolder(dir);
  await malware.definitions.upload(dir, importFiles);
  return run({}, { importFiles });
}

const namesIn = ({ manifest }) => manifest.files.map(({ name }) => name);
const recordedAge = () => recordMetric.mock.calls.findLast(([name]) => name === 'DefinitionsAgeHours')[1];

test('a download is checked, published with its build date, and used by a scanner', async () => {
  const outcome = await run();
  expect(outcome).toMatchObject({
    changed: true,
    problem: undefined,
    manifest: { official: true, testOnly: false },
  });
  expect(recordedAge()).toBeCloseTo(5, 1);
  expect(await malware.outcome(marker('Daily.One'), outcome)).toBe('Daily.One');
  expect(await malware.outcome(eicar(), outcome)).toBe('Official.Eicar');
});

test('a work folder may have a # in its path', async () => {
  expect(await run({ workDir: join(root, 'C# project') })).toMatchObject({
    changed: true,
    problem: undefined,
  });
});

test('unchanged files keep their version, and are neither loaded nor stored again', async () => {
  const { manifest } = await run();
  malware.calls.length = 0;
  expect(await run()).toEqual({ changed: false, manifest });
  expect(trialLoad).toHaveBeenCalledTimes(1);
  expect(malware.calls.filter((call) => /^PutObject (sets|manifest)/.test(call))).toEqual([]);
});

describe.each([429, 403])('a mirror that answers %i', (status) => {
  test.each([privateMirror, unsignedMirror])('is left alone during the cool-down (%p)', async (refresh) => {
    const { manifest } = await run();
    served = { '*': status };
    expect(await run({ refresh })).toEqual({
      changed: false,
      manifest,
      problem: expect.stringContaining(`refused this address (HTTP ${status}, cf-ray 8f1c2d3e4a5b6c7d-IAD)`),
    });
    requests = [];
    expect(await run({ refresh })).toEqual({
      changed: false,
      manifest,
      problem: expect.stringMatching(`HTTP ${status}, cf-ray 8f1c2d3e4a5b6c7d-IAD.*next try`),
    });
    expect(requests).toEqual([]);
    expect(recordedAge()).toBeCloseTo(5, 1);
  });

  test('is asked again when the cool-down has ended, and freshclam has kept its own note of it', async () => {
    served = { '*': status };
    await run({ refresh: privateMirror });
    requests = [];
    const refresh = jest.fn(privateMirror);
    const outcome = await run({ refresh, clock: () => Date.now() + 25 * HOUR_MS });
    expect(refresh).toHaveBeenCalledTimes(1);
    // freshclam goes by the real clock.
    expect([outcome.problem, requests]).toEqual([expect.stringMatching(/cf-ray 8f1c.*next try/), []]);
  });

  test('does not keep the updater from another mirror', async () => {
    const good = served;
    served = { '*': status };
    await run();
    served = good;
    expect(await run({ mirrorName: 'second' })).toMatchObject({ changed: true, problem: undefined });
  });
});

test.each([
  ['junk', privateMirror, () => ({ '*': Buffer.alloc(2000, 'junk') }), /freshclam failed/],
  [
    'an unsigned .cvd',
    privateMirror,
    () => ({ '/daily.cvd': daily('Forged', { version: 9 }) }),
    /freshclam failed/,
  ],
  ['a cut file', unsignedMirror, () => ({ '/daily.cud': daily('Cut').subarray(0, 2060) }), /cannot load/],
  ['no EICAR', unsignedMirror, () => ({ '/main.cud': unsignedDatabase('main', markerSignature()) }), /EICAR/],
  [
    'an old file',
    unsignedMirror,
    () => ({ '/daily.cud': daily('Old', { builtAtMs: Date.now() - 8 * DAY_MS }) }),
    /7 days/,
  ],
  [
    'a signature that matches every PDF',
    unsignedMirror,
    () => ({ '/daily.cud': unsignedDatabase('daily', markerSignature('Wide', Buffer.from('%PDF-'))) }),
    /harmless PDF/,
  ],
])(
  'after %s from the mirror, the last good set stays, and the next good one is taken',
  async (_name, refresh, bad, cause) => {
    const { manifest } = await run();
    served = { ...served, ...bad() };
    expect(await run({ refresh })).toEqual({
      changed: false,
      manifest,
      problem: expect.stringMatching(cause),
    });
    expect(await malware.outcome(marker('Daily.One'), { manifest })).toBe('Daily.One');
    expect(recordMetric).toHaveBeenCalledWith('DefinitionsUpdateFailures');

    served = { '/main.cud': MAIN, '/daily.cud': daily('Daily.Two', { version: 2 }) };
    expect(await malware.outcome(marker('Daily.Two'), await run())).toBe('Daily.Two');
  },
);

describe('an early retry', () => {
  const retry = (minutesLater, changes = {}) =>
    run({ clock: () => Date.now() + minutesLater * MINUTE_MS, ...changes }, { earlyRetry: true });

  test('follows a passing failure of the first download within minutes', async () => {
    const good = served;
    served = { '*': 503 };
    expect(await run()).toMatchObject({
      manifest: undefined,
      problem: expect.stringMatching(/HTTP 503, cf-ray/),
    });
    served = good;
    expect(await retry(5)).toMatchObject({ changed: true, manifest: { official: true } });
    expect((await malware.definitions.readUpdaterState()).earlyRetry).toBeUndefined();
  });

  test('comes less and less often while the failure lasts', async () => {
    const asked = [];
    for (let minute = 0; minute <= 240; minute += 5) {
      const refresh = async () => {
        asked.push(minute);
        throw new Error('No route.');
      };
      await retry(minute, { refresh });
    }
    expect(asked).toEqual([0, 5, 10, 20, 40, 75, 140]);
  });

  test('only reads the manifest once there is an official set', async () => {
    await run();
    malware.calls.length = 0;
    recordMetric.mockClear();
    expect(await retry(60)).toEqual({ changed: false });
    expect(malware.calls).toEqual(['GetObject manifest.json']);
    expect(recordMetric).not.toHaveBeenCalled();
  });

  test('is made beside imported signatures, and for a set that has gone stale', async () => {
    await runImport({ 'own.ndb': markerSignature('Own') });
    expect(await retry(0)).toMatchObject({ manifest: { official: true } });
    const refresh = jest.fn(async () => ({}));
    await retry(8 * 24 * 60, { refresh });
    expect(refresh).toHaveBeenCalledTimes(1);
  });

  test('keeps a cool-down, and the record of its cause', async () => {
    served = { '*': 429 };
    await run();
    const before = await malware.definitions.readUpdaterState();
    const refresh = jest.fn(async () => ({}));
    await retry(230, { refresh });
    expect(refresh).not.toHaveBeenCalled();
    expect(await malware.definitions.readUpdaterState()).toEqual(before);
    await retry(245, { refresh });
    expect(refresh).toHaveBeenCalledTimes(1);
  });
});

describe('one run at a time', () => {
  const besideADownload = async (other) => {
    let outcome;
    const refresh = async (dir) => {
      outcome = await other({ workDir: join(root, 'other') });
      return unsignedMirror(dir);
    };
    expect(await run({ refresh })).toMatchObject({ changed: true, problem: undefined });
    return outcome;
  };

  test.each([
    ['the schedule or the end of a deploy', {}],
    ['an early retry', { earlyRetry: true }],
    ['an operator', { isAwaited: true }],
    ['an import', { isAwaited: true, importFiles: [] }],
  ])('%s starts nothing beside a download', async (_name, request) => {
    const refresh = jest.fn();
    const clock = () => Date.now() + 10 * MINUTE_MS;
    const outcome = await besideADownload((changes) => run({ ...changes, refresh, clock }, request));
    expect([outcome.changed, outcome.isDeferred, refresh.mock.calls]).toEqual([false, true, []]);
  });

  test('a scheduled run that was turned away is made up for by the next early retry, once', async () => {
    await besideADownload((changes) => run(changes));
    const refresh = jest.fn(async () => ({}));
    for (const _ of [1, 2]) await run({ refresh }, { earlyRetry: true });
    expect(refresh).toHaveBeenCalledTimes(1);
  });

  test('a run that was killed holds the others up for under a minute', async () => {
    const table = memoryTable();
    const leaseAt = (ms) => new NamedLease(table, 'definitions', () => ms);
    jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] });
    await new Promise((started) => leaseAt(0).hold(() => new Promise(() => started())));
    jest.useRealTimers();
    const attemptAt = (ms) => leaseAt(ms).hold(async () => 'ran');
    expect([await attemptAt(40_000), await attemptAt(MINUTE_MS)]).toEqual([undefined, 'ran']);
  });

  test('a first deploy that may still roll back finds its bucket empty, and a later deploy holds up nothing', async () => {
    const deploying = { isDeploying: async () => true };
    expect(await run(deploying)).toMatchObject({ isDeferred: true });
    expect([[...malware.objects.keys()], requests]).toEqual([[], []]);
    await run();
    served['/daily.cud'] = daily('Daily.Two', { version: 2 });
    expect(await run(deploying)).toMatchObject({ changed: true });
  });
});

test('daily.cld replaces daily.cvd, in the set and in what freshclam finds next time', async () => {
  // These names need a signature that tests cannot make, so freshclam and the trial load are stood in for.
  trialLoad.mockResolvedValueOnce({ findsEicar: true }).mockResolvedValueOnce({ findsEicar: true });
  const found = [];
  const writing = (files) => async (dir) => {
    found.push(readdirSync(dir).sort());
    for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
    return {};
  };
  await run({ refresh: writing({ 'main.cvd': MAIN, 'daily.cvd': daily('One') }) });
  const patched = await run({ refresh: writing({ 'daily.cld': daily('Two', { version: 2 }) }) });
  await run({ refresh: writing({}) });
  expect(namesIn(patched)).toEqual(['daily.cld', 'main.cvd']);
  expect(found).toEqual([[], ['daily.cvd', 'main.cvd'], ['daily.cld', 'main.cvd']]);
});

test('a .sign file stays with its .cvd, and goes when that is patched or replaced', async () => {
  trialLoad.mockResolvedValue({ findsEicar: true });
  let found;
  const writing = (files) => async (dir) => {
    found = readdirSync(dir).sort();
    for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
    return {};
  };
  const signed = {
    'daily-1.cvd.sign': 'd',
    'daily.cvd': daily('One'),
    'main-1.cvd.sign': 'm',
    'main.cvd': MAIN,
  };
  try {
    expect(namesIn(await run({ refresh: writing(signed) }))).toEqual(Object.keys(signed));
    const patched = await run({ refresh: writing({ 'daily.cld': daily('Two', { version: 2 }) }) });
    expect(found).toEqual(Object.keys(signed));
    expect(namesIn(patched)).toEqual(['daily.cld', 'main-1.cvd.sign', 'main.cvd']);

    const folder = folderOf({
      'main.cvd': unsignedDatabase('main', markerSignature(), { version: 3 }),
      'main-2.cvd.sign': 'old',
      'main-3.cvd.sign': 'new',
      'main-3.cdiff.sign': 'patch',
    });
    const imported = await runImport(
      Object.fromEntries(listSignatureFiles(folder).map((name) => [name, readFileSync(join(folder, name))])),
    );
    expect(namesIn(imported)).toEqual(['daily.cld', 'main-3.cvd.sign', 'main.cvd']);
  } finally {
    trialLoad.mockImplementation(jest.requireActual('../../../core/definitions/trial-load').trialLoad);
  }
});

test('half a download is kept for the next run, and not published', async () => {
  served['/daily.cud'] = 404;
  expect(await run()).toMatchObject({ manifest: undefined, problem: expect.stringMatching(/not whole/) });
  expect((await malware.definitions.readUpdaterState()).officialFiles).toMatchObject([{ name: 'main.cud' }]);
});

test('the age is recorded even when the bucket fails', async () => {
  jest.spyOn(malware.definitions, 'readManifest').mockRejectedValue(new Error('Access denied'));
  await expect(run()).rejects.toThrow('Access denied');
  expect(recordedAge()).toBe(365 * 24);
});

test('deployed signatures join the official ones, and never stand in for them', async () => {
  const ownSignaturesDir = folderOf({ 'own.ndb': markerSignature('Own.One') });
  expect(await run({ ownSignaturesDir, refresh: async () => ({ problem: 'Blocked.' }) })).toEqual({
    changed: false,
    problem: 'Blocked.',
  });
  expect(await malware.outcome(marker('Own.One'), await run({ ownSignaturesDir }))).toBe('Own.One');
});

describe('an import', () => {
  test('stands in for a blocked mirror, and its own files outlast later updates', async () => {
    const imported = await runImport({
      'main.cud': MAIN,
      'daily.cud': daily('Imported'),
      'own.ndb': markerSignature('Own'),
    });
    expect(await malware.outcome(marker('Imported'), imported)).toBe('Imported');
    expect(requests).toEqual([]);
    const updated = await run();
    expect(await malware.outcome(Buffer.concat([marker('Own'), marker('Daily.One')]), updated)).toBe(
      'Daily.One + Own',
    );
  });

  test('of own signatures alone keeps the warning until official definitions arrive', async () => {
    const imported = await runImport({ 'own.ndb': markerSignature('Own') });
    expect(imported.manifest).toMatchObject({ official: false, testOnly: true });
    expect((await run()).manifest).toMatchObject({ official: true, testOnly: false });
  });

  test('that was stored without the warning is read with it', async () => {
    const { manifest } = await runImport({ 'own.ndb': markerSignature('Own') });
    await malware.definitions.publish({ ...manifest, testOnly: false }, Date.now());
    expect(await run({ refresh: async () => ({ problem: 'Blocked.' }) })).toMatchObject({
      manifest: { testOnly: true, files: manifest.files },
    });
  });

  test('replaces the last import, and only the official databases that it holds', async () => {
    await run();
    await runImport({ 'first.ndb': markerSignature('First') });
    const outcome = await runImport({
      'second.ndb': markerSignature('Second'),
      'daily.cud': daily('Imported'),
    });
    expect(namesIn(outcome)).toEqual(['daily.cud', 'main.cud', 'second.ndb']);
  });

  test('that is broken changes nothing, now or later', async () => {
    const { manifest } = await run();
    expect(await runImport({ 'own.ndb': 'oops\n' })).toEqual({
      changed: false,
      manifest,
      problem: expect.stringMatching(/own\.ndb/),
    });
    expect(await run()).toEqual({ changed: false, manifest });
  });
});

test('a set from a --definitions folder is left alone', async () => {
  const manifest = await malware.definitions.publish({ ...malware.manifest, fromFolder: true }, Date.now());
  expect(await run()).toMatchObject({ changed: false, manifest });
  expect(requests).toEqual([]);
});

test.each([
  undefined,
  'https://mirror.example',
  'http://127.0.0.1.example',
  'http://127.0.0.1@mirror.example',
])('offline, %s is not a mirror to ask', (url) => {
  expect(chooseMirror(url, true)).toBeUndefined();
  expect(chooseMirror(url, false)).toBeDefined();
});
