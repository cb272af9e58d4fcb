// The grey pictures in which a frame's print can show.
import type { Sharp } from 'sharp';
import type { Bitmap } from './bitmap';

/** Print whose colour differs this much from its ground's, at about the same brightness, is lost in grey. */
const COLOUR_EDGE = { colour: 48, brightness: 24, pixels: 150 };
/** Edges are looked for across this many pixels, as smoothing and JPEG spread them. */
const STEP = 3;

const brightnessAt = (rgb: Uint8Array, at: number): number =>
  (54 * (rgb[at] as number) + 183 * (rgb[at + 1] as number) + 19 * (rgb[at + 2] as number)) >> 8;

function onGround(
  pixels: Uint8Array,
  channels: number,
  ground: number,
  toneAt: (rgb: Uint8Array, at: number) => number,
): Uint8Array {
  const grey = new Uint8Array(pixels.length / channels);
  for (let index = 0, at = 0; index < grey.length; index++, at += channels) {
    const alpha = channels === 4 ? (pixels[at + 3] as number) : 255;
    grey[index] = (toneAt(pixels, at) * alpha + ground * (255 - alpha)) / 255;
  }
  return grey;
}

/** Red or blue, if either has edges that brightness lacks. Green is most of the brightness. */
function channelWithOwnEdges(pixels: Uint8Array, channels: number): number | undefined {
  const edges = [0, 0, 0];
  const reach = STEP * channels;
  for (let at = 0; at + reach < pixels.length; at += 2 * channels) {
    for (let channel = 0; channel < 3; channel += 2) {
      if (
        Math.abs((pixels[at + channel] as number) - (pixels[at + reach + channel] as number)) <
        COLOUR_EDGE.colour
      )
        continue;
      if (Math.abs(brightnessAt(pixels, at) - brightnessAt(pixels, at + reach)) < COLOUR_EDGE.brightness)
        (edges[channel] as number)++;
    }
  }
  const most = Math.max(...edges);
  return most >= COLOUR_EDGE.pixels ? edges.indexOf(most) : undefined;
}

function isSeeThrough(rgba: Uint8Array): boolean {
  for (let at = 3; at < rgba.length; at += 4) if ((rgba[at] as number) < 224) return true;
  return false;
}

/** Its brightness on white. Then, only where they could show more, the same on black, and one colour alone. */
export async function* viewsOf(image: Sharp): AsyncIterable<Bitmap> {
  const { data, info } = await image
    .toColourspace('srgb')
    .raw({ depth: 'uchar' })
    .toBuffer({ resolveWithObject: true });
  const { width, height, channels } = info;
  const view = (ground: number, toneAt = brightnessAt) => ({
    pixels: onGround(data, channels, ground, toneAt),
    width,
    height,
  });
  yield view(255);
  if (channels === 4 && isSeeThrough(data)) yield view(0);
  const channel = channelWithOwnEdges(data, channels);
  if (channel !== undefined) yield view(255, (rgb, at) => rgb[at + channel] as number);
}
