import { deflateSync } from 'node:zlib';
import sharp from 'sharp';
import { drawn, pdfImage, scannedPage, typed, writePdf } from '../../tools/evaluate/pdf-writer';
import { drawPage, printed } from '../../tools/evaluate/printed-pictures';
import { canvas } from '../support/content-samples';
import { summary } from '../support/findings';
import { startInspector, withInspector } from '../support/inspector';

const ADDRESS = 'user@example.org';
const CARD_LINES = ['Please charge my card for this order:', '4111 1111 1111 1111', 'Thank you very much.'];
const CARD = '1 CREDIT_DEBIT_NUMBER';
const FOOTER = typed(['Scanned by the office copier, page 1 of 1'], { y: 20 });

const inspector = startInspector();
afterAll(() => inspector.stop());

const read = async (file, reader = inspector) => summary(await reader.text(file));
const onePage = (page, options = {}) => writePdf([{ content: typed(['An invoice']), ...page }], options);
const annotated = (annotation, options = {}) =>
  onePage({ entries: `/Annots[<</Type/Annot/Rect[50 50 350 150]${annotation}>>]` }, options);
const colour = (shade, side = 64) =>
  canvas(side, side, { r: shade, g: 90, b: 200 }).png().toBuffer().then(pdfImage);

let scan;
beforeAll(async () => {
  scan = await drawPage({ content: typed(CARD_LINES) }, 150);
});

/** The picture cut into tiles, which fill a box at the page's bottom left. */
async function tiled(picture, tileWidth, tileHeight) {
  const { width, height } = await sharp(picture).metadata();
  const page = { content: typed(['An invoice']), objects: {} };
  for (let top = 0; top < height; top += tileHeight) {
    for (let left = 0; left < width; left += tileWidth) {
      const size = { width: Math.min(tileWidth, width - left), height: Math.min(tileHeight, height - top) };
      const name = `T${left}x${top}`;
      page.objects[name] = await pdfImage(
        await sharp(picture)
          .extract({ left, top, ...size })
          .toBuffer(),
      );
      page.content += drawn(name, { x: left, y: height - top - size.height, ...size });
    }
  }
  return writePdf([page]);
}

describe('typed text', () => {
  const hex = Buffer.from(`中文 ${ADDRESS}`, 'utf16le').swap16().toString('hex');
  const descriptor =
    '/FontDescriptor<</Type/FontDescriptor/FontName/STSong-Light/Flags 6/FontBBox[0 -200 1000 900]>>';
  const fonts = `/Song<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>/DW 500${descriptor}>>]>>`;
  const stream = (data) => ({ entries: '', data });
  const datasets = `<xfa:datasets><xfa:data><form><mail>${ADDRESS}</mail><n>7</n></form></xfa:data></xfa:datasets>`;
  const settings = '<config><to>printer@example.org</to></config>';
  const field = `/Subtype/Widget/FT/Tx/T(mail)/V(${ADDRESS})`;

  test.each([
    ['on a page', onePage({ content: typed([`Write to ${ADDRESS}`]) })],
    [
      'in a font with a predefined CMap',
      onePage({ content: `BT /Song 12 Tf 50 700 Td <${hex}> Tj ET` }, { fonts }),
    ],
    ['in a comment', annotated(`/Subtype/Text/Contents(${ADDRESS})`)],
    ['in a comment with only rich text', annotated('/Subtype/Text/RC(<p>user@<b>example</b>.org</p>)')],
    ['in a link', annotated(`/Subtype/Link/A<</S/URI/URI(mailto:${ADDRESS})>>`)],
    [
      'in a link that shows it too',
      onePage({
        content: typed([ADDRESS]),
        entries: `/Annots[<</Subtype/Link/Rect[50 50 90 90]/A<</S/URI/URI(mailto:${ADDRESS})>>>>]`,
      }),
    ],
    ['in a field that no form lists', annotated(field)],
    [
      'in a field that inherits its value',
      onePage(
        { entries: '/Annots[4 0 R]' },
        {
          catalog: '/AcroForm<</Fields[3 0 R]>>',
          objects: [
            `<</FT/Tx/T(mail)/V(${ADDRESS})/Kids[4 0 R]>>`,
            '<</Subtype/Widget/Rect[0 0 9 9]/Parent 3 0 R>>',
          ],
        },
      ),
    ],
    [
      'in an XFA form',
      onePage(
        {},
        { catalog: '/AcroForm<</XFA 3 0 R>>', objects: [stream(`<xdp>${settings}${datasets}</xdp>`)] },
      ),
    ],
    [
      'in an XFA form in packets, and in the field that mirrors it',
      annotated(field, {
        catalog: '/AcroForm<</XFA[(config)3 0 R(datasets)4 0 R]>>',
        objects: [stream(settings), stream(datasets)],
      }),
    ],
  ])('an address %s is found once', async (_place, file) => {
    expect(await read(file)).toEqual(['1 EMAIL']);
  });

  test('a word that is hyphenated at the end of a line is whole, and a number keeps its hyphen', async () => {
    const lines = ['Write to user@exam-', 'ple.org about card 4111-1111-', '1111-1111 today'];
    expect(await read(onePage({ content: typed(lines) }))).toContain('1 EMAIL');
  });

  test('a blank page is no gap', async () => {
    expect(await inspector.text(writePdf([{ content: '' }]))).toMatchObject({ status: 'done', gaps: [] });
  });

  test('every page of a long document is read, though it is reopened on the way', async () => {
    const pages = Array.from({ length: 2500 }, (_, page) => ({
      content: typed([`user${page}@example.org`]),
    }));
    expect(await read(writePdf(pages))).toEqual(['2500 EMAIL']);
  });
});

