// Whether safe copies keep what a person sees, and nothing else, by the word of other programs.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, extname, join } from 'node:path';
import { listed } from './decisions';
import { leftOversIn, pagesOf, toPdfs, wordsOf } from './other-programs';
import type { Subject } from './subject';
import type { Figure } from './tally';

const SUPPORTED = /^(jpeg|png|gif|webp|avif|tiff|heic|bmp|svg|pdf|(do[ct]|xl[st]|ppt|pot|pps)[xm])$/;
const DOCUMENTS = /^(pdf|docx|xlsx|pptx)$/;

export const filesBelow = (folder: string): string[] =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []))
    .sort();

/** One page in a hundred pixels may differ, and by more than a JPEG's noise. */
const looksSame = (one: Buffer, other: Buffer | undefined): boolean =>
  one.length === other?.length &&
  one.filter((value, at) => Math.abs(value - (other[at] as number)) > 32).length <= one.length / 100;

async function* compare(dir: string, names: Map<string, string>): AsyncIterable<Figure> {
  for (const side of ['originals', 'copies']) toPdfs(join(dir, side));
  const [unopened, differing, lostWords] = [[], [], []] as [string[], string[], string[]];
  let [pages, samePages] = [0, 0];
  for (const [stem, name] of names) {
    const [original, copy] = [join(dir, 'originals', `${stem}.pdf`), join(dir, 'copies', `${stem}.pdf`)];
    const [before, after] = [pagesOf(original), pagesOf(copy)];
    if (before.length > 0 && after.length === 0) unopened.push(name);
    const same = before.filter((page, at) => looksSame(page, after[at])).length;
    [pages, samePages] = [pages + before.length, samePages + same];
    if (same < before.length) differing.push(`${name}: ${before.length - same} of ${before.length}`);
    const kept = wordsOf(copy);
    const lost = [...wordsOf(original)].filter((word) => !kept.has(word));
    if (lost.length > 0) lostWords.push(`${name}: ${lost.slice(0, 5).join(' ')}`);
  }
  const of = (list: string[]) => listed(`${list.length} of ${names.size}`, list);
  yield {
    name: 'Copies that LibreOffice or poppler does not open',
    value: of(unopened),
    isMet: unopened.length === 0,
  };
  yield {
    name: 'Pages that look the same',
    value: listed(`${samePages} of ${pages}`, differing),
    isMet: samePages >= 0.98 * pages,
  };
  yield { name: 'Documents that lost a visible word', value: of(lostWords), isMet: lostWords.length === 0 };
}

/** Copies each file of a supported type below the folder. */
export async function* copyFigures(subject: Subject, folder: string): AsyncIterable<Figure> {
  const dir = mkdtempSync(join(tmpdir(), 'scangate-copies-'));
  for (const side of ['originals', 'copies']) mkdirSync(join(dir, side));
  const [refused, leftOvers, documents] = [[] as string[], [] as string[], new Map<string, string>()];
  let count = 0;
  try {
    for (const path of filesBelow(folder)) {
      const [name, bytes] = [basename(path), readFileSync(path)];
      subject.store(bytes);
      const { type, copy, content } = await subject.copyStored();
      if (!SUPPORTED.test(type)) continue;
      const stem = String(count++);
      if (!content || !('type' in copy)) {
        refused.push(`${name}: ${'reason' in copy && copy.reason}`);
        continue;
      }
      const saved = join(dir, 'copies', `${stem}.${copy.type}`);
      writeFileSync(saved, content);
      leftOvers.push(...leftOversIn(saved).map((what) => `${name}: ${what}`));
      if (!DOCUMENTS.test(copy.type)) continue;
      writeFileSync(
        join(dir, 'originals', `${stem}.${type === 'pdf' ? type : extname(name).slice(1)}`),
        bytes,
      );
      documents.set(stem, name);
    }
    yield {
      name: 'Files of a supported type with no copy',
      value: listed(`${refused.length} of ${count}`, refused),
    };
    yield {
      name: 'What exiftool, qpdf and oletools still find in the copies',
      value: listed(String(leftOvers.length), leftOvers),
      isMet: leftOvers.length === 0,
    };
    yield* compare(dir, documents);
  } finally {
    rmSync(dir, { recursive: true });
  }
}

export async function* hiddenTextFigures(subject: Subject, folder: string): AsyncIterable<Figure> {
  const paths = filesBelow(folder).filter((path) => /\.(pdf|docx)$/i.test(path));
  const flagged: string[] = [];
  for (const path of paths) {
    subject.store(readFileSync(path));
    const { text } = await subject.analyseStored({ text: true, requested: ['trait:hidden_text'] });
    if (text?.status === 'done' && text.traits?.length) flagged.push(basename(path));
  }
  yield {
    name: 'PDFs and Word files with hidden text',
    value: listed(`${flagged.length} of ${paths.length}`, flagged),
    isMet: flagged.length <= 0.03 * paths.length,
  };
}
