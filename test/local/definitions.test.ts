import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { EICAR_SIGNATURE_NAME } from '../../core/definitions/eicar';
import { Clamd } from '../../inspect/engines/malware/clamd';
import { keepLocalDefinitions } from '../../local/local-definitions';
import { clamavRoot } from '../support/archives';
import { eicar } from '../support/eicar';
import { startMalwareScanner, type TestScanner } from '../support/inspector';
import { marker, markerSignature, writeMarkerSignature } from '../support/signatures';

let malware: TestScanner;
let root: string;
let folder: string;
let stops: (() => void)[];

beforeEach(async () => {
  malware = await startMalwareScanner();
  malware.objects.clear();
  root = mkdtempSync(join(tmpdir(), 'local-definitions-'));
  folder = join(root, 'signatures');
  mkdirSync(folder);
  stops = [];
});

afterEach(async () => {
  for (const stop of stops) stop();
  jest.restoreAllMocks();
  await malware.stop();
  rmSync(root, { recursive: true });
});

async function start(options = {}) {
  let tell = (_news: unknown) => {};
  const kept = await keepLocalDefinitions({
    definitions: malware.definitions,
    clamavRoot,
    workDir: join(root, 'work'),
    offline: true,
    updateOnline: () => Promise.reject(new Error('It must not be called.')),
    onPublished: (manifest) => tell(manifest),
    warn: (sentence) => tell(sentence),
    ...options,
  });
  stops.push(kept.stop);
  const nextNews = () =>
    new Promise((resolve) => {
      tell = resolve;
    });
  return { ...kept, nextNews };
}

describe('with a folder', () => {
  test('its signatures are published, and EICAR is found too', async () => {
    const bytes = writeMarkerSignature(folder, 'Own.One');
    writeFileSync(join(folder, 'README.txt'), 'not a signature file');
    const { manifest } = await start({ folder });
    expect(manifest).toMatchObject({ testOnly: false, official: false });
    expect(await malware.outcome(bytes, { manifest })).toBe('Own.One');
    expect(await malware.outcome(eicar(), { manifest })).toBe(EICAR_SIGNATURE_NAME);
  });

  test("the folder's own name for EICAR is the only one", async () => {
    writeMarkerSignature(folder, 'Own.Eicar', eicar());
    expect(await malware.outcome(eicar(), await start({ folder }))).toBe('Own.Eicar');
  });

  test('a change is published; a broken change is named, and the last good set stays', async () => {
    writeMarkerSignature(folder, 'Own.One');
    const kept = await start({ folder });
    const bytes = writeMarkerSignature(folder, 'Own.Two');
    const manifest = await kept.nextNews();
    expect(manifest.version > kept.manifest.version).toBe(true);
    expect(await malware.outcome(bytes, { manifest })).toBe('Own.Two');

    writeFileSync(join(folder, 'broken.ndb'), 'not a signature\n');
    expect(await kept.nextNews()).toMatch(/^The last good definitions stay in use\..*broken\.ndb/);
    rmSync(folder, { recursive: true });
    expect(await kept.nextNews()).toMatch(/is not a folder/);
    expect(await malware.definitions.readManifest()).toEqual(manifest);
  });

  test('an unchanged folder keeps its version and is not loaded again', async () => {
    writeMarkerSignature(folder);
    const first = await start({ folder });
    const load = jest.spyOn(Clamd, 'start');
    expect((await start({ folder })).manifest).toEqual(first.manifest);
    expect(load).not.toHaveBeenCalled();
  });

  test('a file with a BOM, CRLF, trailing spaces and blank lines works as a clean one', async () => {
    const text = `\uFEFF${markerSignature('Own.One')}\n${markerSignature('Own.Two')}\n`;
    writeFileSync(join(folder, 'Saved.NDB'), text.replaceAll('\n', ' \r\n'));
    const both = Buffer.concat([marker('Own.One'), marker('Own.Two')]);
    expect(await malware.outcome(both, await start({ folder }))).toBe('Own.One + Own.Two');
  });

  test.each([
    ['notes.txt', 'hello', /holds no ClamAV signature files/],
    ['a.ndb', `${markerSignature()}oops\n`, /cannot load.*line 2.*a\.ndb/],
    ['a.ndb', Buffer.from(`\uFEFF${markerSignature()}`, 'utf16le'), /a\.ndb is saved as UTF-16/],
    ['a.ndb', markerSignature('Too.Wide', Buffer.from('%PDF-')), /Too\.Wide matches a harmless PDF file/],
    ['a.yar', 'rule broken { strings: $a = condition }', /cannot load.*a\.yar/],
    ['daily.cvd', 'junk', /cannot load.*daily\.cvd/],
  ])('a bad %s gets one sentence (%#)', async (name, content, sentence) => {
    writeFileSync(join(folder, name), content);
    await expect(start({ folder })).rejects.toThrow(sentence);
    expect(await malware.definitions.readManifest()).toBeUndefined();
  });
});

describe('without a folder', () => {
  async function rememberOfficialSet(date: Date) {
    const lastGood = { ...(await malware.publish(() => {})), official: true, date: date.toISOString() };
    await malware.definitions.changeUpdaterState({ lastGood });
  }

  test('offline, the test signature is published and keeps its version', async () => {
    const { manifest } = await start();
    expect(manifest.testOnly).toBe(true);
    expect(await malware.outcome(eicar(), { manifest })).toBe(EICAR_SIGNATURE_NAME);
    expect((await start()).manifest).toEqual(manifest);
  });

  test("an earlier run's folder does not pass for real definitions", async () => {
    const bytes = writeMarkerSignature(folder);
    (await start({ folder })).stop();
    const { manifest } = await start();
    expect(manifest.testOnly).toBe(true);
    expect(await malware.outcome(bytes, { manifest })).toBe('clean');
  });

  test('online, a failed download is named, and no test signature stands in, even that of an earlier start', async () => {
    await start();
    const warn = jest.fn();
    const { manifest } = await start({
      offline: false,
      warn,
      updateOnline: () => Promise.reject(new Error('No route.')),
    });
    expect([manifest, await malware.definitions.readManifest()]).toEqual([undefined, undefined]);
    expect(warn.mock.calls).toEqual([['The definitions were not updated. No route.']]);
  });

  test('a start with a usable set does not wait for the update', async () => {
    await rememberOfficialSet(new Date());
    const updateOnline = jest.fn(() => new Promise(() => {}));
    expect((await start({ offline: false, updateOnline })).manifest).toMatchObject({
      official: true,
      testOnly: false,
    });
    expect(updateOnline).toHaveBeenCalledTimes(1);
  });

  test('imported signatures that were stored without the warning get it', async () => {
    const lastGood = await malware.publish(() => {});
    expect(lastGood).toMatchObject({ official: false, testOnly: false });
    await malware.definitions.changeUpdaterState({ lastGood });
    const { manifest } = await start();
    expect(manifest).toMatchObject({ testOnly: true, files: lastGood.files });
    expect((await start()).manifest).toEqual(manifest);
  });

  test('online, a stale set stays in use, so that its scans fail', async () => {
    await rememberOfficialSet(new Date('2020-01-01'));
    const { manifest } = await start({ offline: false });
    expect(manifest).toMatchObject({ official: true, date: '2020-01-01T00:00:00.000Z' });
  });

  test('offline, a stale set is not used', async () => {
    await rememberOfficialSet(new Date('2020-01-01'));
    expect((await start()).manifest.testOnly).toBe(true);
  });
});
