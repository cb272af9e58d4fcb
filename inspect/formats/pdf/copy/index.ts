import {
  PDFArray,
  PDFBool,
  type PDFContext,
  PDFDict,
  type PDFObject,
  PDFParser,
  PDFWriter,
} from '@cantoo/pdf-lib';
import { MB } from '../../../../core/contract/limits';
import { Failure } from '../../../failure';
import type { CopyContext, PartFile, Rebuilt } from '../../format';
import { type OpenDocument, Pdf } from '../document';
import { key } from '../objects';
import { ObjectCopier } from './objects';

/** Past these, the parsed objects would not fit in the sandbox's memory. */
const MAX = { bytes: 64 * MB, objects: 50_000 };

const tooLarge = () => new Failure('limit_exceeded', 'The PDF is too large to copy.');

/** The one revision that a viewer shows, without its encryption. pdf-lib alone could take another revision's text. */
function savedByViewer({ pdfium, document }: OpenDocument): Buffer | undefined {
  const { api } = pdfium;
  api.EPDF_RemoveEncryption(document);
  const writer = api.PDFiumExt_OpenFileWriter();
  const length = api.PDFiumExt_SaveAsCopy(document, writer) && api.PDFiumExt_GetFileWriterSize(writer);
  const saved = length && pdfium.output(length, (at) => api.PDFiumExt_GetFileWriterData(writer, at, length));
  api.PDFiumExt_CloseFileWriter(writer);
  return saved && !pdfium.breakdown && api.FPDF_GetPageCount(document) > 0 ? saved : undefined;
}

function countObjects(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf('endobj'); at >= 0; at = bytes.indexOf('endobj', at + 1)) count++;
  return count;
}

/** A picture among them gives no trait, so a scan of the copy would not show that it went. */
const hasAttachments = (source: PDFContext): boolean =>
  source.enumerateIndirectObjects().some(([, object]) => namesFile(object));

const namesFile = (object: PDFObject): boolean =>
  object instanceof PDFDict
    ? object.has(key('EF')) || object.values().some(namesFile)
    : object instanceof PDFArray && object.asArray().some(namesFile);

export async function copyPdf(file: PartFile, context: CopyContext): Promise<Rebuilt> {
  if (file.sizeBytes > MAX.bytes) throw tooLarge();
  const saved = await Pdf.ask(file, savedByViewer);
  if (!saved) throw new Failure('unreadable', 'The PDF is damaged, so a copy could lack something.');
  if (countObjects(saved) > MAX.objects) throw tooLarge();
  const source = await PDFParser.forBytesWithOptions(saved, Infinity).parseDocument();
  const catalogue = source.lookup(source.trailerInfo.Root, PDFDict);
  // The pages of a portfolio, or of a form that is drawn from XML, are only its cover.
  if (catalogue.has(key('Collection')) || catalogue.lookup(key('NeedsRendering')) === PDFBool.True)
    throw new Failure('unsupported_format', 'The content of the PDF is not on its pages.');
  if (source.trailerInfo.Info) context.noteRemoved('metadata');
  if (hasAttachments(source)) context.noteRemoved('embedded_file');
  const copy = await new ObjectCopier(source, context).copyDocument();
  return { type: 'pdf', content: await PDFWriter.forContext(copy, Infinity).serializeToBuffer() };
}
