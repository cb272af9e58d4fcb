// The files are sparse and the definitions few, which keeps a scan of 2,000 MB to some seconds.
import {
  appendFileSync,
  closeSync,
  existsSync,
  openSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { LIMITS, MB } from '../../../core/contract/limits';
import { WINDOW_BYTES } from '../../../inspect/engines/malware/windows';
import { UNPACK_LIMITS } from '../../../inspect/limits';
import { fields, zip64 } from '../../support/archives';
import { OBJECT_CAPACITY, sandboxPids, startInspector } from '../../support/inspector';
import { peakMb, processTree } from '../../support/processes';
import { MARKER_NAME, marker } from '../../support/signatures';
import { waitFor } from '../../support/wait-for';

jest.setTimeout(900_000);

const hex = (text) => Buffer.from(text).toString('hex');

/** A single regular expression makes clamd read every file into memory, up to its limit for that. */
function addSignatures(dir) {
  const logical = [
    `Regex;Engine:81-255,Target:0;1;${hex('harmless')};0/harmless [0-9]{4} pattern/`,
    `BothEnds;Engine:81-255,Target:0;0&1;${hex('the first half')};${hex('the second half')}`,
  ];
  writeFileSync(join(dir, 'large.ldb'), `${logical.join('\n')}\n`);
  writeFileSync(join(dir, 'large.ndb'), `Script:7:*:${hex('a harmless script')}\n`);
}

const inspector = startInspector({ capacity: OBJECT_CAPACITY, addSignatures });
beforeAll(() => inspector.outcome('clamd and the sandbox start'));
afterAll(() => inspector.stop());

/** Writes zeros, with each piece at its offset. */
const sparse = (sizeBytes, pieces) => (path) => {
  const file = openSync(path, 'w');
  for (const [at, piece] of pieces) writeSync(file, Buffer.from(piece), 0, undefined, at);
  closeSync(file);
  truncateSync(path, sizeBytes);
};

const VIDEO_START = '\0\0\0\x18ftypmp42';
/** About every third video of this size holds the mark by chance. */
const FALSE_ZIP = Buffer.concat([Buffer.from('PK\x03\x04'), fields([2, 20], [2, 1]), Buffer.alloc(60, 0x11)]);
const video = (sizeBytes, ...pieces) => sparse(sizeBytes, [[0, VIDEO_START], [MB, FALSE_ZIP], ...pieces]);

/** Scans a file, and tells the most memory that each process held meanwhile. */
async function measure(write) {
  const clamd = processTree(process.pid).find(({ command }) => command.includes('clamd.conf'))?.pid;
  for (const pid of [process.pid, clamd, ...sandboxPids()]) writeFileSync(`/proc/${pid}/clear_refs`, '5');
  let sandbox = 0;
  const look = () => {
    sandbox = Math.max(sandbox, ...sandboxPids().map(peakMb));
  };
  const sampler = setInterval(look, 50);
  const virus = await inspector.scan(write).finally(() => clearInterval(sampler));
  look();
  const peaks = { scanner: peakMb(process.pid), sandbox, clamd: peakMb(clamd) };
  process.stdout.write(`${expect.getState().currentTestName}: ${JSON.stringify(peaks)} MB\n`);
  return { virus, ...peaks };
}

/** The peak of a garbage-collected process varies by about 20 MB. Holding even one window would take 200. */
const NOISE_MB = 50;

test('in 2,000 MB, the last bytes, a regular expression and both ends match, in no more Node memory than for 20 MB', async () => {
  const end = Buffer.concat([Buffer.from('the second half, harmless 1234 pattern'), marker()]);
  const small = await measure(video(20 * MB));
  const large = await measure(
    video(LIMITS.objectBytes, [100, 'the first half'], [LIMITS.objectBytes - end.length, end]),
  );
  expect(small.virus).toMatchObject({ status: 'done', signatures: [], gaps: [] });
  expect(large.virus).toMatchObject({ status: 'done', gaps: [] });
  expect(large.virus.signatures.sort()).toEqual(['BothEnds', 'Regex', MARKER_NAME]);
  expect(large.scanner).toBeLessThan(small.scanner + NOISE_MB);
  expect(large.sandbox).toBeGreaterThan(0);
  expect(large.sandbox).toBeLessThan(small.sandbox + NOISE_MB);
  expect(large.clamd).toBeLessThan(600);
});

test('a zip that clamd cannot read is opened behind more video than the unpacking budget', async () => {
  const at = UNPACK_LIMITS.bytes + MB;
  const archive = zip64({ inner: Buffer.concat([Buffer.alloc(500, 'a'), marker()]) });
  const { findings } = await inspector.scan(video(at + archive.length, [at, archive]));
  expect(findings).toMatchObject([{ name: MARKER_NAME, path: [`(file at byte ${at})`, 'inner'] }]);
});

test('a long text is normalised, also where two windows meet', async () => {
  const write = (path) => {
    writeFileSync(path, Buffer.alloc(WINDOW_BYTES - 5, 'a line of a log\n'));
    appendFileSync(path, `A  HARMLESS\tScript${'\nmore'.repeat(1000)}`);
  };
  expect(await inspector.scan(write)).toMatchObject({ signatures: ['Script'], gaps: [] });
});

test('a PDF too large to list has a gap, and its last bytes are still matched', async () => {
  const sizeBytes = 610 * MB;
  const end = [sizeBytes - marker().length, marker()];
  await inspector.outcome('the sandbox starts');
  const { virus, sandbox } = await measure(sparse(sizeBytes, [[0, '%PDF-1.4\n'], end]));
  expect(virus).toMatchObject({ signatures: [MARKER_NAME], gaps: [{ reason: 'limit_exceeded', path: [] }] });
  expect(sandbox).toBeLessThan(200);
});

test('an archive past the unpacking budget is refused without being read', async () => {
  const header = Buffer.alloc(512);
  header.write('member');
  header.write((LIMITS.objectBytes - MB).toString(8).padStart(11, '0'), 124);
  header.write('        0', 148);
  header.write(
    `${header
      .reduce((sum, byte) => sum + byte, 0)
      .toString(8)
      .padStart(6, '0')}\0`,
    148,
  );
  // A scan of the archive itself would find this.
  const tar = sparse(LIMITS.objectBytes, [
    [0, header],
    [MB, marker()],
  ]);
  expect(await inspector.outcome(tar)).toBe('limit_exceeded');
});

test('an object whose time runs out among its windows is not clean', async () => {
  const timeUp = new AbortController();
  let window = '';
  const write = (path) => {
    window = join(dirname(path), 'scratch/parts/window');
    writeFileSync(path, Buffer.alloc(300 * MB, 'a line of a log\n'));
  };
  const outcome = inspector.outcome(write, { deadline: timeUp.signal });
  await waitFor(() => existsSync(window));
  timeUp.abort();
  expect(await outcome).toBe('limit_exceeded');
});
