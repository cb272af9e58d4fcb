import type { KnownCondition } from '../../core/contract/conditions';
import { LIMITS } from '../../core/contract/limits';
import type { ContentAnalysisName, GapReason } from '../../core/contract/vocabulary';
import { type FailedAnalysis, failed, type SkippedAnalysis, skipped } from '../../core/report/analysis';
import { asAnalysisFailure, KINDS_OF, type StoredGap } from '../../core/report/gaps';
import { asFailure, Failure, outOfTime } from '../failure';
import { listGaps } from '../report';
import type { ContentOutcome, ContentRequest, Identity } from '../sandbox/protocol';
import { JobTimeout, type Sandbox, type TimeLimit } from '../sandbox/sandbox';
import { damageOf, gapsFor, groupCopies, membersOf, type Part, type PartGap, type Tree } from '../tree';
import type { CallContext } from './paid-call';

/** What both content analyses of one file work with. */
export interface ContentContext extends CallContext {
  tree: Tree;
  sandbox: Pick<Sandbox, 'run'>;
  scratchDir: string;
  stopAt: number;
}

/** One content to read, and every place where the file holds it. */
export interface Source {
  copies: [Part, ...Part[]];
  identity: Identity;
}

/** A file that itself cannot be read has the verdict `failed` if it is of these types, as callers expect. Any other has a gap. */
const FAILS_WHEN_UNREADABLE: Record<ContentAnalysisName, RegExp> = {
  nsfw: /^(jpeg|png|gif|webp|avif|tiff|heic|bmp|svg)$/,
  text: /^(text|html|svg|pdf|(doc|dot|xls|xlt|ppt|pot|pps)[xm])$/,
};

/** A locked DOCX is a compound file. */
const failsFile = (analysis: ContentAnalysisName, { type }: Identity, reason: GapReason): boolean =>
  type === 'cfb'
    ? reason === 'encrypted'
    : !!asAnalysisFailure(reason) && FAILS_WHEN_UNREADABLE[analysis].test(type);

/** For a reader that does not notice by itself that its time is up. */
const GRACE_SECONDS = 5;

export const isPicture = ({ mediaType }: Identity): boolean => mediaType.startsWith('image/');

/** Its size is limited by its megapixels. A drawing is a text as well. */
export const isPhoto = (identity: Identity): boolean => isPicture(identity) && identity.type !== 'svg';

/** Keeps track of what one content analysis should look at, and of what it did not. */
export class Coverage {
  private readonly gaps: PartGap[];

  constructor(
    private readonly analysis: ContentAnalysisName,
    private readonly context: Pick<ContentContext, 'tree' | 'stopAt' | 'deadline'>,
  ) {
    // What could not be unpacked may hold anything, and fails the malware scan alone.
    this.gaps = gapsFor(analysis, context.tree.gaps).map((gap) => ({ ...gap, fails: undefined }));
  }

  get stopAt(): number {
    return this.context.stopAt;
  }

  /** Throws if the file itself was never opened. */
  sources(): Source[] {
    const { root, parts, gaps } = this.context.tree;
    const outage = gaps.find(({ reason }) => reason === 'engine_unavailable');
    if (outage && !root.identity) throw new Failure(outage.reason, 'The parser process stopped.');
    const sources: Source[] = [];
    for (const copies of groupCopies(parts.filter(({ role }) => role === 'part'))) {
      const [{ identity, file }] = copies;
      if (!identity || !(this.analysis === 'text' ? identity.hasText : identity.hasPictures)) continue;
      const source = { copies, identity };
      if (file.sizeBytes <= LIMITS.textBytes || isPhoto(identity)) sources.push(source);
      else
        this.addGap(source, { reason: 'too_large' }, identity.isBinaryData ? ['pii', 'secret'] : undefined);
    }
    return sources;
  }

  /** Has the sandbox read a source. Undefined if nothing came of it. */
  async read<Output extends ContentOutcome>(
    source: Source,
    job: (request: ContentRequest, limit: TimeLimit) => Promise<Output>,
  ): Promise<Output | undefined> {
    const [part] = source.copies;
    const damage = damageOf(this.context.tree, part);
    const request = {
      file: { ...part.file, members: membersOf(part), damage },
      format: source.identity.format,
      stopAt: this.context.stopAt,
    };
    const output = await this.inTime((limit) => job(request, limit)).catch((error) =>
      this.miss(source, error),
    );
    if (!output) return undefined;
    for (const reason of output.gaps) this.addGap(source, { reason });
    if (output.failure) this.miss(source, new Failure(output.failure.reason, output.failure.note));
    return output;
  }

  /** Runs a job of the sandbox within the time for content analysis. */
  async inTime<Output>(job: (limit: TimeLimit) => Promise<Output>): Promise<Output> {
    const seconds = (this.context.stopAt - Date.now()) / 1000;
    if (seconds <= 0) throw outOfTime();
    return job({ signal: this.context.deadline, seconds: seconds + GRACE_SECONDS }).catch(
      (error: unknown) => {
        throw error instanceof JobTimeout ? outOfTime() : error;
      },
    );
  }

  /** Notes a gap, or throws if the failure is the whole analysis's. */
  miss(source: Source, error: unknown): undefined {
    const failure = asFailure(error);
    const isFileItself = source.copies[0] === this.context.tree.root;
    if (isFileItself && failsFile(this.analysis, source.identity, failure.reason)) throw failure;
    this.addGap(source, failure);
  }

  /** By default it affects all that the analysis looks for. */
  addGap(
    { copies }: Source,
    { reason, transient }: Pick<StoredGap, 'reason' | 'transient'>,
    affects: KnownCondition[] = KINDS_OF[this.analysis],
  ): void {
    const { deadline, stopAt } = this.context;
    // A reader does not say whether it ran out of pages or of time.
    const isOutOfTime = reason === 'budget' && (deadline.aborted || Date.now() >= stopAt);
    for (const part of copies)
      this.gaps.push({ part, reason, affects, transient: isOutOfTime ? 'interruption' : transient });
  }

  listGaps(): StoredGap[] {
    return listGaps(this.gaps);
  }

  /** For an analysis that found nothing that it could look at. */
  skipped(): SkippedAnalysis {
    return { ...skipped(this.gaps[0]?.reason ?? 'not_applicable'), gaps: this.listGaps() };
  }
}

/** Turns whatever ended an analysis into its result. */
export function failedAnalysis(
  analysis: ContentAnalysisName,
  error: unknown,
  engine: string,
  { telemetry }: CallContext,
): FailedAnalysis {
  if (!(error instanceof Failure)) {
    const { code, name } = error as NodeJS.ErrnoException;
    telemetry.logger.error('Content analysis failed', { engine, error: code ?? name });
    return failed(analysis, 'engine_unavailable', engine);
  }
  const result = failed(analysis, asAnalysisFailure(error.reason) ?? 'engine_unavailable', engine);
  const gaps = result.gaps.map((gap) => ({ ...gap, transient: error.transient ?? gap.transient }));
  return { ...result, gaps, notes: [error.message] };
}
