// The text that a page shows and does not hold as characters: scans, screenshots, and letters drawn as shapes.
import { createHash } from 'node:crypto';
import type { Area, TextWriter } from '../format';
import { around, keyOf, overlapOf, sizeOf, within } from './areas';
import type { Page } from './document';
import { areaPicture, isTooLarge } from './draw';
import { findMosaic, isTiny } from './mosaic';
import { type PlacedImage, pageArea, surveyAnnotation, surveyPage } from './survey';
import { annotationText, isField, mapAnnotations } from './typed-text';

const PIXELS_PER_POINT = { least: 150 / 72, shapes: 200 / 72, most: 12 };
/** As much as OCR looks at. */
const MAX_PIXELS = 6e6;
/** About four letters. */
const MIN_OUTLINE_SEGMENTS = 60;

/** Something on the page that may show words. */
interface Artwork {
  area: Area;
  pixelsPerPoint: number;
  /** The same wherever the document repeats it. */
  key?: string;
}

export interface PicturedPage {
  area: Area;
  pixelsPerPoint: number;
  /** Its typed text is drawn too, since the characters make no sense. */
  isGarbled: boolean;
}

const densityOf = ({ width, height, area }: PlacedImage) => Math.sqrt((width * height) / sizeOf(area));

function findArtworks(open: Page, isGarbled: boolean, text: TextWriter): Artwork[] {
  const visible = pageArea(open);
  const { images, patterns, outlines, outlineSegments } = surveyPage(open);
  const shapes = (area: Area, key?: string): Artwork => ({
    area,
    key,
    pixelsPerPoint: PIXELS_PER_POINT.shapes,
  });
  if (images.some(isTooLarge)) {
    text.gap('limit_exceeded');
    return [];
  }

  const mosaic = findMosaic(images);
  const artworks = images
    .filter((image) => !isTiny(image) && !mosaic?.tiles.has(image))
    .map((image): Artwork => {
      // A long screenshot is often one image, of which each page shows the next part.
      const shown = within(overlapOf(image.area, visible), image.area);
      return { area: image.area, pixelsPerPoint: densityOf(image), key: image.digest + keyOf(shown, 2) };
    });
  const [tile] = mosaic?.tiles ?? [];
  if (mosaic && tile)
    artworks.push({ area: mosaic.area, pixelsPerPoint: densityOf(tile), key: mosaic.digest });
  if (patterns.length > 0) artworks.push(shapes(around(patterns)));
  if (outlineSegments >= MIN_OUTLINE_SEGMENTS) {
    const key = createHash('sha256').update(`${outlineSegments} ${outlines.map((area) => keyOf(area, 1))}`);
    artworks.push(shapes(around(outlines), key.digest('base64')));
  }
  if (isGarbled) artworks.push(shapes(visible));

  mapAnnotations(open, (annotation) => {
    const shown = surveyAnnotation(open, annotation);
    if (!shown) return;
    const pictures = shown.images.filter((image) => !isTiny(image));
    const isStamp = shown.texts.length > 0 && !isField(open, annotation) && !annotationText(open, annotation);
    if (pictures.length > 0) artworks.push(shapes(shown.area, pictures.map(({ digest }) => digest).join()));
    else if (isStamp) artworks.push(shapes(shown.area));
  });

  return artworks.map((artwork) => ({ ...artwork, area: overlapOf(artwork.area, visible) }));
}

/** The area of a page that needs OCR, if any, leaving out what `seen` has from earlier pages. */
export function findPicturedText(
  open: Page,
  isGarbled: boolean,
  seen: Set<string>,
  text: TextWriter,
): PicturedPage | undefined {
  const artworks = findArtworks(open, isGarbled, text).filter(
    ({ area, key }) => sizeOf(area) > 0 && (!key || seen.size < seen.add(key).size),
  );
  if (artworks.length === 0) return undefined;
  const finest = artworks.reduce(
    (most, { pixelsPerPoint }) => Math.max(most, pixelsPerPoint),
    PIXELS_PER_POINT.least,
  );
  return {
    area: around(artworks.map(({ area }) => area)),
    pixelsPerPoint: Math.min(finest, PIXELS_PER_POINT.most),
    isGarbled,
  };
}

/** Draws that area without the typed text, which has been read, and hands it to OCR. */
export async function readPicturedText(
  open: Page,
  { isGarbled, ...drawing }: PicturedPage,
  typed: string,
  text: TextWriter,
): Promise<void> {
  const { texts, layer } = surveyPage(open);
  if (!isGarbled) for (const object of texts) open.pdfium.api.FPDFPageObj_SetIsActive(object, false);
  await text.recognise(areaPicture(open, { ...drawing, maxPixels: MAX_PIXELS }), {
    text: typed.trim(),
    areas: isGarbled ? [] : layer.map((covered) => within(covered, drawing.area)),
  });
}
