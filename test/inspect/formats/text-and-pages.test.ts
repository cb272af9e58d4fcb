import { encode } from 'iconv-lite';
import { canvas, prose, quoted } from '../../support/content-samples';
import { startInspector } from '../../support/inspector';

const inspector = startInspector();
afterAll(inspector.stop);

const found = (content) => inspector.findings(content, { wanted: { text: true } });

test.each([
  ['UTF-32LE', encode('\ufeffWrite to jo@example.com', 'utf-32le')],
  ['UTF-32BE', encode('\ufeffWrite to jo@example.com', 'utf-32be')],
  [
    'a chat log with formatting codes',
    '\x02jo\x02 \x0304says\x0f: write to jo@example.com about the order\n'.repeat(9),
  ],
  ['an export with field separators', 'Jo\x1fjo@example.com\x1fLondon\x1e'],
  ['a link target', '<p>Wri<a href="mailto:jo@example.com">te</a> to us'],
])('an address in %s is found', async (_name, content) => {
  expect(await found(content)).toEqual(['EMAIL']);
});

test.each([
  ['GET /join?mail=jo%40example.com&a=b', 'EMAIL', 'jo%40example.com'],
  ['/?to=Jo%20Lee%3Cjo.lee%2Bshop%40example.co.uk%3E', 'EMAIL', 'jo.lee%2Bshop%40example.co.uk'],
  ['My card is 4111.1111.1111.1111.', 'CREDIT_DEBIT_NUMBER', '4111.1111.1111.1111'],
  ['Amex 3782.822463.10005', 'CREDIT_DEBIT_NUMBER', '3782.822463.10005'],
])('%s holds one %s', async (text, ...entity) => {
  expect(quoted(text, (await inspector.text(text)).pii.entities)).toEqual([entity]);
});

test.each(['/img/logo%402x.png', 'Build 7.4111.1111.1111.1111'])(
  '%s holds no personal data',
  async (text) => {
    expect(await found(text)).toEqual([]);
  },
);

test('an address that links to itself counts once', async () => {
  expect((await inspector.text('<p><a href="mailto:jo@example.com">jo@example.com</a>')).pii.count).toBe(1);
});

test.each([
  ['an attribute', (url) => `<img src="${url}">`],
  ['a set of sources', (url) => `<img srcset="a.png 1x, ${url} 2x">`],
  ['a page that starts with words', (url) => `Look: <img src="${url}">`],
  [
    'flat OpenDocument',
    (url) => `<?xml version="1.0"?><office:binary-data>${url.split(',')[1]}</office:binary-data>`,
  ],
  ['a style', (url) => `<div style="background: url('${url}')">`],
  ['a long style sheet', (url) => `<style>/* ${prose(70_000)} */ p { background: url(${url}) }</style>`],
])('a data: picture in %s reaches the image engine', async (_name, page) => {
  const url = `data:image/png;base64,${(await canvas().png().toBuffer()).toString('base64').replaceAll('=', '%3D')}`;
  expect(await inspector.analyse(page(url))).toMatchObject({
    partsTotal: 1,
    nsfw: { status: 'done', framesAnalysed: 1 },
  });
});

test('pictures that are joined lie side by side, and use up no levels', async () => {
  const frames = Buffer.concat(Array(25).fill(await canvas().jpeg().toBuffer()));
  expect(await inspector.inspect(frames, { wanted: { virus: true } })).toMatchObject({
    partsTotal: 24,
    virus: { status: 'done', gaps: [] },
  });
});

test.each(['jpeg', 'png', 'gif', 'webp'])('text after the end of a %s is a part', async (format) => {
  const picture = await canvas().toFormat(format).toBuffer();
  expect(await inspector.inspect(picture, { wanted: {} })).toMatchObject({ type: format, partsTotal: 0 });
  expect(await found(Buffer.concat([picture, Buffer.from('jo@example.com')]))).toEqual([
    'EMAIL in (data after the end)',
  ]);
});

test.each([
  [
    'Latin-1 with a control character',
    Buffer.from('Gr\xfc\xdfe\x02 aus K\xf6ln, schreiben Sie an jo@example.com', 'latin1'),
  ],
  [
    'Shift JIS with one',
    Buffer.from(`\x02${'\x82\xb1\x82\xf1\x82\xc9\x82\xbf\x82\xcd'.repeat(3)} jo@example.com`, 'latin1'),
  ],
  [
    'Russian UTF-16 with no mark',
    Buffer.from('Здравствуйте, напишите нам на jo@example.com, пожалуйста', 'utf16le'),
  ],
])('%s is text', async (_name, bytes) => {
  expect(await found(bytes)).toEqual(['EMAIL']);
});
