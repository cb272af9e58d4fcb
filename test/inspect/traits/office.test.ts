import { gzipSync } from 'node:zlib';
import { zip } from '../../support/archives';
import * as office from '../../support/binary-office';
import { canvas, docx, paragraph, pdf, pptx, svg, xlsx } from '../../support/content-samples';
import { traitCases } from '../../support/trait-cases';
import {
  activeMime,
  macroProject,
  macroStorage,
  odt,
  program,
  relationship,
} from '../../support/trait-samples';

const { inspector, cases } = traitCases();
const { biff, biffString, compound, doc, join, ppt, record, sheetRecord, u16, u32, xls, xlsb, zeros } =
  office;

const mark = (type: string) => `<w:r><w:fldChar w:fldCharType="${type}"/></w:r>`;
const run = (text: string) => (text.startsWith('<') ? text : `<w:r><w:instrText>${text}</w:instrText></w:r>`);
const field = (...pieces: string[]) => `${mark('begin')}${pieces.map(run).join('')}${mark('end')}`;
const linking = (type: string, target: string, mode?: string) =>
  docx('', { 'word/_rels/settings.xml.rels': relationship(type, target, mode) });
const rtf = (body: string) => `{\\rtf1 ${body}}`;
const wordXml = (body: string, attributes = '') =>
  `<?xml version="1.0"?><w:wordDocument ${attributes}>${body}</w:wordDocument>`;
const flat = (body: string) =>
  `<?xml version="1.0"?><office:document xmlns:xhtml="http://www.w3.org/1999/xhtml">${body}</office:document>`;
const linkedBook = (path: string, ...names) => xls([biff(0x1ae, u16(0), biffString(path)), ...names]);
const manifest = (type: string) => ({
  'META-INF/manifest.xml': `<manifest:manifest><manifest:file-entry manifest:full-path="Object 1/" manifest:media-type="application/vnd.oasis.opendocument.${type}"/></manifest:manifest>`,
});

function docWithTemplate(path: string) {
  const streams = office.docStreams(['Hello']);
  const associations = join(u16(0xffff, 18, 0, 0, path.length), office.wide(path), zeros(32));
  u32(streams['1Table'].length, associations.length).copy(streams.WordDocument, 0x19a);
  return compound({ ...streams, '1Table': join(streams['1Table'], associations) });
}

/** The library that writes the samples adds a stream of its own, which this takes out of the directory. */
function emptyStorage() {
  const bytes = compound({});
  const root = bytes.indexOf(office.wide('Root Entry'));
  u32(-1).copy(bytes, root + 76);
  return bytes.fill(0, root + 128, root + 256).fill(0, bytes.length - 512);
}

cases(['macro'], {
  'a DOCM': docx('', { 'word/vbaProject.bin': macroProject() }),
  "under the name of a document's structure": docx('', { 'word/printerSettings/a.bin': macroProject() }),
  'by its content type': docx('', {
    '[Content_Types].xml':
      '<Types><Override PartName="/word/a.bin" ContentType="application/vnd.ms-office.vba&#80;roject"/></Types>',
    'word/a.bin': 'damaged',
  }),
  'an XLSB': xlsb({ 'xl/vbaProject.bin': macroProject() }),
  'Excel 4 in an XLSB': xlsb({
    'xl/_rels/workbook.bin.rels': relationship('xlMacrosheet', 'a.bin', 'Internal'),
  }),
  'Excel 4 in an XLSM': zip({
    'xl/workbook.xml': '<workbook/>',
    'xl/a.xml': '<xm:macrosheet xmlns:xm="http://schemas.microsoft.com/office/excel/2006/main"/>',
  }),
  'a DOC': doc('Hello', macroStorage('Macros')),
  'an XLS': xls([], macroStorage('_VBA_PROJECT_CUR')),
  'Excel 4 in an XLS, very hidden': xls([biff(0x85, u32(0), '\x02\x01\x01\0a')]),
  'Excel 4 in an XLS, listed as a worksheet': xls([biff(0x809, u16(0x600, 0x40), zeros(12))]),
  'a macro sheet of Excel 4 itself': join(biff(0x409, u16(0, 0x40, 0)), biff(0x0a)),
  'a SYLK macro sheet': 'ID;P\nO;E\nC;X1;Y1;EHALT()\nE\n',
  'a PPT': ppt([office.pptObject(macroProject())]),
  'a PPT that says so': ppt([record(0x400, u32(3, 1, 2), 2)]),
  'a project by itself': macroProject(),
  'an ODT': odt('', { 'Basic/Standard/Module1.xml': '<script:module/>' }),
  'an ODT that calls one': odt('<script:event-listener xlink:href="vnd.sun.star.script:a?language=Python"/>'),
  'flat OpenDocument': flat(
    '<office:script><ooo:module><ooo:source-code>Sub A</ooo:source-code></ooo:module></office:script>',
  ),
  'Word 2003 XML that says so': wordXml('', 'w:macrosPresent="yes"'),
});
cases(['macro', 'script in Scripts/python/a.py'], {
  'Python in an ODT': odt('', { 'Scripts/python/a.py': 'pass' }),
});

