// Malware results of the same bytes, made at different times, and how they add up.
import { type ScannedVirusAnalysis, settleVirus, type VirusAnalysis } from '../report/analysis';
import { conditionOf } from './findings';

/** Versions sort by age, and the empty one before all. */
export const definitionsVersionOf = (virus: VirusAnalysis | undefined): string =>
  (virus?.status !== 'skipped' && virus?.definitions?.version) || '';

export const isInfected = (virus: VirusAnalysis | undefined, dismissed: string[]): boolean =>
  virus?.findings.some((finding) => !dismissed.includes(conditionOf(finding))) === true;

export const matchesMissingFrom = (virus: VirusAnalysis | undefined, other: VirusAnalysis | undefined) =>
  (other?.findings ?? []).filter(({ name }) => !virus?.findings.some((known) => known.name === name));

/** Adds the other's matches. Returns the same object if it has them all. */
export function withMatchesOf(
  virus: ScannedVirusAnalysis,
  other: VirusAnalysis | undefined,
): ScannedVirusAnalysis {
  const missing = matchesMissingFrom(virus, other);
  return missing.length > 0 ? settleVirus({ ...virus, findings: [...virus.findings, ...missing] }) : virus;
}

/** The detection under the later definitions. Under the same ones, every match of both counts. */
export function latestDetection(
  known: VirusAnalysis | undefined,
  fresh: ScannedVirusAnalysis,
): VirusAnalysis | undefined {
  const [knownUnder, freshUnder] = [definitionsVersionOf(known), definitionsVersionOf(fresh)];
  if (fresh.findings.length === 0 || freshUnder < knownUnder) return known;
  if (freshUnder > knownUnder) return fresh;
  return matchesMissingFrom(known, fresh).length > 0 ? withMatchesOf(fresh, known) : known;
}
