// The text that a page holds as characters.
import type { Page } from './document';
import type { Handle } from './pdfium';

const SUBTYPE = { link: 2, popup: 16, widget: 20 };
/** Combo boxes, list boxes and text fields. */
const TYPED_FIELDS = [4, 5, 6];
/** The flags Hidden and NoView. */
const NOT_SHOWN = 2 | 32;
const SAMPLED_CHARACTERS = 40;

/** `isGarbled` if its fonts do not say what their glyphs mean, so that only OCR can tell. */
export function pageText({ pdfium, page }: Page): { text: string; isGarbled: boolean } {
  const { api } = pdfium;
  const textPage = api.FPDFText_LoadPage(page);
  const count = Math.max(0, api.FPDFText_CountChars(textPage));
  const characters = pdfium.output(2 * count + 2, (address) =>
    api.FPDFText_GetText(textPage, 0, count, address),
  );
  const samples = Math.min(count, SAMPLED_CHARACTERS);
  let unmapped = 0;
  for (let sample = 0; sample < samples; sample++)
    if (api.FPDFText_HasUnicodeMapError(textPage, Math.floor((sample * count) / samples)) === 1) unmapped++;
  api.FPDFText_ClosePage(textPage);

  return { text: tidied(characters.toString('utf16le')), isGarbled: unmapped > samples / 3 };
}

export const tidied = (text: string): string =>
  text
    .replaceAll('\0', '')
    .replaceAll('\r\n', '\n')
    // PDFium's mark for a hyphen at the end of a line, which it joins to the next. It may be part of a number.
    .replace(/(?<=\p{L})\ufffe(?=\p{L})/gu, '')
    .replaceAll('\ufffe', '-')
    .trim();

/** Its flags keep it off the screen, or it has no room. */
export function isHiddenAnnotation({ pdfium }: Page, annotation: Handle): boolean {
  const [left = 0, top = 0, right = 0, bottom = 0] = pdfium.numbers('float', 4, (at) =>
    pdfium.api.FPDFAnnot_GetRect(annotation, at(0)),
  );
  const side = Math.min(Math.abs(right - left), Math.abs(top - bottom));
  return side < 1 || (pdfium.api.FPDFAnnot_GetFlags(annotation) & NOT_SHOWN) !== 0;
}

export function mapAnnotations<Result>(
  { pdfium: { api }, page }: Page,
  read: (annotation: Handle) => Result,
): Result[] {
  return Array.from({ length: Math.max(0, api.FPDFPage_GetAnnotCount(page)) }, (_, index) => {
    const annotation = api.FPDFPage_GetAnnot(page, index);
    const result = read(annotation);
    api.FPDFPage_CloseAnnot(annotation);
    return result;
  });
}

export const isField = ({ pdfium }: Page, annotation: Handle): boolean =>
  pdfium.api.FPDFAnnot_GetSubtype(annotation) === SUBTYPE.widget;

export function linkTarget({ pdfium, document }: Page, annotation: Handle): string {
  const { api } = pdfium;
  if (api.FPDFAnnot_GetSubtype(annotation) !== SUBTYPE.link) return '';
  const action = api.FPDFLink_GetAction(api.FPDFAnnot_GetLink(annotation));
  return pdfium.text((...buffer) => api.FPDFAction_GetURIPath(document, action, ...buffer), 'utf8');
}

/** What someone typed into a form field or a comment. */
export function annotationText({ pdfium, form }: Page, annotation: Handle): string {
  const { api } = pdfium;
  const entry = (key: string) =>
    pdfium.text((...buffer) => api.FPDFAnnot_GetStringValue(annotation, key, ...buffer));
  const subtype = api.FPDFAnnot_GetSubtype(annotation);
  // A pop-up repeats the comment that it belongs to.
  if (subtype === SUBTYPE.popup) return '';
  if (subtype !== SUBTYPE.widget) return entry('Contents') || entry('RC').replace(/<[^<>]*>/g, '');

  const fieldType = api.FPDFAnnot_GetFormFieldType(form, annotation);
  // A field that the document's form does not list.
  if (fieldType < 0) return entry('FT') === 'Btn' ? '' : entry('V');
  if (!TYPED_FIELDS.includes(fieldType)) return '';
  return pdfium.text((...buffer) => api.FPDFAnnot_GetFormFieldValue(form, annotation, ...buffer));
}