describe('damage', () => {
  const whole = writePdf([{ content: typed([ADDRESS]) }, { content: typed(['Page two']) }]).toString(
    'latin1',
  );
  const bytes = (text) => Buffer.from(text, 'latin1');

  test.each([
    ['a wrong offset of its table', whole.replace(/startxref\n\d+/, 'startxref\n7'), ['1 EMAIL']],
    ['no table and no trailer', whole.slice(0, whole.indexOf('\nxref')), ['1 EMAIL', 'gap unreadable']],
    ['no list of its pages', whole.replace('/Pages 2 0 R', '/Pages 0 0 R'), ['1 EMAIL', 'gap unreadable']],
    ['a page that is missing', whole.replace(/ \d 0 R\]>>/, ' 0 0 R]>>'), ['1 EMAIL', 'gap unreadable']],
  ])('a PDF with %s is read as far as it goes', async (_damage, file, expected) => {
    expect([...new Set(await read(bytes(file)))]).toEqual(expected);
  });

  test('a header with nothing of a PDF behind it fails', async () => {
    expect(await inspector.text(bytes(`%PDF-1.7\n${'\xff\x00'.repeat(500)}`))).toMatchObject({
      status: 'failed',
      reason: 'unreadable',
    });
  });

  test('a page that takes too much memory is a gap, and the pages around it are read', async () => {
    const bomb = {
      entries: '/Subtype/Form/BBox[0 0 9 9]/Filter/FlateDecode',
      data: deflateSync(Buffer.alloc(400e6, ' ')),
    };
    const [before, after] = [{ content: typed([ADDRESS]) }, { content: typed(CARD_LINES) }];
    const file = writePdf([before, { content: drawn('Bomb'), objects: { Bomb: bomb } }, after]);
    expect(await read(file)).toEqual([CARD, '1 EMAIL', 'gap limit_exceeded']);
  });

  test('an image of too many pixels is a gap of both analyses, and the text is read', async () => {
    const entries = '/Subtype/Image/Width 20000/Height 20000/BitsPerComponent 1/ColorSpace/DeviceGray';
    const file = onePage({
      content: drawn('Huge') + typed([ADDRESS]),
      objects: { Huge: { entries, data: 'x' } },
    });
    const { nsfw, text } = await inspector.analyse(file);
    expect([summary(nsfw), summary(text)]).toEqual([
      ['gap limit_exceeded'],
      ['1 EMAIL', 'gap limit_exceeded'],
    ]);
  });
});

