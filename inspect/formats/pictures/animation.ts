import sharp, { type Sharp } from 'sharp';
import type { Picture, Size } from '../format';
import { refuseHuge } from './size-limit';

/** Past this many in all its frames, the rest of an animation is not played. */
const MAX_PLAYED_PIXELS = 250e6;
/** At this size, a line of small print still changes some pixel by more than the grain of a dithered one does. */
const THUMBNAIL = { side: 128, tolerance: 20 };
/** More than any budget of frames. */
const MAX_DISTINCT = 1000;

export interface Animation extends Size {
  /** How long each frame is shown. */
  delays: number[];
  /** The first frames as they are shown, in RGBA. Each holds until the next is asked for. */
  play(count: number): AsyncIterable<Buffer>;
}

const looksLike = (one: Buffer, other: Buffer): boolean =>
  one.every((value, at) => Math.abs(value - (other[at] as number)) <= THUMBNAIL.tolerance);

export function animatedPicture({ width, height, delays, play }: Animation): Picture {
  const raw = { width, height, channels: 4 } as const;
  const played = Math.max(1, Math.min(delays.length, Math.floor(MAX_PLAYED_PIXELS / (width * height))));
  let cursor: { frames: AsyncIterator<Buffer>; next: number; pixels?: Buffer } | undefined;

  async function decode(index: number): Promise<Sharp> {
    if (!cursor || cursor.next > index + 1)
      cursor = { frames: play(played)[Symbol.asyncIterator](), next: 0 };
    for (; cursor.next <= index; cursor.next++) cursor.pixels = (await cursor.frames.next()).value;
    return sharp(cursor.pixels, { raw });
  }

  async function distinctFrames() {
    refuseHuge(raw);
    const [side, kept] = [THUMBNAIL.side, [] as { index: number; thumbnail: Buffer; shown: number }[]];
    let index = 0;
    for await (const pixels of play(played)) {
      const thumbnail = await sharp(pixels, { raw })
        .resize(Math.min(side, width), Math.min(side, height), { fit: 'fill' })
        .raw()
        .toBuffer();
      const same = kept.findLast((frame) => looksLike(frame.thumbnail, thumbnail));
      const shown = delays[index] ?? 0;
      if (same) same.shown += shown;
      else kept.push({ index, thumbnail, shown });
      if (++index === played || kept.length === MAX_DISTINCT) break;
    }
    const indexes = kept.sort((one, other) => other.shown - one.shown).map((frame) => frame.index);
    return { indexes, isAll: index === delays.length };
  }

  return {
    frameCount: delays.length,
    distinctFrames,
    frame: async (index) => ({ width, height, decode: () => decode(index) }),
  };
}
