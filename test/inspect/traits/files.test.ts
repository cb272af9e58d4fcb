import { crc32, deflateSync, gzipSync } from 'node:zlib';
import { numbered, rar, rar5, sevenZip, zip } from '../../support/archives';
import { compound, join, u32, wide, zeros } from '../../support/binary-office';
import { canvas, heic } from '../../support/content-samples';
import { traitCases } from '../../support/trait-cases';
import { exif, program, tar } from '../../support/trait-samples';

const { inspector, cases } = traitCases();
const hex = (bytes: string) => join(Buffer.from(bytes, 'hex'), zeros(99));

cases(['executable'], {
  PE: program(),
  ELF: hex('7f454c46020101'),
  'Mach-O': hex('cffaedfe07000001'),
  'Mach-O of 32 bits': hex('feedface00000012'),
  'a Java class': hex('cafebabe00000041'),
  'a shortcut': hex('4c0000000114020000000000c000000000000046'),
  MSI: compound({ Table: 'a' }, '84100c0000000000c000000000000046'),
});
cases(['archive', 'executable'], {
  JAR: zip({ 'a.txt': 'Hello', 'META-INF/MANIFEST.MF': 'Main-Class: A' }),
  APK: zip({ 'AndroidManifest.xml': '<manifest/>' }),
  'a program that is a tar too': tar({ '\x7fELF\x02': 'Hello' }),
});

cases(['script'], {
  'an installer with its data': join('#!/bin/sh\n', zeros(99), '\x01\xff'.repeat(999)),
  'a shell script': '#!/bin/sh\necho',
  'PHP behind a byte-order mark': '\ufeff\n<?PHP echo 1;',
  'PHP as a GIF': 'GIF89a;<?php echo 1;',
});
cases(['archive', 'script in a.VBS. '], { 'by its name': zip({ 'a.VBS. ': 'Hello' }) });
cases(['archive', 'html in a.html', 'script in a.html'], {
  'a page that starts with words': zip({ 'a.html': 'Hello <img onerror=a()>' }),
});
cases(['archive', 'script in a.js'], {
  'a locked member': sevenZip('zip', [{ 'a.js': 'Hello' }, '-psecret']),
});
cases([], {
  'a text about scripts': 'MZ and #!/bin/sh, or <?php and <script>a()</script>',
  Rust: '#![no_std]\n',
});

cases(['archive'], {
  'a zip': zip({ './a..b/..c/d.txt': 'Hello' }),
  'a 7z': sevenZip('7z', [{ 'a.txt': 'Hello' }]),
  'a gzip': gzipSync('Hello'),
  'a tar with links that stay inside': tar({
    'lib/a': 'a',
    'bin/a': { link: '../lib/a' },
    b: { link: 'bin/a' },
    c: { hardLink: 'lib/a' },
  }),
});

for (const name of ['../a', 'b/../../a', '/tmp/a'])
  cases(
    ['archive', `unsafe_path in ${name}`],
    Object.fromEntries([zip, tar, rar, rar5].map((pack) => [pack.name, pack({ [name]: 'Hello' })])),
  );
for (const name of ['..\\a', 'C:\\a', '\\\\server\\a'])
  cases(['archive', `unsafe_path in ${name}`], { zip: zip({ [name]: 'Hello' }) });

/** Marks a zip's only member as a symbolic link of Unix. */
function zippedLink(target: string) {
  const bytes = zip({ 'b/a': target });
  const listed = bytes.indexOf('PK\x01\x02');
  bytes[listed + 5] = 3;
  u32(0o120777 << 16).copy(bytes, listed + 38);
  return bytes;
}

/** The same in a RAR 4, whose header has a checksum. */
function rarLink(target: string) {
  const bytes = rar({ 'b/a': target });
  const header = bytes.subarray(20, 55);
  header.writeUInt32LE(0o120777, 28);
  header.writeUInt16LE(crc32(header.subarray(2)) & 0xffff);
  return bytes;
}

cases(['archive', 'unsafe_path in b/a'], {
  'a link to the root': tar({ 'b/a': { link: '/etc' } }),
  'a link that climbs out': tar({ 'b/a': { link: '../../a' } }),
  'a link that climbs through another': tar({ 'b/up': { link: '..' }, 'b/a': { link: 'up/..' } }),
  'a hard link': tar({ 'b/a': { hardLink: '../a' } }),
  'a link in a zip': zippedLink('../../a'),
  'a link in a RAR': rarLink('/etc'),
});
cases(['archive'], { 'a link within a zip': zippedLink('../a') });

