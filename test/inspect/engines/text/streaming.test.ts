import fc from 'fast-check';
import { MB } from '../../../../core/contract/limits';
import { findPii } from '../../../../inspect/engines/text/pii';
import { TextPass } from '../../../../inspect/engines/text/text-pass';
import { readWebPage } from '../../../../inspect/formats/html/page-text';
import { readOfficeXml } from '../../../../inspect/formats/ooxml/xml-text';
import { ABUSE, docx, prose } from '../../../support/content-samples';
import { startInspector, withInspector } from '../../../support/inspector';

const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: 'max' }).map((chosen) => chosen.join(''));
const chunkSizes = (max) => fc.array(fc.integer({ min: 1, max }), { minLength: 1 });

function chunked(text, sizes) {
  const chunks = [];
  for (let at = 0; at < text.length; at += chunks.at(-1).length)
    chunks.push(text.slice(at, at + sizes[chunks.length % sizes.length]));
  return chunks;
}

function read(chunks) {
  const pass = new TextPass({ source: 0, firstPassage: 0, passagesWanted: 1000 });
  for (const chunk of chunks) pass.write(chunk);
  const { pii, ...reading } = pass.end();
  return { ...reading, pii: { ...pii, count: pii.counts.reduce((sum, { count }) => sum + count, 0) } };
}

const PIECES = [
  prose(700),
  ABUSE,
  ' jo@example.com ',
  ' 4111 1111 1111 1111, ',
  '😀'.repeat(300),
  '語'.repeat(400),
  'x'.repeat(900),
  '\r\n'.repeat(500),
  '7',
  '@',
  '\\',
  ' ',
];
const texts = joined(PIECES, 500);

test('how a text is chunked changes nothing', () => {
  fc.assert(
    fc.property(texts, chunkSizes(70_000), (text, sizes) => {
      expect(JSON.stringify(read(chunked(text, sizes)))).toBe(JSON.stringify(read([text])));
    }),
    { seed: 1, numRuns: 15 },
  );
});

test('passages cover the text exactly, hold every entity once, and each fits a toxicity segment', () => {
  fc.assert(
    fc.property(texts, (text) => {
      const { ranked, pii, characters } = read([text]);
      const passages = ranked.toxicity.sort((a, b) => a.index - b.index);
      expect(passages.map((passage) => passage.text).join('')).toBe(text);
      expect(characters).toBe([...text].length);
      expect(pii.count).toBe(findPii(text).length);
      for (const { lead, text: own } of passages) {
        expect(Buffer.byteLength((lead + own).replaceAll('\r\n', '\n'))).toBeLessThanOrEqual(1000);
        expect((lead + own).isWellFormed()).toBe(true);
      }
    }),
    { seed: 2, numRuns: 15 },
  );
});

test('entities across the ends of blocks are counted once', () => {
  for (let shift = 0; shift < 40; shift += 3)
    expect(read([' '.repeat(shift) + 'jo@example.com 4111 1111 1111 1111;'.repeat(4000)]).pii.count).toBe(
      8000,
    );
});

test('a document that holds over 100 MB of text is refused', async () => {
  const file = docx(`<w:t>${'a'.repeat(100 * MB + 1)}</w:t>`);
  const result = await withInspector({}, (inspector) => inspector.text(file));
  expect(result).toMatchObject({
    status: 'failed',
    reason: 'limit_exceeded',
    notes: [expect.stringContaining('100 MB')],
  });
});

const MARKUP = [
  '<',
  '>',
  '</',
  '/>',
  '<p>',
  '</p>',
  '<b>',
  '<w:t>',
  '</w:t>',
  '<c t="s"><v>',
  '<style>',
  '</style>',
  '<script>',
  '</script>',
  '<!--',
  '-->',
  '<![CDATA[',
  ']]>',
  '<?',
  '<a title=',
  '"',
  '&amp;',
  '&#x1F600;',
  '&eacute',
  '&',
  ' ',
  'word',
];

test.each([
  ['HTML', (chunks, out) => readWebPage(chunks, 'html', out)],
  ['SVG', (chunks, out) => readWebPage(chunks, 'xml', out)],
  ['Office XML', readOfficeXml],
])('any %s gives the same text however it is chunked', async (_name, reader) => {
  const textOf = async (chunks) => {
    const pieces = [];
    await reader(chunks, { write: (piece) => pieces.push(piece), search() {} });
    return pieces.join('');
  };
  await fc.assert(
    fc.asyncProperty(joined(MARKUP, 40), chunkSizes(9), async (markup, sizes) => {
      expect(await textOf(chunked(markup, sizes))).toBe(await textOf([markup]));
    }),
    { seed: 3, numRuns: 1000 },
  );
});

// At these sizes a quadratic parser needs hours, so finishing at all shows that none is.
describe('hostile input is read to its end', () => {
  const inspector = startInspector();
  afterAll(inspector.stop);
  const END = ' , jo@example.org';
  const repeated = (unit) => unit.repeat((2 * MB) / unit.length);

  test.each([
    ...[
      'a',
      '1',
      ' ',
      '\r',
      'a@',
      'a.',
      '1.',
      '01 ',
      '4111 ',
      'GB82 ',
      'abcd:',
      '+1',
      'phone ',
      'bsn 1',
      'bsn,"\n',
      'eyJ-',
      `-----BEGIN ${'PRIVATE'} KEY-----`,
      'f*',
      '\u0301',
    ].map((unit) => [JSON.stringify(unit), () => repeated(unit) + END]),
    ['nested elements', () => `<html>${repeated('<div>')}${repeated('</b>')}${END}`],
    ['one endless attribute', () => `<html><p title="${repeated('a&amp;')}">${END}`],
    ['endless attributes', () => `<html><p ${repeated('a ')}>${END}`],
    ['an unclosed comment', () => `<html><!--${repeated('<!- ')}${END}`],
    ['nested Office XML', () => docx(`${repeated('<w:p>')}<w:t>${END}</w:t>`)],
  ])('%s', async (_name, make) => {
    expect((await inspector.text(make())).pii.entities.at(-1)).toMatchObject({ type: 'EMAIL' });
  });

  test('any short pattern, repeated', async () => {
    const units = joined([...'a1@.:-+( \n\\é', 'tel', 'ssn', 'GB', '0', '4'], 6).filter(Boolean);
    await fc.assert(
      fc.asyncProperty(units, async (unit) => {
        const text = unit.repeat(MB / 2 / unit.length);
        expect(await inspector.text(text)).toMatchObject({ status: 'done', charactersRead: text.length });
      }),
      { seed: 4, numRuns: 25 },
    );
  });
});
