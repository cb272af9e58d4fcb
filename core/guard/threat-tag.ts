// GuardDuty finds malware that ClamAV does not. Its tag on an object counts as a match, which only an override dismisses.

import { TAG_KEYS } from '../contract/guard';
import { settleVirus } from '../report/analysis';
import { historyOf, withEvents } from '../results/history';
import { replaceResult } from '../results/revision';
import { judgeResult, type ScanRecord } from '../scans/record';
import { hasThreatTag, type Tags } from './tags';

const THREAT_FINDING = { kind: 'malware', name: 'GuardDuty.THREATS_FOUND', count: 1 } as const;

/** Who has tagged an object version `THREATS_FOUND`. Once that is `foreign`, it stays so. */
export const THREAT_TAGGERS = ['ours', 'foreign'] as const;
export type ThreatTagger = (typeof THREAT_TAGGERS)[number];

/** Ours never stands without `block`. */
export const isForeignThreat = (present: Tags, tagger: ThreatTagger | undefined): boolean =>
  tagger === 'foreign' || (hasThreatTag(present) && !(tagger && present.get(TAG_KEYS.decision) === 'block'));

export const hasThreatFinding = ({ result }: ScanRecord): boolean =>
  result?.analyses.virus.findings.some(({ name }) => name === THREAT_FINDING.name) === true;

export function addThreatFinding(scan: ScanRecord, now: number): ScanRecord {
  const previous = scan.result;
  if (!previous || previous.analyses.virus.status === 'skipped' || hasThreatFinding(scan)) return scan;
  const { virus } = previous.analyses;
  const findings = [...virus.findings, { ...THREAT_FINDING, path: [] }];
  const result = {
    ...previous,
    analyses: { ...previous.analyses, virus: settleVirus({ ...virus, findings }) },
  };
  // The first event and the webhook wait for the first tag, so nobody has heard of the earlier result.
  if (!scan.object?.tagging) return { ...scan, result };
  const tagged = { at: now, event: 'threat_tagged', verdict: judgeResult(result).verdict } as const;
  return replaceResult(scan, [previous, result], withEvents(historyOf(scan), [tagged]), now);
}
