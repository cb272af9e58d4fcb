import { emf as emfFormat } from '../../../inspect/formats/metafile/emf';
import { wmf as wmfFormat } from '../../../inspect/formats/metafile/wmf';
import { dib, join, u16, u32, wide, zeros } from '../../support/binary-office';
import { canvas, pdf } from '../../support/content-samples';
import { readWith } from '../../support/format-reader';
import { startInspector } from '../../support/inspector';
import {
  emf,
  emfBitmap,
  emfPlus,
  emfRecord,
  emfText,
  wmf,
  wmfRecord,
  wmfText,
} from '../../support/metafiles';

const inspector = startInspector();
afterAll(inspector.stop);

const ADDRESS = 'user@example.org';

test.each([
  [
    'pieces that touch are one word',
    emfFormat,
    emf(emfText('id', 5), emfText('iot', 25), emfText('next', 70), emfText('line', 5, 30)),
    'idiot next\nline\n',
  ],
  ['an EMF+ string', emfFormat, emf(emfPlus(0x401c, 0, u32(0, 0, 4), zeros(16), wide('plus'))), 'plus\n'],
  [
    'both text records of a WMF',
    wmfFormat,
    wmf(wmfText('one'), wmfRecord(0x521, u16(3), 'two\0', u16(30, 5))),
    'one\ntwo\n',
  ],
  [
    "a font's character set",
    wmfFormat,
    wmf(wmfRecord(0x2fb, zeros(13), '\xcc', zeros(8)), wmfText('\xe4\xe0')),
    'да\n',
  ],
])('text: %s', async (_name, format, file, text) => {
  expect(await readWith(format, file)).toMatchObject({ text, gaps: [], errors: [] });
});

test.each([
  ['emf', emf(emfText(ADDRESS), emfBitmap(dib()))],
  [
    'emf',
    emf(emfText(ADDRESS), emfPlus(0x4008, 0x500, u32(0, 1, 64, 64, 192, 0x21808, 0), dib().subarray(40))),
  ],
  ['wmf', wmf(wmfText(ADDRESS), wmfRecord(0xf43, zeros(22), dib()))],
  ['wmf', join(u32(0x9ac6cdd7), zeros(18), wmf(wmfText(ADDRESS), wmfRecord(0xb41, zeros(20), dib())))],
])('the text and the bitmap of an %s reach the engines, with no gap', async (type, file) => {
  expect(await inspector.inspect(file)).toMatchObject({
    type,
    partsTotal: 1,
    nsfw: { status: 'done', framesAnalysed: 1, gaps: [] },
    text: { findings: [{ name: 'EMAIL', path: [] }], gaps: [] },
  });
});

test('a picture file in several EMF+ records is one part', async () => {
  const png = await canvas().png().toBuffer();
  const image = join(u32(0, 1, 0, 0, 0, 0, 1), png);
  const file = emf(
    [image.subarray(0, 100), image.subarray(100)].map((piece) =>
      emfPlus(0x4008, 0x8500, u32(image.length), piece),
    ),
  );
  expect((await readWith(emfFormat, file)).parts).toEqual({ 'image1.png': png });
});

test('the PDF that a Mac keeps in an EMF is a part', async () => {
  const content = pdf(ADDRESS);
  const file = emf(
    emfRecord(
      70,
      u32(44 + content.length),
      'GDIC',
      u32(0x40000004),
      zeros(16),
      u32(1, 0, 0, content.length, 44),
      content,
    ),
  );
  expect(await inspector.findings(file)).toEqual(['EMAIL in (file at byte 144)']);
});

test.each([
  ['text as glyph numbers', emf(emfText('\x44\x45', 5, 5, 0x10)), 'no_text_layer'],
  ['a record that is cut short', emf(emfText(ADDRESS)).subarray(0, -40), 'unreadable'],
  ['a PICT', join(zeros(522), '\0\x11\x02\xff\x0c\0', zeros(24)), 'unsupported_format'],
])('%s is a gap', async (_name, file, reason) => {
  const { virus, text } = await inspector.inspect(file);
  expect([virus.status, text.gaps]).toEqual(['done', [{ reason, path: [] }]]);
});
