// The traits that a name gives to bytes. One file comes under many names, so its own are never cached.

import type { TraitName } from '../contract/vocabulary';
import { withoutPadding } from './name-padding';

/** What is known of a file's bytes. */
export interface NamedBytes {
  type: string;
  mediaType: string;
  /** Traits of a text that count only if its name sends it to a spreadsheet or a browser. */
  dormantTraits?: readonly TraitName[];
}

const words = (list: string) => new Set(list.trim().split(/\s+/));

/** What a system or a server runs, and the files that launch something when they are opened. */
const SCRIPTS = words(`
  js mjs cjs jse vbs vbe wsf wsh wsc sct hta ps1 psm1 bat cmd sh bash zsh ksh csh command applescript scpt
  py pyw rb pl cgi php php3 php4 php5 php7 php8 phtml pht phar asp aspx ashx asmx jsp jspx cfm
  url website webloc inetloc fileloc desktop reg jnlp scf msc pif application appref-ms settingcontent-ms
  library-ms search-ms searchconnector-ms diagcab rdp xbap terminal`);
/** Apache hands a file to PHP for any of its extensions, not only the last. */
const RUN_BY_SERVER = /\.(php\d?|phtml?|phar)\./;
const PAGES = words('html htm xhtml xht xhtm shtml shtm ehtml hta');
const TABLES = words('csv tsv tab xls');
/** Excel fetches what these name. */
const QUERIES = words('iqy dqy oqy rqy odc');
const COMPRESSED = /\.(gz|bz2|xz|zst|z|lzma)$/;

const OFFICE = `doc dot docx dotx docm dotm xls xlt xla xlsx xltx xlsm xltm xlam xlsb ppt pot pps pptx potx ppsx pptm
  potm ppsm vsdx odt ott ods ots odp otp odg sxw sxc sxi rtf`;
const ARCHIVES = 'zip 7z rar tar gz tgz bz2 xz zst cab iso';

/** The extensions of each family, and the types whose media type does not tell their family. */
const FAMILIES = {
  picture: {
    extensions: words('jpg jpeg jpe jfif png apng gif webp avif heic heif tif tiff bmp ico emf wmf'),
  },
  svg: { extensions: words('svg'), types: words('svg') },
  pdf: { extensions: words('pdf'), types: words('pdf') },
  office: { extensions: words(OFFICE), types: words(`${OFFICE} odf cfb`) },
  book: { extensions: words('epub'), types: words('epub') },
  mail: { extensions: words('eml msg mbox mht mhtml'), types: words('eml msg mbox') },
  text: {
    extensions: new Set([
      ...words('txt text csv tsv md log json xml yaml yml ini css'),
      ...PAGES,
      ...SCRIPTS,
    ]),
    types: words('text html'),
  },
  archive: { extensions: words(ARCHIVES), types: words(`${ARCHIVES} gzip bzip2 zstd udf arj lzh ace`) },
  program: {
    extensions: words('exe dll scr cpl msi jar class apk lnk dylib'),
    types: words('exe elf macho msi jar class apk dex lnk'),
  },
  media: { extensions: words('mp3 wav flac ogg opus m4a aac mp4 m4v mov avi mkv webm wmv mpg mpeg') },
} satisfies Record<string, { extensions: Set<string>; types?: Set<string> }>;
type Family = keyof typeof FAMILIES;

/** Ordinary programs save these: a web page as `.xls`, a mail as `.txt`, a JAR as `.zip`. */
const USUAL_PAIRS: [extension: RegExp, type: RegExp][] = [
  [/^(doc|dot|xls|pot)$/, /^(text|html|eml)$/],
  [/^(txt|text|log|md)$/, /^(svg|eml|mbox)$/],
  [/^(xml|x?html?)$/, /^svg$/],
  [/^(eml|msg|mbox|mht|mhtml)$/, /^(text|html)$/],
  [/^zip$/, /^(jar|apk|epub|(do[ct]|xl[st]|p[op][st])[xm]|o[dt][tspgf])$/],
  [/^(jar|apk)$/, /^zip$/],
  [/^phar$/, /^(zip|tar|gzip)$/],
];

const familyWith = (list: 'extensions' | 'types', word: string) =>
  (Object.keys(FAMILIES) as Family[]).find((family) =>
    (FAMILIES[family] as Partial<Record<typeof list, Set<string>>>)[list]?.has(word),
  );

function familyOfBytes({ type, mediaType }: NamedBytes): Family | undefined {
  if (type !== 'svg' && mediaType.startsWith('image/')) return 'picture';
  return /^(audio|video)\//.test(mediaType) ? 'media' : familyWith('types', type);
}

/** A name that says nothing, and bytes of no known format, contradict nothing. */
function isMismatch(extension: string, bytes: NamedBytes): boolean {
  const [named, found] = [familyWith('extensions', extension), familyOfBytes(bytes)];
  if (!named || !found || named === found) return false;
  return !USUAL_PAIRS.some((pair) => pair[0].test(extension) && pair[1].test(bytes.type));
}

const extensionOf = (name: string) => /\.([a-z\d-]+)$/.exec(name)?.[1] ?? '';

export const isScriptName = (name: string): boolean => SCRIPTS.has(extensionOf(name.toLowerCase()));

/** These are searched as a page and as a table. A browser or a spreadsheet could find anything in other bytes. */
const READ_AS_TEXT = /^(text|svg|appledouble|empty)$/;

export function nameTraits(name: string, bytes: NamedBytes): TraitName[] {
  const stored = withoutPadding(name).toLowerCase();
  // What `report.csv.gz` holds has no name of its own.
  const opensAs = extensionOf(stored.replace(COMPRESSED, ''));
  const isUnread = !READ_AS_TEXT.test(bytes.type) && !COMPRESSED.test(stored);
  const wakes = (trait: TraitName) => bytes.dormantTraits?.includes(trait) === true;
  const isShown = PAGES.has(opensAs) || opensAs === 'svg';
  const isUnreadPage =
    isUnread && bytes.type !== 'html' && (PAGES.has(opensAs) || (isShown && bytes.type === 'unknown'));
  const isUnreadTable = isUnread && (opensAs !== 'xls' || bytes.type === 'unknown');
  const isRun = SCRIPTS.has(opensAs) || RUN_BY_SERVER.test(stored.slice(stored.lastIndexOf('/') + 1));
  const found: [TraitName, boolean][] = [
    ['script', isRun || isUnreadPage || (isShown && wakes('script'))],
    ['html', PAGES.has(opensAs) && (isUnreadPage || bytes.type === 'text')],
    ['formula', TABLES.has(opensAs) && (isUnreadTable || wakes('formula'))],
    ['external_content', QUERIES.has(opensAs) || (isShown && wakes('external_content'))],
    ['name_mismatch', isMismatch(extensionOf(stored), bytes)],
  ];
  return found.filter(([, holds]) => holds).map(([trait]) => trait);
}
