import { doc as docFormat } from '../../../inspect/formats/doc';
import { ppt as pptFormat } from '../../../inspect/formats/ppt';
import { xls as xlsFormat } from '../../../inspect/formats/xls';
import {
  biff,
  biffString,
  blip,
  CELL,
  compound,
  container,
  dib,
  doc,
  docStreams,
  double,
  hyperlink,
  join,
  ppt,
  record,
  shapeProperty,
  sheetRecord,
  sheetString,
  slideText,
  u16,
  u32,
  wide,
  xls,
  xlsb,
  zeros,
} from '../../support/binary-office';
import { canvas } from '../../support/content-samples';
import { readWith } from '../../support/format-reader';
import { startInspector } from '../../support/inspector';
import { emf, emfText } from '../../support/metafiles';

const inspector = startInspector();
afterAll(inspector.stop);

const CARD = '4111 1111 1111 1111';
const ADDRESS = 'user@example.org';
const CONTINUE = 0x3c;

describe('DOC', () => {
  const textOf = async (pieces, options = {}) =>
    (await readWith(docFormat, compound(docStreams(pieces, options)))).text;

  test.each([
    ['pieces of both widths are one word', [{ narrow: 'caf\xe9\x92' }, 'ся\r'], 'café’ся\n'],
    ['a tab parts cells, and breaks end lines', ['a\x07b\x0bc\rd'], 'a\tb\nc\nd\n'],
    ['an optional hyphen is nothing, and a fixed one a hyphen', ['id\x1fiot 1\x1e2'], 'idiot 1-2\n'],
    ['a field does not cut a word', ['id\x13HYPERLINK "x"\x14io\x15t\r'], 'idiot\nHYPERLINK "x"\n'],
    ['fields nest', ['a\x13IF \x13REF\x14b\x15 c\x14d\x15e'], 'ade\nIF REF\nb\n c\n'],
    ['a field that never ends hides nothing', ['\x13a\rb'], 'a\nb\n'],
    [
      'a tracked deletion does not run into its replacement',
      ['you ', { deleted: 'idiot' }, 'dear'],
      'you dear\nidiot\n',
    ],
  ])('%s', async (_name, pieces, expected) => {
    expect(await textOf(pieces)).toBe(expected);
  });

  test("WordArt, a picture's description and a shape's link are read", async () => {
    const drawings = join(
      shapeProperty(0xc0, wide('art\0')),
      shapeProperty(0x381, wide('alt\0')),
      shapeProperty(0x382, hyperlink('url')),
    );
    expect(await textOf(['body'], { drawings })).toBe('body\nart\nalt\nurl\n');
  });

  test('the choices of a drop-down list are read', async () => {
    const list = join(
      u32(0),
      u16(0x44),
      zeros(62),
      u32(-1),
      u16(2, 0, 0),
      zeros(4 + 2 + 20),
      u16(-1, 2, 0, 3),
      wide('yes'),
      u16(2),
      wide('no'),
    );
    expect((await readWith(docFormat, doc('body', { Data: list }))).text).toBe('body\nyes\nno\n');
  });
});

