import { asFailure } from '../../failure';
import type { Area, PartFile, Picture, PictureWriter } from '../format';
import { around, overlapOf, sizeOf } from './areas';
import { type Page, Pdf } from './document';
import { areaPicture, imagePicture, isTooLarge } from './draw';
import { findMosaic, isPiece, isTiny } from './mosaic';
import { type PlacedImage, pageArea, surveyAnnotation, surveyPage } from './survey';
import { readXfa } from './xfa';

/** No image engine takes more. */
const MAX_SIDE = 1920;

async function readPage(open: Page, seen: Set<string>, pictures: PictureWriter): Promise<void> {
  const { api } = open.pdfium;
  const isNew = (digest: string) => seen.size < seen.add(digest).size;
  const add = (picture: Picture) =>
    pictures.add(picture).catch((error: unknown) => {
      const { reason } = asFailure(error);
      if (reason === 'budget' || open.pdfium.breakdown) throw error;
      pictures.gap(reason);
    });
  const addImages = async (images: PlacedImage[]) => {
    for (const image of images) {
      if (isTiny(image) || !isNew(image.digest)) continue;
      if (isTooLarge(image)) pictures.gap('limit_exceeded');
      else await add(imagePicture(open, image, MAX_SIDE));
    }
  };
  const addArea = async (whole: Area) => {
    const area = overlapOf(whole, pageArea(open));
    if (sizeOf(area) > 0)
      await add(areaPicture(open, { area, pixelsPerPoint: 2, maxPixels: MAX_SIDE ** 2 / 2 }));
  };

  const { images, patterns, texts } = surveyPage(open);
  const mosaic = findMosaic(images);
  if (mosaic || patterns.length > 0) for (const text of texts) api.FPDFPageObj_SetIsActive(text, false);
  // Areas come first, because taking out an image moves it.
  if (mosaic && isNew(mosaic.digest)) await addArea(mosaic.area);
  if (patterns.length > 0) await addArea(around(patterns));
  await addImages(images.filter((image) => !(mosaic?.tiles.has(image) && isPiece(image))));

  for (let index = 0; index < api.FPDFPage_GetAnnotCount(open.page); index++) {
    const annotation = api.FPDFPage_GetAnnot(open.page, index);
    await addImages(surveyAnnotation(open, annotation)?.images ?? []);
    api.FPDFPage_CloseAnnot(annotation);
  }
}

export function readPdfPictures(file: PartFile, pictures: PictureWriter): Promise<void> {
  return Pdf.read(file, pictures.gap, async (pdf) => {
    if ((await pdf.withDocument(readXfa))?.hasPictures) pictures.gap('unsupported_format');
    const seen = new Set<string>();
    for (let index = 0; index < pdf.pageCount; index++)
      await pdf.withPage(index, (page) => readPage(page, seen, pictures));
  });
}

export function drawPdfPages(file: PartFile, pages: PictureWriter, count: number): Promise<void> {
  return Pdf.read(file, pages.gap, async (pdf) => {
    for (let index = 0; index < Math.min(count, pdf.pageCount); index++)
      await pdf.withPage(index, (page) =>
        pages.add(areaPicture(page, { area: pageArea(page), pixelsPerPoint: 2, maxPixels: 1e6 })),
      );
  });
}
