import { subscribe } from 'node:diagnostics_channel';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { logger, recordMetric } from '../../core/aws/telemetry';
import { LIMITS } from '../../core/contract/limits';
import { ANALYSIS_NAMES, IMAGE_CATEGORIES } from '../../core/contract/vocabulary';
import { addEicarSignature } from '../../core/definitions/publish';
import { analysesSchema } from '../../core/report/analysis';
import { statedFailure } from '../../core/report/gaps';
import { namesOf } from '../../core/results/findings';
import { doneTextResult, nsfwResult } from '../../core/scans/json';
import { describeFolder } from '../../core/updaters/set-store';
import { contentSettingsSchema } from '../../core/wiring/content-settings';
import { Inspector } from '../../inspect';
import { packageRoot } from '../../layers/locations';
import { clamavRoot } from './archives';
import { memoryDefinitions } from './memory-bucket';
import { writeMarkerSignature } from './signatures';

export const SCANNER_DIR = join(packageRoot, 'dist/lambdas/scanner');

export const OBJECT_CAPACITY = { fileBytes: LIMITS.objectBytes, scanSeconds: LIMITS.objectScanSeconds };

/** Paid answers, kept as the table keeps them: as JSON. */
export function memoryPaidAnswers() {
  const answers = new Map();
  return {
    read: async (key) => (answers.has(key) ? JSON.parse(answers.get(key)) : undefined),
    write: async (key, answer) => void answers.set(key, JSON.stringify(answer)),
  };
}

/** The lists of names that callers see. They are views of the findings. */
const NAMES = {
  virus: ({ findings }) => ({ signatures: namesOf(findings, 'malware') }),
  nsfw: (analysis) => ({ categories: nsfwResult(analysis).categories }),
  text: (analysis) => ({ toxic: doneTextResult(analysis).toxic }),
};

/** An analysis with its names, and with only the reason and path of each gap. `stored` has it whole. */
function viewOf(name, analysis) {
  const { findings, gaps, ...rest } = analysis;
  const view = {
    ...rest,
    ...(analysis.status === 'done' && { findings, ...NAMES[name](analysis) }),
    gaps: gaps.map(({ reason, path }) => ({ reason, path })),
  };
  return Object.defineProperty(view, 'stored', { value: analysis });
}

/** Why another try could do better, for each gap where it could. */
export const transientCauses = (view) => view.stored.gaps.flatMap(({ transient }) => transient ?? []);

const placed = ({ name, path = [] }) => (path.length > 0 ? `${name} in ${path.join(' › ')}` : name);

const children = [];
subscribe('child_process', (message) => children.push(message.process));

/** The ids of the live sandboxes that this process started. */
export function sandboxPids(): number[] {
  return children
    .filter((child) => child.exitCode === null && child.signalCode === null)
    .flatMap((child) =>
      child.spawnargs?.some((argument) => argument.endsWith('sandbox.js')) ? [child.pid] : [],
    );
}

/**
 * The inspector on the built sandbox, with no emulator. It takes bytes, which it stores without a file extension,
 * or a function that writes a large file to the path that it is given.
 * clamd starts at the first malware scan, on EICAR, the default marker and whatever `addSignatures` writes.
 */
