import sharp, { type SharpOptions } from 'sharp';
import { MB } from '../../../core/contract/limits';
import type { Picture } from '../format';
import { animatedPicture } from './animation';

sharp.cache(false);
sharp.concurrency(1);

const HELD_BYTES = 64 * MB;

// Given bytes instead of a path, librsvg has no base address and resolves nothing but data: URLs.
export async function openWithSharp(
  bytes: Buffer,
  failOn: SharpOptions['failOn'] = 'error',
): Promise<Picture> {
  const open = (page: number) => sharp(bytes, { page, autoOrient: true, failOn, limitInputPixels: false });
  const { pages = 1, format, width, height, delay = [] } = await open(0).metadata();
  if (pages === 1 || (format !== 'gif' && format !== 'webp'))
    return {
      frameCount: pages,
      frame: async (index) => ({
        ...(await open(index).metadata()).autoOrient,
        decode: async () => open(index),
      }),
    };

  // libvips plays from the start to reach a frame, so they are fetched many at a time.
  const frameBytes = 4 * width * height;
  const step = Math.max(1, Math.floor(HELD_BYTES / frameBytes));
  async function* play(count: number) {
    for (let page = 0; page < count; page += step) {
      const options = { page, pages: Math.min(step, count - page), failOn, limitInputPixels: false };
      const frames = await sharp(bytes, options).ensureAlpha().raw().toBuffer();
      for (let at = 0; at < frames.length; at += frameBytes) yield frames.subarray(at, at + frameBytes);
    }
  }
  return animatedPicture({
    width,
    height,
    delays: Array.from({ length: pages }, (_, index) => delay[index] ?? 0),
    play,
  });
}
