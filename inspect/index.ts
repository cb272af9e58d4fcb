// Bytes in, report out. Nothing here knows of scans, accounts, tables or queues.

import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ComprehendClient } from '@aws-sdk/client-comprehend';
import { RekognitionClient } from '@aws-sdk/client-rekognition';
import type { KnownCondition } from '../core/contract/conditions';
import type { ContentAnalysisName } from '../core/contract/vocabulary';
import { type Analyses, type Outline, skipped } from '../core/report/analysis';
import { narrowGaps, type StoredGap } from '../core/report/gaps';
import type { Redaction } from '../core/report/on-request';
import type { ContentSettings } from '../core/wiring/content-settings';
import type { CustomPattern } from '../core/wiring/custom-patterns';
import { type ContentContext, failedAnalysis, isPicture } from './engines/coverage';
import { analyseImages, type ImageEngine } from './engines/images';
import { scanForMalware } from './engines/malware';
import { type ClamdSettings, type DefinitionSet, ResidentClamd } from './engines/malware/resident-clamd';
import { CLIENT_OPTIONS, NO_PAID_ANSWERS, type PaidAnswers } from './engines/paid-call';
import { analyseText } from './engines/text';
import { type TextEngine, textEngine, withRequest } from './engines/text/conclude';
import type { Transformer } from './engines/text/transformer/protocol';
import { TooHeavy } from './failure';
import { readRange } from './formats/byte-ranges';
import { type Allowance, CONTENT_SECONDS, SOLID_ARCHIVE_BYTES } from './limits';
import { type BuiltCopy, buildSafeCopy } from './outputs/safe-copy';
import { type BuiltText, buildText } from './outputs/text';
import { type DrawnPart, previewParts } from './preview';
import { listGaps } from './report';
import { BUNDLE_FILES } from './sandbox/protocol';
import { Sandbox } from './sandbox/sandbox';
import { listTraits, searchForTraits } from './traits';
import { groupCopies, isLargeFile, type Part } from './tree';
import { walk } from './walk';

export type { DefinitionSet, PaidAnswers };
export { TooHeavy };

export interface InspectorOptions extends ClamdSettings {
  settings: ContentSettings;
  /** Holds the sandbox's bundle and its models. */
  bundleDir: string;
  contentSeconds?: number;
  allowance?: Allowance;
  transformer?: Transformer;
  patterns?: CustomPattern[];
  /** For inspectors that work side by side, and share one clamd. */
  resident?: ResidentClamd;
}

export interface LocalFile {
  path: string;
  sizeBytes: number;
  /** A folder for this file alone. Only the outputs are left in it. */
  scratchDir: string;
  /** Aborts when the file's time is up. */
  deadline: AbortSignal;
}

export interface Wanted {
  /** The definitions to scan for malware with, if that is wanted. */
  virus?: DefinitionSet;
  nsfw?: boolean;
  text?: boolean;
  /** The conditions that the text is searched for only on request. */
  requested?: KnownCondition[];
  paid?: PaidAnswers;
  /** These are left in the file's `scratchDir`. The text needs `trait:hidden_text` among the `requested`. */
  outputs?: { safeCopy?: boolean; text?: { redaction: Redaction } };
}

export interface BuiltOutputs {
  safeCopy?: BuiltCopy;
  text?: BuiltText;
}

/** An analysis is present exactly when it was wanted. `traitGaps` say where the outline may lack something. */
export type Report = Outline & Partial<Analyses> & { traitGaps: StoredGap[]; built?: BuiltOutputs };

const WARMING_SECONDS = 60;
const PREVIEW_SECONDS = 40;
/** Starting a sandbox and its model takes as long as judging ten. */
const PICTURES_FOR_A_SANDBOX = 16;

/** Loading the light set for such a file would be time lost. */
const startsAsProgram = (path: string): boolean => readRange(path, 0, 2).toString('latin1') === 'MZ';

const isLargeSolidArchive = ({ identity, children }: Part): boolean =>
  identity?.type === '7z' &&
  children.reduce((bytes, { file }) => bytes + file.sizeBytes, 0) > SOLID_ARCHIVE_BYTES;

