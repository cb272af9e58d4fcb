import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { IMAGE_CATEGORIES } from '../../core/contract/vocabulary';
import { addEicarSignature } from '../../core/definitions/publish';
import { skipped, type VirusAnalysis } from '../../core/report/analysis';
import { checkOutputs } from '../../core/scanner/check-outputs';
import {
  DEFAULT_BUDGET_CHARACTERS,
  DEFAULT_BUDGET_IMAGES,
  DEFAULT_OCR,
} from '../../core/wiring/content-settings';
import { type DefinitionSet, Inspector, type Wanted } from '../../inspect';
import { loadTransformer } from '../../inspect/engines/text/transformer';
import type { Transformer } from '../../inspect/engines/text/transformer/protocol';
import { buildClamavLayer } from '../../layers/clamav';
import { cachedModel } from '../../local/text-model';
import { distDir } from '../build/bundle';

/** What made files hold in the place of malware. */
const MARKER = 'HARMLESS-BAR-MARKER-51c0a7e2';

const TEST_SIGNATURES: DefinitionSet = {
  stamp: { version: 'test', date: new Date().toISOString(), testOnly: true },
  async download(dir) {
    await mkdir(dir, { recursive: true });
    await addEicarSignature(dir);
    await writeFile(join(dir, 'marker.ndb'), `Marker:0:*:${Buffer.from(MARKER).toString('hex')}\n`);
  },
};

export const TELEMETRY = {
  logger: { info() {}, warn: console.warn, error: console.error },
  recordMetric() {},
};
export const TEXT_SETTINGS = {
  engine: 'builtin',
  budgetCharacters: 0,
  model: false,
  customTypes: [] as string[],
  ocr: DEFAULT_OCR,
} as const;

let loading: Promise<Transformer> | undefined;

/** The text model that `scangate model fetch` has put in the user's cache. */
export const cachedTransformer: Transformer = async (request, signal) => {
  loading ??= loadTransformer(cachedModel()).catch((error: Error) => {
    // The engine would go on without the model, and the figures would be the fast pass's.
    console.error(`Run "scangate model fetch" first: ${error.message}`);
    process.exit(1);
  });
  return (await loading)(request, signal);
};

export interface SubjectOptions {
  model?: boolean;
  engine?: 'builtin' | 'aws';
}

/** The engines as they ship, with their default settings. The text model runs only where it is asked for. */
export function startInspector(
  scratchDir: string,
  bundleDir = join(distDir, 'lambdas/scanner'),
  { model = false, engine = 'builtin' }: SubjectOptions = {},
): Inspector {
  const layer = buildClamavLayer();
  return new Inspector({
    clamavRoot: layer && join(layer.dir, 'clamav'),
    workDir: join(scratchDir, 'clamav'),
    telemetry: TELEMETRY,
    settings: {
      image: { engine, flaggedCategories: [...IMAGE_CATEGORIES], budgetImages: DEFAULT_BUDGET_IMAGES },
      text: { ...TEXT_SETTINGS, engine, model, budgetCharacters: DEFAULT_BUDGET_CHARACTERS },
    },
    bundleDir,
    transformer: cachedTransformer,
  });
}

/** Every input reaches the inspector as a file. */
export function startSubject(options: SubjectOptions = {}) {
  const scratchDir = mkdtempSync(join(tmpdir(), 'scangate-evaluate-'));
  const path = join(scratchDir, 'input');
  const inspector = startInspector(scratchDir, undefined, options);
  const store = (content: string | Buffer) => writeFileSync(path, content);
  const analyseStored = (wanted: Wanted = { nsfw: true, text: true }) =>
    inspector.inspect(
      { path, sizeBytes: statSync(path).size, scratchDir, deadline: AbortSignal.timeout(240_000) },
      wanted,
    );
  return {
    engine: options.engine ?? 'builtin',
    store,
    analyseStored,
    /** With the malware scan too, which fails a file that has a part it cannot check. */
    scanStored: (readsContent = true) =>
      analyseStored({ virus: TEST_SIGNATURES, nsfw: readsContent, text: readsContent }),
    /** `content` is there if the copy passes its own scan. */
    async copyStored() {
      const {
        built = {},
        virus,
        ...report
      } = await analyseStored({ virus: TEST_SIGNATURES, outputs: { safeCopy: true } });
      const analyses = {
        virus: virus as VirusAnalysis,
        nsfw: skipped('not_selected'),
        text: skipped('not_selected'),
      };
      const { outputs, files } = await checkOutputs(
        built,
        { ...report, analyses, dismissed: [] },
        { scanTypes: ['virus'] },
        (file) =>
          inspector.inspect(
            { ...file, scratchDir, deadline: AbortSignal.timeout(240_000) },
            { virus: TEST_SIGNATURES },
          ),
      );
      return {
        type: report.type,
        copy: outputs.safeCopy as NonNullable<typeof outputs.safeCopy>,
        content: files[0] && readFileSync(files[0].path),
      };
    },
    async readText(content: string) {
      store(content);
      const { text } = await analyseStored();
      return text?.status === 'done' ? text : undefined;
    },
    async stop() {
      await inspector.stop();
      rmSync(scratchDir, { recursive: true });
    },
  };
}

export type Subject = ReturnType<typeof startSubject>;
