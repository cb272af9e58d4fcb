// A second file inside a picture, a document, a program or a text.

import { createHash, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join as joinPath } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { bytesOf, findHiddenFiles } from '../../inspect/formats/hidden';
import { Carrier } from '../../inspect/formats/hidden/carrier';
import { ENCODED_STARTS } from '../../inspect/formats/hidden/encoded-runs';
import { BINARY_STARTS, TEXTUAL_STARTS } from '../../inspect/formats/hidden/starts';
import { sevenZip, zip, zstd } from '../support/archives';
import { doc, join, u16, wide, zeros } from '../support/binary-office';
import { eml, pdfWith } from '../support/carriers';
import { canvas, docx, pdf } from '../support/content-samples';
import { iso } from '../support/disks';
import { MARKER_NAME, marker } from '../support/signatures';
import { traitCases } from '../support/trait-cases';
import { pdfWithEntries, program, tar } from '../support/trait-samples';

const { inspector, cases } = traitCases();

/** Long and repeated, so that the marker is in no packed form's raw bytes. */
const marked = join('words '.repeat(60), marker(), ' words'.repeat(60));
const packed = gzipSync(marked);
const jpeg = canvas().jpeg().toBuffer();
const inComment = async (content) => {
  const [picture, bytes] = [await jpeg, join(content)];
  return join(
    picture.subarray(0, 2),
    '\xff\xfe',
    u16(bytes.length + 2).reverse(),
    bytes,
    picture.subarray(2),
  );
};
const behind = async (...content) => join(await jpeg, ...content);
const traitsOfFile = async (file) =>
  (await inspector.traits(await file)).filter((trait) => !trait.includes(' in '));
const SCRIPTED = pdfWithEntries('/Annots[<</A<</S/JavaScript/JS(1)>>>>]');

describe.each([
  ['in a comment', inComment],
  ['behind the end and some noise', (content) => behind('\x07noise', content)],
  ['behind the end and some zeros', (content) => behind(zeros(99), content, 'more')],
])('%s of a picture', (_place, carry) => {
  test.each([
    ['gzip', () => packed],
    ['xz', () => sevenZip('xz', [{ a: marked }])],
    ['bzip2', () => sevenZip('bzip2', [{ a: marked }])],
    ['zstd', () => zstd(packed)],
    ['zip', () => zip({ a: marked })],
    ['a zip without its list', () => zip({ a: marked }).subarray(0, -22)],
    ['tar', () => sevenZip('tar', [{ a: zip({ a: marked }) }])],
    ['a Word file', () => doc('', { ObjectPool: packed })],
    ['an ISO', () => iso('A.GZ', packed)],
    ['a PDF', () => pdfWith({ a: marked })],
    ['a web archive', () => eml({ a: marked }).subarray('From: Jo\r\nSubject: Files\r\n'.length)],
  ])('%s is opened, and makes a polyglot', async (_kind, make) => {
    const file = await carry(await make());
    expect((await inspector.scan(file)).signatures).toEqual([MARKER_NAME]);
    expect(await traitsOfFile(file)).toEqual(['polyglot']);
  });

  test.each([
    ['executable', 'a program', program()],
    ['script', 'PHP', '<?PHP echo 1; ?>'],
    ['script', "PHP's short tag", '<?=`$_GET[0]`;  '],
    ['script', 'a page', '<ScRiPt>a()</script>'],
    ['script', 'a picture with a handler', '<img src=a onerror=a()>'],
    ['script', 'a page with a control character', '<script>/*\x01*/a()</script>'],
    ['script', 'any element with a handler', '<input autofocus onfocus=a()>'],
    ['script', 'PHP that starts with a comment', '<?=/**/phpinfo()?>'],
    [
      'script',
      'a PDF with odd spacing',
      join(SCRIPTED.toString('latin1', 9).replaceAll('0 obj', '0\tobj%\n')),
    ],
    ['script', 'a PDF with an odd header', join('%PDF-1.7 x', SCRIPTED.subarray(8))],
    ['script', 'a PDF with no header', SCRIPTED.subarray(9)],
  ])('the trait %s of %s is found', async (trait, _kind, content) => {
    const traits = await inspector.traits(await carry(content));
    expect(traits).toContain('polyglot');
    expect(traits).toContainEqual(expect.stringMatching(`^${trait} in `));
  });
});