describe('XLS', () => {
  const textOf = async (...records) => (await readWith(xlsFormat, xls(records))).text;

  test.each([
    ['a long number', biff(0x203, CELL, double(4111111111111111)), '4111111111111111'],
    ['a fraction', biff(0x203, CELL, double(0.1 + 0.2)), '0.3'],
    [
      'packed numbers',
      biff(0xbd, u32(0), u16(0), u32(-7 * 4 + 2), u16(0), u32(1234 * 4 + 3), u16(0), u32(0x3ff80000), u16(2)),
      '-7\t12.34\t1.5',
    ],
    ["a formula's number", biff(0x06, CELL, double(42), zeros(8)), '42'],
    [
      "a formula's link and text",
      [biff(0x06, CELL, zeros(6), u16(-1), zeros(8), '\x17\x03\0url'), biff(0x207, biffString('label'))],
      'url\nlabel',
    ],
    ["a sheet's name", biff(0x85, zeros(6), '\x04\0Name'), 'Name'],
    ['a page header', biff(0x14, biffString('&L&"Arial,Bold"&12id&Biot&RR&&D')), 'idiot\nR&D'],
    ['the footer of the first page', biff(0x89c, zeros(38), biffString('first')), 'first'],
    [
      'a comment or text box',
      [
        biff(0x1b6, zeros(10), u16(4), zeros(6)),
        biff(CONTINUE, '\0no'),
        biff(CONTINUE, '\x01', wide('те')),
        biff(CONTINUE, zeros(16)),
      ],
      'noте',
    ],
    [
      'a pronunciation',
      biff(0xfc, u32(1, 1), u16(1), '\x05', u32(18), wide('車'), u16(1, 14, 0, 0, 0, 2, 2), wide('シャ')),
      '車\nシャ',
    ],
    ['a link', biff(0x1b8, zeros(8), hyperlink('mailto:a')), 'mailto:a'],
    ['WordArt', biff(0xec, shapeProperty(0xc0, wide('art\0'))), 'art'],
  ])('%s is read', async (_name, records, expected) => {
    expect(await textOf(records)).toBe(`${expected}\n`);
  });

  test('shared strings go on across records, in either width, past their formatting', async () => {
    const table = [
      biff(0xfc, u32(3, 3), u16(6), '\x0c', u16(1), u32(3), 'abc'),
      biff(CONTINUE, '\x01', wide('где'), 'ru'),
      biff(CONTINUE, 'nspho', u16(1), '\0x'),
      biff(CONTINUE, biffString('y')),
    ];
    expect(await textOf(table)).toBe('abcгде\nx\ny\n');
  });

  test('Excel 95 is read in its code page', async () => {
    const Book = join(
      biff(0x809, u16(0x500, 5, 0, 0)),
      biff(0x42, u16(1251)),
      biff(0x204, CELL, u16(2), '\xe4\xe0'),
      biff(0x0a),
    );
    expect(await readWith(xlsFormat, compound({ Book }))).toMatchObject({ text: 'да\n', gaps: [] });
  });

  test('a damaged record is a gap, and the rest is read', async () => {
    const file = xls([biff(0x204, CELL, u16(99), '\0cut'), biff(0x204, CELL, biffString('next'))]);
    expect(await readWith(xlsFormat, file)).toMatchObject({ text: 'next\n', gaps: ['unreadable'] });
  });
});

describe('PPT', () => {
  test('slides, notes, footers and comments are read', async () => {
    const comment = container(
      0x138a,
      record(0xfba, wide('___PPT10')),
      record(0x138b, container(0x2ee0, record(0xfba, wide('comment')))),
    );
    const file = ppt([
      slideText('title\rline'),
      container(0x3f0, record(0xfa8, 'not\xe9')),
      record(0xfba, wide('footer')),
      comment,
    ]);
    expect((await readWith(pptFormat, file)).text).toBe('title\nline\nnoté\nfooter\ncomment\n');
  });

  test('a link that is stored as its own name is read once', async () => {
    const link = container(0xfd7, record(0xfba, wide('url')), record(0xfba, wide('url'), 0x10));
    expect((await readWith(pptFormat, ppt(link))).text).toBe('url\n');
  });

  test('a slide that only the directory leads to is read', async () => {
    const hiding = record(0x9999, slideText('hidden'));
    const directory = record(0x1772, u32((1 << 20) + 1, 8));
    const edit = record(0xff5, [zeros(12), u32(hiding.length), zeros(12)]);
    const file = ppt([hiding, directory, edit], {
      'Current User': record(0xff6, u32(20, 0, hiding.length + directory.length)),
    });
    expect(await readWith(pptFormat, file)).toMatchObject({ text: 'hidden\n', errors: [] });
  });
});

