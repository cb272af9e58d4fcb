// The findings and gaps of all of a scan's analyses, which the verdict, the indexes and the decision read.

import type { KnownCondition } from '../contract/conditions';
import { ANALYSIS_NAMES, type AnalysisName, DISMISSAL_NOTE, type FindingKind } from '../contract/vocabulary';
import { type Analyses, type Analysis, type StoredFinding, settleVirus } from '../report/analysis';
import { isOutage, narrowGaps, type StoredGap } from '../report/gaps';
import { HIDDEN_TEXT, ON_REQUEST } from '../report/on-request';

export type AnalysisGap = StoredGap & { analysis: AnalysisName };

export const findingsOf = (analyses: Analyses): StoredFinding[] =>
  ANALYSIS_NAMES.flatMap((name) => analyses[name].findings);

export const gapsOf = (analyses: Analyses): AnalysisGap[] =>
  ANALYSIS_NAMES.flatMap((analysis) => analyses[analysis].gaps.map((gap) => ({ analysis, ...gap })));

export const conditionOf = ({ kind, name }: StoredFinding): string => `${kind}:${name}`;

export const namesOf = (findings: StoredFinding[], kind: FindingKind): string[] => [
  ...new Set(findings.flatMap((finding) => (finding.kind === kind ? finding.name : []))),
];

/** The gaps that another try at once could close. None is worth it if the file itself defeats the malware scan. */
export function outagesOf(analyses: Analyses): StoredGap[] {
  const { status, gaps } = analyses.virus;
  return status === 'failed' && !gaps.some(isOutage) ? [] : gapsOf(analyses).filter(isOutage);
}

/** A result may have been made for a request that named more. A scan shows only the gaps in what it asked for. */
export function forRequest<Each extends Analysis>(analysis: Each, requested: KnownCondition[]): Each {
  const gaps = narrowGaps(analysis.gaps, (each) => !ON_REQUEST.includes(each) || requested.includes(each));
  // Text that was not searched for secrets was not read at all.
  const widened = (gap: StoredGap) =>
    gap.affects.includes('secret') ? { ...gap, affects: [...gap.affects, HIDDEN_TEXT] } : gap;
  return { ...analysis, gaps: requested.includes(HIDDEN_TEXT) ? gaps.map(widened) : gaps };
}

function withoutFindings<Each extends Analysis>(analysis: Each, dismissed: string[]): Each {
  const isDismissed = (finding: StoredFinding) => dismissed.includes(conditionOf(finding));
  const names = new Set(analysis.findings.filter(isDismissed).map(({ name }) => name));
  if (names.size === 0) return analysis;
  return {
    ...analysis,
    findings: analysis.findings.filter((finding) => !isDismissed(finding)),
    notes: [...(analysis.notes ?? []), `${DISMISSAL_NOTE}: ${[...names].join(', ')}.`],
  };
}

/** The analyses as callers see them. Without its matches, a malware scan that did not read everything has failed. */
export function dismiss(analyses: Analyses, dismissed: string[]): Analyses {
  if (dismissed.length === 0) return analyses;
  const virus = withoutFindings(analyses.virus, dismissed);
  return {
    virus: virus.status === 'done' ? settleVirus(virus) : virus,
    nsfw: withoutFindings(analyses.nsfw, dismissed),
    text: withoutFindings(analyses.text, dismissed),
  };
}
