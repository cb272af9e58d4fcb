// A PDF's pixels, as pictures that are drawn only when an engine asks for them.
import type { Sharp } from 'sharp';
import { Failure } from '../../failure';
import { MAX_MEGAPIXELS } from '../../limits';
import type { Area, Picture, Size } from '../format';
import { heightOf, type Matrix, sizeOf, widthOf } from './areas';
import type { Page } from './document';
import { type Handle, isCrash, outOfMemory, type Pdfium } from './pdfium';
import { listOf, type PlacedImage, pageArea } from './survey';

const BGRA = 4;
/** By PDFium's number for a format: grey, BGR, BGR with a spare byte, and BGRA. */
const CHANNELS = [undefined, 1, 3, 4, 4] as const;
const CLIP_GROWTH = 2000;
const WHITE = 0xffffffff;
const WITH_ANNOTATIONS = 1;
const STATUS = { paused: 1, done: 2 };
const MAX_SECONDS = 20;
const MAX_SIDE = 30_000;

export const isTooLarge = ({ width, height }: Size): boolean => width * height > MAX_MEGAPIXELS * 1e6;

interface Pixels {
  pixels: Buffer;
  raw: Size & { channels: 1 | 3 | 4 };
}

/** An engine keeps a picture's error to itself, so a crash is noted here. */
function pictureOf(pdfium: Pdfium, size: Size, draw: () => Pixels): Picture {
  async function decode(): Promise<Sharp> {
    const { default: sharp } = await import('sharp');
    try {
      const { pixels, raw } = draw();
      return sharp(pixels, { raw });
    } catch (error) {
      if (isCrash(error)) pdfium.breakdown ??= 'unreadable';
      throw pdfium.breakdown ? new Failure(pdfium.breakdown, 'A page of the PDF could not be drawn.') : error;
    }
  }
  return { frameCount: 1, frame: async () => ({ ...size, decode }) };
}

/** Copies a bitmap out of PDFium, and destroys it. */
function takePixels(pdfium: Pdfium, bitmap: Handle): Pixels {
  const { api } = pdfium;
  const [width, height] = [api.FPDFBitmap_GetWidth(bitmap), api.FPDFBitmap_GetHeight(bitmap)];
  const channels = CHANNELS[api.FPDFBitmap_GetFormat(bitmap)] ?? 4;
  const [start, stride, { heap }] = [
    api.FPDFBitmap_GetBuffer(bitmap),
    api.FPDFBitmap_GetStride(bitmap),
    pdfium,
  ];
  const pixels = Buffer.allocUnsafe(width * height * channels);
  for (let y = 0; y < height; y++)
    heap.copy(pixels, y * width * channels, start + y * stride, start + y * stride + width * channels);
  api.FPDFBitmap_Destroy(bitmap);
  for (let at = 0; channels > 1 && at < pixels.length; at += channels) {
    const blue = pixels[at] as number;
    pixels[at] = pixels[at + 2] as number;
    pixels[at + 2] = blue;
  }
  return { pixels, raw: { width, height, channels } };
}

/** A clip cannot be taken off an object, so it is blown up about its middle until it hides nothing. */
function widenClip(pdfium: Pdfium, object: Handle): void {
  const { api } = pdfium;
  const clip = api.FPDFPageObj_GetClipPath(object);
  const innermost = api.FPDFClipPath_CountPaths(clip) - 1;
  if (innermost < 0) return;
  const points = listOf(api.FPDFClipPath_CountPathSegments(clip, innermost), (index) =>
    api.FPDFClipPath_GetPathSegment(clip, innermost, index),
  ).map((segment) => pdfium.numbers('float', 2, (at) => api.FPDFPathSegment_GetPoint(segment, at(0), at(1))));
  const shift = (axis: number) =>
    (-CLIP_GROWTH * points.reduce((sum, point) => sum + (point[axis] ?? 0), 0)) / points.length;
  api.FPDFPageObj_TransformClipPath(object, CLIP_GROWTH, 0, 0, CLIP_GROWTH, shift(0), shift(1));
}

