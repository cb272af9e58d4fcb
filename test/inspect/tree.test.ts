import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { KB } from '../../core/contract/limits';
import { EICAR_SIGNATURE_NAME as EICAR } from '../../core/definitions/eicar';
import { numbered, rar5, sevenZip, zip, zip64 } from '../support/archives';
import { eml, mbox, pdfWith } from '../support/carriers';
import { canvas, docx, paragraph } from '../support/content-samples';
import { eicar } from '../support/eicar';
import { startInspector } from '../support/inspector';
import { randomBytes } from '../support/random-bytes';
import { MARKER_NAME, marker } from '../support/signatures';

const inspector = startInspector();
afterAll(inspector.stop);

const virusOnly = { wanted: { virus: true } };
const found = (content) => inspector.findings(content, virusOnly);

/** Each packs some content under a name, and gives the names that lead to it. */
const CONTAINERS = {
  zip: (name, content) => [zip({ other: 'harmless', [name]: content }), [name]],
  zip64: (name, content) => [zip64({ [`folder/${name}`]: content }), [`folder/${name}`]],
  '7z': async (name, content) => [await sevenZip('7z', [{ [name]: content }, '-m0=BZip2']), [name]],
  'tar.gz': async (name, content) => [gzipSync(await sevenZip('tar', [{ [name]: content }])), [name]],
  rar: (_name, content) => [rar5({ member: content }), ['member']],
  mail: (name, content) => [eml({ other: 'harmless', [name]: content }), [name]],
  mailbox: (name, content) => [mbox(eml(), eml({ [name]: content })), ['message 2', name]],
  pdf: (name, content) => [pdfWith({ [name]: content, other: 'harmless' }), [name]],
  docx: (name, content) => [
    docx(paragraph('Hello'), { [`word/embeddings/${name}`]: content }),
    [`word/embeddings/${name}`],
  ],
  page: (_name, content) => [
    Buffer.from(`<html><a href="data:;base64,${content.toString('base64')}">`),
    ['(data URL 1)'],
  ],
  picture: async (name, content) => [
    Buffer.concat([await canvas().png().toBuffer(), zip64({ [name]: content })]),
    ['(data after the end)', name],
  ],
};

test('a marker in random containers, up to five deep, is found with its path', async () => {
  const level = fc.tuple(
    fc.constantFrom(...Object.keys(CONTAINERS)),
    fc.constantFrom('a.com', 'b c.txt', 'bücher 日本'),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(level, { minLength: 1, maxLength: 5, size: 'max' }), async (levels) => {
      let [content, path] = [Buffer.concat([Buffer.alloc(200, 'padding '), marker()]), []];
      for (const [container, name] of levels) {
        const [packed, names] = await CONTAINERS[container](name, content);
        [content, path] = [packed, [...names, ...path]];
      }
      expect(await inspector.scan(content)).toMatchObject({
        signatures: [MARKER_NAME],
        findings: [{ kind: 'malware', name: MARKER_NAME, path, count: 1 }],
        gaps: [],
      });
    }),
    { seed: 20_261_226, numRuns: 60 },
  );
}, 300_000);

test('a match is placed at each member that has it, and not at their container', async () => {
  expect(await found(zip({ 'a.com': eicar(), clean: 'text', 'b.com': eicar() }))).toEqual([
    `${EICAR} in a.com`,
    `${EICAR} in b.com`,
  ]);
});

test("a match in a document's structure, or in a compressed file, is the file's own", async () => {
  expect(await found(docx(paragraph(String(marker()))))).toEqual([MARKER_NAME]);
  expect(await found(gzipSync(eicar()))).toEqual([EICAR]);
});

test('a locked or damaged part is a gap of every analysis, at its own path', async () => {
  const locked = await sevenZip('zip', [{ secret: 'text' }, '-psecret']);
  const damaged = zip({ noise: randomBytes(999) }).subarray(0, -10);
  const { virus, nsfw, text } = await inspector.inspect(eml({ locked, damaged }));
  const gaps = [
    { reason: 'encrypted', path: ['locked', 'secret'] },
    { reason: 'corrupt_archive', path: ['damaged'] },
  ];
  expect(virus).toMatchObject({ status: 'failed', reason: 'encrypted', gaps });
  expect(nsfw).toMatchObject({ status: 'skipped', gaps });
  expect(text).toMatchObject({ status: 'done', gaps });
});

test.each([
  ['a text', 'Hello', 0],
  ['a DOCX of nothing but its structure', docx(paragraph('Hello')), 0],
  ['a DOCX with a member that nothing refers to', docx('', { 'word/notes.xml': '<notes>Hello</notes>' }), 1],
  [
    'a DOCX with a zip under a name of its structure',
    docx('', { 'docProps/app.xml': zip({ a: 'Hello' }) }),
    2,
  ],
  ['a zip in a mail', eml({ 'a.zip': zip({ a: 'one', b: 'one' }) }), 4],
  ['a zip with a line break after it', Buffer.concat([zip({ a: 'one' }), Buffer.from('\r\n')]), 1],
])('the parts of %s are counted', async (_name, content, partsTotal) => {
  expect(await inspector.inspect(content, { wanted: {} })).toMatchObject({ partsTotal });
});

test('lists stay small however many members there are, and however long their names', async () => {
  const members = Object.entries(numbered(3000, (index) => (index % 2 ? eicar() : 'jo@example.com'))).map(
    ([name, content]) => [`${'日本語\x7f'.repeat(2000)}${name}.txt`, content],
  );
  const last = { card: '4111 1111 1111 1111', other: marker() };
  const report = await inspector.inspect(
    zip({ 'inner.zip': zip({ ...Object.fromEntries(members), ...last }) }),
  );
  expect(report.partsTotal).toBe(3003);
  expect(Buffer.byteLength(JSON.stringify(report))).toBeLessThan(40 * KB);
  expect(report.virus.findings[0].path).toEqual([
    'inner.zip',
    expect.stringMatching(/^日本語.*….*file-1\.txt$/s),
  ]);
  expect(report.virus.findings.at(-1)).toMatchObject({ name: MARKER_NAME, path: ['inner.zip', 'other'] });
  expect(report.text.findings.at(-1)).toMatchObject({
    name: 'CREDIT_DEBIT_NUMBER',
    path: ['inner.zip', 'card'],
  });
  expect(report.text.piiCounts).toEqual({ EMAIL: 1500, CREDIT_DEBIT_NUMBER: 1 });
});
