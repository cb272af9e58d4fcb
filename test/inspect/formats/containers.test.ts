import { deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { zip } from '../../support/archives';
import { compound, join, u16, u32, wide, zeros } from '../../support/binary-office';
import { canvas, docx } from '../../support/content-samples';
import { fat, iso, partitioned } from '../../support/disks';
import { MARKER_NAME, marker } from '../../support/signatures';
import { traitCases } from '../../support/trait-cases';
import { program } from '../../support/trait-samples';

const { inspector, cases } = traitCases();

const marked = join('words '.repeat(60), marker());
const packed = gzipSync(marked);
const volume = fat('A       GZ ', packed);
const noise = Buffer.from(Array.from({ length: 999 }, (_, index) => (index * index * 31 + index) % 256));

test.each([
  ['fat', volume],
  ['mbr', partitioned(volume)],
  ['mbr', join(partitioned(volume), 'conectix', zeros(504))],
  ['iso', iso('A.GZ', packed)],
])('a disk of the type %s is opened', async (type, disk) => {
  const { virus, ...report } = await inspector.inspect(disk, { wanted: { virus: true } });
  expect([report.type, virus.findings[0].path.at(-1), virus.gaps]).toEqual([type, 'A.GZ', []]);
});

test.each([
  ['gzip', () => gzipSync('Hello')],
  ['docx', () => docx('')],
  ['png', () => canvas().png().toBuffer()],
])('a disk whose unused start is a %s is read as both', async (type, start) => {
  const report = await inspector.inspect(iso('SETUP.EXE', program(), await start()), { wanted: {} });
  expect(report.type).toBe(type);
  expect(report.traits).toContainEqual({ name: 'polyglot', path: [] });
  expect(report.traits).toContainEqual({ name: 'executable', path: ['(file at byte 0)', 'SETUP.EXE'] });
});

test("a notebook's attachments are parts, and its kinds of file give traits", async () => {
  const guids = [
    'e4525c7b8cd8a74daeb15378d02996d3',
    '00'.repeat(32),
    '3fdd9a101b91f549a5d01791edc8aed8',
    'e716e3bd65261145a4c48d4d0b7a9eac',
  ];
  const notebook = join(
    Buffer.from(guids.join(''), 'hex'),
    u32(packed.length),
    zeros(16),
    packed,
    u32(4),
    wide('.hta'),
  );
  expect(await inspector.findings(notebook, { wanted: { virus: true } })).toEqual([
    `${MARKER_NAME} in attachment 1`,
  ]);
  expect(await inspector.traits(notebook)).toEqual(['archive in attachment 1', 'embedded_file', 'script']);
});

test.each([
  ['a mailbox', join('!BDN', zeros(4), 'SM', zeros(500))],
  ['an Access database', join('\0\x01\0\0Standard ACE DB', zeros(500))],
  [
    'a PGP message that is only packed',
    join('\xa3\x01', deflateRawSync(join('\xcb\x16b\0', zeros(4), 'Hello, stranger.'))),
  ],
  ['an installer', join(program(), 'Inno Setup Setup Data (6.1.0)', zeros(99))],
  ['a DMG that does not open', join(noise, 'koly\0\0\0\x04\0\0\x02\0', zeros(500))],
])('%s is a gap that fails nothing', async (_kind, file) => {
  const { status, stored } = await inspector.scan(file);
  expect([status, stored.gaps]).toMatchObject(['done', [{ affects: ['malware', 'trait'] }]]);
});

cases(['unknown_data'], {
  noise,
  'a zlib stream': deflateSync(marked),
  'pixels that are mostly white': join(zeros(12), u16(99, 99), '\x08\x20', Buffer.alloc(9801, 255)),
});
cases(['embedded_file', 'unknown_data in word/embeddings/a.bin'], {
  "an object's own data, beside its picture": canvas()
    .png()
    .toBuffer()
    .then((png) =>
      docx('', { 'word/embeddings/a.bin': compound({ VisioDocument: noise }), 'word/media/a.png': png }),
    ),
});

test("an object's own data is a gap only without a picture", async () => {
  const object = { 'word/embeddings/a.bin': compound({ VisioDocument: noise }) };
  const shown = docx('', { ...object, 'word/media/a.png': await canvas().png().toBuffer() });
  expect((await inspector.text(shown)).gaps).toEqual([]);
  expect((await inspector.text(docx('', object))).gaps).toMatchObject([{ reason: 'unsupported_format' }]);
});

const finderData = (more = '') => join('\0\x05\x16\x07\0\x02\0\0Mac OS X        ', zeros(60), 'ATTR', more);
cases(['archive', 'html in a.html', 'script in a.sh'], {
  "Finder's files beside their own": zip({
    ...{ 'a.csv': 'a,b', 'a.html': 'Hello', 'a.sh': 'ls', '.DS_Store': join('\0\0\0\x01Bud1', zeros(99)) },
    ...Object.fromEntries(['csv', 'html', 'sh'].map((end) => [`__MACOSX/._a.${end}`, finderData()])),
  }),
});
cases(['archive', 'script in ._a.bat', 'formula in ._b.csv'], {
  "Finder's files with more in them": zip({
    '._a.bat': finderData(),
    'b.csv': 'a',
    '._b.csv': finderData('\n=1+1\n'),
  }),
});

const THEME = {
  '[Content_Types].xml':
    '<Types><Override PartName="/theme/theme/theme1.xml" ContentType="application/vnd.openxmlformats-officedocument.theme+xml"/></Types>',
  'theme/theme/theme1.xml': '<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"/>',
};
cases([], { "Office's theme": zip(THEME), 'a font': join('OTTO', zeros(99)) });
cases(['embedded_file', 'executable in a'], {
  'a theme with a program in it': zip({ ...THEME, a: program() }),
});