function drawImage({ pdfium, document, page }: Page, { object }: PlacedImage, matrix: Matrix): Pixels {
  const { api } = pdfium;
  widenClip(pdfium, object);
  api.FPDFImageObj_SetMatrix(object, ...matrix);
  const rendered = api.FPDFImageObj_GetRenderedBitmap(document, page, object);
  const drawn = rendered ? takePixels(pdfium, rendered) : undefined;
  if (drawn?.pixels.some(Boolean)) return drawn;
  // Nothing shows: it is damaged, or a mask or a clip hides it. This has neither.
  const bare = api.FPDFImageObj_GetBitmap(object);
  if (!bare) throw new Error('PDFium could not decode the image');
  return takePixels(pdfium, bare);
}

/** An image alone, with its mask, the way up that the page has it, and of at most `maxSide` pixels. */
export function imagePicture(open: Page, image: PlacedImage, maxSide: number): Picture {
  const scale = Math.min(1, maxSide / Math.max(image.width, image.height));
  const [across, down] = [Math.ceil(image.width * scale), Math.ceil(image.height * scale)];
  const [a, b, c, d] = image.matrix;
  const isTurned = Math.abs(b) > Math.abs(a);
  const signed = (pixels: number, direction: number) => (direction < 0 ? -pixels : pixels);
  // The viewer's y runs down, and the page's up.
  const matrix: Matrix = isTurned
    ? [0, signed(across, -b), signed(down, c), 0, 0, 0]
    : [signed(across, a), 0, 0, signed(down, -d), 0, 0];
  const size = isTurned ? { width: down, height: across } : { width: across, height: down };
  return pictureOf(open.pdfium, size, () => drawImage(open, image, matrix));
}

/** Draws in steps, because a page can take any time. */
function render(
  { pdfium, page }: Page,
  bitmap: Handle,
  ...placement: [number, number, number, number]
): void {
  const { api } = pdfium;
  const stopAt = Date.now() + MAX_SECONDS * 1000;
  const isLate = api.pdfium.addFunction(() => Number(Date.now() > stopAt), 'ii');
  // An IFSDK_PAUSE.
  const pause = pdfium.allocate(12);
  for (const [index, value] of [1, isLate, 0].entries()) pdfium.heap.writeUInt32LE(value, pause + 4 * index);
  let status = api.FPDF_RenderPageBitmap_Start(bitmap, page, ...placement, 0, WITH_ANNOTATIONS, pause);
  while (status === STATUS.paused && Date.now() <= stopAt) status = api.FPDF_RenderPage_Continue(page, pause);
  api.FPDF_RenderPage_Close(page);
  pdfium.free(pause);
  api.pdfium.removeFunction(isLate);
  if (status !== STATUS.done)
    throw new Failure('limit_exceeded', 'A page of the PDF takes too long to draw.');
}

export interface Drawing {
  area: Area;
  pixelsPerPoint: number;
  maxPixels: number;
}

function scaleOf({ area, pixelsPerPoint, maxPixels }: Drawing) {
  const longer = Math.max(widthOf(area), heightOf(area));
  const scale = Math.min(pixelsPerPoint, Math.sqrt(maxPixels / sizeOf(area)), MAX_SIDE / longer);
  const pixels = (points: number) => Math.round(points * scale);
  return { pixels, size: { width: pixels(widthOf(area)) || 1, height: pixels(heightOf(area)) || 1 } };
}

/** An area of the page as a viewer shows it. */
export function drawArea(open: Page, drawing: Drawing): Pixels {
  const { api } = open.pdfium;
  const [{ pixels, size }, { left, top }] = [scaleOf(drawing), drawing.area];
  const bitmap = api.FPDFBitmap_CreateEx(size.width, size.height, BGRA, 0, 0);
  if (!bitmap) throw outOfMemory();
  api.FPDFBitmap_FillRect(bitmap, 0, 0, size.width, size.height, WHITE);
  const { right, bottom } = pageArea(open);
  try {
    render(open, bitmap, -pixels(left), -pixels(top), pixels(right), pixels(bottom));
  } catch (error) {
    if (error instanceof Failure) api.FPDFBitmap_Destroy(bitmap);
    throw error;
  }
  return takePixels(open.pdfium, bitmap);
}

export const areaPicture = (open: Page, drawing: Drawing): Picture =>
  pictureOf(open.pdfium, scaleOf(drawing).size, () => drawArea(open, drawing));
