import type { Format, Member } from './format';
import { readWebPage } from './html/page-text';
import { findPageTraits } from './html/scripts';
import { isBinary, isDataXml, rootOf, startOf } from './member-kinds';
import { decodePath } from './text/decode';
import { attributesIn, memberText, openMember, readMembers } from './zip-document';

const MEDIA_TYPE = 'application/epub+zip';

/** The chapters, the table of contents, and the package file with the title and the authors. */
const TEXT_FILES = /^(?!META-INF\/).*\.(x?html?|xml|ncx|opf)$/i;
const DATA_FILES = /^META-INF\/.*\.xml$|\.xpgt$/i;
const FONTS = /\.(otf|ttf|woff2?)$/i;
/** A rule or a comment, and no page: a chapter can have any name. */
const isStyleSheet = (start: string) => !/^\s*</.test(start) && /\{|@import|@charset|\/\*|^\s*$/.test(start);

async function isStructure(member: Member): Promise<boolean> {
  const { name } = member;
  if (name === 'mimetype' || TEXT_FILES.test(name)) return true;
  if (DATA_FILES.test(name)) return isDataXml(rootOf(member)) || isBinary(member);
  if (/\.css$/i.test(name)) return isStyleSheet(startOf(member)) || isBinary(member);
  return FONTS.test(name) && isBinary(member);
}

/** The EPUB standard's and Adobe's ways to scramble a font, whose keys are in the book itself. */
const FONT_OBFUSCATION = ['http://www.idpf.org/2008/embedding', 'http://ns.adobe.com/pdf/enc#RC'];

export const epub: Format = {
  identifyZip: async (file) =>
    memberText(file, 'mimetype').trim() === MEDIA_TYPE
      ? { type: 'epub', mediaType: MEDIA_TYPE, embedsFiles: true }
      : undefined,

  isStructure,
  originOf: (name) => (/^META-INF\/|\.(js|smil|pls|plist)$/i.test(name) ? 'accessory' : undefined),

  async unpack(file, parts) {
    const algorithms = await attributesIn(file, 'META-INF/encryption.xml', 'encryptionmethod', 'algorithm');
    if ([...algorithms].some((algorithm) => !FONT_OBFUSCATION.includes(algorithm))) parts.gap('encrypted');
  },

  /** Its chapters are web pages, and reading programs run their scripts. */
  async findTraits({ members }, traits) {
    for (const member of members)
      if (/\.(x?html?|xml|ncx|opf)$/i.test(member.name)) await findPageTraits(openMember(member), traits);
  },

  readText(file, text) {
    const members = file.members.filter(({ name }) => TEXT_FILES.test(name));
    return readMembers(file, members, /\.opf$/i, ({ path }) => readWebPage(decodePath(path), 'html', text));
  },
};
