import type { PartFile, TextWriter } from '../format';
import { ParagraphWriter } from '../paragraph-writer';
import { type Page, Pdf } from './document';
import { splitPageText } from './hidden-text';
import { findPicturedText, type PicturedPage, readPicturedText } from './pictured-text';
import { searchProperties } from './properties';
import { annotationText, isHiddenAnnotation, linkTarget, mapAnnotations, pageText } from './typed-text';
import { readXfa } from './xfa';

function typedOn(page: Page) {
  const { text, isGarbled } = pageText(page);
  const entries = mapAnnotations(page, (annotation) => annotationText(page, annotation));
  // A link often shows its own address, and has an annotation for each line.
  const targets = [...new Set(mapAnnotations(page, (annotation) => linkTarget(page, annotation)))].filter(
    (target) => !text.includes(target.replace(/^(mailto|tel):/i, '')),
  );
  return { text: asLines([text, ...entries, ...targets]), entries, targets, isGarbled };
}

const asLines = (texts: string[]) => texts.map((text) => text && `${text}\n`).join('');

async function writeSeenApart(
  page: Page,
  typed: ReturnType<typeof typedOn>,
  text: TextWriter,
): Promise<void> {
  const { seen, unseen } = await splitPageText(page, text);
  const isHidden = mapAnnotations(page, (annotation) => isHiddenAnnotation(page, annotation));
  const hiddenEntries = typed.entries.filter((entry, at) => entry && isHidden[at]);
  for (const entry of hiddenEntries) text.noteHidden(entry);
  text.write(asLines([seen, ...typed.entries.filter((_, at) => !isHidden[at])]));
  text.write(asLines([unseen, ...hiddenEntries, ...typed.targets]), false);
  // Other programs extract the two as one.
  if (unseen) text.search(typed.text);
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
      await pdf.withPage(index, async (page) => {
        const typed = typedOn(page);
        // Even a blank page lets the writer see the time.
        if (text.findsHidden) await writeSeenApart(page, typed, text);
        else text.write(typed.text);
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
