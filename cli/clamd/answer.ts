// A scan in clamd's words. Some clients take anything but FOUND for clean, so only an outage is an ERROR.

import { isAllowed, isClean, type ScanDetails, ScanFailedError, type ScanState } from '../../client';
import { ANALYSIS_NAMES, type ScanType } from '../../core/contract/vocabulary';

/** Clients cut a reply at its colons and spaces. */
export const found = (name: string): string => `${name.replace(/[^!-9;-~]/g, '.')} FOUND`;

export const UNAVAILABLE = 'Scangate could not check the file. ERROR';
const NO_DEFINITIONS = 'Scangate has no real malware definitions. ERROR';

const isOutage = (condition: string): boolean => /:(engine_unavailable|internal_error)$/.test(condition);

/** What a scan without a policy is not clean for. */
const conditionsIn = ({ findings, gaps, reason }: ScanDetails): string[] => [
  ...(findings ?? []).flatMap(({ kind, name }) =>
    kind === 'pii' || kind === 'secret' ? [] : `${kind}:${name}`,
  ),
  ...(reason ? [`failed:${reason}`] : []),
  ...(gaps ?? []).map((gap) => `gap:${gap.reason}`),
];

function refusalFor(conditions: string[]): string {
  const signature = conditions.find((condition) => condition.startsWith('malware:'));
  if (signature) return found(signature.slice('malware:'.length));
  const condition = conditions.find((each) => !isOutage(each));
  return condition ? found(`Scangate.${condition}`) : UNAVAILABLE;
}

export function answerFor(scan: ScanState, types: ScanType[]): string {
  const decision = 'decision' in scan ? scan.decision : undefined;
  // A text has no picture to analyse, and is clean all the same.
  const required = ANALYSIS_NAMES.filter(
    (name) =>
      types.includes(name === 'virus' ? name : 'nsfw') &&
      !/^(not_applicable|engine_off)$/.test(scan.details.analyses?.[name].reason ?? ''),
  );
  const passes = (judged: ScanState) => (decision ? isAllowed(judged) : isClean(judged, required));
  if (passes(scan)) return 'OK';
  if (passes({ ...scan, warning: null })) return NO_DEFINITIONS;
  return refusalFor(
    decision ? decision.reasons.map(({ condition }) => condition) : conditionsIn(scan.details),
  );
}

/** Undefined unless the service has ended the scan. */
export const answerForFailure = (error: unknown): string | undefined =>
  error instanceof ScanFailedError
    ? refusalFor(error.details ? conditionsIn(error.details) : [`failed:${error.reason}`])
    : undefined;
