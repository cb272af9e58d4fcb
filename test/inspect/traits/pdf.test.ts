import { PDFDocument } from '@cantoo/pdf-lib';
import { join } from '../../support/binary-office';
import { pdfStream, pdfWith } from '../../support/carriers';
import { canvas, pdf } from '../../support/content-samples';
import { traitCases } from '../../support/trait-cases';
import { exif, pdfWithEntries, program } from '../../support/trait-samples';

const { inspector, cases } = traitCases();

const SCRIPT = '<</S/JavaScript/JS(app.alert\\(1\\))>>';
const opening = (action: string, ...others) => pdfWithEntries('/OpenAction 4 0 R', action, ...others);
const form = (...packets: string[]) =>
  pdfWithEntries(
    `/AcroForm<</XFA[${packets.map((_, at) => `(p)${at + 4} 0 R`).join('')}]>>`,
    ...packets.map((packet) => pdfStream(packet, '')),
  );
const objectStream = (object: string, type = '/Type/ObjStm') =>
  pdfStream(`9 0 ${object}`, `${type}/N 1/First 4`);

async function withOwnerPassword(file: Buffer) {
  const document = await PDFDocument.load(file, { preserveXFA: true });
  document.encrypt({ ownerPassword: 'owner', userPassword: '' });
  return Buffer.from(await document.save({ useObjectStreams: true, updateFieldAppearances: false }));
}

cases(['auto_action', 'script'], {
  'on opening': opening(SCRIPT),
  'in the list of scripts': pdfWithEntries(`/Names<</JavaScript<</Names[(a)${SCRIPT}]>>>>`),
  "in a field's action": pdfWithEntries(`/AcroForm<</Fields[<</AA<</K${SCRIPT}>>>>]>>`),
  'after another action': opening(`<</S/GoTo/Next[${SCRIPT}]>>`),
  'with escaped names': opening('<</#53/#4aava#53cript/#4A#53 5 0 R>>', pdfStream('1', '')),
  'with its kind in another object': opening('<</S 5 0 R/JS 6 0 R>>', '/JavaScript', pdfStream('1', '')),
  'of a film': opening('<</S/Rendition/JS(1)>>'),
  'as a link': opening('<</S/URI/URI(JavaScript:void 0)>>'),
  'in an object stream': pdfWithEntries('/OpenAction 9 0 R', objectStream(SCRIPT, '/Type/#4fbj#53tm')),
  'in an update': join(opening('<<>>'), `4 0 obj\n${SCRIPT}\nendobj\n%%EOF\n`),
  'in an object that an update replaces': join(opening(SCRIPT), '4 0 obj\n<<>>\nendobj\n%%EOF\n'),
  'with an owner password': withOwnerPassword(opening(SCRIPT)),
});

cases(['script'], {
  'behind a click': pdfWithEntries(`/Annots[<</A${SCRIPT}/AA<</U${SCRIPT}>>>>]`),
  'in an object that hides in a comment': opening(`<<>>\nendobj\n%9 0 obj${SCRIPT}endobj`),
  'in an object that hides in a stream': opening(
    `<</Length ${SCRIPT.length + 7}>>stream\n9 0 obj${SCRIPT}\nendstream`,
  ),
  'in an XFA form': form('<template><event><x:scr', 'ipt>a()</x:script></event></template>'),
  'in an XFA form with an owner password': withOwnerPassword(form('<script><![CDATA[a()]]></script>')),
});

cases(['auto_action', 'external_content'], {
  'another document on opening': opening('<</S/GoToR/F(a.pdf)/D[0/Fit]>>'),
  'data for its form, on showing a page': pdfWithEntries('/Page<</AA<</O<</S/ImportData/F(a.fdf)>>>>>>'),
});

cases(['auto_action'], {
  'an address on opening': opening('<</S/URI/URI(https://example.org/)>>'),
  'printing after a move': opening('<</S/GoTo/Next 5 0 R>>', '<</S/Named/N/Print/Next 4 0 R>>'),
  'an action that no viewer has yet': opening('<</S/Novel>>'),
  'a Launch action': opening('<</S/Launch/F(calc.exe)>>'),
  'an escaped one in an object stream': opening(objectStream('<</S/#4caunch/F(calc.exe)>>')),
  'one with an owner password': withOwnerPassword(opening('<</S/Launch/F(calc.exe)>>')),
});

cases(['external_content'], {
  'an entity in an XFA form': form('<!DOCTYPE x [<!ENTITY a SYSTEM "a.txt">]><x>&a;</x>'),
});
cases(['embedded_file'], { 'an attachment': pdfWith({ 'a.txt': 'Hello' }) });
cases(['embedded_file', 'executable in cv.pdf', 'name_mismatch in cv.pdf'], {
  'a program, attached as a PDF': pdfWith({ 'cv.pdf': program() }),
});

const photo = join('\xff\xd8\xff\xe1\0\x60Exif\0\0', exif(48)).toString('latin1');
cases(['location'], {
  'a photo on a page': pdfWithEntries(
    '',
    `<</Subtype/Image/Filter/DCTDecode/Length ${photo.length}>>stream\n${photo}\nendstream`,
  ),
});

cases([], {
  'a text about scripts': pdf('Use /S /JavaScript /JS or /Launch'),
  'a title about scripts': opening('<</Title(/S /JavaScript /JS /Launch)>>'),
  'a link': pdfWithEntries('/Annots[<</A<</S/URI/URI(https://example.org/JS/Launch)>>>>]'),
  'a link to another document': pdfWithEntries('/Annots[<</A<</S/GoToR/F(a.pdf)>>>>]'),
  'opening at a page': opening('<</S/GoTo/D[3 0 R/Fit]/Next<</S/Named/N/NextPage>>>>'),
  'opening at a place': pdfWithEntries('/OpenAction[3 0 R/Fit]'),
  'an empty list of scripts': pdfWithEntries('/Names<</JavaScript<</Names[]>>>>'),
  'a font named JS': opening('<</Font<</JS<</Type/Font>>>>>>'),
  'the settings of an XFA form': form('<config><script>\n<runScripts>both</runScripts></script></config>'),
  'an attached picture': canvas()
    .png()
    .toBuffer()
    .then((png) => pdfWith({ 'a.png': png })),
  'an owner password': withOwnerPassword(pdf('Hello')),
});

test.each([
  [
    'an object stream that does not inflate',
    opening('<</Type/#4fbjStm/N 1/First 4/Filter/FlateDecode/Length 4>>stream\nxxxx\nendstream'),
  ],
  ['an object stream that does not say so', opening(objectStream(SCRIPT, ''))],
  ['an object stream with a predictor', opening(objectStream(SCRIPT, '/Type/ObjStm/DP<</Predictor 12>>'))],
  ['a damaged action', opening('<</JS (1) /S ] >>')],
  [
    'an XFA form that does not inflate',
    pdfWithEntries(
      '/AcroForm<</XFA 4 0 R>>',
      '<</Filter/FlateDecode/Length 4>>stream\nx\x9c\xff\xff\nendstream',
    ),
  ],
])('%s is a gap', async (_name, file) => {
  expect(await inspector.scan(file)).toMatchObject({
    status: 'done',
    gaps: [{ reason: 'unreadable', path: [] }],
  });
});
