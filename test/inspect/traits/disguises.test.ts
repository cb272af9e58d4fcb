import { crc32, deflateSync } from 'node:zlib';
import { zip } from '../../support/archives';
import { compound, join, sheetRecord, u16, u32, wide, xlsb, zeros } from '../../support/binary-office';
import { canvas, docx, paragraph } from '../../support/content-samples';
import { traitCases } from '../../support/trait-cases';
import { exif, odt, pdfWithEntries, relationship } from '../../support/trait-samples';

const { inspector, cases } = traitCases();

const CARD = '4111111111111111';
const WORD = 'xmlns:x="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
const BODY = `<x:document ${WORD}>${paragraph(CARD.slice(0, 7), CARD.slice(7))}</x:document>`;
const PAGE = `<html xmlns="http://www.w3.org/1999/xhtml"><!-- schemas.microsoft --><script>a()</script>${CARD}</html>`;
const epub = (members) => zip({ mimetype: 'application/epub+zip', ...members });
const found = (file) => inspector.findings(file, { wanted: { text: true } });

describe("a member with the name of a document's structure", () => {
  test.each(['word/styles2.xml', 'word/theme/a.xml', 'docProps/app.xml', 'word/fonts/a.odttf'])(
    'is read as the main part, at %s',
    async (name) => expect(await found(docx('', { [name]: BODY }))).toContain('CREDIT_DEBIT_NUMBER'),
  );

  test('is read in UTF-16, behind a long comment, and as a binary sheet', async () => {
    for (const file of [
      docx('', { 'word/styles.xml': join('\xff\xfe', wide(BODY)) }),
      docx('', { 'word/styles.xml': `<!--${'a '.repeat(40_000)}-->${BODY}` }),
      xlsb({ 'xl/styles.bin': join(sheetRecord(129), sheetRecord(6, zeros(8), u32(16), wide(CARD))) }),
    ])
      expect(await found(file)).toEqual(['CREDIT_DEBIT_NUMBER']);
  });

  const packs = { docx: (members) => docx('', members), odt: (members) => odt('', members), epub, xlsb };
  test.each([
    ['docx', 'word/printerSettings/a.bin'],
    ['docx', 'word/fonts/a.odttf'],
    ['docx', 'customXml/item1.xml'],
    ['docx', 'word/a.xml'],
    ['xlsb', 'xl/a.bin'],
    ['odt', 'Configurations2/a.xml'],
    ['odt', 'a/content.xml'],
    ['odt', 'layout-cache'],
    ['epub', 'a.css'],
    ['epub', 'a.ttf'],
    ['epub', 'META-INF/a.xml'],
  ])('is a part if it is a text or a page: %s, %s', async (type, name) => {
    for (const content of [`Card ${CARD}`, PAGE])
      expect(await found(packs[type]({ [name]: content }))).toContain(`CREDIT_DEBIT_NUMBER in ${name}`);
    for (const content of [PAGE, '#!/bin/sh\necho', `#!/bin/sh\necho hello\n\0\0\0`])
      expect(await inspector.traits(packs[type]({ [name]: content }))).toContain(`script in ${name}`);
  });

  test('is no part if it is what its name says', async () => {
    for (const file of [
      docx('', {
        'word/printerSettings/a.bin': join(wide('Office printer, second floor'), zeros(8)),
        'word/printerSettings/b.bin': '<?xml version="1.0"?><!DOCTYPE plist><plist/>',
        'word/printerSettings/c.bin': '5c 00 5c 00 41 00',
        'customXml/item1.xml': '<a xmlns="urn:a"/>',
        'word/a.vml': '<xml xmlns:v="urn:schemas-microsoft-com:vml"/>',
      }),
      odt('', { 'a/content.xml': '<math xmlns="http://www.w3.org/1998/Math/MathML"/>' }),
      epub({ 'a.css': 'p { margin: 0 }', 'a.ttf': join('\0\x01', zeros(99)) }),
    ])
      expect(await inspector.analyse(file)).toMatchObject({ partsTotal: 0, traits: [] });
  });
});

describe('the type of a package', () => {
  const stating = (part, type) =>
    `<Override PartName="/${part}" ContentType="application/vnd.${type}.main+xml"/>`;
  const decoy = stating('a.xml', 'openxmlformats-officedocument.wordprocessingml.document');
  const macros = stating('word/document.xml', 'ms-word.document.macroEnabled');
  test.each([
    ['a comment', `<Types><!--${decoy}-->${macros}</Types>`],
    ['a second type', `<Types>${decoy}${macros}</Types>`],
    ['UTF-16', join('\xff\xfe', wide(`<Types>${macros}</Types>`))],
    ['an escape', `<Types>${macros.replace('macro', '&#109;acro')}</Types>`],
  ])('is not hidden by %s', async (_name, types) => {
    const file = docx('', { '[Content_Types].xml': types });
    expect(await inspector.inspect(file, { wanted: {} })).toMatchObject({ type: 'docm' });
  });

  test('is that of the member that it points to', async () => {
    const file = docx('', {
      '[Content_Types].xml': `<Types>${decoy}${stating('b.xml', 'openxmlformats-officedocument.spreadsheetml.sheet')}</Types>`,
      '_rels/.rels': relationship('officeDocument', './B.xml', 'Internal'),
    });
    expect(await inspector.inspect(file, { wanted: {} })).toMatchObject({ type: 'xlsx' });
  });
});

