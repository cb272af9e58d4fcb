// The service's engines in this process: one clamd and one text model, and an inspector for each core.

import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { logger, recordMetric } from '../../core/aws/telemetry';
import { IMAGE_CATEGORIES } from '../../core/contract/vocabulary';
import { type ContentSettings, contentSettingsSchema, DEFAULT_OCR } from '../../core/wiring/content-settings';
import { Inspector } from '../../inspect';
import { ResidentClamd } from '../../inspect/engines/malware/resident-clamd';
import type { Transformer } from '../../inspect/engines/text/transformer/protocol';
import type { ClamavRoot } from '../../inspect/sandbox/native-tools';
import { packageRoot } from '../../layers/locations';
import { ocrProps } from '../host';
import type { LocalOptions } from '../options';
import { cachedModel, fetchTextModel, planTextModel } from '../text-model';

/** Each can take 600 MB, and clamd has four threads. */
const MAX_INSPECTORS = 4;

type Options = Pick<LocalOptions, 'offline' | 'warn'>;

async function hasTextModel(options: Options, signal: AbortSignal): Promise<boolean> {
  const plan = planTextModel(options);
  if (plan === 'fetch') await fetchTextModel(options, signal);
  // If the download has failed, texts get a gap, as in the service.
  return plan !== 'off';
}

/** What `serve` has by default. */
export async function localContentSettings(
  clamavRoot: ClamavRoot,
  readsText: boolean,
  options: Options,
  signal: AbortSignal,
): Promise<ContentSettings> {
  const pages = (readsText ? ocrProps(clamavRoot, options).ocrPages : undefined) ?? DEFAULT_OCR.pages;
  return contentSettingsSchema.parse({
    image: { engine: 'builtin', flaggedCategories: IMAGE_CATEGORIES },
    text: {
      engine: 'builtin',
      budgetCharacters: 0,
      model: readsText && (await hasTextModel(options, signal)),
      ocr: { ...DEFAULT_OCR, pages },
    },
  });
}

export class InspectorPool {
  private readonly all: Inspector[];
  private readonly idle: Inspector[];
  // One more than the cores, because each waits for clamd much of the time.
  private readonly inTurn = pLimit(Math.min(availableParallelism() + 1, MAX_INSPECTORS));

  constructor(clamavRoot: ClamavRoot, workDir: string, settings: ContentSettings) {
    let model: Promise<Transformer> | undefined;
    const transformer: Transformer = async (request, signal) => {
      model ??= import('../../inspect/engines/text/transformer').then(({ loadTransformer }) =>
        loadTransformer(cachedModel()),
      );
      return (await model)(request, signal);
    };
    const clamd = { clamavRoot, workDir, telemetry: { logger, recordMetric } };
    const options = {
      ...clamd,
      settings,
      transformer,
      resident: new ResidentClamd(clamd),
      bundleDir: join(packageRoot, 'dist/lambdas/scanner'),
    };
    this.all = Array.from({ length: this.inTurn.concurrency }, () => new Inspector(options));
    this.idle = [...this.all];
  }

  /** The last one used comes first, because its sandbox is running. */
  use<Result>(work: (inspector: Inspector) => Promise<Result>): Promise<Result> {
    return this.inTurn(() => {
      const inspector = this.idle.pop() as Inspector;
      return work(inspector).finally(() => this.idle.push(inspector));
    });
  }

  async stop(): Promise<void> {
    await Promise.all(this.all.map((inspector) => inspector.stop()));
  }
}