describe('text in pictures', () => {
  test('a scan is read, though it has a typed footer', async () => {
    expect(await read(writePdf([await scannedPage(scan, FOOTER)]))).toEqual([CARD]);
  });

  test('a turned page is read, and its text layer lies where its words do', async () => {
    const turned = async (over) => ({
      ...(await scannedPage(scan, over)),
      entries: '/Rotate 90/CropBox[20 300 595 842]',
    });
    expect(await read(writePdf([await turned('')]))).toEqual([CARD]);
    const layered = writePdf([await turned(typed(CARD_LINES, { isInvisible: true }))]);
    await withInspector({ text: { ocr: { pages: 0, languages: ['eng'] } } }, async (blind) => {
      expect(await read(layered, blind)).toEqual([CARD]);
    });
  });

  test.each([
    ['invisible', { isInvisible: true }],
    ['invisible and out of place', { isInvisible: true, x: 90, y: 400 }],
    ['visible', { y: 400 }],
  ])('a scan whose words are typed too, %s, counts them once', async (_kind, style) => {
    expect(await read(writePdf([await scannedPage(scan, typed(CARD_LINES, style))]))).toEqual([CARD]);
  });

  test('a line that the text layer lacks is read', async () => {
    const layer = typed(CARD_LINES.slice(0, 1), { isInvisible: true });
    expect(await read(writePdf([await scannedPage(scan, layer)]))).toEqual([CARD]);
  });

  test.each([
    ['tiny tiles', 24, 24],
    ['thin strips', 2000, 3],
  ])('a picture in %s is drawn whole, for both analyses', async (_pieces, width, height) => {
    const { nsfw, text } = await inspector.analyse(
      await tiled(await printed(CARD_LINES, { dpi: 120 }), width, height),
    );
    expect(nsfw).toMatchObject({ status: 'done', framesAnalysed: 1, gaps: [] });
    expect(summary(text)).toEqual([CARD]);
  });

  test('a picture is found in a form, a stamp and a pattern', async () => {
    const image = await pdfImage(await printed(CARD_LINES));
    const holder = (entries) => ({
      entries: `${entries}/BBox[0 0 300 100]/Resources<</XObject<</I 3 0 R>>>>`,
      data: drawn('I', { width: 300, height: 100 }),
    });
    const form = holder('/Subtype/Form');
    const pattern = holder('/PatternType 1/PaintType 1/TilingType 1/XStep 300/YStep 100');
    for (const file of [
      onePage(
        { content: drawn('F', { x: 90, y: 200, width: 1.5, height: 1.5 }), objects: { F: form } },
        { objects: [image] },
      ),
      annotated('/Subtype/Stamp/AP<</N 4 0 R>>', { objects: [image, form] }),
      onePage(
        { content: '/Pattern cs /P scn 0 0 300 100 re f', resources: '/Pattern<</P 4 0 R>>' },
        { objects: [image, pattern] },
      ),
    ]) {
      const { nsfw, text } = await inspector.analyse(file);
      expect([nsfw.framesAnalysed, ...summary(text)]).toEqual([1, CARD]);
    }
  });

  test('a long picture of which each page shows a part is read on each', async () => {
    const long = await drawPage(
      {
        size: { width: 595, height: 1684 },
        content: typed([`Write to ${ADDRESS}`], { y: 1600 }) + typed(CARD_LINES),
      },
      150,
    );
    const objects = { Long: await pdfImage(long) };
    const pages = [-842, 0].map((y) => ({ objects, content: drawn('Long', { y, height: 1684 }) }));
    expect(await read(writePdf(pages))).toEqual([CARD, '1 EMAIL']);
  });

  test('letters that are drawn as shapes are read', async () => {
    const { data, info } = await sharp(await printed(CARD_LINES, { dpi: 200 }))
      .greyscale()
      .raw()
      .toBuffer({ resolveWithObject: true });
    const dots = [...data.entries()].flatMap(([at, grey]) =>
      grey < 128 ? `${at % info.width} ${info.height - Math.floor(at / info.width)} 1 1 re` : [],
    );
    expect(await read(onePage({ content: `0.36 0 0 0.36 50 300 cm ${dots.join(' ')} f` }))).toEqual([CARD]);
  });

  test('the allowance goes to pages with new print only, and what is past it is a gap', async () => {
    const numbered = (page) =>
      printed([`Write to user${page}@example.org`, 'about the order']).then(pdfImage);
    const objects = { Logo: await numbered(9), Photo: await colour(40) };
    const box = { width: 300, height: 70 };
    const letter = { objects, content: drawn('Logo', box) + drawn('Photo', { x: 400, ...box }) + FOOTER };
    const scans = await Promise.all(
      [1, 2].map(async (page) => ({ objects: { S: await numbered(page) }, content: drawn('S', box) })),
    );
    const layered = await scannedPage(scan, typed(CARD_LINES, { isInvisible: true }));
    await withInspector({ text: { ocr: { pages: 2, languages: ['eng'] } } }, async (thrifty) => {
      expect(await read(writePdf([layered, letter, letter, letter, scans[0]]), thrifty)).toEqual([
        CARD,
        '2 EMAIL',
      ]);
      expect(await read(writePdf([letter, ...scans]), thrifty)).toEqual(['2 EMAIL', 'gap budget']);
    });
  });

  test('with OCR off a scan is a gap, with or without a footer, and a photo beside text is none', async () => {
    await withInspector({ text: { ocr: { pages: 0, languages: ['eng'] } } }, async (blind) => {
      for (const over of ['', FOOTER])
        expect(await read(writePdf([await scannedPage(scan, over)]), blind)).toEqual(['gap no_text_layer']);
      const illustrated = onePage({
        content: drawn('Photo') + typed([ADDRESS]),
        objects: { Photo: await colour(40) },
      });
      expect(await read(illustrated, blind)).toEqual(['1 EMAIL']);
    });
  });
});

