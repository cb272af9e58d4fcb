// Whole packages, with the relationships and namespaces that a safe copy follows.
import { strFromU8, unzipSync } from 'fflate';
import { zip } from './archives';

const OFFICE = 'http://schemas.openxmlformats.org';
const NAMESPACES = Object.entries({
  w: 'wordprocessingml/2006/main',
  a: 'drawingml/2006/main',
  p: 'presentationml/2006/main',
  r: 'officeDocument/2006/relationships',
  mc: 'markup-compatibility/2006',
})
  .map(([prefix, path]) => `xmlns:${prefix}="${OFFICE}/${path}"`)
  .join(' ');

/** Each is [type, target], and is external if its target has a scheme. The ids are r1, r2 and so on. */
export const relationships = (...links) =>
  `<Relationships xmlns="${OFFICE}/package/2006/relationships">${links
    .map(
      ([type, target], at) =>
        `<Relationship Id="r${at + 1}" Type="${OFFICE}/officeDocument/2006/relationships/${type}" Target="${target}"${/^\w+:/.test(target) ? ' TargetMode="External"' : ''}/>`,
    )
    .join('')}</Relationships>`;

const packaged = (main, type, members) =>
  zip({
    '[Content_Types].xml': `<Types xmlns="${OFFICE}/package/2006/content-types"><Override PartName="/${main}" ContentType="application/vnd.${type}.main+xml"/></Types>`,
    '_rels/.rels': relationships(['officeDocument', main], ['metadata/core-properties', 'docProps/core.xml']),
    'docProps/core.xml': '<coreProperties><creator>Jo Author</creator></coreProperties>',
    ...members,
  });

export const run = (text, properties = '') => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;

export const wordFile = (body, { links = [], members = {}, styles = '' } = {}) =>
  packaged('word/document.xml', 'ms-word.document.macroEnabled', {
    'word/document.xml': `<w:document ${NAMESPACES}><w:body>${body}</w:body></w:document>`,
    'word/styles.xml': `<w:styles ${NAMESPACES}>${styles}</w:styles>`,
    'word/_rels/document.xml.rels': relationships(...links, ['styles', 'styles.xml']),
    ...members,
  });

const SHEET = `xmlns="${OFFICE}/spreadsheetml/2006/main" ${NAMESPACES}`;
export const workbook = (cells) =>
  packaged('xl/workbook.xml', 'openxmlformats-officedocument.spreadsheetml.sheet', {
    'xl/workbook.xml': `<workbook ${SHEET}><sheets><sheet name="A" r:id="r1"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationships(['worksheet', 'sheet1.xml']),
    'xl/sheet1.xml': `<worksheet ${SHEET}><sheetData><row>${cells}</row></sheetData></worksheet>`,
  });

export const deck = (shapes, links, members) =>
  packaged('ppt/presentation.xml', 'openxmlformats-officedocument.presentationml.presentation', {
    'ppt/presentation.xml': `<p:presentation ${NAMESPACES}/>`,
    'ppt/_rels/presentation.xml.rels': relationships(['slide', 'slide1.xml']),
    'ppt/slide1.xml': `<p:sld ${NAMESPACES}><p:spTree>${shapes}</p:spTree></p:sld>`,
    'ppt/_rels/slide1.xml.rels': relationships(...links),
    ...members,
  });

/** Each member as Latin-1 text, without the declarations. */
export const membersIn = (bytes) =>
  Object.fromEntries(
    Object.entries(unzipSync(bytes)).map(([name, content]) => [
      name,
      strFromU8(content, true).replace(/<\?xml.*?\?>\n| xmlns(:\w+)?="[^"]*"/g, ''),
    ]),
  );
