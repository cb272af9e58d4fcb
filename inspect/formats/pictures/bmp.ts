import { readFile } from 'node:fs/promises';
import { Failure } from '../../failure';
import { MAX_MEGAPIXELS } from '../../limits';
import { readWhole } from '../byte-ranges';
import type { Format, Picture } from '../format';
import { magicOf } from '../sniff';
import { pictureReaders } from './picture-format';

async function open(bytes: Buffer): Promise<Picture> {
  const [{ decode: decodeBitmap }, { default: sharp }] = [await import('bmp-ts'), await import('sharp')];
  if (bytes.readUInt32LE(14) < 40)
    throw new Failure('unsupported_format', 'The OS/2 header of 1988 is not read.');
  const size = { width: bytes.readInt32LE(18), height: Math.abs(bytes.readInt32LE(22)) };
  // Most writers leave the fourth channel at zero, and most viewers ignore it.
  const decode = async () => {
    const bitmap = decodeBitmap(bytes, { toRGBA: true, maxResolutionInMP: MAX_MEGAPIXELS });
    for (let alpha = 3; alpha < bitmap.data.length; alpha += 4) bitmap.data[alpha] = 255;
    return sharp(bitmap.data, { raw: { ...size, channels: 4 } });
  };
  return { frameCount: 1, frame: async () => ({ ...size, decode }) };
}

export const bmp: Format = {
  identify: async ({ head }) =>
    (await magicOf(head))?.ext === 'bmp' ? { type: 'bmp', mediaType: 'image/bmp' } : undefined,

  rebuild: async (file) => (await import('./copy')).copyAs('png', await open(await readWhole(file))),
  ...pictureReaders(async ({ path }, pictures) => pictures.add(await open(await readFile(path)))),
};
