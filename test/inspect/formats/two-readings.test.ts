// Files that one program reads otherwise than the next.

import { gzipSync } from 'node:zlib';
import { zip } from '../../support/archives';
import { join, wide, zeros } from '../../support/binary-office';
import { eml, pdfStream } from '../../support/carriers';
import { docx } from '../../support/content-samples';
import { traitCases } from '../../support/trait-cases';
import { odt, pdfWithEntries, program } from '../../support/trait-samples';

const { inspector, cases } = traitCases();
const gapsOf = async (file) => (await inspector.scan(file)).gaps.map(({ reason }) => reason);

const MAIL = eml({ 'a.bin': program() }).toString();
cases(['executable in a.bin'], {
  'a mail behind 70 KB of headers': `${'X-Padding: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\r\n'.repeat(1800)}${MAIL}`,
  'a mail whose first field has a long name': `X-${'a'.repeat(200)}: b\r\n${MAIL}`,
  'a mail with old Macintosh line ends': MAIL.replaceAll('\r\n', '\r'),
  "a mail behind a POP server's line": `+OK message follows\r\n${MAIL}`,
  'a mail behind a sender without a date': `From jo@example.org\r\n${MAIL}`,
});

const QUOTED = `Content-Transfer-Encoding: quoted-printable\n\n${program().toString('hex').toUpperCase().replace(/../g, '=$&')}`;
const withPart = (type, part) => `Content-Type: multipart/${type}; boundary=B\n\n--B\n${part}\n--B--\n`;
test.each([
  ['a digest', withPart('digest', `\n${QUOTED}`)],
  ['an international mail', withPart('mixed', `Content-Type: message/global\n\n${QUOTED}`)],
  ['a mail without a sender', `Content-Disposition: attachment\n${QUOTED}`],
  [
    "a mailbox's second mail, without a date",
    `From a Mon Jan 1 10:00:00 2024\nTo: b\n\nHi\n\nFrom x\nTo: b\n${withPart('mixed', QUOTED)}`,
  ],
])('a program in %s is found', async (_kind, mail) =>
  expect(await inspector.traits(mail)).toContainEqual(expect.stringMatching(/^executable in /)),
);

cases(['script in a.txt'], {
  'a mail part with a second name': eml({ 'a.txt': 'Hello' })
    .toString()
    .replace('octet-stream', 'octet-stream; name=run.vbs'),
  'a mail part with a name twice': eml({ 'a.txt"; filename="run.vbs"; filename="a.txt': 'Hello' }),
});
cases(['archive', 'script in run.txt'], {
  'a zip whose member has another name in its directory': join(
    zip({ 'run.vbs': 'Hello' }).toString('latin1').replace('run.vbs', 'run.txt'),
  ),
});
cases(['archive', 'script'], {
  'a gzip file with a name of its own': join(
    '\x1f\x8b\x08\x08',
    zeros(6),
    'run.vbs\0',
    gzipSync('Hello').subarray(10),
  ),
});
cases(['embedded_file', 'script in a.txt'], {
  "a PDF's attachment with two names": pdfWithEntries(
    '/A<</DOS(run.vbs)/EF<</F 4 0 R>>>>/B<</F(a.txt)/EF<</F 4 0 R>>>>',
    pdfStream('Hello'),
  ),
});
cases(['embedded_file', 'html in run.sh', 'script in run.sh'], {
  "a script that starts as a document's structure": docx('', {
    'run.sh': '<a xmlns="http://schemas.openxmlformats.org/a">/dev/null\nls',
  }),
});

test.each([
  ['two encodings', MAIL.replace('Content-Type: application', 'Content-Transfer-Encoding: 7bit\r\n$&')],
  ['a body that follows its header at once', withPart('mixed', QUOTED.replace('\n\n', '\n'))],
  ['two boundaries', MAIL.replace('boundary=', 'boundary=x; $&')],
  ['a part behind a lone carriage return', MAIL.replace('\r\nContent-Disposition', '\rContent-Disposition')],
])('a mail with %s has a gap', async (_kind, mail) => expect(await gapsOf(mail)).toEqual(['unreadable']));

const HEADERS = 'From: Jo\r\nSubject: Hello\r\nMIME-Version: 1.0\r\n';
test.each([
  ['only its headers', `${HEADERS}Content-Type: multipart/alternative; boundary=Q\r\n\r\n`],
  ['an odd name for no encoding', `${HEADERS}Content-Transfer-Encoding: 8bits\r\n\r\nThe backup is done.`],
])('a mail with %s has none', async (_kind, mail) => expect(await gapsOf(mail)).toEqual([]));

describe('a PDF', () => {
  const attached = (...objects) =>
    pdfWithEntries('/Names<</EmbeddedFiles<</Names[(a)<</F(a)/EF<</F 4 0 R>>>>]>>>>', ...objects);

  test('with more on the line of its header is one', async () => {
    const file = pdfWithEntries('/OpenAction<</S/Launch>>')
      .toString('latin1')
      .replace(/\n%.{4}/, ' x    ');
    expect(await inspector.inspect(file, { wanted: {} })).toMatchObject({
      type: 'pdf',
      traits: [{ name: 'auto_action' }],
    });
  });

  test.each([
    ['a predictor under its short key', attached(pdfStream('\0a', '/DP<</Predictor 12>>'))],
    ['a filter under its short key', attached('<</F/AHx/Length 3>>stream\n61>\nendstream')],
    [
      'an end mark in its data',
      attached('<</Length 5 0 R>>stream\na\nendstream\nendobj\nrest\nendstream', '23'),
    ],
  ])('whose attachment has %s fails', async (_kind, file) => {
    expect(await inspector.outcome(file)).toBe('unsupported_archive');
  });

  test('in which a viewer finds another attachment than the parser has a gap', async () => {
    const hidden = '4 0 obj<</Length 4>>stream\nmore\nendstream endobj';
    const file = attached(
      '<</Length 1>>stream\na\nendstream',
      `<</Length ${hidden.length}>>stream\n${hidden}\nendstream`,
    ).toString('latin1');
    const offset = (at) => `${String(at).padStart(10, '0')} 00000 n`;
    expect(await gapsOf(join(file))).toEqual([]);
    expect(
      await gapsOf(join(file.replace(offset(file.indexOf('4 0 obj')), offset(file.indexOf(hidden))))),
    ).toEqual(['unreadable']);
  });
});

test('an OpenDocument file whose manifest says in UTF-16 that it is locked is encrypted', async () => {
  const manifest = join(
    '\xff\xfe',
    wide('<manifest:manifest><manifest:encryption-data/></manifest:manifest>'),
  );
  expect(await inspector.outcome(odt('', { 'META-INF/manifest.xml': manifest }))).toBe('encrypted');
});
