import sharp, { type Sharp } from 'sharp';
import { Failure } from '../../failure';
import type { Picture, Size } from '../../formats/format';
import { MAX_MEGAPIXELS } from '../../limits';

const ANIMATION_FRAMES = 4;
/** Rekognition takes 80 to 10,000 pixels a side and 5 MB. Even noise at this size makes a smaller JPEG. */
const JPEG_SIDE = { min: 80, max: 1920 };
export const MODEL_SIDE = 224;
/** Both black and white drawings on a transparent ground show against grey. */
const BACKGROUND = '#808080';

sharp.cache(false);
sharp.concurrency(1);

/** Every page. Of an animation the first frame, the last and those evenly between. */
export function chosenFrames({ frameCount, hasPages }: Picture): number[] {
  const length = hasPages ? frameCount : Math.min(frameCount, ANIMATION_FRAMES);
  return Array.from({ length }, (_, step) => Math.round((step * (frameCount - 1)) / Math.max(1, length - 1)));
}

/** Upright and opaque sRGB. */
export async function decodeOpaque(frame: Awaited<ReturnType<Picture['frame']>>): Promise<Sharp> {
  if (frame.width * frame.height > MAX_MEGAPIXELS * 1e6)
    throw new Failure('limit_exceeded', `The image has more than ${MAX_MEGAPIXELS} megapixels.`);
  return (await frame.decode()).flatten({ background: BACKGROUND }).toColourspace('srgb');
}

/** A square of 8-bit RGB, squeezed so that no edge is cropped away. */
export const toSquare = (frame: Sharp, side = MODEL_SIDE): Promise<Buffer> =>
  frame.resize(side, side, { fit: 'fill' }).raw({ depth: 'uchar' }).toBuffer();

export function toJpeg(frame: Sharp, { width, height }: Size): Promise<Buffer> {
  const enlarged = Math.max(1, JPEG_SIDE.min / Math.min(width, height));
  const scale = Math.min(enlarged, JPEG_SIDE.max / Math.max(width, height));
  const side = (pixels: number) => Math.max(JPEG_SIDE.min, Math.round(pixels * scale));
  return frame.resize(side(width), side(height), { fit: 'fill' }).jpeg({ quality: 85 }).toBuffer();
}
