import sharp, { type Sharp } from 'sharp';
import type { Picture, Size } from '../../formats/format';
import { refuseHuge } from '../../formats/pictures/size-limit';

/** Rekognition takes 80 to 10,000 pixels a side and 5 MB. Even noise at this size makes a smaller JPEG. */
const JPEG_SIDE = { min: 80, max: 1920 };
export const MODEL_SIDE = 224;
/** Both black and white drawings on a transparent ground show against grey. */
const BACKGROUND = '#808080';

sharp.cache(false);
sharp.concurrency(1);

/** As many frames as the budget covers, in their order, and whether those are all that differ. */
export async function chosenFrames(
  picture: Picture,
  budget: number,
): Promise<{ indexes: number[]; isAll: boolean }> {
  const pages = () => ({
    indexes: Array.from({ length: picture.frameCount }, (_, index) => index),
    isAll: true,
  });
  const { indexes, isAll } = (await picture.distinctFrames?.()) ?? pages();
  return {
    indexes: indexes.slice(0, budget).sort((a, b) => a - b),
    isAll: isAll && indexes.length <= budget,
  };
}

/** Upright and opaque sRGB. */
export async function decodeOpaque(frame: Awaited<ReturnType<Picture['frame']>>): Promise<Sharp> {
  refuseHuge(frame);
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