export function startInspector({
  image = {},
  text = {},
  addSignatures = (_dir): unknown => undefined,
  bucket = memoryDefinitions(),
  ...options
} = {}) {
  const root = mkdtempSync(join(tmpdir(), 'scangate-inspect-'));
  const workDir = join(root, 'work');
  const inspector = new Inspector({
    clamavRoot,
    workDir,
    bundleDir: SCANNER_DIR,
    telemetry: { logger, recordMetric },
    settings: contentSettingsSchema.parse({
      image: { engine: 'builtin', flaggedCategories: [...IMAGE_CATEGORIES], ...image },
      text: { engine: 'builtin', budgetCharacters: 10_000, ...text },
    }),
    ...options,
  });

  async function publish(add: typeof addSignatures) {
    const dir = mkdtempSync(join(root, 'set-'));
    writeMarkerSignature(dir);
    await addEicarSignature(dir);
    await add(dir);
    const files = await describeFolder(dir);
    await bucket.definitions.upload(dir, files);
    const set = { files, date: new Date().toISOString(), official: false, testOnly: false };
    return bucket.definitions.publish(set, Date.now());
  }
  let published;
  const firstManifest = () => {
    published ??= publish(addSignatures);
    return published;
  };
  const setOf = (manifest) => bucket.definitions.setOf(manifest);

  /** All three analyses, unless `wanted` names fewer. Also holds every run to leaving its scratch folder empty. */
  async function inspect(content: Buffer | string | ((path: string) => unknown), request = {}) {
    const {
      wanted = { virus: true, nsfw: true, text: true },
      paid = memoryPaidAnswers(),
      sizeBytes,
    } = request;
    const dir = mkdtempSync(join(root, 'scan-'));
    const [path, scratchDir] = [join(dir, 'file'), join(dir, 'scratch')];
    if (typeof content === 'function') await content(path);
    else writeFileSync(path, content);
    mkdirSync(scratchDir);
    const deadline = request.deadline ?? new AbortController().signal;
    const virus = wanted.virus ? setOf(request.manifest ?? (await firstManifest())) : undefined;
    const file = { path, sizeBytes: sizeBytes ?? statSync(path).size, scratchDir, deadline };
    const report = await inspector.inspect(file, { ...wanted, virus, paid });
    for (const output of Object.values(report.built ?? {}).filter(({ path }) => path)) {
      output.content = readFileSync(output.path);
      rmSync(output.path);
    }
    expect(readdirSync(scratchDir)).toEqual([]);
    rmSync(dir, { recursive: true });
    analysesSchema.partial().parse(report);
    const views = ANALYSIS_NAMES.filter((name) => report[name]).map((name) => [
      name,
      viewOf(name, report[name]),
    ]);
    return { ...report, ...Object.fromEntries(views) };
  }

  const analyse = (content, request = {}) =>
    inspect(content, { wanted: { nsfw: true, text: true }, ...request });
  const scan = async (content, request = {}) =>
    (await inspect(content, { wanted: { virus: true }, ...request })).virus;

  return {
    ...bucket,
    root,
    workDir,
    publish,
    firstManifest,
    inspect,
    analyse,
    scan,
    image: async (content, request = {}) =>
      (await inspect(content, { wanted: { nsfw: true }, ...request })).nsfw,
    text: async (content, request = {}) =>
      (await inspect(content, { wanted: { text: true }, ...request })).text,

    /** The outputs with their `content`, and the traits that only reading the text shows. */
    async build(content, outputs) {
      const wanted = { outputs, text: 'text' in outputs, requested: ['trait:hidden_text'] };
      const { built, text } = await inspect(content, { wanted });
      return { ...built, traits: text?.traits ?? [] };
    },

    /** "clean", the reason for a failure, or the matches followed by why the rest went unread. */
    async outcome(content, request = {}): Promise<string> {
      const result = await scan(content, request);
      if (result.status !== 'done') return result.reason;
      return (
        [...result.signatures.sort(), statedFailure(result.stored.gaps)].filter(Boolean).join(' + ') ||
        'clean'
      );
    },

    /** Each finding of any analysis, as "name in outer › inner". */
    async findings(content, request = {}): Promise<string[]> {
      const { virus, nsfw, text } = await inspect(content, request);
      return [virus, nsfw, text].flatMap((analysis) => analysis?.findings ?? []).map(placed);
    },

    /** Each trait, as "name in outer › inner", in the order of the alphabet. No analysis is asked for. */
    async traits(content): Promise<string[]> {
      return (await inspect(content, { wanted: {} })).traits.map(placed).sort();
    },

    warm: (manifest = undefined) => inspector.warm(manifest && setOf(manifest)),
    async stop() {
      await inspector.stop();
      rmSync(root, { recursive: true, force: true });
    },
  };
}

export type TestInspector = ReturnType<typeof startInspector>;

export async function withInspector(options, use) {
  const inspector = startInspector(options);
  try {
    return await use(inspector);
  } finally {
    await inspector.stop();
  }
}

/** For tests that need the first set's manifest at hand. */
export async function startMalwareScanner(options = {}, addSignatures = undefined) {
  const inspector = startInspector({ ...options, addSignatures });
  return { ...inspector, manifest: await inspector.firstManifest() };
}

export type TestScanner = Awaited<ReturnType<typeof startMalwareScanner>>;
