import { inflateSync } from 'node:zlib';
import fc from 'fast-check';
import sharp from 'sharp';
import { pngChunks } from '../../../inspect/formats/pictures/apng';
import { zip } from '../../support/archives';
import { join, u16 } from '../../support/binary-office';
import { pdfOf, pdfStream, pdfWith } from '../../support/carriers';
import { animation, bmp, canvas, heic, pdf, svg } from '../../support/content-samples';
import { startInspector } from '../../support/inspector';
import { deck, membersIn, relationships, run, wordFile, workbook } from '../../support/office-packages';
import { macroProject, pdfWithEntries, program } from '../../support/trait-samples';

const inspector = startInspector();
afterAll(inspector.stop);

const copyOf = async (file) => (await inspector.build(await file, { safeCopy: true })).safeCopy;
const namesRemoved = ({ removed }) => [...new Set(removed.map(({ name }) => name))].sort();
const PLANTED = 'planted-7f3a';
const located = (orientation = 1) =>
  canvas(120, 90)
    .withMetadata({ orientation })
    .withExif({ IFD0: { Artist: PLANTED }, IFD3: { GPSLatitudeRef: 'N', GPSLatitude: '51/1 30/1 0/1' } })
    .jpeg()
    .toBuffer();

/** With every stream that Flate has packed. */
const unpackedPdf = (bytes) =>
  bytes
    .toString('latin1')
    .replace(/stream\n(x.*?)\nendstream/gs, (_all, data) => inflateSync(join(data)).toString('latin1'));

describe('a picture', () => {
  test('is upright, and has lost its metadata and what followed its end', async () => {
    const copy = await copyOf(join(await located(6), zip({ a: PLANTED })));
    expect(await sharp(copy.content).metadata()).toMatchObject({ format: 'jpeg', width: 90, height: 120 });
    expect([copy.content.includes(PLANTED), namesRemoved(copy)]).toEqual([false, ['metadata']]);
    expect(await inspector.traits(copy.content)).toEqual([]);
  });

  test('keeps its pixels per inch, or the lack of them', async () => {
    const densityOf = async (file) => (await sharp((await copyOf(file)).content).metadata()).density;
    const jfif = (jpeg) => join('\xff\xd8\xff\xe0\0\x10JFIF\0\x01\x02\x01\0\x96\0\x96\0\0', jpeg.subarray(2));
    expect(await densityOf(jfif(await canvas(40, 40).jpeg().toBuffer()))).toBe(150);
    expect(await densityOf(canvas(40, 40).withDensity(300).png().toBuffer())).toBe(300);
    expect(await densityOf(canvas(40, 40).png().toBuffer())).toBeUndefined();
  });

  test.each(['gif', 'webp', 'tiff'])('keeps the frames of a %s', async (format) => {
    const { content } = await copyOf(animation(format, 4));
    expect(await sharp(content).metadata()).toMatchObject({ format, pages: 4 });
  });

  test('keeps the frames of a PNG', async () => {
    const { content } = await copyOf(animation('apng', 4));
    expect([...pngChunks(content)].filter(([type]) => type === 'fcTL')).toHaveLength(4);
    expect(await inspector.image(content)).toEqual(await inspector.image(await animation('apng', 4)));
  });

  test.each([
    ['HEIC', heic(), 'jpeg'],
    ['BMP', bmp(), 'png'],
  ])('in %s becomes one that browsers show', async (_name, file, format) => {
    const image = sharp((await copyOf(file)).content);
    expect((await image.metadata()).format).toBe(format);
    expect((await image.stats()).channels[2].mean).toBeCloseTo(192, -1);
  });

  test('that is lossless stays so', async () => {
    const pixels = Buffer.from(Array.from({ length: 64 * 64 * 3 }, (_, at) => (at * 7919) % 251));
    const file = sharp(pixels, { raw: { width: 64, height: 64, channels: 3 } })
      .webp({ lossless: true })
      .toBuffer();
    expect(
      (
        await sharp((await copyOf(file)).content)
          .raw()
          .toBuffer()
      ).equals(pixels),
    ).toBe(true);
  });
});

