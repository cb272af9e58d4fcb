import { closeSync, openSync, readSync } from 'node:fs';
import { MB } from '../../../core/contract/limits';
import type { GapReason } from '../../../core/contract/vocabulary';
import { Failure, needsPassword } from '../../failure';
import type { PartFile } from '../format';
import { type Handle, isCrash, Pdfium } from './pdfium';
import { findRepair } from './repair';

/** PDFium keeps every object that it has parsed until the document is closed, so it is reopened this often. */
const REOPEN_AFTER = { bytes: 8 * MB, pages: 1000 };
/** Each costs a new PDFium, and a file can have any number of such pages. */
const MAX_CRASHES = 5;
/** FPDF_ERR_PASSWORD and FPDF_ERR_SECURITY. */
const LOCKED = [4, 5];

/** A document in PDFium, which reads from the disk only what it needs. */
export interface OpenDocument {
  pdfium: Pdfium;
  document: Handle;
  /** Gives form fields their values, which they can inherit. */
  form: Handle;
}

export interface Page extends OpenDocument {
  page: Handle;
}

interface Session extends OpenDocument {
  used: { bytes: number; pages: number };
  close(): void;
}

/** Opens the file as if `ending` were appended to it. Undefined if it is too damaged. */
async function openSession(file: number, sizeBytes: number, ending: Buffer): Promise<Session | undefined> {
  const pdfium = await Pdfium.take();
  const { api } = pdfium;
  const used = { bytes: 0, pages: 0 };
  const readBlock = api.pdfium.addFunction(
    (_context: Handle, position: number, address: Handle, length: number) => {
      const block = pdfium.heap.subarray(address, address + length);
      const read = readSync(file, block, 0, length, position);
      used.bytes += length;
      return Number(read + ending.copy(block, read, Math.max(0, position - sizeBytes)) === length);
    },
    'iiiii',
  );
  // An FPDF_FILEACCESS.
  const access = pdfium.allocate(12);
  for (const [index, value] of [sizeBytes + ending.length, readBlock, 0].entries())
    pdfium.heap.writeUInt32LE(value, access + 4 * index);
  const release = () => {
    pdfium.free(access);
    api.pdfium.removeFunction(readBlock);
    pdfium.release();
  };

  const document = api.FPDF_LoadCustomDocument(access, '');
  if (!document) {
    const isLocked = LOCKED.includes(api.FPDF_GetLastError());
    release();
    if (isLocked) throw needsPassword();
    return undefined;
  }
  const formInfo = api.PDFiumExt_OpenFormFillInfo();
  const form = api.PDFiumExt_InitFormFillEnvironment(document, formInfo);
  used.bytes = 0;
  const close = () => {
    api.PDFiumExt_ExitFormFillEnvironment(form);
    api.PDFiumExt_CloseFormFillInfo(formInfo);
    api.FPDF_CloseDocument(document);
    release();
  };
  return { pdfium, document, form, used, close };
}

/** A PDF of which one page is in memory at a time. A page that cannot be read is a gap, and the next is tried. */
export class Pdf {
  pageCount = 0;
  private session: Session | undefined;
  private crashes = 0;
  private ending: Buffer = Buffer.alloc(0);

  private constructor(
    private readonly file: number,
    private readonly sizeBytes: number,
    private readonly gap: (reason: GapReason) => void,
  ) {}

  /** Throws if the file is locked, or has nothing of a PDF but its header. */
  static async read(
    part: PartFile,
    gap: (reason: GapReason) => void,
    use: (pdf: Pdf) => Promise<void>,
  ): Promise<void> {
    const pdf = new Pdf(openSync(part.path, 'r'), part.sizeBytes, gap);
    try {
      if (!(await pdf.countPages())) {
        const ending = await findRepair(part.path);
        if (!ending) throw new Failure('unreadable', 'The document is damaged, so it could not be read.');
        pdf.ending = ending;
        // The repair may have lost pages, or the rest of the file may be missing.
        gap('unreadable');
        if (!(await pdf.countPages())) return;
      }
      await use(pdf);
    } finally {
      pdf.closeSession();
      closeSync(pdf.file);
    }
  }

  /** Asks about the document as it is. Undefined if PDFium does not open it, or crashes. */
  static async ask<Result>(part: PartFile, use: (open: OpenDocument) => Result): Promise<Result | undefined> {
    const pdf = new Pdf(openSync(part.path, 'r'), part.sizeBytes, () => {});
    try {
      return await pdf.withDocument(use);
    } finally {
      pdf.closeSession();
      closeSync(pdf.file);
    }
  }

  /** Undefined if PDFium crashed. What the callback itself throws passes. */
  async withDocument<Result>(use: (open: Session) => Promise<Result> | Result): Promise<Result | undefined> {
    if (this.crashes >= MAX_CRASHES) return undefined;
    const used = this.session?.used;
    if (used && (used.bytes > REOPEN_AFTER.bytes || used.pages > REOPEN_AFTER.pages)) this.closeSession();
    let result: Result | undefined;
    let breakdown: GapReason | undefined;
    try {
      this.session ??= await openSession(this.file, this.sizeBytes, this.ending);
      result = this.session && (await use(this.session));
      breakdown = this.session?.pdfium.breakdown;
    } catch (error) {
      breakdown = this.session?.pdfium.breakdown ?? (isCrash(error) ? 'unreadable' : undefined);
      // A page is still open in it, so it is dropped and not closed.
      this.session = undefined;
      if (!breakdown) throw error;
    }
    if (breakdown) {
      this.session = undefined;
      this.crashes++;
      this.gap(breakdown);
    }
    return result;
  }

  withPage<Result>(
    index: number,
    use: (page: Page) => Promise<Result> | Result,
  ): Promise<Result | undefined> {
    return this.withDocument(async (session) => {
      const { api } = session.pdfium;
      session.used.pages++;
      const page = api.FPDF_LoadPage(session.document, index);
      if (!page) return void this.gap('unreadable');
      const result = await use({ ...session, page });
      api.FPDF_ClosePage(page);
      return result;
    });
  }

  private async countPages(): Promise<number> {
    this.closeSession();
    this.pageCount =
      (await this.withDocument(({ pdfium, document }) => pdfium.api.FPDF_GetPageCount(document))) ?? 0;
    return this.pageCount;
  }

  private closeSession(): void {
    this.session?.close();
    this.session = undefined;
  }
}
