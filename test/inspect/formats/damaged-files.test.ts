import fc from 'fast-check';
import { findGifEnd, findJpegEnd, findPngEnd } from '../../../inspect/formats/pictures/picture-ends';
import { zip } from '../../support/archives';
import { eml, mbox, pdfWith } from '../../support/carriers';
import { canvas, docx, paragraph } from '../../support/content-samples';
import { sandboxPids, startInspector } from '../../support/inspector';

const inspector = startInspector();
afterAll(inspector.stop);

const SEEDED = { seed: 20_261_226, numRuns: 40 };

/** Overwrites, repeats and cuts off bytes. */
const damaged = (intact: Buffer) =>
  fc
    .record({
      changes: fc.array(fc.tuple(fc.nat(intact.length - 1), fc.nat(255)), { maxLength: 8 }),
      repeatFrom: fc.nat(intact.length),
      length: fc.option(fc.nat(intact.length), { nil: undefined, freq: 2 }),
    })
    .map(({ changes, repeatFrom, length }) => {
      const bytes = Buffer.concat([intact, intact.subarray(repeatFrom, repeatFrom + 99)]);
      for (const [at, byte] of changes) bytes[at] = byte;
      return bytes.subarray(0, length);
    });

const MARKUP =
  '<text:p>a<text:s/><text:a xlink:href="tel:1">b</text:a></text:p><w:p><w:t>c</w:t></w:p><c t="s"><v>1E+15</v></c>';

test.each([
  ['mailbox', mbox(eml({ a: 'text' }), eml({ b: eml() })), (bytes) => bytes],
  [
    'signed file',
    Buffer.from(
      '308006092a864886f70d010702a08030800201013100308006092a864886f70d010701a080248004026869040121000000000000310000000000000',
      'hex',
    ),
    (bytes) => bytes,
  ],
  ['PDF', pdfWith({ a: 'text', b: 'more text' }), (bytes) => bytes],
  [
    'page',
    Buffer.from('<html><style>p{a:url("data:,a%20b")}</style><a href="data:;base64,YQ==">a</a>'),
    (bytes) => bytes,
  ],
  ['DOCX', Buffer.from(paragraph('a') + MARKUP), (bytes) => docx('', { 'word/footer1.xml': bytes })],
  [
    'ODT',
    Buffer.from(MARKUP),
    (bytes) => zip({ mimetype: 'application/vnd.oasis.opendocument.text', 'content.xml': bytes }),
  ],
])('a damaged %s is read or blamed, and neither hangs nor ends the sandbox', async (_name, intact, pack) => {
  await inspector.text('Hello');
  const before = sandboxPids();
  await fc.assert(
    fc.asyncProperty(damaged(intact), async (bytes) => {
      const { gaps } = await inspector.text(pack(bytes));
      for (const { reason } of gaps) expect(reason).not.toMatch(/engine_unavailable|limit_exceeded|budget/);
    }),
    SEEDED,
  );
  expect(sandboxPids()).toEqual(before);
});

test.each([
  ['jpeg', findJpegEnd],
  ['png', findPngEnd],
  ['gif', findGifEnd],
])('the end of a damaged %s is never past the file', async (format, findEnd) => {
  const intact = await canvas().toFormat(format).toBuffer();
  expect(findEnd(intact)).toBe(intact.length);
  fc.assert(
    fc.property(damaged(intact), (bytes) => (findEnd(bytes) ?? 0) <= bytes.length),
    { ...SEEDED, numRuns: 1000 },
  );
});