describe('XLSB', () => {
  const sheet = (...records) => ({ 'xl/worksheets/sheet1.bin': join(records) });

  test.each([
    ['a number', sheet(sheetRecord(5, zeros(8), double(4111111111111111)))],
    [
      'a cell past the first chunk',
      sheet(sheetRecord(1000, zeros(65_520)), sheetRecord(6, zeros(8), sheetString(CARD))),
    ],
    ['a shared string', { 'xl/sharedStrings.bin': sheetRecord(19, '\0', sheetString(CARD)) }],
    ['a comment', { 'xl/comments1.bin': sheetRecord(637, '\0', sheetString(CARD)) }],
    ['a footer', sheet(sheetRecord(479, u16(0), u32(-1), sheetString(`&C${CARD}`), u32(-1, -1, -1, -1)))],
    ['a text box', { 'xl/drawings/drawing1.xml': `<xdr:wsDr><a:p><a:t>${CARD}</a:t></a:p></xdr:wsDr>` }],
  ])('a card in %s is found', async (_name, members) => {
    const report = await inspector.analyse(xlsb(members));
    expect(report).toMatchObject({
      type: 'xlsb',
      partsTotal: 0,
      text: { gaps: [], findings: [{ name: 'CREDIT_DEBIT_NUMBER', path: [] }] },
    });
  });

  test('a record that is cut short is a gap', async () => {
    const file = xlsb(sheet(sheetRecord(6, zeros(8), sheetString(CARD)).subarray(0, -1)));
    expect((await inspector.text(file)).gaps).toEqual([{ reason: 'unreadable', path: [] }]);
  });
});

describe.each([
  ['DOC', docFormat, (blips) => doc('Hello', { Data: join(zeros(68), blips) })],
  [
    'XLS',
    xlsFormat,
    (blips) =>
      xls([
        biff(0xeb, blips.subarray(0, 99)),
        biff(0xeb, blips.subarray(99, 200)),
        ...[0, 1].map((half) => biff(CONTINUE, blips.subarray(200 + 8000 * half, 8200 + 8000 * half))),
      ]),
  ],
  ['PPT', pptFormat, (blips) => ppt(slideText('Hello'), { Pictures: blips })],
])('the pictures of a %s', (_name, format, holding) => {
  test('are parts, exact to the byte', async () => {
    const [png, jpeg] = [await canvas().png().toBuffer(), await canvas().jpeg().toBuffer()];
    const { parts } = await readWith(format, holding(join(blip.png(png), blip.jpeg(jpeg))));
    expect(parts).toEqual({ 'image1.png': png, 'image2.jpg': jpeg });
  });

  test('reach the engines, bitmaps and metafiles too', async () => {
    const { nsfw, text } = await inspector.analyse(
      holding(join(blip.dib(dib()), blip.emf(emf(emfText(ADDRESS))))),
    );
    expect(nsfw).toMatchObject({ status: 'done', framesAnalysed: 1, gaps: [] });
    expect(text.findings).toMatchObject([{ name: 'EMAIL', path: ['image2.emf'] }]);
  });
});

test.each([
  ['Word 6', 'doc', compound(docStreams([CARD], { version: 101 }))],
  ['Word 2', 'doc', join('\xdb\xa5\x2d\0', zeros(400), CARD)],
  ['Excel 4', 'xls', join(biff(0x409, u16(0, 0x10, 0)), zeros(40))],
  ['PowerPoint 95', 'ppt', ppt(slideText(CARD), { Header: 'Microsoft (R) PowerPoint' })],
])('%s is a gap', async (_name, type, file) => {
  const gaps = [{ reason: 'unsupported_format', path: [] }];
  expect(await inspector.inspect(file)).toMatchObject({
    type,
    virus: { status: 'done' },
    nsfw: { gaps },
    text: { gaps },
  });
});
