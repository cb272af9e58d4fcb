import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { RekognitionClient } from '@aws-sdk/client-rekognition';
import pMap from 'p-map';
import { IMAGE_CATEGORIES, type ImageCategory } from '../../../core/contract/vocabulary';
import type { ImageAnalysis } from '../../../core/report/analysis';
import { type ContentSettings, DEFAULT_THRESHOLDS } from '../../../core/wiring/content-settings';
import { outOfTime } from '../../failure';
import { pictureBudget } from '../../limits';
import { listFindings, type PartFinding } from '../../report';
import { type ContentContext, Coverage, isPicture, type Source } from '../coverage';
import { roundScore } from '../scores';
import { looksTheSame } from './lookalikes';
import { moderate } from './rekognition';
import type { CategoryScores, Frame } from './types';

/** Most regions allow five calls a second. */
const REKOGNITION_CALLS_AT_ONCE = 4;

export interface ImageEngine {
  name: string;
  settings: ContentSettings['image'];
  /** Without it, the built-in model judges. */
  rekognition?: RekognitionClient;
}

interface TreeFrame extends Frame {
  sources: Source[];
  thumbnailPixels?: Buffer;
  /** Rekognition's, which take the place of the built-in model's. */
  paidScores?: CategoryScores;
}

const highest = (scores: CategoryScores = {}) => Math.max(0, ...Object.values(scores));

function findLookalike(frames: Iterable<TreeFrame>, pixels: Buffer): TreeFrame | undefined {
  for (const frame of frames)
    if (frame.thumbnailPixels && looksTheSame(frame.thumbnailPixels, pixels)) return frame;
  return undefined;
}

/** The built-in model ranks frames only once there are more than Rekognition may get. */
async function keepBestForRekognition(
  frames: TreeFrame[],
  budget: number,
  jpegDir: string,
  { coverage, sandbox }: ContentContext & { coverage: Coverage },
): Promise<TreeFrame[]> {
  if (frames.length <= budget) return frames;
  const failures = new Map<TreeFrame, unknown>();
  for (const frame of frames.filter(({ scores }) => !scores)) {
    frame.scores = await coverage
      .inTime((limit) => sandbox.run('scoreJpeg', join(jpegDir, frame.digest), limit))
      .catch((error: unknown) => void failures.set(frame, error));
  }
  const ranked = frames.toSorted((a, b) => highest(b.scores) - highest(a.scores));
  for (const frame of ranked.slice(budget)) {
    await rm(join(jpegDir, frame.digest), { force: true });
    if (!frame.scores)
      for (const source of frame.sources) coverage.miss(source, failures.get(frame) ?? outOfTime());
  }
  return ranked.slice(0, budget);
}

/** Every call ends before a failure is raised, so that no bought answer goes unstored. */
async function askRekognition(
  client: RekognitionClient,
  frames: TreeFrame[],
  jpegDir: string,
  context: ContentContext & { coverage: Coverage },
): Promise<void> {
  const failures = new Map<TreeFrame, unknown>();
  const ask = async (frame: TreeFrame) => {
    frame.paidScores = await moderate(client, await readFile(join(jpegDir, frame.digest)), context);
  };
  await pMap(frames, (frame) => ask(frame).catch((error) => failures.set(frame, error)), {
    concurrency: REKOGNITION_CALLS_AT_ONCE,
  });
  for (const [{ sources }, error] of failures)
    for (const source of sources) context.coverage.miss(source, error);
}

function findingsIn(frames: TreeFrame[], { settings, rekognition }: ImageEngine): PartFinding[] {
  // A threshold that was chosen for Rekognition's scores means nothing to the built-in model.
  const builtinThreshold = (rekognition ? undefined : settings.threshold) ?? DEFAULT_THRESHOLDS.image.builtin;
  const paidThreshold = settings.threshold ?? DEFAULT_THRESHOLDS.image.aws;
  const isFlagged = ({ scores, paidScores }: TreeFrame, category: ImageCategory) =>
    roundScore((paidScores ?? scores)?.[category] ?? 0) >= (paidScores ? paidThreshold : builtinThreshold);

  return IMAGE_CATEGORIES.filter((name) => settings.flaggedCategories.includes(name)).flatMap((name) => {
    const counts = new Map<Source, number>();
    for (const frame of frames.filter((other) => isFlagged(other, name)))
      for (const source of frame.sources) counts.set(source, (counts.get(source) ?? 0) + 1);
    return [...counts].flatMap(([{ copies }, count]) =>
      copies.map((part) => ({ kind: 'nsfw' as const, name, part, count })),
    );
  });
}

export async function analyseImages(engine: ImageEngine, content: ContentContext): Promise<ImageAnalysis> {
  const coverage = new Coverage('nsfw', content);
  const context = { ...content, coverage };
  const { rekognition, settings } = engine;
  const jpegDir = join(content.scratchDir, 'frames');
  const frames = new Map<string, TreeFrame>();
  const counts = { framesAnalysed: 0, framesTotal: 0 };
  let toBuy: TreeFrame[] = [];

  for (const source of coverage.sources()) {
    const skipsTiny = source.copies[0] !== content.tree.root || !isPicture(source.identity);
    const budget = pictureBudget(content.tree.root.file.sizeBytes) - counts.framesAnalysed;
    const read = await coverage.read(source, (request, limit) =>
      content.sandbox.run(
        'readPictures',
        { ...request, skipsTiny, budget, jpegDir: rekognition && jpegDir },
        limit,
      ),
    );
    if (!read) continue;
    counts.framesAnalysed += read.framesAnalysed;
    counts.framesTotal += read.framesTotal;
    for (const frame of read.frames) {
      const thumbnailPixels =
        frame.thumbnail === undefined ? undefined : Buffer.from(frame.thumbnail, 'base64');
      const known =
        frames.get(frame.digest) ?? (thumbnailPixels && findLookalike(frames.values(), thumbnailPixels));
      if (known) {
        known.sources.push(source);
        continue;
      }
      const added = { ...frame, thumbnailPixels, sources: [source] };
      frames.set(frame.digest, added);
      if (rekognition) toBuy.push(added);
    }
    toBuy = await keepBestForRekognition(toBuy, settings.budgetImages, jpegDir, context);
  }
  if (rekognition) await askRekognition(rekognition, toBuy, jpegDir, context);

  const judged = [...frames.values()].filter(({ scores, paidScores }) => scores ?? paidScores);
  if (rekognition && settings.flaggedCategories.includes('graphic_violence')) {
    const pastBudget = judged.filter((frame) => !toBuy.includes(frame)).flatMap(({ sources }) => sources);
    for (const source of new Set(pastBudget))
      coverage.addGap(source, { reason: 'budget' }, ['nsfw:graphic_violence']);
  }
  if (judged.length === 0) return coverage.skipped();
  const unbought = judged.filter(({ paidScores }) => !paidScores).length;
  const notes = [
    rekognition && `The built-in image engine judged ${unbought} of the ${judged.length} different pictures.`,
    'The built-in image engine has no class for graphic violence.',
  ];
  return {
    status: 'done',
    engine: engine.name,
    confidence: roundScore(
      judged.reduce((most, { scores, paidScores }) => Math.max(most, highest(paidScores ?? scores)), 0),
    ),
    ...counts,
    findings: listFindings(findingsIn(judged, engine)),
    gaps: coverage.listGaps(),
    notes: unbought > 0 ? notes.flatMap((note) => note ?? []) : [],
  };
}