const wrapped = activeMime(macroProject()).toString('base64');
cases(['macro in (data URL 1)'], {
  'Word 2003 XML': wordXml(`<w:binData w:name="editdata.mso">${wrapped}</w:binData>`),
  'flat Open XML': `<pkg:package><pkg:binaryData>${macroProject().toString('base64')}</pkg:binaryData></pkg:package>`,
});
const archived = `MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\nContent-Type: application/x-mso\nContent-Transfer-Encoding: base64\n\n${wrapped}\n--b--\n`;
cases(['macro in attachment'], {
  "Word's web archive": archived,
  'a web archive behind junk': `Some words\n${archived}`,
});
cases(['embedded_file', 'macro in ObjectPool/_1'], {
  'in an embedded document': doc(
    '',
    office.inStorage('ObjectPool/_1', { Workbook: office.workbook(), ...macroStorage('_VBA_PROJECT_CUR') }),
  ),
});

cases(['auto_action'], {
  'a DOCX field in pieces': docx(field(' '.repeat(500), 'D', 'd&#69;', 'AUTO calc')),
  'a simple one in a header': docx('', {
    'word/header1.xml': '<w:hdr><w:fldSimple w:instr=" DDE calc"/></w:hdr>',
  }),
  'one that is spelled in numbers': docx(field(field('QUOTE 68 68 69'), ' calc')),
  'one after a stray end': docx(mark('end') + field('DDE calc')),
  'in Word 2003 XML': wordXml(field('DD', 'E calc')),
  'a DOC field in pieces': compound(office.docStreams([{ narrow: 'a\x13 DD' }, 'EAUTO calc\x14b\x15'])),
  'a field of Word 95': compound({
    WordDocument: join(u16(0xa5dc, 104), zeros(20), u32(32, 42), '\x13DDE calc\x15'),
  }),
  'an RTF field in pieces': rtf(
    "{\\field{\\*\\fldinst {\\b D}\r\n{\\*\\bkmkstart x}\\'44\\u69?AUTO calc}{\\fldrslt a}}",
  ),
  'an XLS link': linkedBook('cmd\x03/c calc', biff(0x23, u16(2), zeros(8))),
  'an XLSX link': zip({
    'xl/workbook.xml': '<workbook/>',
    'xl/a.xml': '<externalLink xmlns="http://schemas.openxmlformats.org/"><ddeLink/></externalLink>',
  }),
  'an XLSX formula': xlsx([], "<c><f>cmd&#124;'/c calc'!A0</f></c>"),
  'an XLSB link': xlsb({ 'xl/externalLinks/externalLink1.bin': sheetRecord(360, u16(1), zeros(200)) }),
  'an ODT connection': odt('<text:dde-connection-decl office:dde-application="calc"/>'),
  'an ODS formula': odt('<table:table-cell table:formula="of:=DDE(&quot;a&quot;;1;2)"/>'),
  'a PPT action that runs a program': ppt([record(0xff3, [u32(0, 1, 2), zeros(4)])]),
  'the same in a PPTX': pptx('<a:hlinkMouseOver action="ppaction://program"/>'),
});

cases(['external_content'], {
  'a remote template in a DOCX': linking('attachedTemplate', 'https://example.org/a.dotm'),
  'one on a share': linking('attachedTemplate', 'file:///\\\\server\\a.dotm'),
  'one on a share, as a URL': linking('attached&#84;emplate', 'file://server/a.dotm'),
  'a linked object in a DOCX': linking('oleObject', 'a.xlsx'),
  'a linked frame': linking('frame', 'https://example.org/a.docx'),
  'an entity in a DOCX': docx('', {
    'customXml/item1.xml': '<!DOCTYPE a [<!ENTITY b SYSTEM "a.txt">]><a>&b;</a>',
  }),
  'a remote template in a DOC': docWithTemplate('http://example.org/a.dot'),
  'a link field in a DOC': doc('\x13 LINK Excel.Sheet.8 a.xls\x14\x15'),
  'a linked object in a DOC': doc('', { 'ObjectPool/_1/\x01Ole': u32(0x02000001, 1, 0) }),
  'a linked object in an XLS': linkedBook('Word.Document.8\x03a.doc', biff(0x23, u16(0x16), zeros(8))),
  'one in an XLSB': xlsb({ 'xl/externalLinks/externalLink1.bin': sheetRecord(360, u16(2), zeros(8)) }),
  'one in a PPT': ppt([record(0xfc3, u32(1, 1, 1, 0, 1, 0), 1)]),
  'a remote template in RTF': rtf('{\\*\\template \\u-65432?ttp://example.org/a.dot}'),
  'a linked object in RTF': rtf('{\\object\\objautlink}'),
  'one that only its data calls a link': rtf('{\\object\\objemb{\\*\\objdata 010500000100000000000000}}'),
  'a linked object in an ODT': odt('<draw:object xlink:href="file://server/a.ods"/>'),
  'a remote template in an ODT': odt('', {
    'meta.xml':
      '<office:document-meta><meta:template xlink:href="https://example.org/a.ott"/></office:document-meta>',
  }),
});

