import { deflateSync } from 'node:zlib';
import { PDFDocument } from '@cantoo/pdf-lib';
import { EICAR_SIGNATURE_NAME as EICAR } from '../../../core/definitions/eicar';
import { zip, zip64 } from '../../support/archives';
import { pdfOf, pdfStream, pdfWith } from '../../support/carriers';
import { canvas, pdf } from '../../support/content-samples';
import { eicar } from '../../support/eicar';
import { startInspector } from '../../support/inspector';
import { MARKER_NAME, marker } from '../../support/signatures';

const inspector = startInspector();
afterAll(inspector.stop);

const found = (content) => inspector.findings(content, { wanted: { virus: true } });
const concat = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const flate = (packed) =>
  `<</Filter/FlateDecode/Length ${packed.length}>>\nstream\n${packed.toString('latin1')}\nendstream`;
const PAGES = ['<</Type/Catalog/Pages 2 0 R>>', '<</Type/Pages/Kids[3 0 R]/Count 1>>'];
const commented = (stream) =>
  pdfOf([
    ...PAGES,
    '<</Type/Page/Parent 2 0 R/Annots[<</Subtype/FileAttachment/FS<</F(a.com)/E#46<</F 4 0 R>>>>>>]>>',
    stream,
  ]);

async function locked(passwords, content, attachment) {
  const document = await PDFDocument.create();
  const { context } = document;
  document.addPage().node.addContentStream(context.register(context.flateStream(content)));
  await document.attach(attachment, 'a.txt');
  document.encrypt({ ownerPassword: 'owner', ...passwords });
  return Buffer.from(await document.save({ useObjectStreams: true }));
}

test('an attachment that clamd does not inflate is scanned, and its text is read', async () => {
  expect(
    await inspector.findings(pdfWith({ 'a.com': eicar(), 'b.xml': '<invoice from="jo@example.com"/>' })),
  ).toEqual([`${EICAR} in a.com`, 'EMAIL in b.xml']);
});

test.each([
  ['in a comment', commented(pdfStream(eicar(), ''))],
  [
    'in hexadecimal',
    commented(`<</Filter/ASCIIHexDecode/Length 137>>\nstream\n${eicar().toString('hex')}>\nendstream`),
  ],
  [
    'that a later object seems to replace',
    concat(commented(pdfStream(eicar(), '')), '4 0 obj\n(harmless)\nendobj\n'),
  ],
  ['without its checksum', commented(flate(deflateSync(eicar()).subarray(0, -4)))],
  ['that is called a JPEG', commented(flate(eicar()).replace('Flate', 'DCT'))],
])('an attachment %s is found', async (_name, file) => {
  expect(await found(file)).toEqual([`${EICAR} in a.com`]);
});

test('a stored archive is found once, under its name', async () => {
  const archive = zip64({ 'b.com': eicar() });
  const stored = commented(`<</Length ${archive.length}>>\nstream\n${archive.toString('latin1')}\nendstream`);
  expect(await found(stored)).toEqual([`${EICAR} in a.com › b.com`]);
});

test('a PDF behind a line of text is a PDF, and both are read', async () => {
  const file = concat('Sent by jo@example.com\n', pdf('192.0.2.1'));
  expect(await inspector.inspect(file)).toMatchObject({
    type: 'pdf',
    text: { piiCounts: { EMAIL: 1, IP_ADDRESS: 1 } },
  });
  expect(await found(concat('A line\n', pdfWith({ 'a.com': eicar() })))).toEqual([`${EICAR} in a.com`]);
});

test('a PDF behind a long text, a page or a picture is a part', async () => {
  const carriers = {
    text: 'A line\n'.repeat(999),
    html: '<html><p>A page',
    jpeg: await canvas().jpeg().toBuffer(),
  };
  for (const [type, carrier] of Object.entries(carriers)) {
    const report = await inspector.inspect(concat(carrier, pdfWith({ 'a.com': eicar() })), {
      wanted: { virus: true },
    });
    expect(report.virus.findings).toMatchObject([{ name: EICAR, path: [expect.any(String), 'a.com'] }]);
    expect(report.type).toBe(type);
  }
});

test.each([
  ['a line that quotes the start of a PDF', '%PDF-1.4 1 0 obj is how it starts'],
  ['a list of many PDFs', 'a.pdf,%PDF-1.4\n'.repeat(100_001)],
  [
    'data with the scattered pieces of a PDF',
    concat(Buffer.alloc(2000), commented(flate(Buffer.from('none')))),
  ],
])('%s is clean', async (_name, content) => {
  expect(await inspector.outcome(content)).toBe('clean');
});

test('with only an owner password it is opened, also inside an archive, and clamd sees its pages', async () => {
  const harmless = await locked({}, 'q Q', Buffer.from('jo@example.com'));
  expect(await inspector.scan(zip({ 'a.pdf': harmless }))).toMatchObject({
    status: 'done',
    signatures: [],
    gaps: [],
  });
  expect(await inspector.findings(harmless)).toEqual(['EMAIL in a.txt']);
  expect(await found(await locked({}, 'q Q', marker()))).toEqual([`${MARKER_NAME} in a.txt`]);
  expect(await found(await locked({}, marker(), Buffer.from('harmless')))).toEqual([MARKER_NAME]);
});

test('with a password to open it, it is encrypted', async () => {
  expect(await inspector.outcome(await locked({ userPassword: 'secret' }, 'q Q', marker()))).toBe(
    'encrypted',
  );
});

test.each([
  ['damaged', '<</Filter/FlateDecode/Length 4>>\nstream\nnone\nendstream', 'corrupt_archive'],
  ['packed with a predictor', pdfStream('data', '/DecodeParms<</Predictor 12>>'), 'unsupported_archive'],
])('an attachment that is %s fails the scan', async (_name, stream, reason) => {
  expect(await inspector.scan(commented(stream))).toMatchObject({
    status: 'failed',
    gaps: [{ reason, path: ['a.com'] }],
  });
});

test.each([
  ['has no objects', '%PDF-1.4\nnothing more'],
  ['has lost an attachment', commented('null')],
])("where a PDF %s, clamd's verdict stands with a gap", async (_name, file) => {
  expect(await inspector.scan(file)).toMatchObject({
    status: 'done',
    signatures: [],
    gaps: [{ reason: 'unreadable', path: [] }],
  });
});