test.each([
  ['a shell script', join('#!/bin/sh\ntail -n +3 "$0" | tar xz; exit\n', packed)],
  ['a program', join(program(), packed)],
  ["a PDF's comment", join(pdf('Hello').subarray(0, -6), '%', packed, '\n%%EOF\n')],
  ["a zip's comment", join(zip({ a: 'b' }).subarray(0, -2), u16(packed.length), packed)],
  ['the end of a document', join(docx(''), packed)],
])('an archive in %s is opened, and makes a polyglot', async (_place, file) => {
  expect((await inspector.scan(file)).signatures).toEqual([MARKER_NAME]);
  expect(await traitsOfFile(file)).toContain('polyglot');
});

test('many packed files in one program lie side by side', async () => {
  const resources = Array.from({ length: 40 }, (_, index) => [gzipSync(`resource ${index}`), zeros(3)]);
  expect(await inspector.outcome(join(program(), resources, packed))).toBe(MARKER_NAME);
});

const VIDEO = join('\0\0\0\x18ftypmp42', zeros(4), 'isommp42', '\0\0\0\x10mdat', zeros(8));
cases([], {
  'a motion photo': behind(zeros(9), VIDEO),
  'a gain map': jpeg.then(behind),
  "a maker's trailer": behind('\0\0\x01\x0aImage_UTC_Data1700000000SEFH', zeros(20), 'SEFT'),
  'a caption with a link': inComment('Photo by <a href="https://example.org/">Jo</a> <img src="a.png">'),
  'a title that names tags': pdfWithEntries('/Title(The <script> tag, and the <html> element)'),
  'a text about pages and PHP': 'Start with <?php or <html>, and add MIME-Version: 1.0',
  'a commit in the comment of a document': join(docx('').subarray(0, -2), u16(7), '1cb21be'),
  'a script in an uncompressed XFA form, which is its own': pdfWithEntries(
    '/XFA 9',
    '(<script  >\n</script>)',
  ),
});

test("a motion photo's video is a gap wherever it starts, and is searched", async () => {
  expect((await inspector.image(await behind('MotionPhoto_Data', VIDEO))).gaps).toMatchObject([
    { reason: 'unsupported_format' },
  ]);
  expect(await traitsOfFile(behind(VIDEO, packed))).toEqual(['polyglot']);
});

