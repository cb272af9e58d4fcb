import { nameTraits } from '../../../core/report/name-traits';
import { scanTraits } from '../../../core/results/traits';

const MEDIA_TYPES = { png: 'image/png', svg: 'image/svg+xml', mp4: 'video/mp4' };
const bytesOf = (type: string, dormantTraits = []) => ({
  type,
  mediaType: MEDIA_TYPES[type] ?? 'application/x',
  dormantTraits,
});

test.each([
  ['cv.pdf', 'exe'],
  ['CV.PDF . ', 'elf'],
  ['cv.pdf::$DATA', 'exe'],
  ['cv.pdf\0.bin', 'exe'],
  ['a.png', 'svg'],
  ['a.jpg', 'html'],
  ['a.jpg', 'mp4'],
  ['a.pdf', 'text'],
  ['a.pdf', 'docx'],
  ['a.docx', 'zip'],
  ['a.txt', 'png'],
  ['a.zip', 'exe'],
  ['a.exe', 'pdf'],
])('%j does not fit the type %s', (name, type) =>
  expect(nameTraits(name, bytesOf(type))).toEqual(['name_mismatch']),
);

test.each([
  ['a.jpg', 'png'],
  ['a.doc', 'rtf'],
  ['a.doc', 'docx'],
  ['a.docx', 'cfb'],
  ['a.xls', 'html'],
  ['a.xml', 'svg'],
  ['a.txt', 'eml'],
  ['a.zip', 'docx'],
  ['a.tar.gz', 'gzip'],
  ['a.mov', 'mp4'],
  ['example.com', 'text'],
  ['a.pdf', 'unknown'],
  ['a.pdf', 'empty'],
  ['a.bin', 'exe'],
  ['pdf', 'exe'],
  ['a.js/README', 'text'],
  ['a.json', 'text'],
])('%j gives the type %s no trait', (name, type) => expect(nameTraits(name, bytesOf(type))).toEqual([]));

test.each(['a.js', 'cv.pdf.VBS', 'a.ps1.', 'a.bat ', '.sh'])('%j is a script', (name) =>
  expect(nameTraits(name, bytesOf('text'))).toEqual(['script']),
);

test.each([
  ['a.csv', ['formula']],
  ['a.htm', ['script', 'html']],
  ['a.txt', []],
])('the name %s wakes %j', (name, traits) =>
  expect(nameTraits(name, bytesOf('text', ['formula', 'script']))).toEqual(traits),
);

test("a scan's own name adds each trait once, also to a full list", () => {
  const traits = Array.from({ length: 100 }, (_, at) => ({ name: 'script', path: at ? [`${at}.js`] : [] }));
  const listed = scanTraits({ filename: 'a.js' }, { ...bytesOf('zip'), traits });
  expect(listed).toEqual([{ name: 'name_mismatch', path: [] }, ...traits.slice(0, 99)]);
});

test('traits that were not recorded are null, whatever the name', () => {
  expect(scanTraits({ filename: 'a.js' }, { mediaType: 'text/plain' })).toBeNull();
  expect(scanTraits({ filename: 'a.js' }, undefined)).toBeNull();
});