test('a locked DOCX has no other gap than its lock', async () => {
  const { text, nsfw } = await inspector.analyse(zip({ a: compound({ EncryptedPackage: zeros(99) }) }));
  expect([...text.gaps, ...nsfw.gaps].map(({ reason }) => reason)).toEqual(['encrypted', 'encrypted']);
});

/** One stored member. Each of its two headers has a name, and perhaps a Unicode one. */
function zipNamed(local: string[], central: string[]) {
  const header = ([name, unicode]: string[]) => {
    const extra = join(unicode ? [u16(0x7075, 5 + unicode.length), '\x01', u32(crc32(name)), unicode] : []);
    return [
      join(u16(20, 0, 0, 0, 33), u32(crc32('Hi'), 2, 2), u16(name.length, extra.length)),
      join(name, extra),
    ];
  };
  const [fixed, names] = header(central);
  const [body, directory] = [
    join('PK\x03\x04', header(local), 'Hi'),
    join('PK\x01\x02', u16(0x314), fixed, zeros(14), names),
  ];
  return join(body, directory, 'PK\x05\x06', u16(0, 0, 1, 1), u32(directory.length, body.length), u16(0));
}

cases(['archive', 'unsafe_path in aa/a'], {
  'before the data': zipNamed(['../a'], ['aa/a']),
  'in the Unicode field before the data': zipNamed(['aa/a', '../a'], ['aa/a']),
  'in the directory, behind a Unicode field': zipNamed(['aa/a'], ['../a', 'aa/a']),
  'in both, behind Unicode fields': zipNamed(['../a', 'aa/a'], ['../a', 'aa/a']),
});
cases(['archive'], { 'four safe names': zipNamed(['aa/a', 'b'], ['aa/a', 'b']) });

const field = (before: string) =>
  docx(
    `<w:fldChar w:fldCharType="begin"/>${before}<w:instrText>DDEAUTO a b</w:instrText><w:fldChar w:fldCharType="end"/>`,
  );
cases(['auto_action'], {
  'a field behind text': field('<mc:Fallback><w:t>x </w:t></mc:Fallback>'),
  'behind an instruction for old programs': field('<mc:Fallback><w:instrText>x </w:instrText></mc:Fallback>'),
  'behind one for new programs': field('<mc:Choice><w:instrText>x </w:instrText></mc:Choice>'),
  'behind a mark on another element': field('<w:r w14:fldCharType="separate"/>'),
  'a slide that runs a program': odt('<presentation:event-listener presentation:action="execute"/>'),
});
cases([], {
  'a slide that turns the page': odt('<presentation:event-listener presentation:action="next-page"/>execute'),
});

cases(['script'], {
  'a PDF link with a tab': pdfWithEntries('/A<</S/URI/URI(\\001java\\tscript:a)>>'),
  "the base of a PDF's links": pdfWithEntries('/URI<</Base(javascript:)>>'),
});

const stream = (entries: string, content: string) =>
  `<<${entries}/Length ${content.length}>>stream\n${content}\nendstream`;
const photo = join('\xff\xd8\xff\xe1\0\x60Exif\0\0', exif(48));
const wrapped = (filters: string, content: string) =>
  pdfWithEntries('', stream(`/Subtype/Image/Filter[${filters}/DCTDecode]`, content));
cases(['location'], {
  'a compressed photo in a PDF': wrapped('/FlateDecode', deflateSync(photo).toString('latin1')),
  'one under two filters': wrapped('/ASCIIHexDecode/FlateDecode', `${deflateSync(photo).toString('hex')}>`),
  'XMP with a default namespace': canvas()
    .withXmp(
      '<x:xmpmeta xmlns:x="adobe:ns:meta/"><GPSLatitude xmlns="http://ns.adobe.com/exif/1.0/">48,51.4N</GPSLatitude></x:xmpmeta>',
    )
    .jpeg()
    .toBuffer(),
});

test('an action whose kind is a reference to a reference is a gap', async () => {
  const file = pdfWithEntries('/OpenAction<</S 4 0 R/F(calc.exe)>>', '5 0 R', '/Launch');
  expect(await inspector.scan(file)).toMatchObject({ gaps: [{ reason: 'unreadable', path: [] }] });
});

test('an object stream whose type is another object is a gap', async () => {
  const file = pdfWithEntries(
    '',
    stream('/Type 5 0 R/N 1/First 4', '9 0 <</S/JavaScript/JS(1)>>'),
    '/ObjStm',
  );
  expect(await inspector.scan(file)).toMatchObject({ gaps: [{ reason: 'unreadable', path: [] }] });
});
