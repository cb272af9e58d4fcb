import { KB } from '../../../core/contract/limits';
import { includesAny, readRange } from '../byte-ranges';
import type { Format, PartFile } from '../format';
import { magicOf, startsAsText } from '../sniff';

/** Readers accept a PDF whose header is anywhere in the first kilobyte. */
const headerOffset = (head: Buffer) => head.subarray(0, KB).indexOf('%PDF-');

/** A PDF need not hold a single binary byte, and a text may speak of PDFs. */
function isPdfThoughText({ head, path, sizeBytes }: PartFile): boolean {
  if (/^(\xef\xbb\xbf)?\s*%PDF-(\d\.\d[ \t]*[\r\n%]|.*\d\s+obj)/s.test(head.toString('latin1'))) return true;
  return /startxref\s+\d+\s+%%EOF\s*$/.test(
    readRange(path, Math.max(0, sizeBytes - KB), KB).toString('latin1'),
  );
}

export const pdf: Format = {
  async identify(file) {
    if (headerOffset(file.head) < 0) return undefined;
    const isPdf = startsAsText(file.head)
      ? isPdfThoughText(file)
      : /^(pdf|ai)$/.test((await magicOf(file.head))?.ext ?? 'pdf');
    return isPdf ? { type: 'pdf', mediaType: 'application/pdf', embedsFiles: true } : undefined;
  },

  // Illustrator keeps its own drawing in a PDF, packed with zstd and cut into streams.
  // Deflate leaves pieces of an attached zip as they are. A form has scripts.
  claims: ({ path }) => ['pdf', 'zstd', 'zip entry', ...(includesAny(path, ['/XFA']) ? ['page'] : [])],

  findEnd(bytes) {
    const end = bytes.lastIndexOf('%%EOF');
    // An update that lacks its own end mark still belongs to the PDF.
    return end < 0 || bytes.includes('endobj', end) ? undefined : end + '%%EOF'.length;
  },

  async unpack(file, parts) {
    const leadingData = file.head.subarray(0, headerOffset(file.head));
    if (leadingData.toString().trim())
      await parts.add('(data before the start)', leadingData, { origin: 'hidden' });
    await (await import('./attachments')).unpackAttachments(file, parts);
  },

  rebuild: async (file, context) => (await import('./copy')).copyPdf(file, context),
  drawPages: async (file, pages, count) => (await import('./pictures')).drawPdfPages(file, pages, count),
  readText: async (file, text) => (await import('./text')).readPdfText(file, text),
  readPictures: async (file, pictures) => (await import('./pictures')).readPdfPictures(file, pictures),
};
