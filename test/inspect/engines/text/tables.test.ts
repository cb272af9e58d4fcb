// What a heading or a number format says of a cell, in every kind of table.

import { withLabelledNames } from '../../../../inspect/engines/text/labelled-names';
import { zip } from '../../../support/archives';
import { biff, biffString, doc, double, u16, xls } from '../../../support/binary-office';
import { docx, paragraph, xlsx } from '../../../support/content-samples';
import { startInspector } from '../../../support/inspector';
import { odt } from '../../../support/trait-samples';

const inspector = startInspector();
afterAll(inspector.stop);

const ROWS = [
  ['Order', 'Note', 'SSN', 'Phone'],
  ['412578823', 'late', '536228741', '4152550132'],
  ['223456781', 'late', '412578823', '2125550188'],
];
const table = (row, cell) =>
  ROWS.map((cells, at) => row(cells.map((text, column) => cell(text, at, column)).join(''))).join('');
const strings = ROWS.flat();

test.each([
  ['CSV', ROWS.map((cells) => cells.join(',')).join('\r\n')],
  [
    'CSV with thousands',
    ROWS.map((cells) =>
      cells.map((cell) => `"${Number(cell) ? Number(cell).toLocaleString('en-US') : cell}"`),
    ).join('\n'),
  ],
  [
    'JSON',
    JSON.stringify(
      ROWS.slice(1).map(([order, , customerSsn, phoneNumber]) => ({ order, customerSsn, phoneNumber })),
    ),
  ],
  [
    'HTML',
    `<html><table>${table(
      (cells) => `<tr>${cells}\n`,
      (text) => `<td><p>${text}</p>\n`,
    )}</table>`,
  ],
  [
    'DOCX',
    docx(
      table(
        (cells) => `<w:tr>${cells}</w:tr>`,
        (text) => `<w:tc>${paragraph(text)}</w:tc>`,
      ),
    ),
  ],
  [
    'ODT',
    odt(
      table(
        (cells) => `<table:table-row>${cells}</table:table-row>`,
        (text) => `<table:table-cell><text:p>${text}</text:p></table:table-cell>`,
      ),
    ),
  ],
  [
    'RTF',
    `{\\rtf1 ${table(
      (cells) => `\\intbl ${cells}\\row `,
      (text) => `${text}\\cell `,
    )}}`,
  ],
  [
    'DOC',
    doc(
      table(
        (cells) => `${cells}\x07`,
        (text) => `${text}\x07`,
      ),
    ),
  ],
  [
    'XLSX',
    xlsx(
      strings,
      table(
        (cells) => `</row><row>${cells}`,
        (text, row, column) =>
          Number(text) ? `<c><v>${text}</v></c>` : `<c t="s"><v>${4 * row + column}</v></c>`,
      ),
    ),
  ],
  [
    'XLS',
    xls(
      ROWS.flatMap((cells, row) =>
        cells.map((text, column) =>
          Number(text)
            ? biff(515, u16(row, column, 0), double(Number(text)))
            : biff(516, u16(row, column, 0), biffString(text)),
        ),
      ),
    ),
  ],
])('in %s, only the numbers under a heading count', async (_format, file) => {
  expect((await inspector.text(file)).piiCounts).toEqual({ SSN: 2, PHONE: 2 });
});

test.each([
  ['000\\-00\\-0000', 78_051_120, 'SSN'],
  ['[&lt;=9999999]###\\-####;\\(###\\)\\ ###\\-####', 4_152_550_132, 'PHONE'],
  ['#,##0', 378_282_246_310_005, 'CREDIT_DEBIT_NUMBER'],
  ['0.00E+00', 378_282_246_310_005, 'CREDIT_DEBIT_NUMBER'],
  ['&quot;4111 1111 &quot;0000 0000', 11_111_111, 'CREDIT_DEBIT_NUMBER'],
])('a cell of the format %s counts as it is shown', async (code, value, type) => {
  const workbook = zip({
    'xl/workbook.xml': '<workbook/>',
    'xl/styles.xml': `<styleSheet><numFmt numFmtId="164" formatCode="${code}"/><cellXfs><xf/><xf numFmtId="164"/></cellXfs></styleSheet>`,
    'xl/worksheets/sheet1.xml': `<worksheet><row><c r="C1" s="1"><v>${value}</v></c></row></worksheet>`,
  });
  expect((await inspector.text(workbook)).piiCounts).toEqual({ [type]: 1 });
});

test('a long string that many cells show is read once', async () => {
  const workbook = xlsx(['word '.repeat(6000)], '<c t="s"><v>0</v></c>'.repeat(5000));
  expect((await inspector.text(workbook)).charactersRead).toBeLessThan(31_000);
});

const labelled = (text, ...byModel) =>
  withLabelledNames(
    text,
    byModel.map(([type, value]) => ({
      type,
      score: 1,
      start: text.indexOf(value),
      end: text.indexOf(value) + value.length,
    })),
  ).map(({ type, start, end }) => `${type} ${text.slice(start, end)}`);

test('names and addresses under sure labels need no model', () => {
  expect(labelled('id;Last name;Street\n1;van der Berg;"12 Mill Lane"\n2;n/a;')).toEqual([
    'NAME van der Berg',
    'ADDRESS 12 Mill Lane',
  ]);
  expect(labelled('{"customer_name": "Wei Li", "shippingAddress": "Am Markt 3, 01067 Dresden"}')).toEqual([
    'NAME Wei Li',
    'ADDRESS Am Markt 3, 01067 Dresden',
  ]);
});

test('under a bare "name", the model decides for the whole column', () => {
  const rows = 'name\tprice\nOlive Green\t1\nMay Rose\t2\n';
  expect(labelled(rows)).toEqual([]);
  expect(labelled(rows, ['NAME', 'Olive'])).toEqual(['NAME Olive Green', 'NAME May Rose']);
  expect(labelled('name,address\nweb,10.0.0.1\n')).toEqual([]);
});