export class Inspector {
  private readonly sandbox: Sandbox;
  private readonly resident: ResidentClamd;
  private readonly images: ImageEngine;
  private readonly text: TextEngine;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: InspectorOptions) {
    const { image, text } = options.settings;
    this.sandbox = this.newSandbox();
    this.resident = options.resident ?? new ResidentClamd(options);
    this.images =
      image.engine === 'aws'
        ? { name: 'rekognition', settings: image, rekognition: new RekognitionClient(CLIENT_OPTIONS) }
        : { name: 'builtin', settings: image };
    this.text = textEngine({
      settings: text,
      comprehend: text.engine === 'aws' ? new ComprehendClient(CLIENT_OPTIONS) : undefined,
      transformer: options.transformer,
      patterns: options.patterns,
    });
  }

  /** Rejects only with `TooHeavy`, given an allowance. What goes wrong comes back as a gap or a failed analysis. */
  inspect(file: LocalFile, wanted: Wanted): Promise<Report> {
    const dir = join(file.scratchDir, 'parts');
    return this.inTurn(() =>
      this.report(file, wanted, dir).finally(() => rm(dir, { recursive: true, force: true })),
    );
  }

  /** Shows the parts at these paths. Hidden text is shown too. With `mayPay`, Comprehend helps to mark the findings. */
  preview(
    { path, sizeBytes, deadline, scratchDir }: LocalFile,
    {
      paths,
      requested,
      paid = NO_PAID_ANSWERS,
      mayPay,
      isToxic,
    }: Pick<Wanted, 'requested' | 'paid'> & { paths: string[][]; mayPay: boolean; isToxic: boolean },
  ): Promise<DrawnPart[]> {
    const { sandbox, options } = this;
    // The model would take most of the time, and find nothing to mark.
    const model = this.text.settings.model && (isToxic || Boolean(requested?.length));
    const engine = withRequest(
      {
        ...this.text,
        settings: { ...this.text.settings, model },
        comprehend: mayPay ? this.text.comprehend : undefined,
      },
      requested,
    );
    return this.inTurn(async () => {
      const tree = await walk(
        { path, sizeBytes },
        sandbox,
        join(scratchDir, 'parts'),
        deadline,
        options.allowance,
      );
      const stopAt = Date.now() + PREVIEW_SECONDS * 1000;
      const context = { tree, sandbox, scratchDir, stopAt, deadline, paid, telemetry: options.telemetry };
      return previewParts(paths, { ...engine, findsHidden: false }, context);
    });
  }

  /** Loads the definitions and the models, so that no caller's scan waits for them. */
  warm(definitions?: DefinitionSet): Promise<unknown> {
    const { settings, telemetry } = this.options;
    const engines = {
      imageDecoder: settings.image.engine !== 'off',
      imageModel: settings.image.engine === 'builtin',
      text: settings.text.engine !== 'off',
    };
    // Malware scans do not need these engines, so their failure must not fail the warm-up.
    const warmContent = () =>
      this.sandbox.run('warm', engines, { seconds: WARMING_SECONDS }).catch((error: Error) => {
        telemetry.logger.error('The content engines did not start', { cause: error.message });
      });
    return this.inTurn(() => Promise.all([definitions && this.resident.warm(definitions), warmContent()]));
  }

  async stop(): Promise<void> {
    this.images.rekognition?.destroy();
    this.text.comprehend?.destroy();
    await this.inTurn(() => Promise.all([this.resident.stop(), this.sandbox.stop()]));
  }

  /** One thing at a time: the memory holds one database and one hostile file. */
  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => {});
    return result;
  }

  private newSandbox(): Sandbox {
    return new Sandbox(join(this.options.bundleDir, BUNDLE_FILES.worker), this.options.clamavRoot);
  }

  /** Many pictures move to a sandbox of their own, beside OCR. It has the memory that clamd has finished with. */
  private async judgePictures(context: ContentContext, malware: Promise<unknown> | undefined) {
    const pictures = groupCopies(
      context.tree.parts.filter(({ identity }) => identity && isPicture(identity)),
    );
    if (pictures.length < PICTURES_FOR_A_SANDBOX || this.text.settings.engine === 'off')
      return analyseImages(this.images, context);
    const own = this.newSandbox();
    let sandbox = this.sandbox;
    const move = () => {
      sandbox = own;
    };
    Promise.resolve(malware).then(move, move);
    const run: Sandbox['run'] = (...job) => sandbox.run(...job);
    return analyseImages(this.images, { ...context, sandbox: { run } }).finally(() => own.stop());
  }

  private async report(
    { path, sizeBytes, deadline, scratchDir }: LocalFile,
    wanted: Wanted,
    dir: string,
  ): Promise<Report> {
    const { sandbox, resident, options } = this;
    const { telemetry, allowance } = options;
    const contentSeconds = allowance?.seconds ?? options.contentSeconds ?? CONTENT_SECONDS;
    const definitions = wanted.virus;
    if (definitions && startsAsProgram(path)) resident.goFull();
    // A cold clamd loads meanwhile. It scans only once 7-Zip is done, as either can need a gigabyte for a solid archive.
    const loading = definitions && resident.runningOn(definitions).catch(() => {});
    const tree = await walk({ path, sizeBytes }, sandbox, dir, deadline, allowance).catch(
      async (error: unknown) => {
        // Lambda would freeze a download of definitions halfway.
        await loading;
        throw error;
      },
    );
    const traitGaps = searchForTraits(tree, sandbox, deadline);
    // For these clamd can need all of its memory, and there is then no room for the sandbox beside it.
    const takesTurns =
      definitions !== undefined && (isLargeFile(tree) || tree.parts.some(isLargeSolidArchive));
    if (takesTurns) await traitGaps.then(() => sandbox.stop());
    const scan = { resident, deadline, telemetry, traitGaps, scratchDir: dir };
    const malware = definitions && loading?.then(() => scanForMalware(tree, { ...scan, definitions }));
    // The sandbox does one thing at a time, so the time for content starts after this.
    await (takesTurns ? malware : traitGaps);

    const context: ContentContext = {
      tree,
      sandbox,
      scratchDir: dir,
      stopAt: Date.now() + contentSeconds * 1000,
      deadline,
      paid: wanted.paid ?? NO_PAID_ANSWERS,
      telemetry,
    };
    let isLate = false;
    const analyse = <Engine extends ImageEngine | TextEngine, Analysis>(
      name: ContentAnalysisName,
      engine: Engine,
      run: (engine: Engine) => Promise<Analysis>,
    ) =>
      engine.settings.engine === 'off'
        ? skipped('engine_off')
        : run(engine)
            .catch((error: unknown) => failedAnalysis(name, error, engine.name, context))
            .finally(() => {
              isLate ||= Date.now() >= context.stopAt;
            });

    const keeper = wanted.outputs?.text && { ...wanted.outputs.text, texts: [] };
    // Text that is read only to be handed out is not worth paying for.
    const comprehend = wanted.text || keeper?.redaction ? this.text.comprehend : undefined;
    const reader = withRequest({ ...this.text, comprehend }, wanted.requested);
    if (wanted.outputs) await mkdir(dir, { recursive: true });
    const [virus, nsfw, text] = await Promise.all([
      malware,
      wanted.nsfw ? analyse('nsfw', this.images, () => this.judgePictures(context, malware)) : undefined,
      wanted.text || keeper
        ? analyse('text', reader, (engine) => analyseText(engine, context, keeper))
        : undefined,
    ]);
    if (allowance && isLate) throw new TooHeavy('Its text and pictures take too long');
    const built: BuiltOutputs = {};
    if (wanted.outputs?.safeCopy)
      built.safeCopy = await buildSafeCopy(tree, sandbox, {
        dir,
        to: join(scratchDir, 'safe_copy'),
        deadline,
      });
    if (keeper && text) {
      const check = { ...reader, telemetry, redact: keeper.redaction };
      const request = { analysis: text, texts: keeper.texts, check, to: join(scratchDir, 'text'), deadline };
      built.text = await buildText(tree, sandbox, request);
    }

    const { type = 'unknown', mediaType = 'application/octet-stream' } = tree.root.identity ?? {};
    const outline = { type, mediaType, partsTotal: tree.partsTotal, ...listTraits(tree) };
    const walkGaps = narrowGaps(tree.gaps, (condition) => condition === 'trait');
    return {
      ...outline,
      traitGaps: listGaps([...walkGaps, ...(await traitGaps)]),
      virus,
      nsfw,
      text: wanted.text ? text : undefined,
      ...(wanted.outputs && { built }),
    };
  }
}
