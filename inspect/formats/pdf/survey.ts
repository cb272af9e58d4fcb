// What is drawn on a page, and where. Areas are in points from the top left of the page as a viewer shows it.
import { createHash } from 'node:crypto';
import type { Area, Size } from '../format';
import { compose, heightOf, type Matrix, overlapOf, place, widthOf } from './areas';
import type { Page } from './document';
import type { Handle } from './pdfium';

const OBJECT = { text: 1, path: 2, image: 3, form: 5 };
const INVISIBLE_TEXT = 3;
/** A rectangle has five, and a letter that was turned into a path seldom fewer than this. */
const OUTLINE_SEGMENTS = 10;
/** The colour that PDFium reports for a fill with a pattern, which is how some programs place a picture. */
const PATTERN_COLOUR = '191,191,191';
const MIN_PATTERN_POINTS = 8;

export interface PlacedImage extends Size {
  object: Handle;
  matrix: Matrix;
  /** All of it, though some may lie beyond the page. */
  area: Area;
  digest: string;
}

export interface Survey {
  images: PlacedImage[];
  /** Areas that may be filled with a picture that has no object of its own. */
  patterns: Area[];
  /** Filled shapes that could be letters. */
  outlines: Area[];
  outlineSegments: number;
  texts: Handle[];
  /** Where invisible text lies, as OCR programs put it over a scan. */
  layer: Area[];
}

export const pageArea = ({ pdfium: { api }, page }: Page): Area => ({
  left: 0,
  top: 0,
  right: api.FPDF_GetPageWidthF(page),
  bottom: api.FPDF_GetPageHeightF(page),
});

/** From the page's own space to the viewer's. PDFium tells it only as whole pixels, so it is asked at a large scale. */
export function viewMatrix(open: Page): Matrix {
  const { pdfium, page } = open;
  const [scale, step] = [1000, 1000];
  const { right, bottom } = pageArea(open);
  const shown = (x: number, y: number) =>
    pdfium
      .numbers('int', 2, (at) =>
        pdfium.api.FPDF_PageToDevice(page, 0, 0, right * scale, bottom * scale, 0, x, y, at(0), at(1)),
      )
      .map((pixels) => pixels / scale);
  const origin = shown(0, 0);
  const unit = (x: number, y: number) =>
    shown(x, y).map((value, axis) => (value - (origin[axis] ?? 0)) / step);
  return [...unit(step, 0), ...unit(0, step), ...origin] as Matrix;
}

export const listOf = (count: number, item: (index: number) => Handle): Handle[] =>
  Array.from({ length: Math.max(0, count) }, (_, index) => item(index));

export function survey(open: Page, objects: Handle[], toView: Matrix): Survey {
  const { pdfium } = open;
  const { api } = pdfium;
  const found: Survey = { images: [], patterns: [], outlines: [], outlineSegments: 0, texts: [], layer: [] };
  const visible = pageArea(open);
  const matrixOf = (object: Handle, outer: Matrix) =>
    compose(pdfium.numbers('float', 6, (at) => api.FPDFPageObj_GetMatrix(object, at(0))) as Matrix, outer);
  const areaOf = (object: Handle, outer: Matrix) =>
    place(
      pdfium.numbers('float', 4, (at) => api.FPDFPageObj_GetBounds(object, at(0), at(1), at(2), at(3))),
      outer,
    );

  function addImage(object: Handle, outer: Matrix): void {
    const [width = 0, height = 0] = pdfium.numbers('int', 2, (at) =>
      api.FPDFImageObj_GetImagePixelSize(object, at(0), at(1)),
    );
    const stored = pdfium.bytes((...buffer) => api.FPDFImageObj_GetImageDataRaw(object, ...buffer));
    const digest = createHash('sha256').update(`${width} ${height} `).update(stored).digest('base64');
    const matrix = matrixOf(object, outer);
    found.images.push({ object, width, height, digest, matrix, area: place([0, 0, 1, 1], matrix) });
  }

  function addPath(object: Handle, outer: Matrix): void {
    const [isFilled] = pdfium.numbers('int', 2, (at) => api.FPDFPath_GetDrawMode(object, at(0), at(1)));
    if (!isFilled) return;
    const area = overlapOf(areaOf(object, outer), visible);
    const segments = api.FPDFPath_CountSegments(object);
    if (segments >= OUTLINE_SEGMENTS) {
      found.outlines.push(area);
      found.outlineSegments += segments;
    }
    if (Math.min(widthOf(area), heightOf(area)) < MIN_PATTERN_POINTS) return;
    const colour = pdfium.numbers('int', 4, (at) =>
      api.FPDFPageObj_GetFillColor(object, at(0), at(1), at(2), at(3)),
    );
    if (colour.slice(0, 3).join() === PATTERN_COLOUR) found.patterns.push(area);
  }

  // PDFium stops at 40 levels of forms.
  function visit(object: Handle, outer: Matrix): void {
    const type = api.FPDFPageObj_GetType(object);
    if (type === OBJECT.image) addImage(object, outer);
    if (type === OBJECT.path) addPath(object, outer);
    if (type === OBJECT.text) {
      found.texts.push(object);
      if (api.FPDFTextObj_GetTextRenderMode(object) === INVISIBLE_TEXT)
        found.layer.push(areaOf(object, outer));
    }
    if (type !== OBJECT.form) return;
    const inner = matrixOf(object, outer);
    for (const child of listOf(api.FPDFFormObj_CountObjects(object), (index) =>
      api.FPDFFormObj_GetObject(object, index),
    ))
      visit(child, inner);
  }

  for (const object of objects) visit(object, toView);
  return found;
}

export function surveyPage(open: Page): Survey {
  const { api } = open.pdfium;
  const objects = listOf(api.FPDFPage_CountObjects(open.page), (index) =>
    api.FPDFPage_GetObject(open.page, index),
  );
  return survey(open, objects, viewMatrix(open));
}

/** What a stamp, a signature or a field shows. The areas in it are not the page's: `area` is. */
export function surveyAnnotation(open: Page, annotation: Handle): (Survey & { area: Area }) | undefined {
  const { pdfium } = open;
  const { api } = pdfium;
  const objects = listOf(api.FPDFAnnot_GetObjectCount(annotation), (index) =>
    api.FPDFAnnot_GetObject(annotation, index),
  );
  if (objects.length === 0) return undefined;
  const toView = viewMatrix(open);
  const area = place(
    pdfium.numbers('float', 4, (at) => api.FPDFAnnot_GetRect(annotation, at(0))),
    toView,
  );
  return { ...survey(open, objects, toView), area };
}
