import type { TextWriter } from '../format';
import type { OpenDocument } from './document';

const STANDARD_KEYS = ['Title', 'Author', 'Subject', 'Keywords', 'Creator', 'Producer'];
/** Bookmarks can lead in a circle, which PDFium does not notice. */
const MAX_BOOKMARKS = 100_000;

/** What a viewer shows beside the pages: the properties and the bookmarks. */
export function searchProperties({ pdfium, document }: OpenDocument, text: TextWriter): void {
  const { api } = pdfium;
  const customKeys = Array.from(
    { length: Math.max(0, api.EPDF_GetMetaKeyCount(document, true)) },
    (_, index) =>
      pdfium.text((...buffer) => api.EPDF_GetMetaKeyName(document, index, true, ...buffer), 'utf8'),
  );
  for (const name of [...STANDARD_KEYS, ...customKeys])
    text.search(`${name}: ${pdfium.text((...buffer) => api.FPDF_GetMetaText(document, name, ...buffer))}\n`);

  const bookmarks = new Set([api.FPDFBookmark_GetFirstChild(document, 0)]);
  for (const bookmark of bookmarks) {
    if (bookmarks.size > MAX_BOOKMARKS) return void text.gap('limit_exceeded');
    if (!bookmark) continue;
    text.search(`${pdfium.text((...buffer) => api.FPDFBookmark_GetTitle(bookmark, ...buffer))}\n`);
    bookmarks.add(api.FPDFBookmark_GetFirstChild(document, bookmark));
    bookmarks.add(api.FPDFBookmark_GetNextSibling(document, bookmark));
  }
}
