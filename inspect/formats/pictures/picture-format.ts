import type { FileType, Format, PartFile, PictureWriter } from '../format';
import { searchCaptions } from './captions';
import { findLocation } from './location';

/** Of an AVIF or HEIC animation, the decoders give only the still picture. */
export const pictureType = (type: string, mediaType: string): FileType => ({
  type,
  mediaType,
  ...(mediaType.endsWith('-sequence') && { unsupported: ['nsfw', 'text'] }),
});

/** The readers of a format that is nothing but pictures: its text is what OCR finds in them. */
export const pictureReaders = (
  readPictures: (file: PartFile, pictures: PictureWriter) => Promise<void>,
): Pick<Format, 'findTraits' | 'readPictures' | 'readText'> => ({
  findTraits: findLocation,
  readPictures,
  async readText(file, text) {
    await searchCaptions(file, text);
    await readPictures(file, { add: text.recognise, gap: text.gap });
  },
});
