import { EICAR_SIGNATURE_NAME as EICAR } from '../../../core/definitions/eicar';
import { rtf } from '../../../inspect/formats/rtf';
import { dib, doc, join, packaged, u32 } from '../../support/binary-office';
import { canvas } from '../../support/content-samples';
import { eicar } from '../../support/eicar';
import { readWith } from '../../support/format-reader';
import { startInspector } from '../../support/inspector';

const inspector = startInspector();
afterAll(inspector.stop);

const r = String.raw;
const FONTS = r`{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset128 Mincho;}{\f2\fcharset238{\*\falt A}Arial CE;}}`;
const document = (body: string) => join(r`{\rtf1\ansi\ansicpg1251${FONTS}${body}}`);
const ole1 = (className: string, native: Buffer) =>
  join(
    u32(0x501, 2, className.length + 1),
    `${className}\0`,
    u32(0, 0, native.length),
    native,
    u32(0x501, 0),
  );
const object = (data: string) =>
  document(r`{\object\objemb{\*\objclass Package}{\*\objdata ${data}}{\result icon}}`);

test.each([
  ['runs and line breaks in the source do not cut a word', 'id{\\b i}\r\no\\i0 t', 'idiot'],
  ['paragraphs and cells end lines', r`a\par b\cell c\line d`, 'a\nb\nc\nd'],
  ['escapes and symbols', r`\{\\\}a\~b\_c\-d\tab e`, '{\\}a b-cd\te'],
  ["the document's code page", r`\'e4\'e0`, 'да'],
  ["a font's code page, with a plain second byte", r`{\f1 \'83e\'83\'58}{\f2 \'f8}\'e4`, 'テスřд'],
  [
    'Unicode without its fallback',
    "\\u8364?{\\uc2\\u-10179\\'3f\\'3f\\u-8704 ??}{\\uc0\\u233 x}\\u233\\'e9y",
    '€😀éxéy',
  ],
  ['text that is given twice', '{\\upr{ansi}{\\*\\ud{unicode}}}', 'unicode'],
  ['a link', r`id{\field{\*\fldinst HYPERLINK "url"}{\fldrslt io}}t`, 'idiot\nHYPERLINK "url"'],
  [
    'a footnote, a comment and a footer',
    r`{\footer foot}wo{\footnote note}r{\*\annotation comment}d`,
    'word\nfoot\n\nnote\n\ncomment',
  ],
  [
    'a text box, once',
    r`{\shp{\*\shpinst{\sp{\sn fillColor}{\sv 255}}{\shptxt box}}{\shprslt{\*\do{\dptxbxtext box}}}}`,
    'box',
  ],
  ['WordArt', r`{\shp{\*\shpinst{\sp{\sn gtextUNICODE}{\sv art}}}}`, 'art'],
  ['a tracked deletion', r`you {\deleted id}{\deleted\b iot}dear`, 'you dear\nidiot'],
  ['no styles, unknown groups or binary data', r`{\stylesheet{Normal;}}{\*\new words}{\pict\bin3 }}}}a`, 'a'],
])('reads %s', async (_name, body, expected) => {
  expect(await readWith(rtf, document(body))).toMatchObject({ text: `${expected}\n`, gaps: [], errors: [] });
});

test.each([
  ['as Word saves it', (text) => text],
  ['with a byte-order mark', (text) => `\xef\xbb\xbf\r\n${text}`],
  ['without its last brace', (text) => text.slice(0, -1)],
])('a card is found in a file %s', async (_name, save) => {
  const report = await inspector.inspect(join(save(document(r`4111 11{\b 11} 1111 1111`).toString())));
  expect(report).toMatchObject({
    type: 'rtf',
    mediaType: 'application/rtf',
    text: { gaps: [], findings: [{ name: 'CREDIT_DEBIT_NUMBER', path: [] }] },
  });
});

describe('a packaged file is a part', () => {
  const data = ole1('Package', packaged('a.com', eicar()));
  const hex = data.toString('hex');

  test.each([
    ['in lines of hex', hex.replace(/.{63}/g, '$&\r\n')],
    [
      'among words and groups',
      `${hex.slice(0, 99)}\\par {\\*\\junk abc}{${hex.slice(99, 120)}} z ${hex.slice(120).toUpperCase()}`,
    ],
    ['partly binary', `${hex.slice(0, 20)}\\bin${data.length - 10} ${data.toString('latin1', 10)}`],
  ])('%s', async (_name, written) => {
    expect(await inspector.findings(object(written))).toEqual([`${EICAR} in a.com`]);
  });
});

test('an embedded document is read', async () => {
  const file = object(ole1('Word.Document.8', doc('user@example.org')).toString('hex'));
  expect(await inspector.findings(file)).toEqual(['EMAIL in oleObject1.bin']);
});

test('pictures are parts, and a DIB becomes a BMP', async () => {
  const png = await canvas().png().toBuffer();
  const file = document(
    r`{\*\shppict{\pict{\*\picprop{\sp{\sn a}{\sv 1}}}\pngblip{\*\blipuid abcd}${png.toString('hex')}}}{\pict\dibitmap0 ${dib().toString('hex')}}`,
  );
  expect((await readWith(rtf, file)).parts).toEqual({
    'image1.png': png,
    'image2.bmp': join('BM', u32(14 + dib().length, 0, 54), dib()),
  });
});

test('data after the last brace is a part', async () => {
  expect(await inspector.findings(join(document('a'), '\r\n\0', eicar()))).toEqual([
    `${EICAR} in (data after the end)`,
  ]);
});

test('braces nest to any depth, and formatting to a limit', async () => {
  expect((await readWith(rtf, document(`${'{'.repeat(100_000)}deep`))).text).toBe('deep\n');
  expect((await inspector.text(document(r`{\f1`.repeat(10_001)))).gaps).toEqual([
    { reason: 'limit_exceeded', path: [] },
  ]);
});
