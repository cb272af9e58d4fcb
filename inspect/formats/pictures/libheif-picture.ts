import { createHash } from 'node:crypto';
import startLibheif, { type HeifImage, type Libheif } from 'libheif-js/libheif-wasm/libheif-bundle.js';
import sharp, { type Sharp } from 'sharp';
import type { Picture } from '../format';

/** A second full copy of a phone's 48-megapixel photo would not fit in memory, and no engine needs more than this. */
const ENOUGH_PIXELS_A_SIDE = 1920;

/** Decoding takes over a second, and the picture engine and OCR ask for the same frame one after the other. */
let lastFrame: { key: string; pixels: Sharp } | undefined;

async function decodeOnce(libheif: Libheif, image: HeifImage, key: string): Promise<Sharp> {
  if (lastFrame?.key !== key) {
    lastFrame = undefined;
    lastFrame = { key, pixels: await decode(libheif, image, false) };
  }
  return lastFrame.pixels.clone();
}

async function decode(libheif: Libheif, image: HeifImage, isWhole: boolean): Promise<Sharp> {
  const channels = image.has_alpha_channel() ? 4 : 3;
  const { heif_chroma_interleaved_RGB: rgb, heif_chroma_interleaved_RGBA: rgba } = libheif.heif_chroma;
  const colourspace = libheif.heif_colorspace.heif_colorspace_RGB;
  const decoded = await libheif.heif_js_decode_image2(image.handle, colourspace, channels === 4 ? rgba : rgb);
  const source = decoded.channels?.[0];
  if (!source) throw new Error('libheif could not decode the image');

  const step = isWhole
    ? 1
    : Math.max(1, Math.floor(Math.max(source.width, source.height) / ENOUGH_PIXELS_A_SIDE));
  const [width, height] = [Math.ceil(source.width / step), Math.ceil(source.height / step)];
  const { data, stride } = source;
  const pixels = new Uint8Array(width * height * channels);
  for (let y = 0, to = 0; y < height; y++) {
    if (step === 1)
      pixels.set(data.subarray(y * stride, y * stride + width * channels), y * width * channels);
    for (let x = 0; step > 1 && x < width; x++) {
      const from = (y * stride + x * channels) * step;
      for (let channel = 0; channel < channels; channel++) pixels[to++] = data[from + channel] as number;
    }
  }
  libheif.heif_image_release(decoded.image);
  return sharp(pixels, { raw: { width, height, channels } });
}

/** sharp's own build has no HEVC decoder. libheif applies the file's rotation itself. */
export function openHeic(bytes: Buffer, { isWhole = false } = {}): Picture {
  // A WebAssembly heap never shrinks, so each file has its own, which is collected whole.
  const libheif = startLibheif();
  const images = new libheif.HeifDecoder().decode(bytes);
  const digest = createHash('sha256').update(bytes).digest('hex');
  return {
    frameCount: images.length,
    async frame(index) {
      const image = images[index] as HeifImage;
      return {
        width: image.get_width(),
        height: image.get_height(),
        decode: () =>
          isWhole ? decode(libheif, image, true) : decodeOnce(libheif, image, `${digest} ${index}`),
      };
    },
  };
}
