import { gzipSync } from 'node:zlib';
import { MB } from '../../../core/contract/limits';
import { EICAR_SIGNATURE_NAME as EICAR } from '../../../core/definitions/eicar';
import { numbered, sevenZip, zip, zip64 } from '../../support/archives';
import { eicar } from '../../support/eicar';
import { startMalwareScanner, type TestScanner } from '../../support/inspector';
import { MARKER_NAME, marker } from '../../support/signatures';

jest.setTimeout(600_000);

let malware: TestScanner;
beforeAll(async () => {
  malware = await startMalwareScanner();
});
afterAll(() => malware.stop());

test.each([zip, zip64])('a marker at the very end of a 450 MB member is found (%p)', async (pack) => {
  const member = Buffer.concat([Buffer.alloc(450 * MB, 0x80), marker()]);
  expect(await malware.outcome(pack({ member }))).toBe(MARKER_NAME);
});

test('a zip of 12,000 files is clean', async () => {
  expect(await malware.outcome(zip(numbered(12_000, (index) => `member ${index}`)))).toBe('clean');
});

test('the last of exactly 100,000 members is read', async () => {
  const members = { ...numbered(99_999, () => 'member'), last: eicar() };
  expect(await malware.outcome(zip(members))).toBe(EICAR);
});

test('a bomb that states no size is stopped at the budget', async () => {
  const bomb = Buffer.concat(Array(11).fill(gzipSync(Buffer.alloc(100 * MB))));
  expect(await malware.outcome(zip({ bomb, plain: eicar() }))).toBe(`${EICAR} + limit_exceeded`);
});

test('a bomb of archives within an archive shares one budget', async () => {
  const inner = zip({ zeros: Buffer.alloc(100 * MB) });
  expect(await malware.outcome(zip(numbered(50, () => inner)))).toBe('limit_exceeded');
});

test('a solid 7z of 1.2 GB, which clamd alone passes, is never clean', async () => {
  const zeros = Buffer.alloc(300 * MB);
  const archive = await sevenZip('7z', [{ ...numbered(4, () => zeros), z: eicar() }, '-mx=1', '-ms=2g']);
  expect(await malware.outcome(archive)).toBe('limit_exceeded');
});
