import type { PartFile } from '../format';
import { type OpenDocument, Pdf } from './document';
import { listOf } from './survey';

/** Whether PDFium, which many viewers are built on, finds an attachment or a script that the search of all objects did not. */
export async function viewerFindsMore(
  file: PartFile,
  found: { sizes: Set<number>; hasScript: boolean },
): Promise<boolean> {
  const findsMore = ({ pdfium, document }: OpenDocument) => {
    const { api } = pdfium;
    if (!found.hasScript && api.FPDFDoc_GetJavaScriptActionCount(document) > 0) return true;
    return listOf(api.FPDFDoc_GetAttachmentCount(document), (index) =>
      api.FPDFDoc_GetAttachment(document, index),
    ).some((attachment) => {
      const [sizeBytes = 0] = pdfium.numbers('int', 1, (at) =>
        api.FPDFAttachment_GetFile(attachment, 0, 0, at(0)),
      );
      return sizeBytes > 0 && !found.sizes.has(sizeBytes);
    });
  };
  return (await Pdf.ask(file, findsMore)) ?? false;
}
