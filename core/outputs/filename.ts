import { nameTraits } from '../report/name-traits';

/** The usual one first. */
const EXTENSIONS: Record<string, string[]> = { jpeg: ['jpg', 'jpeg'], tiff: ['tif', 'tiff'] };
/** File systems allow 255 bytes. */
const MAX_STEM_CHARACTERS = 60;

/** The uploader's name, without folders or what a file system refuses. */
export function plainFilename(filename: string | null | undefined): string {
  const last = filename?.split(/[\\/]/).at(-1) ?? '';
  return last.replace(/[\p{C}<>:"|?*]/gu, '_').replace(/^[.\s]+|[.\s]+$/g, '') || 'file';
}

export function safeCopyFilename(
  filename: string | null | undefined,
  copy: { type: string; mediaType: string },
) {
  const [, stem = '', given = ''] = /^(.*?)(?:\.(\w{1,5}))?$/s.exec(plainFilename(filename)) ?? [];
  const extensions = EXTENSIONS[copy.type] ?? [copy.type];
  const extension = extensions.includes(given.toLowerCase()) ? given : extensions[0];
  const short = Buffer.byteLength(stem) > 240 ? [...stem].slice(0, MAX_STEM_CHARACTERS).join('') : stem;
  // A server can run `a.php.jpg`.
  return `${nameTraits(`${short}.${extension}`, copy).length > 0 ? short.replaceAll('.', '_') : short}.${extension}`;
}
