// The ways in which people and browsers write the entries of `allow_types`.
import { FILE_TYPES, MEDIA_TYPES, TYPE_PATTERNS } from './file-types';

/** A media type stands here if it is not the one that is reported, or if its format has several. */
const OTHER_SPELLINGS: Record<string, string[]> = {
  jpeg: ['jpg', 'jpe', 'jfif', 'image/jpg', 'image/pjpeg'],
  png: ['apng', 'image/png', 'image/x-png'],
  tiff: ['tif', 'image/tif'],
  heic: ['heif', 'image/heic', 'image/heif'],
  avif: ['image/avif'],
  bmp: ['image/x-bmp', 'image/x-ms-bmp'],
  svg: ['image/svg'],
  ico: ['image/vnd.microsoft.icon'],
  text: ['txt'],
  html: ['htm', 'xhtml', 'application/xhtml+xml'],
  pdf: ['application/x-pdf'],
  rtf: ['text/rtf'],
  doc: ['dot'],
  xls: ['xlt'],
  ppt: ['pps', 'pot'],
  vsdx: ['application/vnd.visio'],
  'application/vnd.oasis.opendocument.graphics-template': ['otg'],
  iwork: ['pages', 'numbers', 'keynote'],
  zip: ['application/x-zip-compressed', 'application/x-zip'],
  rar: ['application/vnd.rar', 'application/x-rar'],
  gzip: ['gz', 'tgz', 'tar.gz', 'application/x-gzip'],
  bzip2: ['bz2', 'tar.bz2'],
  xz: ['tar.xz'],
  zstd: ['zst', 'tar.zst'],
  lzip: ['lz'],
  deb: ['application/vnd.debian.binary-package'],
  exe: ['dll', 'application/x-dosexec', 'application/vnd.microsoft.portable-executable'],
  mp3: ['audio/mp3'],
  wav: ['audio/x-wav', 'audio/wave', 'audio/vnd.wave'],
  flac: ['audio/x-flac'],
  aif: ['aiff', 'audio/x-aiff'],
  mid: ['midi'],
  m4a: ['audio/m4a'],
  mpg: ['mpeg'],
  avi: ['video/x-msvideo', 'video/avi'],
  mkv: ['video/x-matroska'],
  webm: ['audio/webm'],
  asf: ['wmv', 'wma', 'video/x-ms-wmv', 'audio/x-ms-wma'],
};

/** Every way to write an entry, and the entry that it means. */
export const TYPE_SPELLINGS = new Map<string, string>([
  ...[...FILE_TYPES, ...MEDIA_TYPES, ...TYPE_PATTERNS].map((type) => [type, type] as const),
  ...Object.entries(OTHER_SPELLINGS).flatMap(([type, others]) =>
    others.map((other) => [other, type] as const),
  ),
]);

/** Their bytes are all `text`. To take one for it would let in every other, so a policy has to say `text`. */
export const KINDS_OF_TEXT =
  /^((text|application)\/(x-)?)?(csv|tsv|tab-separated-values|json|jsonl|ndjson|xml|ya?ml|toml|ini|md|markdown|log|sql|css|js|javascript|ics|calendar|vcf|vcard|vtt|srt|tex)$/;

/** `.PDF`, `*.pdf` and `text/plain; charset=utf-8`, as `TYPE_SPELLINGS` has them. */
export const plainSpelling = (entry: string): string =>
  entry
    .replace(/;.*/s, '')
    .trim()
    .toLowerCase()
    .replace(/^\*?\./, '');
