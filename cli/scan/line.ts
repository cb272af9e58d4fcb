// What `scangate scan` prints after a target's name.

import {
  type Decision,
  type Finding,
  type ScanDetails,
  ScanFailedError,
  type ScanResult,
} from '../../client';
import { groupBy, uncheckedParts } from '../../client/describe-parts';
import { PATH_SEPARATOR } from '../../core/contract/reason-words';
import { isPersonalData } from '../../core/contract/vocabulary';
import { escaped } from '../terminal';

const ANALYSIS_NAMES = { virus: 'malware', nsfw: 'image', text: 'text' } as const;

/** Of each list in a line. `--json` has the rest. */
const MAX_LISTED = 3;

/** A member named `a: clean` must not match a script's search for a verdict, nor `a › b` pass for two parts. */
const SEPARATORS = /:(?=\s|$)|›/g;

const formatPath = (file: string, path: string[]): string =>
  [file, ...path].map((name) => name.replace(SEPARATORS, escaped)).join(PATH_SEPARATOR);

/** The service's own lists are cut too, so the number of the rest is a minimum. */
function joinTruncated(phrases: string[], separator: string): string {
  const rest = phrases.length - MAX_LISTED;
  return [...phrases.slice(0, MAX_LISTED), ...(rest > 0 ? [`and at least ${rest} more`] : [])].join(
    separator,
  );
}

/** So that a hundred parts with one finding or reason do not hide another. */
function distinctFirst<Entry>(entries: Entry[], keyOf: (entry: Entry) => unknown): Entry[] {
  return [...new Set([...groupBy(entries, keyOf).map(([first]) => first), ...entries])];
}

function describeFindings(findings: Finding[], file: string): string {
  const byPart = groupBy(findings, ({ path }) => path);
  const phrases = distinctFirst(
    distinctFirst(byPart, ([{ name }]) => name),
    (group) => group.at(-1)?.kind,
  ).map((group) => {
    const names = group.map(({ name }) => name);
    return `${joinTruncated(names, ', ')} in ${formatPath(file, group[0].path)}`;
  });
  return joinTruncated(phrases, '; ');
}

function describeGaps({ gaps, reason: failure }: ScanDetails, file: string): string {
  const phrases = distinctFirst(uncheckedParts(gaps), ({ reason }) => reason)
    .sort((a, b) => Number(b.reason === failure) - Number(a.reason === failure))
    .map(
      ({ missedFor, path, cause }) =>
        `not checked for ${missedFor}: ${formatPath(file, path)}, because ${cause}`,
    );
  return joinTruncated(phrases, '; ');
}

/** What no gap explains: an engine that is off. */
function skippedAnalyses({ analyses, gaps }: ScanDetails): string[] {
  return Object.entries(ANALYSIS_NAMES).flatMap(([analysis, name]) => {
    const reason = analyses?.[analysis as keyof typeof ANALYSIS_NAMES].reason;
    const hasGap = gaps?.some((gap) => gap.analysis === analysis && gap.reason === reason);
    return !reason || hasGap || reason === 'not_applicable' || reason === 'not_selected'
      ? []
      : `no ${name} analysis: ${reason}`;
  });
}

function describePii({ analyses }: ScanDetails): string {
  const counts = Object.entries(analyses?.text.pii_counts ?? {}).map(([type, count]) => `${count} ${type}`);
  return counts.length > 0 ? `personal data: ${counts.join(', ')}` : '';
}

/** AWS keys are named with the personal data. */
function describeSecrets({ findings }: ScanDetails): string {
  const secrets = (findings ?? []).filter(({ kind, name }) => kind === 'secret' && !isPersonalData(name));
  return secrets.length > 0 ? `secrets: ${[...new Set(secrets.map(({ name }) => name))].join(', ')}` : '';
}

/** Every trait, each with the first part that has it. */
function describeTraits({ traits }: ScanDetails, file: string): string {
  const phrases = groupBy(traits ?? [], ({ name }) => name).map(([{ name, path }, ...others]) => {
    const place = path.length > 0 ? ` in ${formatPath(file, path)}` : '';
    return name + place + (others.length > 0 ? ` and at least ${others.length} more` : '');
  });
  return phrases.length > 0 ? `traits: ${phrases.join(', ')}` : '';
}

function inBrackets(...remarks: string[]): string {
  const said = remarks.filter(Boolean).join('; ');
  return said && ` (${said})`;
}

export function describeResult({ verdict, virus, nsfw, text, details }: ScanResult, target: string): string {
  const file = details.filename ?? target;
  const word = verdict === 'clean' ? verdict : verdict.toUpperCase();
  const skipped = skippedAnalyses(details);
  const remarks = [
    describePii(details),
    describeSecrets(details),
    describeTraits(details, file),
    describeGaps(details, file),
  ];
  // Personal data and secrets change no verdict.
  const findings = details.findings?.filter(({ kind }) => kind !== 'pii' && kind !== 'secret') ?? [];
  if (findings.some(({ path }) => path.length > 0))
    return `${word}: ${describeFindings(findings, file)}${inBrackets(skipped.join(', '), ...remarks)}`;
  const names = [virus.signature ?? [], nsfw.categories, text?.toxic.labels ?? []].flat();
  return word + inBrackets([...names, ...skipped].join(', '), ...remarks);
}

export function describeError(error: Error, target: string): string {
  const details = error instanceof ScanFailedError ? error.details : null;
  const file = details?.filename ?? target;
  const remarks = details ? [describeGaps(details, file), describeTraits(details, file)] : [];
  return `NOT SCANNED. ${error.message}${inBrackets(...remarks)}`;
}

/** The action, and then a line for each reason. */
export const describeDecision = ({ action, reasons }: Decision): string[] => [
  action === 'allow' ? action : action.toUpperCase(),
  ...reasons.map((reason) => `${reason.message} (${reason.action}: ${reason.condition})`),
];
