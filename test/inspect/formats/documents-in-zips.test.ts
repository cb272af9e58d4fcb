import { zip } from '../../support/archives';
import { eml } from '../../support/carriers';
import { docx, paragraph, xlsx } from '../../support/content-samples';
import { startInspector } from '../../support/inspector';

const inspector = startInspector();
afterAll(inspector.stop);

const CARD = '4111111111111111';
const found = (content) => inspector.findings(content, { wanted: { text: true } });
const concat = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

describe('Office Open XML', () => {
  const link = (target) =>
    `<Relationships><Relationship Target="${target}" TargetMode="External"/></Relationships>`;
  const layout = (shape) =>
    `<p:sldLayout><p:sp>${shape}<a:p><a:r><a:t>${CARD}</a:t></a:r></a:p></p:sp></p:sldLayout>`;
  const slides = (members) => zip({ 'ppt/presentation.xml': '<p:presentation/>', ...members });

  test.each([
    [
      'a link target',
      docx('', { 'word/_rels/document.xml.rels': link(`https://example.com/?n=${CARD}`) }),
      '',
    ],
    ["a picture's description", docx(`<wp:docPr descr="${CARD}"/>`), ''],
    ['a cell that is stored with an exponent', xlsx([], '<c><v>4.111111111111111E+15</v></c>'), ''],
    [
      "a sheet's footer",
      xlsx([], `<oddFooter>&amp;C&amp;"Arial"&amp;12 ${CARD}&amp;R&amp;P</oddFooter>`),
      '',
    ],
    ["a slide's layout", slides({ 'ppt/slideLayouts/slideLayout1.xml': layout('') }), ''],
    ['a document with bytes after its end', concat(docx(paragraph(CARD)), '<html>An error page'), ''],
    ['a document after a line feed', concat('\n', docx(paragraph(CARD))), ' in (file at byte 1)'],
    [
      'foreign XML',
      docx('', { 'docProps/a.xml': `<x:a xmlns:x="urn:x">${CARD}</x:a>` }),
      ' in docProps/a.xml',
    ],
    ['an HTML altChunk', docx('', { 'word/chunk.xml': `<html><p>${CARD}</p></html>` }), ' in word/chunk.xml'],
    ['an MHTML altChunk', docx('', { 'word/a.mht': eml({}, { body: CARD }) }), ' in word/a.mht › body.txt'],
    [
      'an embedded workbook',
      docx('', { 'word/embeddings/a.xlsx': xlsx([CARD]) }),
      ' in word/embeddings/a.xlsx',
    ],
  ])('a card in %s is found once', async (_name, document, place) => {
    expect(await found(document)).toEqual([`CREDIT_DEBIT_NUMBER${place}`]);
  });

  test("the prompt in a layout's placeholder is searched, and is no text", async () => {
    const deck = slides({ 'ppt/slideLayouts/slideLayout1.xml': layout('<p:ph type="title"/>') });
    const [plain, prompted] = [await inspector.text(slides({})), await inspector.text(deck)];
    expect(prompted).toMatchObject({
      charactersRead: plain.charactersRead,
      piiCounts: { CREDIT_DEBIT_NUMBER: 1 },
    });
  });

  test.each([
    ['docm', 'application/vnd.ms-word.document.macroEnabled'],
    ['dotm', 'application/vnd.ms-word.template.macroEnabledTemplate'],
    ['ppsx', 'application/vnd.openxmlformats-officedocument.presentationml.slideshow'],
  ])('a %s is told by its content types', async (type, contentType) => {
    const document = zip({
      a: 'x',
      '[Content_Types].xml': `<Types><Override ContentType="${contentType}.main+xml"/></Types>`,
    });
    expect(await inspector.inspect(document, { wanted: {} })).toMatchObject({ type });
  });
});

describe('OpenDocument', () => {
  const document = (kind, content, members = {}) =>
    zip({
      mimetype: `application/vnd.oasis.opendocument.${kind}`,
      'content.xml': `<office:document-content>${content}</office:document-content>`,
      ...members,
    });
  const cell = (shown) =>
    `<table:table-cell office:value="4.111111111111111E+15"><text:p>${shown}</text:p></table:table-cell>`;

  test.each([
    ['odt', 'runs', document('text', '<text:p>4111<text:s/>11<text:span>11</text:span> 1111 1111</text:p>')],
    [
      'odt',
      'a note',
      document(
        'text',
        `<text:p>See<text:note><text:note-citation>1</text:note-citation><text:p>${CARD}</text:p></text:note>1</text:p>`,
      ),
    ],
    [
      'odt',
      'a footer',
      document('text', '', { 'styles.xml': `<style:footer><text:p>${CARD}</text:p></style:footer>` }),
    ],
    ['odt', 'a link', document('text', `<text:p><text:a xlink:href="tel:${CARD}">here</text:a></text:p>`)],
    ['ods', 'a cell that shows it rounded', document('spreadsheet', cell('4.11E+15'))],
    ['ods', 'a cell that shows it whole', document('spreadsheet', cell(CARD))],
    [
      'odp',
      'an embedded chart',
      document('presentation', '', { 'Object 1/content.xml': `<text:p>${CARD}</text:p>` }),
    ],
  ])('a card in an %s, in %s, is found once', async (type, _name, file) => {
    expect(await inspector.analyse(file)).toMatchObject({
      type,
      partsTotal: 0,
      text: { piiCounts: { CREDIT_DEBIT_NUMBER: 1 }, gaps: [] },
    });
  });
});

describe('EPUB', () => {
  const book = (algorithm) =>
    zip({
      mimetype: 'application/epub+zip',
      'OEBPS/one.xml': '<html><head><style/></head><body><p>4111&nbsp;1111 1111 1111</p></body></html>',
      'META-INF/encryption.xml': `<encryption><enc:EncryptionMethod Algorithm="${algorithm}"/></encryption>`,
    });

  test('with obfuscated fonts it is read', async () => {
    expect(await inspector.inspect(book('http://www.idpf.org/2008/embedding'))).toMatchObject({
      type: 'epub',
      virus: { status: 'done', gaps: [] },
      text: { piiCounts: { CREDIT_DEBIT_NUMBER: 1 } },
    });
  });

  test('with encrypted chapters it is encrypted', async () => {
    expect(await inspector.outcome(book('http://www.w3.org/2001/04/xmlenc#aes128-cbc'))).toBe('encrypted');
  });
});

test('a format that plainly holds text and is not read is a gap', async () => {
  const oneNote = Buffer.concat([
    Buffer.from('e4525c7b8cd8a74daeb15378d02996d3', 'hex'),
    Buffer.alloc(32),
    Buffer.from('3fdd9a101b91f549a5d01791edc8aed8', 'hex'),
    Buffer.alloc(999),
  ]);
  for (const file of [zip({ 'Index/Document.iwa': Buffer.from([0, 1, 2]) }), oneNote])
    expect((await inspector.text(file)).gaps).toEqual([{ reason: 'unsupported_format', path: [] }]);
});