const packaged = office.nativeStream(office.packaged('a.txt', Buffer.from('Hello')));
cases(['embedded_file'], {
  'in a DOCX': docx('', { 'word/embeddings/oleObject1.bin': compound(packaged) }),
  'a document that passes for a picture': docx('', { 'word/media/image1.bin': xlsx([]) }),
  'a member that nothing refers to': docx('', { 'notes.txt': 'Hello' }),
  'in a DOC': doc('', office.inStorage('ObjectPool/_1', packaged)),
  'an equation in a DOC': doc('', { 'ObjectPool/_1/Equation Native': zeros(40) }),
  'in an XLS': xls([], office.inStorage('MBD00000001', packaged)),
  'in a PPT': ppt([office.pptObject(doc('Hello'))]),
  'in RTF': rtf(`{\\object{\\*\\objdata ${join(u32(0x501, 2, 0, 0, 0, 5), 'Hello').toString('hex')}}}`),
  'in an ODT': odt('', manifest('spreadsheet')),
});
cases(['embedded_file', 'executable in word/fonts/font1.odttf'], {
  'a program that passes for a font': docx('', { 'word/fonts/font1.odttf': program() }),
});

cases([], {
  'a DOCX about DDE': docx(
    paragraph('DDEAUTO calc') + field('HYPERLINK "DDE"', mark('separate'), paragraph('DDE')),
  ),
  'a hyperlink': linking('hyperlink', 'https://example.org/'),
  "a template on the author's disk": linking('attachedTemplate', 'file:///C:\\Templates\\Letter.dotx'),
  "one on a Mac's": linking('attachedTemplate', 'file:////Users/jo/Letter.dotx'),
  'pictures, a control and trailing bytes': canvas()
    .png()
    .toBuffer()
    .then((png) =>
      join(
        docx('', {
          'word/media/a.png': png,
          'word/media/b.svgz': gzipSync(svg()),
          'word/activeX/a.bin': zeros(9),
        }),
        '\x01\x02',
      ),
    ),
  'a content type that no member has': docx('', {
    '[Content_Types].xml':
      '<Types><Default Extension="bin" ContentType="application/vnd.ms-office.vbaProject"/></Types>',
  }),
  'an XLSX with formulas': xlsx(["cmd|'a'!A0"], '<c><f>\'a|b\'!A1&amp;"a|b!c"</f></c>'),
  'an XLSB that links to a workbook': xlsb({
    'xl/externalLinks/externalLink1.bin': sheetRecord(360, u16(0), zeros(8)),
  }),
  'a DOC about DDE': doc('DDE \x13 PAGE \x14DDE\x15'),
  'a DOC with a local template': docWithTemplate('C:\\Templates\\Normal.dot'),
  'an XLS that links to a workbook': linkedBook('\x01folder\x03a.xls'),
  'a PPT with an empty storage for macros': ppt([office.pptObject(emptyStorage())]),
  'an ODT with a PDF as its preview': odt('', { 'Thumbnails/thumbnail.pdf': pdf('Hello') }),
  'a PPT without macros': ppt([office.slideText('Hello'), record(0x400, u32(0, 0, 2), 2)]),
  'RTF with a hyperlink': rtf('DDE {\\field{\\*\\fldinst HYPERLINK "https://example.org"}{\\fldrslt DDE}}'),
  'an ODT with an empty library and a chart': odt(
    '<text:dde-connection-decls/><draw:object xlink:href="./Object 1"/>',
    {
      'Basic/Standard/script-lb.xml': '<library:library/>',
      'ObjectReplacements/Object 1': 'VCLMTF\x01\0',
      ...manifest('chart'),
    },
  ),
  'flat OpenDocument with an empty library': flat(
    '<office:script script:language="ooo:Basic"><ooo:libraries/></office:script>',
  ),
});

test('a DOC whose fields cannot be read is a gap, and its macro is still found', async () => {
  const file = compound({ ...office.docStreams(['Hello']), '1Table': zeros(9), ...macroStorage('Macros') });
  expect(await inspector.inspect(file, { wanted: { virus: true } })).toMatchObject({
    traits: [{ name: 'macro', path: [] }],
    virus: { status: 'done', gaps: [{ reason: 'unreadable', path: [] }] },
  });
});