describe('a file that is encoded in a text', () => {
  const archive = zip({ a: marked });
  const base64 = archive.toString('base64');
  const uuencoded = (bytes) =>
    Array.from({ length: Math.ceil(bytes.length / 45) }, (_, line) => {
      const piece = bytes.subarray(45 * line, 45 * line + 45);
      const digits = [...piece.toString('base64')].map((digit) => Math.max(0, BASE64.indexOf(digit)));
      return `${[piece.length, ...digits].map((value) => String.fromCharCode(value ? 32 + value : 96)).join('')}\n`;
    }).join('');
  const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

  test.each([
    ['alone', base64],
    ['in lines', `Here:\r\n${base64.replace(/.{64}/g, '$&\r\n')}\r\nThanks`],
    ['in UTF-16', join('\xff\xfe', wide(`Here: ${base64}`))],
    ['in JSON', JSON.stringify({ a: base64.replace(/.{76}/g, '$&\n') }).replaceAll('/', '\\/')],
    ['in a Markdown link', `[Save](data:application/zip;base64,${base64})`],
    ['in joined strings', `<html><script>a("${base64.replace(/.{50}/g, '$&" +\n "')}")</script>`],
    [
      'in a link with a tab',
      `<html><a href="da\tta:,${[...archive].map((byte) => `%${byte.toString(16).padStart(2, '0')}`).join('')}">`,
    ],
    ['in hex', `blob=0x${archive.toString('hex').toUpperCase()};`],
    ['in uuencode', `Here it is.\n\nbegin 644 a.txt\n${uuencoded(marked)}\`\nend\n`],
    [
      'in a calendar',
      `BEGIN:VCALENDAR\r\nATTACH;ENCODING=BASE64;VALUE=BINARY:${marked.toString('base64').replace(/.{70}/g, '$&\r\n ')}\r\nEND:VCALENDAR`,
    ],
    ['in the body of a mail', eml({}, { body: `begin 644 a\n${uuencoded(archive)}end\n` })],
  ])('%s is opened whole', async (_form, text) => {
    expect(await inspector.scan(text)).toMatchObject({ signatures: [MARKER_NAME], gaps: [] });
  });

  test('is opened whole past any window', async () => {
    const large = zip({ a: randomBytes(300_000), b: marked }).toString('base64');
    expect(await inspector.scan(large.replace(/.{76}/g, '$&\r\n'))).toMatchObject({
      signatures: [MARKER_NAME],
      gaps: [],
    });
  });

  test('goes by the name that the text gives it', async () => {
    expect(
      await inspector.traits(`begin 644 run.vbs\n${uuencoded(Buffer.from('WScript.Echo 1'))}end\n`),
    ).toEqual(['script in run.vbs']);
  });

  test('in a way that is not read is a gap', async () => {
    expect((await inspector.scan('Here:\n=ybegin line=128 size=3 name=a\nklm\n=yend')).gaps).toMatchObject([
      { reason: 'unsupported_archive' },
    ]);
  });

  test.each([
    [
      'hashes',
      Array.from({ length: 3000 }, (_, index) =>
        createHash('sha512')
          .update(`${index}`)
          .digest(index % 2 ? 'hex' : 'base64'),
      ).join('\n'),
    ],
    [
      'the start of a picture in a manual',
      `src="data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAUAAAAFCAYAAACNbyblAAAAHElEQVQI12P4..."`,
    ],
    ["Office's copy of a shape", `<html><v:shape o:gfxdata="${base64}"/>`],
  ])('is not made up from %s', async (_kind, text) => {
    expect(await inspector.inspect(text, { wanted: {} })).toMatchObject({ partsTotal: 0, traitGaps: [] });
  });
});

test('whatever magic numbers and noise a file holds, its spans lie inside it, in order, and can be read', async () => {
  const dir = mkdtempSync(joinPath(tmpdir(), 'scangate-hidden-'));
  const magics = [...BINARY_STARTS, ...TEXTUAL_STARTS, ...ENCODED_STARTS].map(({ magic }) => join(magic));
  const files = [
    packed,
    zip({ a: 'b' }),
    program(),
    SCRIPTED,
    tar({ a: 'b' }),
    join(packed.toString('base64')),
    join('\nbegin 644 a\nM'),
  ];
  const piece = fc.oneof(
    fc.constantFrom(...magics),
    fc.constantFrom(...files),
    fc.uint8Array({ maxLength: 40 }),
  );
  const writes = fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 1, 127, 255)), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(
      fc.array(piece, { minLength: 1, maxLength: 12 }),
      writes,
      fc.constantFrom('text', 'media'),
      async (pieces, changes, within) => {
        const bytes = join('x', pieces);
        for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
        const file = { path: joinPath(dir, 'file'), sizeBytes: bytes.length };
        writeFileSync(file.path, bytes);
        let reached = 0;
        for (const span of await findHiddenFiles(file, { within, claimed: [] })) {
          expect([
            span.start >= 0,
            span.start < span.end,
            reached < span.end,
            span.end <= bytes.length,
          ]).not.toContain(false);
          reached = span.end;
          const content = await Carrier.open(file, (carrier) => buffer(bytesOf(carrier, span)));
          expect(content.length).toBeLessThan(64 * bytes.length);
        }
      },
    ),
    { seed: 20_270_102, numRuns: 3000 },
  );
  rmSync(dir, { recursive: true });
});
