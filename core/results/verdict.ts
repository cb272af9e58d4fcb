import type { FailureReason, FindingKind, Verdict } from '../contract/vocabulary';
import type { Analyses, StoredFinding } from '../report/analysis';
import { conditionOf, dismiss, findingsOf } from './findings';

/** Personal data and secrets change no verdict. */
const VERDICT_OF: Partial<Record<FindingKind, Verdict>> = {
  malware: 'infected',
  nsfw: 'nsfw',
  toxic: 'toxic',
};

export interface Judgement {
  verdict: Verdict;
  /** Set exactly when the verdict is `failed`. */
  reason: FailureReason | null;
}

export function judge(analyses: Analyses): Judgement {
  const { virus, nsfw, text } = analyses;
  if (virus.status === 'failed') return { verdict: 'failed', reason: virus.reason };

  const [first, second] = new Set(findingsOf(analyses).flatMap(({ kind }) => VERDICT_OF[kind] ?? []));
  if (first) return { verdict: second ? 'mixed' : first, reason: null };

  const failure = [nsfw, text].find((analysis) => analysis.status === 'failed');
  return failure ? { verdict: 'failed', reason: failure.reason } : { verdict: 'clean', reason: null };
}

/** The conditions that have to be dismissed to reach a verdict, or undefined if no dismissal reaches it. */
export function dismissalFor(analyses: Analyses, verdict: Verdict): string[] | undefined {
  const isInTheWay = ({ kind }: StoredFinding) =>
    verdict === 'mixed' ? kind === 'malware' : (VERDICT_OF[kind] ?? verdict) !== verdict;
  const dismissal = [...new Set(findingsOf(analyses).filter(isInTheWay).map(conditionOf))];
  return dismissal.length > 0 && judge(dismiss(analyses, dismissal)).verdict === verdict
    ? dismissal
    : undefined;
}
