// The formats that libvips decodes.

import { readFile } from 'node:fs/promises';
import { readWhole } from '../byte-ranges';
import type { Format, Picture } from '../format';
import { magicOf } from '../sniff';
import { findGifEnd, findJpegEnd, findPngEnd, findWebpEnd } from './picture-ends';
import { pictureReaders, pictureType } from './picture-format';

const TYPES: Record<string, string> = {
  jpg: 'jpeg',
  png: 'png',
  apng: 'png',
  gif: 'gif',
  webp: 'webp',
  avif: 'avif',
  tif: 'tiff',
};

/** By the first byte. */
const END_FINDERS: Record<number, Format['findEnd']> = {
  255: findJpegEnd,
  137: findPngEnd,
  71: findGifEnd,
  82: findWebpEnd,
};

async function open(bytes: Buffer): Promise<Picture> {
  const { openWithSharp } = await import('./sharp-picture');
  // Once it has an end marker, a JPEG that lacks pixels too draws only a warning.
  if (bytes[0] === 0xff && findJpegEnd(bytes) === undefined)
    return openWithSharp(Buffer.concat([bytes, Buffer.from([0xff, 0xd9])]), 'warning');
  return (await import('./apng')).openApng(bytes) ?? openWithSharp(bytes);
}

export const raster: Format = {
  async identify({ head }) {
    const magic = await magicOf(head);
    const type = TYPES[magic?.ext ?? ''];
    return magic && type ? pictureType(type, magic.mime) : undefined;
  },

  rebuild: async (file, context) => (await import('./copy')).copyRaster(await readWhole(file), context),
  findEnd: (bytes) => END_FINDERS[bytes.readUInt8(0)]?.(bytes),

  ...pictureReaders(async ({ path }, pictures) => pictures.add(await open(await readFile(path)))),
};
