// A picture's safe copy is its pixels, encoded again. Stripping its metadata would leave whatever hides elsewhere.

import sharp, { type Metadata, type Sharp } from 'sharp';
import { Failure } from '../../failure';
import type { CopyContext, Picture, Rebuilt } from '../format';
import { copyApng } from './apng';
import { hasComment } from './captions';
import { withJpegDensity, withPngDensity } from './density';
import { refuseHuge } from './size-limit';

const QUALITY = 90;

// The least effort, and for a JPEG the standard tables: better ones would hold the whole picture in memory.
const ENCODERS = {
  jpeg: (image, { chromaSubsampling }) =>
    image.jpeg({
      quality: QUALITY,
      optimiseCoding: false,
      chromaSubsampling: chromaSubsampling?.startsWith('4:4:4') ? '4:4:4' : '4:2:0',
    }),
  png: (image) => image.png({ compressionLevel: 3 }),
  gif: (image) => image.gif({ effort: 1, dither: 0, keepDuplicateFrames: true }),
  webp: (image, { isLossless }) => image.webp({ quality: QUALITY, lossless: isLossless, effort: 0 }),
  avif: (image) => image.avif({ quality: 70, effort: 0 }),
  tiff: (image) => image.tiff({ compression: 'lzw' }),
} satisfies Record<string, (image: Sharp, source: Partial<Metadata> & { isLossless?: boolean }) => Sharp>;

type Encoding = keyof typeof ENCODERS;

export async function copyRaster(bytes: Buffer, { isPart, noteRemoved }: CopyContext): Promise<Rebuilt> {
  const options = { failOn: 'error', limitInputPixels: false } as const;
  const source = await sharp(bytes, options).metadata();
  const { width, height, pages = 1, orientation = 1 } = source;
  if (source.exif || source.xmp || source.iptc || source.comments || hasComment(bytes))
    noteRemoved('metadata');
  refuseHuge({ width, height: height * pages });
  const type = (source.format === 'heif' ? 'avif' : source.format) as Encoding;
  const animation = await copyApng(bytes);
  if (animation) return { type, content: animation };

  // A document has its own say on the way up, so a picture in one keeps its pixels' order, and that one tag.
  const keepsTag = isPart && orientation > 1;
  const image = sharp(bytes, { ...options, animated: pages > 1, autoOrient: !keepsTag });
  if (keepsTag) image.withExif({});
  if (source.space === 'b-w') image.toColourspace('b-w');
  const isLossless = type === 'webp' && bytes.includes('VP8L');
  const content = await ENCODERS[type](image, { ...source, isLossless }).toBuffer();
  if (type === 'png') return { type, content: withPngDensity(content, bytes) };
  return { type, content: type === 'jpeg' ? withJpegDensity(content, bytes) : content };
}

/** For a format that sharp can neither read nor write. */
export async function copyAs(type: 'jpeg' | 'png', picture: Picture): Promise<Rebuilt> {
  try {
    if (picture.frameCount > 1)
      throw new Failure('unsupported_format', 'A copy could hold only one picture.');
    const frame = await picture.frame(0);
    refuseHuge(frame);
    const image = (await frame.decode()).flatten({ background: 'white' });
    return { type, content: await ENCODERS[type](image, {}).toBuffer() };
  } finally {
    picture.close?.();
  }
}
