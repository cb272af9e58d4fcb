// LibreOffice's formats. Their pictures and embedded files are members of the zip.

import type { Format, Member } from '../format';
import { isBinary, rootOf, startOf } from '../member-kinds';
import { ParagraphWriter, searchOnly, type TextOutput } from '../paragraph-writer';
import { decodePath } from '../text/decode';
import { asDigits, readMarkup } from '../text/markup';
import { hasMatch } from '../text/quick-text';
import { findMember, memberText, openMember, readMemberElements, readMembers } from '../zip-document';
import { MACRO_MEMBER, openDocumentListener, TRAIT_MARKS } from './traits';

const MEDIA_TYPE = /^application\/vnd\.(?:oasis\.opendocument|sun\.xml)\.([\w.-]{1,40})$/;
const TYPES: Record<string, string> = {
  text: 'odt',
  spreadsheet: 'ods',
  presentation: 'odp',
  graphics: 'odg',
  'text-template': 'ott',
  'spreadsheet-template': 'ots',
  'presentation-template': 'otp',
  writer: 'sxw',
  calc: 'sxc',
  impress: 'sxi',
};

/** Headers and footers are in `styles.xml`. A chart or an embedded document has a folder with the same files. */
const TEXT_FILES = /(^|\/)(content|styles)\.xml$/;
const OTHER_STRUCTURE =
  /^(layout-cache|manifest\.rdf|(META-INF|Basic|Dialogs|Configurations2)\/.*\.xml)$|(^|\/)(meta|settings)\.xml$/;
const OWN_NAMESPACE =
  /^urn:(oasis|org:documentfoundation):|^http:\/\/(\w+\.)?(openoffice|libreoffice)\.org\/|\/(MathML|22-rdf-syntax-ns#)$/;

/** NeoOffice saves the first page a second time. */
const PREVIEW = 'Thumbnails/thumbnail.pdf';
/** Previews, drawings in LibreOffice's own format, macros and settings. */
const ACCESSORY =
  /(^|\/)(ObjectReplacements|Pictures|Thumbnails|Fonts|Basic|Scripts|Configurations2)\/|\.(xml|rdf)$/;

const PARAGRAPHS = new Set(['p', 'h', 'desc', 'title']);
/** These stand inside a paragraph, and are no part of the word before or after them. */
const BREAKS = new Set(['line-break', 'tab', 'tab-stop', 'note-citation', 'creator', 'date', ...PARAGRAPHS]);
const SHORTEST_CARD_DIGITS = 12;

export async function readOpenDocumentXml(chunks: AsyncIterable<string>, out: TextOutput): Promise<void> {
  const lines = new ParagraphWriter(out);
  let element = '';
  let depth = 0;
  /** What stands only in an attribute: link targets, and a long number that its cell shows rounded. */
  let unshown: string[] = [];
  const writeUnshown = () => {
    for (const value of unshown.splice(0)) lines.aside(`\n${value}`);
  };
  let repeats = 1;
  await readMarkup(chunks, 'xml', {
    open(name) {
      element = name;
      if (PARAGRAPHS.has(name)) depth++;
      if (BREAKS.has(name)) lines.endParagraph();
      if (name === 's') lines.text(' ');
      if (name === 'table-row') lines.startRow();
      if (name.endsWith('table-cell')) repeats = 1;
    },
    attribute(name, value) {
      if (element === 'a' && name === 'href' && /^\w+:/.test(value)) unshown.push(value);
      if (name === 'current-value' || (element === 'table' && name === 'name')) lines.paragraph(value);
      if (/^(formula|string-value|title|label)$/.test(name)) out.search(`${value}\n`);
      if (name === 'number-columns-repeated') repeats = Number(value) || 1;
      const digits = element === 'table-cell' && name === 'value' ? asDigits(value) : '';
      if (digits.length >= SHORTEST_CARD_DIGITS && /^\d+$/.test(digits)) unshown.push(digits);
    },
    close(name) {
      if (PARAGRAPHS.has(name)) depth = Math.max(0, depth - 1);
      if (depth === 0 && (PARAGRAPHS.has(name) || name === 'table-cell')) writeUnshown();
      if (BREAKS.has(name)) lines.endParagraph();
      if (name.endsWith('table-cell')) lines.endCell(Math.max(1, repeats));
      if (name === 'table-row') lines.endRow();
      if (depth === 0) out.search('\n');
    },
    text(text) {
      if (depth === 0) return void (element === 'binary-data' || out.search(text));
      if (unshown.at(-1)?.replace(/^mailto:/, '') === text) unshown = unshown.slice(0, -1);
      lines.text(text);
    },
  });
  writeUnshown();
  lines.endRow();
}

const hasStructureName = (name: string) => TEXT_FILES.test(name) || OTHER_STRUCTURE.test(name);

async function isStructure(member: Member): Promise<boolean> {
  if (member.name === 'mimetype') return /^application\/[\w.+-]+$/.test(startOf(member).trim());
  if (!hasStructureName(member.name)) return false;
  const root = rootOf(member);
  // In OpenOffice 1, a document type declares the namespaces.
  const isOwn = root?.namespace ? OWN_NAMESPACE.test(root.namespace) : Boolean(root?.prefix);
  return isOwn || isBinary(member);
}

export const openDocument: Format = {
  async identifyZip(file) {
    const mediaType = memberText(file, 'mimetype').trim();
    const kind = MEDIA_TYPE.exec(mediaType)?.[1];
    if (kind)
      return {
        type: Object.hasOwn(TYPES, kind) ? (TYPES[kind] as string) : 'odf',
        mediaType,
        embedsFiles: true,
      };
    const hasManifest = memberText(file, 'META-INF/manifest.xml').includes('<manifest:manifest');
    return hasManifest
      ? { type: 'odf', mediaType: 'application/vnd.oasis.opendocument', embedsFiles: true }
      : undefined;
  },

  isStructure,
  originOf: (name) => (name === PREVIEW ? 'body' : ACCESSORY.test(name) ? 'accessory' : undefined),

  /** A locked one is a plain zip, and only its manifest says that the members are encrypted. */
  async unpack(file, parts) {
    const manifest = findMember(file, 'META-INF/manifest.xml');
    if (manifest && (await hasMatch(openMember(manifest), /[:<]encryption-data/))) parts.gap('encrypted');
  },

  async findTraits({ members }, traits) {
    for (const member of members) {
      if (MACRO_MEMBER.test(member.name)) traits.add('macro');
      if (hasStructureName(member.name))
        await readMemberElements(member, TRAIT_MARKS, openDocumentListener(traits), traits);
    }
  },

  async readText(file, text) {
    const read = ({ path }: Member, out: TextOutput) => readOpenDocumentXml(decodePath(path), out);
    const members = file.members.filter(({ name }) => TEXT_FILES.test(name));
    await readMembers(file, members, /^content\.xml$/, (member) => read(member, text));
    const properties = findMember(file, 'meta.xml');
    if (properties) await read(properties, searchOnly(text));
  },
};