describe('a drawing', () => {
  const drawn = async (body) =>
    (await copyOf(svg(body))).content.toString().replace(/^.*?#4080c0"\/>|<\/svg>$/gs, '');

  test.each([
    ['<script>a()</script><g onload="a()" id="b"/>', '<g id="b"/>'],
    ['<a href="javascript:a()"><set attributeName="href" to="javascript:a()"/></a>', '<a/>'],
    [
      '<a href="https://example.org/"><text>a &lt; b</text></a>',
      '<a href="https://example.org/"><text>a &lt; b</text></a>',
    ],
    ['<use href="http://guard.invalid/a#b"/><use href="#c"/>', '<use/><use href="#c"/>'],
    ['<g fill="url(#a)" filter="\\75rl(http://guard.invalid/)"/>', '<g fill="url(#a)" filter="none "/>'],
    ['<style>@<g/>import "http://guard.invalid/";a{b:image-set("c")}</style>', '<style> a{b:none }</style>'],
    [
      '<foreignObject><p xmlns="http://www.w3.org/1999/xhtml">a<iframe src="b"/></p></foreignObject>',
      '<foreignObject><p xmlns="http://www.w3.org/1999/xhtml">a</p></foreignObject>',
    ],
  ])('%s becomes %s', async (body, expected) => expect(await drawn(body)).toBe(expected));

  test('has its pictures cleaned first', async () => {
    const copy = await copyOf(
      svg(`<image href="data:image/jpeg;base64,${(await located()).toString('base64')}"/>`),
    );
    expect(copy.content.toString()).toContain('data:image/jpeg;base64,');
    expect(await inspector.traits(copy.content)).toEqual([]);
  });

  test('may take its namespace from an entity', async () => {
    const file =
      '<!DOCTYPE svg [<!ENTITY ns "http://www.w3.org/2000/svg">]><svg xmlns="&ns;"><path d="M0 0"/></svg>';
    expect((await copyOf(file)).content.toString()).toContain(
      '<svg xmlns="http://www.w3.org/2000/svg"><path d="M0 0"/>',
    );
  });
});

describe('a PDF', () => {
  const annotated = (entries) => pdf('Kept words', `<</Type/Annot/Rect[0 0 9 9]${entries}>>`);

  test('keeps its text, its links and its fields', async () => {
    const link = '<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI(https://example.org/)>>>>';
    const field = '<</Subtype/Widget/FT/Tx/T(name)/V(Typed)/Rect[0 9 9 19]/AA<</K<</S/JavaScript/JS(a)>>>>>>';
    const copy = unpackedPdf((await copyOf(pdf('Kept words', link + field))).content);
    for (const kept of ['(Kept words)', '(https://example.org/)', '(Typed)']) expect(copy).toContain(kept);
    expect(copy).not.toContain('JavaScript');
  });

  test("loses a signature's stamp with the signature", async () => {
    const copy = await copyOf(annotated(`/Subtype/Widget/FT/Sig/V<</Name(${PLANTED})>>`));
    expect([namesRemoved(copy), /Widget|planted/.test(copy.content)]).toEqual([['signature'], false]);
  });

  test('says that an attachment went, even a picture', async () => {
    const file = pdfWith({ 'a.png': await canvas().png().toBuffer() });
    expect(namesRemoved(await copyOf(file))).toEqual(['embedded_file']);
  });

  test('has its photos cleaned', async () => {
    const image = pdfStream(
      await located(),
      '/Subtype/Image/Width 120/Height 90/ColorSpace/DeviceRGB/BitsPerComponent 8',
    );
    const file = pdfOf([
      '<</Type/Catalog/Pages 2 0 R>>',
      '<</Type/Pages/Kids[3 0 R]/Count 1>>',
      '<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Resources<</XObject<</I 4 0 R>>>>>>',
      image.replace(/\/Filter\s*\/FlateDecode/, '/Filter[/FlateDecode/DCTDecode]'),
    ]);
    expect(await inspector.traits(file)).toEqual(['location']);
    const { content } = await copyOf(file);
    expect([content.includes('/DCTDecode'), await inspector.traits(content)]).toEqual([true, []]);
  });
});

describe('an Office file', () => {
  const bodyOf = async (file, member = 'word/document.xml') =>
    membersIn((await copyOf(file)).content)[member];
  const mark = (kind) => `<w:r><w:fldChar w:fldCharType="${kind}"/></w:r>`;
  const field = (...pieces) =>
    `<w:p>${mark('begin')}${pieces.map((piece) => `<w:r><w:instrText>${piece}</w:instrText></w:r>`).join('')}${mark('separate')}${run('Result')}${mark('end')}</w:p>`;

  test('loses its macros and properties, and has its pictures cleaned first', async () => {
    const copy = await copyOf(
      wordFile(`<w:p>${run('Kept')}<a:blip r:embed="r2"/></w:p>`, {
        links: [
          ['vbaProject', 'vbaProject.bin'],
          ['image', 'media/image1.jpeg'],
        ],
        members: { 'word/vbaProject.bin': macroProject(), 'word/media/image1.jpeg': await located(6) },
      }),
    );
    const members = membersIn(copy.content);
    expect(
      Object.keys(members)
        .filter((name) => !name.endsWith('.rels'))
        .sort(),
    ).toEqual(['[Content_Types].xml', 'word/document.xml', 'word/media/image1.jpeg', 'word/styles.xml']);
    // The document says which way is up.
    expect(await sharp(join(members['word/media/image1.jpeg'])).metadata()).toMatchObject({
      width: 120,
      orientation: 6,
    });
    expect(await inspector.inspect(copy.content, { wanted: {} })).toMatchObject({ type: 'docx', traits: [] });
  });

  test.each([
    [['DD', 'EAUTO cmd'], false],
    [['INCLUDETEXT "http://guard.invalid/"'], false],
    [['HYPERLINK "file://host/a"'], false],
    [['HYPERLINK "https://example.org/" \\o "A tip"'], true],
    [['PA', 'GE'], true],
  ])('the field %j is kept: %s, and its result always', async (pieces, isKept) => {
    const body = await bodyOf(wordFile(field(...pieces)));
    expect([/instrText/.test(body), /fldChar/.test(body), body.includes('Result')]).toEqual([
      isKept,
      isKept,
      true,
    ]);
  });

  test('keeps the words of a link that goes', async () => {
    const body = `<w:hyperlink r:id="r1">${run('a')}</w:hyperlink><w:hyperlink r:id="r2"/>`;
    const links = ['file://host/a', 'https://example.org/'].map((target) => ['hyperlink', target]);
    expect(await bodyOf(wordFile(body, { links }))).toMatch(
      /<w:hyperlink><w:r>.*>a<.*<w:hyperlink r:id="r2"\/>/,
    );
  });

  test.each([
    ["cmd|'/c calc'!A0", false],
    ['WEBSERVICE("http://guard.invalid/")', false],
    ['[1]Sheet1!A1', false],
    ['HYPERLINK(A2)', false],
    ['SUM(Table1[Price])&amp;"[1]"', true],
  ])('the formula %s is kept: %s, and its value always', async (formula, isKept) => {
    const sheet = await bodyOf(workbook(`<c><f>${formula}</f><v>7</v></c>`), 'xl/sheet1.xml');
    expect([sheet.includes('<f>'), sheet.includes('<v>7</v>')]).toEqual([isKept, true]);
  });

  test("puts an object's picture in its place on a slide", async () => {
    const picture = '<p:pic><a:blip r:embed="r2"/></p:pic>';
    const object = `<mc:AlternateContent><mc:Choice><p:oleObj r:id="r1"/></mc:Choice><mc:Fallback><p:oleObj r:id="r1"><p:embed/>${picture}</p:oleObj></mc:Fallback></mc:AlternateContent>`;
    const file = deck(
      `<p:graphicFrame><p:xfrm/><a:graphic><a:graphicData uri="a/ole">${object}</a:graphicData></a:graphic></p:graphicFrame>`,
      [
        ['oleObject', 'embeddings/a.bin'],
        ['image', 'media/a.png'],
      ],
      { 'ppt/embeddings/a.bin': program(), 'ppt/media/a.png': await canvas().png().toBuffer() },
    );
    expect(await bodyOf(file, 'ppt/slide1.xml')).toBe(`<p:sld><p:spTree>${picture}</p:spTree></p:sld>`);
  });
});

test.each([
  ['a zip', () => zip({ a: 'b' }), 'unsupported_format'],
  ['a text', () => 'Words', 'unsupported_format'],
  ['a portfolio', () => pdfWithEntries('/Collection<<>>'), 'unsupported_format'],
  ['a form that is drawn from XML', () => pdfWithEntries('/NeedsRendering true'), 'unsupported_format'],
  ['a document whose text is in another file', () => wordFile('<w:altChunk/>'), 'unsupported_format'],
  [
    'a document that breaks off',
    () => wordFile('', { members: { 'word/styles.xml': '<styles><a>' } }),
    'unreadable',
  ],
  [
    'a document with a picture that is not read',
    () => wordFile('', { links: [['image', 'a.png']], members: { 'word/a.png': program() } }),
    'unsupported_format',
  ],
  ['half a picture', async () => (await canvas(900, 900).png().toBuffer()).subarray(0, 999), 'unreadable'],
  ['a picture of too many pixels', () => bmp(20_000, 20_000), 'limit_exceeded'],
])('%s is refused', async (_kind, make, reason) => expect(await copyOf(make())).toEqual({ reason }));

test('nothing that is planted is left in a copy', async () => {
  const jpeg = await canvas().jpeg().toBuffer();
  const segment = (marker) => (bytes) =>
    join(
      bytes.subarray(0, 2),
      Buffer.from([0xff, marker]),
      u16(PLANTED.length + 2).reverse(),
      PLANTED,
      bytes.subarray(2),
    );
  const action = (kind) => `<</S/${kind}/JS(${PLANTED})/F(${PLANTED})/URI(javascript:${PLANTED})>>`;
  const actions = fc.constantFrom('JavaScript', 'Launch', 'URI', 'GoToR', 'SubmitForm', 'Novel').map(action);
  const files = fc.oneof(
    fc.array(fc.constantFrom(0xe1, 0xe2, 0xe9, 0xed, 0xfe)).map((markers) =>
      join(
        markers.reduce((bytes, marker) => segment(marker)(bytes), jpeg),
        PLANTED,
      ),
    ),
    fc
      .subarray([
        `<script>${PLANTED}</script>`,
        `<!--${PLANTED}-->`,
        `<?x ${PLANTED}?>`,
        `<g onclick="${PLANTED}" data-a="${PLANTED}">${PLANTED}</g>`,
        `<metadata>${PLANTED}</metadata>`,
        `<style>/*${PLANTED}*/a{b:url(${PLANTED})}</style>`,
        `<image href="http://guard.invalid/${PLANTED}"/>`,
        `<x:a xmlns:x="b">${PLANTED}</x:a>`,
      ])
      .map((pieces) => svg(pieces.join(''))),
    fc
      .tuple(fc.constantFrom('/OpenAction', '/AA<</WC', '/Own', '/Names<</JavaScript'), actions)
      .map(([entry, value]) =>
        pdfWithEntries(
          `${entry}${value}${entry.includes('<<') ? '>>' : ''}/Metadata 4 0 R`,
          pdfStream(PLANTED),
          `(${PLANTED})`,
        ),
      ),
    actions.map((value) =>
      pdf(
        'Words',
        `<</Subtype/Link/Rect[0 0 9 9]/A<</S/GoTo/D[3 0 R/Fit]/Next${value}>>/AA<</E${value}>>>><</Subtype/Link/A${value}>>`,
      ),
    ),
    fc.constantFrom('vbaProject', 'oleObject', 'package', 'control', 'customXml', 'novel').map((type) =>
      wordFile(
        `<!--${PLANTED}--><w:p w:author="${PLANTED}">${PLANTED}<w:a r:id="r1" w:b="${PLANTED}"/></w:p>`,
        {
          links: [
            [type, 'a.bin'],
            ['attachedTemplate', `http://guard.invalid/${PLANTED}`],
          ],
          members: { 'word/a.bin': PLANTED, 'word/unlinked.xml': `<a>${PLANTED}</a>` },
        },
      ),
    ),
  );
  const hasNothingLeft = async (file) => {
    const { content } = await copyOf(file);
    const start = content.toString('latin1', 0, 2);
    const unpacked =
      start === 'PK'
        ? JSON.stringify(membersIn(content))
        : start === '%P'
          ? unpackedPdf(content)
          : `${content}`;
    expect([unpacked.includes(PLANTED), await inspector.traits(content)]).toEqual([false, []]);
  };
  await fc.assert(fc.asyncProperty(files, hasNothingLeft), { seed: 27, numRuns: 80 });
});

test('of its properties, a document keeps only the version of Office that wrote it', async () => {
  const properties = `<Application>Microsoft Office Word ${PLANTED}</Application><Company>${PLANTED}</Company><AppVersion>12.0000</AppVersion>`;
  const members = {
    '_rels/.rels': relationships(
      ['officeDocument', 'word/document.xml'],
      ['extended-properties', 'docProps/app.xml'],
    ),
    'docProps/app.xml': `<Properties>${properties}</Properties>`,
  };
  expect(membersIn((await copyOf(wordFile('<w:p/>', { members }))).content)['docProps/app.xml']).toBe(
    '<Properties><Application>Microsoft Office Word</Application><AppVersion>12.0000</AppVersion></Properties>',
  );
});
