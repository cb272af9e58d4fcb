import { nameTraits } from '../../../core/report/name-traits';
import { join, wide } from '../../support/binary-office';
import { docx, xlsx } from '../../support/content-samples';
import { traitCases } from '../../support/trait-cases';
import { odt, relationship } from '../../support/trait-samples';

const { cases } = traitCases();

const REMOTE = 'http://guard.invalid/a';
const chart = (settings) =>
  docx('', {
    'word/charts/chart1.xml': `<c:chartSpace xmlns:c="http://schemas.openxmlformats.org/drawingml/2006/chart">${settings}</c:chartSpace>`,
    'word/charts/_rels/chart1.xml.rels': relationship('oleObject', 'file:///\\\\server\\Book1.xlsx'),
  });
const linking = (type, target) => docx('', { 'word/_rels/settings.xml.rels': relationship(type, target) });

cases(['external_content'], {
  "a mail merge's source": linking('mailMergeSource', REMOTE),
  'a kind of link that Office does not have yet': linking('novelty', REMOTE),
  'a workbook on another machine': linking('externalLinkPath', REMOTE),
  'a chart that updates itself': chart('<c:autoUpdate val="1"/>'),
  'a web query': docx('', {
    'xl/connections.xml': `<connections xmlns="http://schemas.openxmlformats.org/a"><webPr url="${REMOTE}"/></connections>`,
  }),
  'a formula that fetches': xlsx([], `<c><f>_xlfn.WEBSERVICE("${REMOTE}")</f></c>`),
  "LibreOffice's formula that fetches": odt(`<table-cell formula='of:=WEBSERVICE("${REMOTE}")'/>`),
  'a query file': `WEB\r\n1\r\n${REMOTE}\r\n`,
});
cases(['external_content', 'html'], {
  'a remote frame': `<html><iframe src="${REMOTE}"></iframe>`,
  'a frame under a remote base': `<html><base href="${REMOTE}"><iframe src="a.html"></iframe>`,
  'a redirection': `<html><meta http-equiv=refresh content="0; url=${REMOTE}">`,
});
cases(['html'], {
  'a local frame and a remote picture': `<html><iframe src="a.html"></iframe><img src="${REMOTE}">`,
});
cases(['script'], {
  "a document's script field": odt('<text:script>a()</text:script>'),
  'XML that transforms itself': '<?xml version="1.0"?><?xml-stylesheet type="text/xsl" href="#s"?><d/>',
  'a desktop entry': '#!/usr/bin/env xdg-open\n[Desktop Entry]\nExec=true',
  'an internet shortcut': `[InternetShortcut]\r\nURL=${REMOTE}`,
  'a change to the registry': join('\xff\xfe', wide('Windows Registry Editor Version 5.00\r\n')),
});
cases(['formula'], {
  'a table that names its delimiter': 'sep=|\na|b\n1|=1+1\n',
  'a formula that starts with an error value': 'a,b\n1,=#N/A&A1\n',
});
cases([], {
  "a chart's link to its workbook": chart('<c:autoUpdate val="0"/>'),
  'a template on a Mac': linking('attachedTemplate', 'HD:Users:jo:Letter.dotx'),
  "a workbook on the author's disk": linking('externalLinkPath', 'Book1.xlsx'),
});

test.each([
  ['a.html', 'pdf', ['script', 'html', 'name_mismatch']],
  ['a.shtm', 'eml', ['script', 'html', 'name_mismatch']],
  ['a.html', 'woff', ['script', 'html']],
  ['a.csv', 'html', ['formula']],
  ['a.xls', 'html', []],
  ['a.php.jpg', 'unknown', ['script']],
  ['a.php.d/b.txt', 'text', []],
  ['a.settingcontent-ms', 'text', ['script']],
  ['a.odc', 'html', ['external_content']],
])('under the name %s, the type %s has %j', (name, type, traits) =>
  expect(nameTraits(name, { type, mediaType: 'application/octet-stream' })).toEqual(traits),
);
