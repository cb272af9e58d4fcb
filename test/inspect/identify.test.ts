import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import sharp from 'sharp';
import { LIMITS } from '../../core/contract/limits';
import { freshBytes } from '../conformance/support/expectations';
import { zip } from '../support/archives';
import { ABUSE, canvas, docx, paragraph, pdf, svg } from '../support/content-samples';
import { startInspector, withInspector } from '../support/inspector';
import { randomBytes } from '../support/random-bytes';

const inspector = startInspector();
afterAll(inspector.stop);

const outcome = (analysis) => analysis.reason ?? analysis.status;

test('with no analysis wanted, the report only says what the file is', async () => {
  const report = await inspector.inspect(zip({ a: 'one', b: '', 'c/': '' }), { wanted: {} });
  expect(report).toEqual({
    type: 'zip',
    mediaType: 'application/zip',
    partsTotal: 2,
    traits: [{ name: 'archive', path: [] }],
    traitGaps: [],
  });
});

test.each([
  ['an empty file', '', 'application/x-empty', 'not_applicable', 'not_applicable'],
  [
    'unknown bytes',
    Buffer.from([1, 2, 0, 250]),
    'application/octet-stream',
    'not_applicable',
    'not_applicable',
  ],
  ['zeros', Buffer.alloc(5000), 'application/octet-stream', 'not_applicable', 'not_applicable'],
  ['a log with colours', '\x1b[31mfailed\x1b[0m\n', 'text/plain', 'not_applicable', 'done'],
  ['text about PDF', '%PDF-1.4 is how such a file starts.', 'text/plain', 'not_applicable', 'done'],
  ['text about GIF', 'GIF89a is how such a file starts.', 'text/plain', 'not_applicable', 'done'],
  [
    'XML with a table at its root',
    '<?xml version="1.0"?><table a="b"/>',
    'text/plain',
    'not_applicable',
    'done',
  ],
  ['HTML after a comment', '<!-- saved -->\n<!DOCTYPE html>Hello', 'text/html', 'not_applicable', 'done'],
  [
    'an SVG',
    `<?xml version="1.0"?><!DOCTYPE svg [<!ENTITY a "b">]>${svg()}`,
    'image/svg+xml',
    'done',
    'done',
  ],
  ['a PDF of plain ASCII', pdf('Hello'), 'application/pdf', 'not_applicable', 'done'],
  ['a zip', zip({ 'a.txt': ABUSE }), 'application/zip', 'not_applicable', 'done'],
  ['a gzip', gzipSync(ABUSE), 'application/gzip', 'not_applicable', 'done'],
  ['an icon', Buffer.from('000001000100', 'hex'), 'image/x-icon', 'unsupported_format', 'unsupported_format'],
])('%s is known by its bytes', async (_name, content, ...expected) => {
  const { mediaType, nsfw, text } = await inspector.analyse(content);
  expect([mediaType, outcome(nsfw), outcome(text)]).toEqual(expected);
});

test("the tests' own noise is never of a known type", async () => {
  const types = new Set();
  for (let round = 0; round < 50; round++)
    for (const bytes of [freshBytes(), ...[8, 10, 20, 32, 100].map((size) => randomBytes(size))])
      types.add((await inspector.inspect(bytes, { wanted: {} })).type);
  expect([...types]).toEqual(['unknown']);
});

test('a picture is analysed however far its pixels are from its start', async () => {
  const jpeg = await canvas().jpeg().toBuffer();
  const comment = Buffer.concat([Buffer.from('fffe7e7e', 'hex'), Buffer.alloc(0x7e7e - 2, 'a')]);
  const pictures = {
    'image/jpeg': Buffer.concat([jpeg.subarray(0, 2), comment, jpeg.subarray(2)]),
    'image/tiff': await canvas(300, 300).tiff({ compression: 'none' }).toBuffer(),
    'image/png': await canvas()
      .withIccProfile('p3')
      .withXmp(`<x>${'a'.repeat(40_000)}</x>`)
      .png()
      .toBuffer(),
  };
  for (const [mediaType, picture] of Object.entries(pictures))
    expect(await inspector.analyse(picture)).toMatchObject({ mediaType, nsfw: { status: 'done' } });
});

test('a document is read even when its zip starts with something else', async () => {
  const file = zip({ 'a.bin': Buffer.alloc(30_000, 'x'), 'word/document.xml': paragraph(ABUSE) });
  expect((await inspector.text(file)).toxic.labels).toContain('INSULT');
});

test('a picture is looked at, however many bytes it has', async () => {
  const raw = { width: 2400, height: 2400, channels: 3 };
  const picture = await sharp(randomBytes(2400 * 2400 * 3), { raw })
    .png({ compressionLevel: 0 })
    .toBuffer();
  expect(picture.length).toBeGreaterThan(15e6);
  expect(await inspector.image(picture)).toMatchObject({ status: 'done', framesAnalysed: 1 });
});

test('a document at the size limit is read, and one byte more is skipped', async () => {
  const document = docx(paragraph('Hello'));
  expect(outcome(await inspector.text(document, { sizeBytes: LIMITS.textBytes }))).toBe('done');
  expect(outcome(await inspector.text(document, { sizeBytes: LIMITS.textBytes + 1 }))).toBe('too_large');
});

test('an engine that is off skips, and the other still runs', async () => {
  const { nsfw, text } = await withInspector({ image: { engine: 'off' } }, (other) => other.analyse(svg()));
  expect([outcome(nsfw), outcome(text)]).toEqual(['engine_off', 'done']);
});

test('any bytes after any magic number get a type', async () => {
  const magic = fc.constantFrom(
    '',
    'PK\x03\x04',
    'II*\0',
    '\x89PNG\r\n\x1a\n',
    '\0\0\0\x18ftypmif1',
    'ID3',
    '<!--',
    '\xff\xfe',
  );
  await fc.assert(
    fc.asyncProperty(magic, fc.uint8Array({ maxLength: 300, size: 'max' }), async (start, rest) => {
      const { mediaType } = await inspector.inspect(Buffer.concat([Buffer.from(start, 'latin1'), rest]), {
        wanted: {},
      });
      expect(mediaType).toMatch(/^\w+\/\S/);
    }),
    { seed: 1, numRuns: 200 },
  );
});
