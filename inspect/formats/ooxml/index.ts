// Word, Excel, PowerPoint and Visio since 2007. Their pictures and embedded files are members of the zip.

import type { Format } from '../format';
import { rootOf } from '../member-kinds';
import { ParagraphWriter, searchOnly } from '../paragraph-writer';
import { decodePath } from '../text/decode';
import { readMembers } from '../zip-document';
import { mainContentTypes } from './content-types';
import { readWordStyles } from './hidden-runs';
import { holdsData, holdsText, isStructure } from './members';
import { readSharedStrings, readStyles } from './sheets';
import { findPackageTraits } from './traits';
import { readOfficeXml } from './xml-text';

const OPEN_XML = 'application/vnd.openxmlformats-officedocument';

/** The content type of each main part is the file's media type, with `.main+xml` in place of any `.12`. */
const MEDIA_TYPES = {
  docx: `${OPEN_XML}.wordprocessingml.document`,
  dotx: `${OPEN_XML}.wordprocessingml.template`,
  xlsx: `${OPEN_XML}.spreadsheetml.sheet`,
  xltx: `${OPEN_XML}.spreadsheetml.template`,
  pptx: `${OPEN_XML}.presentationml.presentation`,
  potx: `${OPEN_XML}.presentationml.template`,
  ppsx: `${OPEN_XML}.presentationml.slideshow`,
  docm: 'application/vnd.ms-word.document.macroenabled.12',
  dotm: 'application/vnd.ms-word.template.macroenabled.12',
  xlsm: 'application/vnd.ms-excel.sheet.macroenabled.12',
  xltm: 'application/vnd.ms-excel.template.macroenabled.12',
  xlam: 'application/vnd.ms-excel.addin.macroenabled.12',
  pptm: 'application/vnd.ms-powerpoint.presentation.macroenabled.12',
  potm: 'application/vnd.ms-powerpoint.template.macroenabled.12',
  ppsm: 'application/vnd.ms-powerpoint.slideshow.macroenabled.12',
  vsdx: 'application/vnd.ms-visio.drawing',
};
type Type = keyof typeof MEDIA_TYPES;

/** Outlook and the old formats keep their colours and fonts in a package that is only this. */
const THEME = `${OPEN_XML}.theme+xml`;
const MAIN_PART = /^(word\/document|xl\/workbook|ppt\/presentation)\d*\.xml$/i;
/** A root that padding has pushed out of sight has no name. */
const WORD_ROOTS = /^(document|hdr|ftr|footnotes|endnotes|comments|)$/;
const BY_FOLDER: Record<string, Type> = { w: 'docx', x: 'xlsx', p: 'pptx' };

/** Controls, signatures, settings and what other programs leave behind. */
const ACCESSORY =
  /\.(xml|rels|bin|sigs|psmdcp|data)$|^\[trash\]\/|\/(media|fonts)\/|^docProps\/|^xl\/comments\w*$/i;

export const ooxml: Format = {
  async identifyZip(file) {
    const contentTypes = (await mainContentTypes(file)).map((type) =>
      type.replace('macroenabledtemplate', 'macroenabled'),
    );
    const types = (Object.keys(MEDIA_TYPES) as Type[]).filter((type) => {
      const main = `${MEDIA_TYPES[type].replace(/\.12$/, '')}.main+xml`;
      return contentTypes.some((each) => each.startsWith(main));
    });
    // A package that claims several is taken for the one that can run macros.
    const stated = types.find((type) => type.endsWith('m')) ?? types[0];
    const mainPart = file.members.find(({ name }) => MAIN_PART.test(name));
    const type = stated ?? BY_FOLDER[mainPart?.name.charAt(0).toLowerCase() ?? ''];
    if (type) return { type, mediaType: MEDIA_TYPES[type], embedsFiles: true };
    return contentTypes.includes(THEME)
      ? { type: 'thmx', mediaType: 'application/vnd.ms-officetheme', embedsFiles: true }
      : undefined;
  },

  isStructure,
  originOf: (name) => (!/\/embeddings\//i.test(name) && ACCESSORY.test(name) ? 'accessory' : undefined),
  findTraits: findPackageTraits,
  rebuild: async (file, context) => (await import('./copy')).copyPackage(file, context),

  async readText(file, text) {
    for (const { path } of file.members.filter(holdsData))
      await readOfficeXml(decodePath(path), searchOnly(text));
    const roots = new Map(file.members.map((member) => [member, rootOf(member)?.name]));
    const [strings, styles] = ['sst', 'stylesheet'].map((root) =>
      file.members.find((member) => roots.get(member) === root),
    );
    const isWorkbook = [...roots.values()].includes('worksheet');
    const sheet = isWorkbook
      ? new (await import('../sheet-writer')).SheetWriter(new ParagraphWriter(text))
      : undefined;
    if (sheet && strings) await readSharedStrings(decodePath(strings.path), sheet, text);
    if (sheet && styles) await readStyles(decodePath(styles.path), sheet);
    const wordStyles = file.members.find((member) => roots.get(member) === 'styles');
    const word = text.findsHidden
      ? {
          styles: await readWordStyles(wordStyles ? decodePath(wordStyles.path) : []),
          noteHidden: text.noteHidden,
        }
      : undefined;
    const members = file.members.filter((member) => holdsText(member) && !(sheet && member === strings));
    await readMembers(file, members, MAIN_PART, (member) =>
      readOfficeXml(decodePath(member.path), text, {
        sheet: roots.get(member) === 'worksheet' ? sheet : undefined,
        word: WORD_ROOTS.test(roots.get(member) ?? '') ? word : undefined,
      }),
    ).finally(() => sheet?.end());
  },
};
