// Personal data in what is no part of a file's running text, and in what a format cuts in two.

import fc from 'fast-check';
import { PII_REACH } from '../../../inspect/engines/text/detector';
import { SideSearch } from '../../../inspect/engines/text/side-search';
import { doc, join, wide, zeros } from '../../support/binary-office';
import { ABUSE, canvas, docx, paragraph, xlsx } from '../../support/content-samples';
import { startInspector } from '../../support/inspector';
import { odt, pdfWithEntries } from '../../support/trait-samples';

const inspector = startInspector();
afterAll(inspector.stop);

const CARD = '4111 1111 1111 1111';
const [START, END] = [CARD.slice(0, 7), CARD.slice(7)];
const run = (text, properties = '') => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
const mail = (header, body) => `From: Jo\r\nTo: Al\r\nSubject: Hello\r\n${header}\r\n\r\n${body}`;
const countsIn = async (file) => (await inspector.text(await file)).piiCounts;

test.each([
  ["a document's properties", docx('', { 'docProps/core.xml': `<a><description>${CARD}</description></a>` })],
  ['bound XML', docx('', { 'customXml/item1.xml': `<a xmlns="urn:a"><b>${CARD}</b></a>` })],
  [
    'a fallback',
    docx(`<mc:Choice>${paragraph('Hello')}</mc:Choice><mc:Fallback>${paragraph(START, END)}</mc:Fallback>`),
  ],
  [
    'a fallback and its first choice',
    docx(`<mc:Choice>${paragraph(CARD)}</mc:Choice><mc:Fallback>${paragraph(CARD)}</mc:Fallback>`),
  ],
  ['a variable', docx(`<w:docVar w:name="a" w:val="${CARD}"/>`)],
  ['runs around a hidden one', docx(`<w:p>${run(START)}${run('x', '<w:vanish/>')}${run(END)}</w:p>`)],
  ['runs of which one is hidden', docx(`<w:p>${run(START)}${run(END, '<w:vanish/>')}</w:p>`)],
  ['runs around a deletion', docx(`<w:p>${run(START)}<w:r><w:delText>x</w:delText></w:r>${run(END)}</w:p>`)],
  ['a formula', xlsx([], `<c><f>"${CARD}"</f></c>`)],
  [
    'the properties of an OpenDocument file',
    odt('', { 'meta.xml': `<office:meta><dc:title>${CARD}</dc:title></office:meta>` }),
  ],
  [
    'the properties of an old Word file',
    doc('Hello', { '\x05SummaryInformation': join(zeros(40), `Card ${CARD}\0`) }),
  ],
  ["an RTF's properties", `{\\rtf1{\\info{\\doccomm ${CARD}}} Hello}`],
  ['RTF around hidden text', `{\\rtf1 ${START}{\\v x}${END}}`],
  [
    "a PDF's title",
    join(pdfWithEntries('', `<</Title(${CARD})>>`).toString('latin1').replace('/Root', '/Info 4 0 R/Root')),
  ],
  [
    'a bookmark',
    pdfWithEntries(
      '/Outlines<</First 4 0 R>>',
      '<</Title(One)/Next 5 0 R>>',
      `<</Title(${CARD})/Next 4 0 R>>`,
    ),
  ],
  ['a page around a comment', `<html>${START}<!-- a -->${END}`],
  ['a page around a hidden word', `<html>${START}<span style="display: none">x</span>${END}`],
  ["a page's data", `<html><p data-card="${CARD}">Hello`],
  ['a page that starts with a word', `Hello <p>&#52;${CARD.slice(1, 7)}<b>${END}</b>`],
  ['XML with a reference', `<?xml version="1.0"?><a>&#52;${CARD.slice(1)}</a>`],
  ['Word 2003 XML', `<?xml version="1.0"?><w:wordDocument >${paragraph(START, END)}</w:wordDocument>`],
  ['a header that no mail program shows', mail(`Received: card ${CARD}`, 'Hello')],
  [
    'a flowed mail',
    mail('Content-Type: text/plain; format=flowed', `> Card ${CARD.slice(0, 10)}\r\n> ${CARD.slice(10)}`),
  ],
  ['a folded vCard', `BEGIN:VCARD\r\nNOTE:${START}\r\n ${END}\r\nEND:VCARD`],
  ['data of no known type', join(Buffer.alloc(600, 1), `My card is ${CARD}`)],
  ['a font', join('OTTO\0', wide(`My card is ${CARD}`))],
  [
    "a photo's description",
    canvas()
      .withExif({ IFD0: { ImageDescription: `Card ${CARD}` } })
      .jpeg()
      .toBuffer(),
  ],
])('a card in %s counts once', async (_place, file) =>
  expect(await countsIn(file)).toEqual({ CREDIT_DEBIT_NUMBER: 1 }),
);

test('a version in the properties is no address, and their words are not judged', async () => {
  const file = docx(paragraph('Hello'), {
    'docProps/app.xml': `<a><b>Writer 7.4.7.2</b><c>${ABUSE}</c></a>`,
  });
  expect(await inspector.text(file)).toMatchObject({ findings: [], charactersRead: 6 });
});

test('binary data without such values has no text', async () => {
  expect(await inspector.text(join(Buffer.alloc(600, 1), 'Some words among the bytes'))).toMatchObject({
    status: 'skipped',
    reason: 'not_applicable',
  });
});

test('a value is found once wherever the blocks of a long search end', () =>
  fc.assert(
    fc.property(fc.integer({ min: 60_000, max: 70_000 }), (length) => {
      const search = new SideSearch();
      for (const piece of [' '.repeat(length), CARD, ' '.repeat(70_000)]) search.write(piece);
      expect(search.end()).toEqual(['CREDIT_DEBIT_NUMBER']);
    }),
    { seed: 20_270_102, numRuns: 100, examples: [[65_530], [65_536 - PII_REACH - 5]] },
  ));