describe('pictures', () => {
  test('each different picture is judged once, and icons are not', async () => {
    const objects = {
      A: await colour(10),
      B: await colour(120),
      Copy: await colour(10),
      Icon: await colour(250, 16),
    };
    const icons = Array.from({ length: 40 }, (_, row) =>
      drawn('Icon', { x: 20, y: 20 * row, width: 8, height: 8 }),
    );
    const photos = ['A', 'B', 'Copy'].map((name, at) =>
      drawn(name, { x: 100, y: 200 * at, width: 99, height: 99 }),
    );
    const page = { objects, content: [...icons, ...photos].join('') };
    expect(await inspector.image(writePdf([page, page]))).toMatchObject({
      status: 'done',
      framesAnalysed: 2,
      gaps: [],
    });
    expect(await inspector.image(writePdf([{ objects, content: icons.join('') }]))).toMatchObject({
      status: 'skipped',
      reason: 'not_applicable',
    });
  });

  test('a picture gets the score that it has as a file, however the page turns, shrinks or clips it', async () => {
    const picture = await sharp(await printed(['Sunny', 'beach'], { points: 60 }))
      .tint('#e0a080')
      .png()
      .toBuffer();
    const { confidence } = await inspector.image(picture);
    const upright = await pdfImage(picture);
    const turned = await pdfImage(await sharp(picture).rotate(90).toBuffer());
    const flipped = await pdfImage(await sharp(picture).flip().toBuffer());
    for (const [I, content] of [
      [upright, `300 300 20 20 re W n ${drawn('I', { x: 300, y: 300, width: 30, height: 30 })}`],
      [upright, `99 0 m 300 200 l 99 400 l 9 200 l W n ${drawn('I', { width: 400, height: 400 })}`],
      [turned, '0 200 -300 0 400 100 cm /I Do'],
      [flipped, drawn('I', { y: 300, width: 300, height: -200 })],
    ])
      expect((await inspector.image(onePage({ objects: { I }, content }))).confidence).toBe(confidence);
  });

  test('an image that cannot be decoded is a gap, and the next is judged', async () => {
    const entries =
      '/Subtype/Image/Width 99/Height 99/BitsPerComponent 8/ColorSpace/DeviceRGB/Filter/DCTDecode';
    const objects = { Bad: { entries, data: 'not a JPEG' }, Good: await colour(10) };
    const content =
      drawn('Bad', { width: 99, height: 99 }) + drawn('Good', { x: 200, width: 99, height: 99 });
    expect(await inspector.image(onePage({ objects, content }))).toMatchObject({
      framesAnalysed: 1,
      gaps: [{ reason: 'unreadable' }],
    });
  });
});
