// How many of the words that Apache Tika finds in a document reach the text engine.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { compilePdfium } from '../../inspect/formats/pdf/pdfium';
import { formatAt, openFile } from '../../inspect/sandbox/jobs/identify';
import { BUNDLE_FILES } from '../../inspect/sandbox/protocol';
import { Sandbox } from '../../inspect/sandbox/sandbox';
import type { Tree } from '../../inspect/tree';
import { walk } from '../../inspect/walk';
import { buildClamavLayer } from '../../layers/clamav';
import { distDir } from '../build/bundle';
import { inScratchDir, saveInOtherFormats, writeTikaText } from './reference-tools';
import type { Subject } from './subject';
import type { Figure } from './tally';

const TYPES = 'doc xls ppt xlsb rtf docx xlsx pptx odt ods odp epub pdf eml mbox msg tnef'.split(' ');
const TARGET = 0.95;

/** The distinct words. Numbers are left out, since Tika formats those in cells and makes up those of lists. */
const wordsOf = (text: string) =>
  new Set(
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/\p{L}[\p{L}\p{M}]+/gu),
  );

/** A report holds no text, so the readers run again here, on the parts that the sandbox took out. */
async function textOf({ parts }: Tree): Promise<string> {
  const pieces: string[] = [];
  for (const { role, identity, file, children } of parts) {
    if (role !== 'part' || !identity?.hasText) continue;
    const members = children.flatMap(({ name, file }) => (name ? [{ name, ...file }] : []));
    const text = {
      write: (piece: string) => void pieces.push(piece),
      findsHidden: false,
      noteHidden() {},
      async recognise() {},
      transcribe: async () => undefined,
      search() {},
      gap() {},
    };
    // What a reader fails to read counts as missed.
    await formatAt(identity.format)
      .readText?.(openFile({ ...file, members }), text)
      .catch(() => {});
    pieces.push('\n');
  }
  return pieces.join('');
}

interface Measured {
  name: string;
  type: string;
  words: number;
  missed: string[];
  failure?: string;
}

async function measureFolder(folder: string, subject: Subject, scratchDir: string): Promise<Measured[]> {
  const textDir = mkdtempSync(join(scratchDir, 'text-'));
  writeTikaText(folder, textDir, scratchDir);
  const layer = buildClamavLayer();
  const bundleDir = join(distDir, 'lambdas/scanner');
  const sandbox = new Sandbox(join(bundleDir, BUNDLE_FILES.worker), layer && join(layer.dir, 'clamav'));
  compilePdfium(bundleDir);
  const measured: Measured[] = [];
  try {
    // A file that Tika cannot read either is locked or damaged.
    for (const name of readdirSync(folder).filter((name) => existsSync(join(textDir, `${name}.txt`)))) {
      const [path, partsDir] = [join(folder, name), join(scratchDir, 'parts')];
      const tree = await walk(
        { path, sizeBytes: statSync(path).size },
        sandbox,
        partsDir,
        AbortSignal.timeout(240_000),
      );
      const [expected, read] = [
        wordsOf(readFileSync(join(textDir, `${name}.txt`), 'utf8')),
        wordsOf(await textOf(tree)),
      ];
      rmSync(partsDir, { recursive: true, force: true });
      subject.store(readFileSync(path));
      const { type, nsfw, text } = await subject.analyseStored();
      const failure =
        tree.gaps.find(({ fails }) => fails) ?? [nsfw, text].find((each) => each?.status === 'failed');
      measured.push({
        name,
        type,
        words: expected.size,
        missed: [...expected].filter((word) => !read.has(word)),
        failure: failure && 'reason' in failure ? failure.reason : undefined,
      });
    }
  } finally {
    await sandbox.stop();
  }
  return measured;
}

function* figuresOf(measured: Measured[], origin: string): Iterable<Figure> {
  for (const type of TYPES) {
    const files = measured.filter((file) => file.type === type && file.words > 0);
    if (files.length === 0) continue;
    const [words, found] = [
      files.reduce((sum, file) => sum + file.words, 0),
      files.reduce((sum, file) => sum + file.words - file.missed.length, 0),
    ];
    const short = files
      .filter((file) => file.missed.length > (1 - TARGET) * file.words)
      .map(
        ({ name, missed, words }) =>
          `\n\t${name} lacks ${missed.length} of ${words}: ${missed.slice(0, 8).join(' ')}`,
      );
    yield {
      name: `Words of ${type}, ${origin}`,
      value: `${((100 * found) / words).toFixed(1)}% of ${words} in ${files.length} files${short.join('')}`,
      isMet: found >= TARGET * words,
    };
  }
  const failed = measured.flatMap(({ name, failure }) => (failure ? `${name} (${failure})` : []));
  yield {
    name: `Failed of ${measured.length} files, ${origin}`,
    value: failed.join(', ') || 'none',
    isMet: measured.every(({ failure }) => !failure || failure === 'encrypted'),
  };
}

/** Measures the files in the data folder's `documents`. */
export async function* documentFigures(subject: Subject, dataFolder: string): AsyncIterable<Figure> {
  const folder = join(dataFolder, 'documents');
  yield* figuresOf(await inScratchDir((dir) => measureFolder(folder, subject, dir)), 'as found');
}

/** Measures what LibreOffice saves those files as. */
export async function* savedDocumentFigures(subject: Subject, dataFolder: string): AsyncIterable<Figure> {
  const folder = join(dataFolder, 'documents');
  const paths = readdirSync(folder).map((name) => join(folder, name));
  const measured = await inScratchDir((dir) => measureFolder(saveInOtherFormats(paths, dir), subject, dir));
  yield* figuresOf(measured, 'saved by LibreOffice');
}
