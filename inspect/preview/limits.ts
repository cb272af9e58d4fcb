import { KB } from '../../core/contract/limits';

/** Together they keep an answer under Lambda's 6 MB. Even noise makes a smaller JPEG. */
export const PREVIEW_LIMITS = {
  parts: 5,
  pages: 3,
  pictures: 6,
  pixels: 1000,
  characters: 12_000,
  base64Bytes: 900 * KB,
} as const;
