// What finding traits and hidden files adds to a malware scan: the inspector as it ships, against a build that does not look for them.
import { randomBytes, randomUUID } from 'node:crypto';
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PDFDocument, PDFString, StandardFonts } from '@cantoo/pdf-lib';
import type { Plugin } from 'esbuild';
import { KB, MB } from '../../core/contract/limits';
import { BUNDLE_FILES } from '../../inspect/sandbox/protocol';
import { distDir } from '../build/bundle';
import { bundleWorker } from '../build/sandbox';
import { startInspector } from '../evaluate/subject';
import { against, printTable, ratio, spread } from './report';
import type { Rig } from './rig';
import { inTurns, msOf } from './statistics';

const ROUNDS = 15;
const PDF_TARGET = 1.25;

const STUBS = {
  'pdf/second-opinion': 'export const viewerFindsMore = async () => false;',
  'hidden/index': 'export const findHiddenFiles = async () => []; export const bytesOf = () => [];',
  'pdf/traits': 'export const findPdfTraits = async () => true;',
  'jobs/find-traits':
    'export const findTraits = async (files) => files.map(() => ({ names: [], dormant: [] }));',
};
const withoutTraits: Plugin = {
  name: 'without-traits',
  setup(build) {
    for (const [name, contents] of Object.entries(STUBS))
      build.onLoad({ filter: new RegExp(`${name}\\.ts$`) }, () => ({ contents }));
  },
};

const repeated = (sizeBytes: number, line: (index: number) => string) => {
  let text = '';
  for (let index = 0; text.length < sizeBytes; index++) text += `${line(index)}\n`;
  return Buffer.from(text);
};
const sentence = () => `Order ${randomUUID()} was sent on time, and the buyer has paid for it.`;

/** A report of 300 pages with 20 links each, in object streams: about 6,600 objects. It has no trait, so all are read. */
async function report(): Promise<Buffer> {
  const document = await PDFDocument.create();
  const font = await document.embedFont(StandardFonts.Helvetica);
  for (let number = 0; number < 300; number++) {
    const page = document.addPage();
    page.drawText(Array.from({ length: 60 }, sentence).join('\n'), {
      font,
      size: 9,
      lineHeight: 12,
      x: 50,
      y: 800,
    });
    for (let line = 0; line < 20; line++) {
      const A = { S: 'URI', URI: PDFString.of(`https://example.org/${randomUUID()}`) };
      const link = { Type: 'Annot', Subtype: 'Link', Rect: [50, 12 * line, 300, 12 * line + 9], A };
      page.node.addAnnot(document.context.register(document.context.obj(link)));
    }
  }
  return Buffer.from(await document.save());
}

const SAMPLES: Record<string, () => Buffer | Promise<Buffer>> = {
  PDF: report,
  'Short text': () => repeated(KB, sentence),
  Text: () => repeated(4 * MB, sentence),
  CSV: () => repeated(4 * MB, (index) => `${index},-${index}.50,"${sentence()}"`),
  XML: () => repeated(4 * MB, (index) => `<order id="${index}"><note>${sentence()}</note></order>`),
  'Random bytes': () => randomBytes(MB),
};

async function startRival({ definitionsDir, workDir }: Rig, name: string, bundleDir: string) {
  const scratchDir = join(workDir, name);
  await mkdir(scratchDir);
  const inspector = startInspector(scratchDir, bundleDir);
  const virus = {
    stamp: { version: '1', date: new Date().toISOString(), testOnly: false },
    download: (dir: string) => cp(definitionsDir, dir, { recursive: true }),
  };
  async function scan(bytes: Buffer): Promise<number> {
    const file = { path: join(scratchDir, 'file'), sizeBytes: bytes.length, scratchDir };
    await writeFile(file.path, bytes);
    return msOf(async () => {
      const { virus: result } = await inspector.inspect(
        { ...file, deadline: AbortSignal.timeout(240_000) },
        { virus },
      );
      if (result?.status !== 'done' || result.gaps?.length)
        throw new Error(`Not whole: ${JSON.stringify(result)}`);
    });
  }
  // The first scan loads the definitions.
  await scan(randomBytes(KB));
  return { scan, stop: () => inspector.stop() };
}

export async function benchTraits(rig: Rig): Promise<void> {
  const [shippedDir, bareDir] = [join(distDir, 'lambdas/scanner'), join(rig.workDir, 'bundle')];
  await cp(shippedDir, bareDir, { recursive: true });
  await bundleWorker({ outfile: join(bareDir, BUNDLE_FILES.worker), plugins: [withoutTraits] });
  const [shipped, bare] = [
    await startRival(rig, 'with', shippedDir),
    await startRival(rig, 'without', bareDir),
  ];
  const rows = [['File', 'Size', 'With traits', 'Without', 'Ratio']];
  try {
    for (const [name, make] of Object.entries(SAMPLES)) {
      const sample = await make();
      const times = await inTurns(ROUNDS, () => {
        // clamd remembers a file by its hash.
        const bytes = Buffer.concat([
          sample,
          Buffer.from(randomBytes(32).map((byte) => (byte & 1 ? 32 : 10))),
        ]);
        return { with: () => shipped.scan(bytes), without: () => bare.scan(bytes) };
      });
      const cost = ratio(times.with, times.without);
      const shown =
        name === 'PDF' ? against(cost.toFixed(2), cost <= PDF_TARGET, String(PDF_TARGET)) : cost.toFixed(2);
      rows.push([
        name,
        `${Math.round(sample.length / KB)} KB`,
        spread(times.with),
        spread(times.without),
        shown,
      ]);
    }
  } finally {
    await Promise.all([shipped.stop(), bare.stop()]);
  }
  printTable(`Finding traits, in a malware scan: ${ROUNDS} files of each kind`, rows);
}
