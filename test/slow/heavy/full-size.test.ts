import { cpSync } from 'node:fs';
import sharp from 'sharp';
import { MB } from '../../../core/contract/limits';
import { EICAR_SIGNATURE_NAME as EICAR } from '../../../core/definitions/eicar';
import { cachedSyntheticDefinitions } from '../../../tools/bench/synthetic-definitions';
import { sevenZip } from '../../support/archives';
import { eicar } from '../../support/eicar';
import { startMalwareScanner, type TestScanner } from '../../support/inspector';
import { processTree, readProc } from '../../support/processes';
import { randomBytes } from '../../support/random-bytes';
import { MARKER_NAME, marker, writeMarkerSignature } from '../../support/signatures';

jest.setTimeout(600_000);

/** Of the scanner's 2,700 MB, this much is left to its own process, for which `npm run bench` shows about 120. */
const NODE_ALLOWANCE_MB = 150;
const CHILDREN_LIMIT_MB = 2700 - NODE_ALLOWANCE_MB;

function childrenMb(): number {
  const residentKb = processTree(process.pid)
    .slice(1)
    .map(({ pid }) => Number(/VmRSS:\s+(\d+)/.exec(readProc(pid, 'status'))?.[1] ?? 0));
  return residentKb.reduce((sum, kb) => sum + kb, 0) / 1024;
}

/** Samples the memory of clamd, the sandbox and its tools together. */
async function withPeak(work) {
  let peakMb = 0;
  const sampler = setInterval(() => {
    peakMb = Math.max(peakMb, childrenMb());
  }, 20);
  const outcome = await work().finally(() => clearInterval(sampler));
  process.stdout.write(`${expect.getState().currentTestName}: ${Math.round(peakMb)} MB\n`);
  return { outcome, peakMb };
}

const addFullSet = (dir) => cpSync(cachedSyntheticDefinitions(), dir, { recursive: true });

let malware: TestScanner;
beforeAll(async () => {
  malware = await startMalwareScanner({}, addFullSet);
  await malware.warm(malware.manifest);
});
afterAll(() => malware.stop());

test('the synthetic set is of full size, and finds EICAR', async () => {
  expect(await malware.outcome(eicar())).toBe(EICAR);
  expect(childrenMb()).toBeGreaterThan(900);
});

test('a solid 7z of nearly 1,000 MB, with the largest pictures, is read to its end within the memory', async () => {
  // An interlaced picture is decoded whole.
  const picture = (side) =>
    sharp({ create: { width: side, height: side, channels: 4, background: 'teal' } })
      .png({ progressive: true })
      .toBuffer();
  const filler = Buffer.alloc(330 * MB, 0x80);
  const members = { a: filler, b: filler, c: filler, d: marker() };
  for (const side of [8000, 9000, 10_000, 10_900]) members[`${side}.png`] = await picture(side);
  const archive = await sevenZip('7z', [members, '-mx=1', '-ms=on', '-ms=2g']);
  const { outcome, peakMb } = await withPeak(() => malware.inspect(archive));
  expect(outcome).toMatchObject({ virus: { signatures: [MARKER_NAME] }, nsfw: { status: 'done' } });
  expect(peakMb).toBeLessThan(CHILDREN_LIMIT_MB);
});

test('a marker at the very end of 200 MB is found within the memory', async () => {
  const file = Buffer.concat([randomBytes(200 * MB - marker().length), marker()]);
  const { outcome, peakMb } = await withPeak(() => malware.outcome(file));
  expect(outcome).toBe(MARKER_NAME);
  expect(peakMb).toBeLessThan(CHILDREN_LIMIT_MB);
});

test('a change of definitions never holds two databases', async () => {
  const manifest = await malware.publish((dir) => {
    addFullSet(dir);
    writeMarkerSignature(dir, 'New');
  });
  const { outcome, peakMb } = await withPeak(() => malware.outcome(marker('New'), { manifest }));
  expect(outcome).toBe('New');
  expect(peakMb).toBeLessThan(1500);
});
