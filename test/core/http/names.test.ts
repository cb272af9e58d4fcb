import fc from 'fast-check';
import { ignoredHeader } from '../../../core/http/ignored-fields';
import { nameTraits } from '../../../core/report/name-traits';
import { lastSegment, shortFilename } from '../../../core/scans/filename';
import { withoutSecrets } from '../../../core/scans/source';
import { shortenName } from '../../../inspect/paths';
import { SEEDED } from '../../support/records';

test.each([
  ['of 255 characters', '😀'.repeat(255), '😀'.repeat(255)],
  ['of 256', `${'😀'.repeat(252)}.pdf`, `${'😀'.repeat(250)}….pdf`],
  ['with two extensions', `${'a'.repeat(4e6)}.tar.gz`, `${'a'.repeat(247)}….tar.gz`],
  ['padded to hide its extension', `cv.pdf${' '.repeat(300)}.exe`, `cv.pdf${' '.repeat(244)}….exe`],
  ['whose end is no extension', `a.${'b'.repeat(300)}`, `a.${'b'.repeat(252)}…`],
  ['with a dot after its extension', `${'a'.repeat(300)}.js.`, `${'a'.repeat(251)}….js`],
  ['padded after its extension', `a.js${'. '.repeat(2e6)}`, 'a.js'],
  ['of dots', '.'.repeat(300), '…'],
  ['with half a character', 'a\ud83d.txt', 'a\ufffd.txt'],
  ['of spaces', '  ', null],
])('a file name %s', (_, given, shown) => {
  expect(shortFilename(given)).toBe(shown);
});

test.each([shortFilename, shortenName])('%p keeps the traits of the whole name', (shorten) => {
  const traitsOf = (name) => nameTraits(name, { type: 'text', mediaType: 'text/plain' });
  const ends = ['', '.', ' . '.repeat(99), '::$DATA', `${'.'.repeat(300)}::$DATA`, `\0${'b'.repeat(300)}.js`];
  for (const start of ['a', 'a'.repeat(300)])
    for (const extension of ['.js', '.JS.gz', '.pdf', '.txt'])
      for (const name of ends.map((end) => start + extension + end))
        expect([name, traitsOf(shorten(name))]).toEqual([name, traitsOf(name)]);
});

test.each([
  [
    'https://u:secret@a.example/x/caf%C3%A9+1.pdf?sig=secret#secret',
    'https://a.example/x/caf%C3%A9+1.pdf',
    'café+1.pdf',
  ],
  ['https://a.example:8443/100%.txt', 'https://a.example:8443/100%.txt', '100%.txt'],
  ['https://a.example?name=x/y', 'https://a.example/', ''],
])('the source and the name of %s', (url, source, name) => {
  expect([withoutSecrets(url), lastSegment(url)]).toEqual([source, name]);
});

test.each([
  [[], undefined],
  [['scanTypes', 'scan_types[]'], 'scanTypes, scan_types[]'],
  [['a, b\r\nx: <é>', '', '\ud83d'], 'a%2C%20b%0D%0Ax%3A%20%3C%C3%A9%3E, "", %EF%BF%BD'],
  [Array(100_000).fill('x'.repeat(99)), `${`${'x'.repeat(64)}, `.repeat(15)}+99985 more`],
])('the header for ignored fields, case %#', (names, header) => {
  expect(ignoredHeader(names)).toBe(header);
});

test('no names make a header that is long, or more than plain ASCII', () => {
  const names = fc.array(fc.string({ unit: 'binary', maxLength: 200, size: 'max' }), { minLength: 1 });
  fc.assert(
    fc.property(names, (given) => /^[\w.[\]%", +-]{1,1024}$/.test(ignoredHeader(given))),
    SEEDED,
  );
});
