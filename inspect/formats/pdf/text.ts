import type { PartFile, TextWriter } from '../format';
import { ParagraphWriter } from '../paragraph-writer';
import { type Page, Pdf } from './document';
import { findPicturedText, type PicturedPage, readPicturedText } from './pictured-text';
import { searchProperties } from './properties';
import { annotationText, linkTarget, mapAnnotations, pageText } from './typed-text';
import { readXfa } from './xfa';

function typedOn(page: Page): { text: string; isGarbled: boolean } {
  const { text, isGarbled } = pageText(page);
  const entries = mapAnnotations(page, (annotation) => annotationText(page, annotation));
  // A link often shows its own address, and has an annotation for each line.
  const targets = [...new Set(mapAnnotations(page, (annotation) => linkTarget(page, annotation)))].filter(
    (target) => !text.includes(target.replace(/^(mailto|tel):/i, '')),
  );
  return { text: [text, ...entries, ...targets].filter(Boolean).join('\n'), isGarbled };
}

/** Typed text comes first, so that OCR cannot use up the time for it. */
export function readPdfText(file: PartFile, text: TextWriter): Promise<void> {
  return Pdf.read(file, text.gap, async (pdf) => {
    const lines = new ParagraphWriter(text);
    const xfa = await pdf.withDocument(readXfa);
    // A form that other viewers can show too has each value twice.
    const xfaOnly = new Set(xfa?.texts);
    if (xfa?.hasPictures) text.gap('unsupported_format');

    await pdf.withDocument((open) => searchProperties(open, text));

    const pictured = new Map<number, PicturedPage>();
    const seen = new Set<string>();
    for (let index = 0; index < pdf.pageCount; index++) {
      await pdf.withPage(index, (page) => {
        const typed = typedOn(page);
        // Even a blank page lets the writer see the time.
        text.write(typed.text && `${typed.text}\n`);
        if (xfaOnly.size > 0) for (const line of typed.text.split('\n')) xfaOnly.delete(line.trim());
        const found = findPicturedText(page, typed.isGarbled, seen, text);
        if (found) pictured.set(index, found);
      });
    }
    for (const line of xfa?.texts ?? []) if (xfaOnly.has(line)) lines.paragraph(line);

    for (const [index, found] of pictured)
      await pdf.withPage(index, (page) => readPicturedText(page, found, typedOn(page).text, text));
  });
}