test('a step up is found in the middle of a long name, and in a 7z', async () => {
  const long = zip({ [`${'a/'.repeat(150)}../${'b/'.repeat(150)}c`]: 'Hello' });
  expect(await inspector.traits(long)).toEqual(['archive', expect.stringMatching(/^unsafe_path in a/)]);
  const absolute = await sevenZip('7z', [{ a: 'Hello' }, '-spf']);
  expect(await inspector.traits(absolute)).toEqual(['archive', expect.stringMatching(/^unsafe_path in \//)]);
});

const GPS = { IFD3: { GPSLatitudeRef: 'N', GPSLatitude: '48/1 51/1 0/1' } };
const xmp = (latitude: string) =>
  `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:Description exif:GPSLatitude="${latitude}"/></x:xmpmeta>`;
async function pngWith(type: string, ...data) {
  const [png, chunk] = [await canvas().png().toBuffer(), join(type, data)];
  return join(
    png.subarray(0, -12),
    u32(chunk.length - 4).reverse(),
    chunk,
    u32(crc32(chunk)).reverse(),
    png.subarray(-12),
  );
}

cases(['location'], {
  ...Object.fromEntries(
    ['jpeg', 'png', 'webp', 'avif'].map((type) => [type, canvas().withExif(GPS).toFormat(type).toBuffer()]),
  ),
  TIFF: exif(48),
  'TIFF in the other byte order': exif(48, { isBigEndian: true }),
  BigTIFF: exif(48, { wide: true }),
  HEIC: join(heic(), u32(120).reverse(), 'mdat', u32(6).reverse(), 'Exif\0\0', exif(48), zeros(34)),
  XMP: canvas().withXmp(xmp('48,51.0N')).jpeg().toBuffer(),
  'compressed XMP in a PNG': pngWith('iTXt', 'XML:com.adobe.xmp\0\x01\0\0\0', deflateSync(xmp('0,30.0S'))),
  'Exif as text in a PNG': pngWith(
    'zTXt',
    'Raw profile type exif\0\0',
    deflateSync(`\nexif\n  68\n${exif(48).toString('hex')}\n`),
  ),
});
cases([], {
  'a photo with other Exif': canvas()
    .withExif({ IFD0: { Make: 'GPS' }, IFD3: { GPSAltitude: '5/1' } })
    .jpeg()
    .toBuffer(),
  'a camera without a fix': exif(0),
  'the same in XMP': canvas().withXmp(xmp('0,0.0N')).jpeg().toBuffer(),
  'a plain HEIC': heic(),
});

const table = (cell: string, delimiter = ',') => `name${delimiter}note\r\nJo${delimiter}${cell}\r\n`;
const tables = (cells: string[]) => Object.fromEntries(cells.map((cell) => [cell, table(cell)]));
const noise = Buffer.from('\x01\x02\x03\xfe'.repeat(50), 'latin1');

cases(['formula'], {
  ...tables([
    '=1+1',
    '"=SUM(A1,A2)"',
    ' =A1',
    '"\t=A1"',
    '""=A1',
    '+SUM(A1)',
    '-2+3',
    '@SUM(A1)',
    '+A1',
    '+A1-B1',
    '-1-1+A1',
    '-A1:A2',
    '+SUM (A1)',
    '=.5+1',
    '=СУММ(A1:A2)',
    '=[1]S!A1',
    "-cmd|'/c calc'!A0",
    '"==HYPERLINK(""a"")"',
  ]),
  'with semicolons': table('=A1', ';'),
  'behind a quote that only another delimiter opens': 'a,b\nc;"d,=1+1\ne,f\n',
  'with tabs': table('=A1', '\t'),
  'in the first cell, behind a byte-order mark': '\ufeff=A1,b\nc,d',
  'in the last cell': 'a,b\nc,=A1',
  'in UTF-16': join('\xff\xfe', wide(table('=A1'))),
  'after a megabyte': `${table('-1').repeat(50_000)}a,=A1\n`,
});
cases(
  [],
  tables([
    '+1 555 0100 ext(12)',
    '+15550100*12',
    '-USD100',
    '-5',
    '-1.5e+3',
    '"-$1,200.50"',
    '-5%',
    '+1 (555) 010-0100',
    '+49 30/1234 ext. 5',
    '-',
    '=',
    '=====',
    '=> next',
    "'=A1",
    'a=b',
    '"x, =y"',
    '@jo thanks for the file(s)',
    '- one item',
  ]),
);
cases(['archive', 'formula in a.csv', 'formula in b.csv.gz', 'archive in b.csv.gz'], {
  'one column is a table by its name alone': zip({
    'a.csv': '=A1',
    'a.txt': '=A1',
    'b.csv.gz': gzipSync('=A1'),
  }),
});

test('a trait that depends on the name of the file itself is left dormant', async () => {
  expect(await inspector.inspect('=A1', { wanted: {} })).toMatchObject({
    traits: [],
    dormantTraits: ['formula'],
  });
});

cases(
  [
    'archive',
    'html in a.html',
    'script in a.html',
    'formula in a.csv',
    ...['bin', 'csv', 'html'].map((end) => `unknown_data in a.${end}`),
  ],
  {
    'bytes that are no text count for what their name would run': zip({
      'a.html': noise,
      'a.csv': noise,
      'a.bin': noise,
    }),
  },
);

cases(['auto_action'], { 'a DDE formula in SYLK': "ID;P\nC;X1;Y1;Ecmd|'/c calc'!A0\nE\n" });

test('many parts with one trait do not hide another, and each copy of a part has its traits', async () => {
  const { traits } = await inspector.inspect(
    zip({ ...numbered(250, (at) => `#!/bin/sh\n${at % 150}`), last: exif(48) }),
    { wanted: {} },
  );
  expect(traits).toHaveLength(100);
  expect(traits).toContainEqual({ name: 'location', path: ['last'] });
  expect(await inspector.traits(zip({ a: exif(48), b: exif(48) }))).toEqual([
    'archive',
    'location in a',
    'location in b',
  ]);
});
