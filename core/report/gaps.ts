// A gap is the one record of "not wholly checked". Retrying, caching, `complete` and the decision read it alone.
import * as z from 'zod';
import type { KnownCondition } from '../contract/conditions';
import { gapSchema } from '../contract/findings';
import type { AnalysisFailure, AnalysisName } from '../contract/vocabulary';

export const TRANSIENT_CAUSES = ['outage', 'throttling', 'interruption'] as const;

export const storedGapSchema = z.object({
  ...gapSchema.omit({ analysis: true }).shape,
  /** Something is known to be there unchecked, so its analysis fails unless that found something. */
  fails: z.literal(true).optional(),
  /**
   * Why another try could do better. A result with such a gap is never cached. An outage is tried again at once,
   * and so is throttling, which uses up no attempt. An interruption may be the file's doing, and is not.
   */
  transient: z.enum(TRANSIENT_CAUSES).optional(),
});

export type StoredGap = z.infer<typeof storedGapSchema>;
export type TransientCause = (typeof TRANSIENT_CAUSES)[number];

/** What each analysis looks for. Traits come from the same walk as the malware scan's parts. */
export const KINDS_OF: Record<AnalysisName, KnownCondition[]> = {
  virus: ['malware', 'trait'],
  nsfw: ['nsfw'],
  text: ['toxic', 'pii', 'secret'],
};

export const isOutage = ({ transient }: Pick<StoredGap, 'transient'>): boolean =>
  transient === 'outage' || transient === 'throttling';

/** Of several reasons to fail, the first of these is stated. */
const FAILURE_ORDER: AnalysisFailure[] = [
  'engine_unavailable',
  'encrypted',
  'limit_exceeded',
  'corrupt_archive',
  'unsupported_archive',
  'unreadable',
];

export const asAnalysisFailure = (reason: string): AnalysisFailure | undefined =>
  FAILURE_ORDER.find((failure) => failure === reason);

export const failureOf = ({ reason }: Pick<StoredGap, 'reason'>): AnalysisFailure =>
  asAnalysisFailure(reason) ?? 'unreadable';

export function statedFailure(gaps: StoredGap[]): AnalysisFailure | undefined {
  const reasons = gaps.filter(({ fails }) => fails).map(failureOf);
  return FAILURE_ORDER.find((reason) => reasons.includes(reason));
}

/** Gaps of one kind differ only in their paths, so a list that is cut has to keep one of each. */
export const gapKind = ({ reason, affects, fails, transient }: Omit<StoredGap, 'path'>): string =>
  [reason, fails, transient, ...affects].join();

/** The gaps as far as they affect these conditions. */
export const narrowGaps = <Gap extends Pick<StoredGap, 'affects'>>(
  gaps: Gap[],
  isKept: (condition: KnownCondition) => boolean,
): Gap[] =>
  gaps.flatMap((gap) => {
    const affects = gap.affects.filter(isKept);
    return affects.length > 0 ? { ...gap, affects } : [];
  });
