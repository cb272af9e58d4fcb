import { createHash } from 'node:crypto';
import type { Action } from '../contract/conditions';
import { LIMITS } from '../contract/limits';
import type { Decision, DecisionReason, Policy } from '../contract/policy';
import { failureOf } from '../report/gaps';
import { limitList } from '../report/lists';
import { findingsOf, gapsOf } from '../results/findings';
import { scanTraits } from '../results/traits';
import { type ScanRecord, type ScanResult, shownAnalyses } from '../scans/record';
import { isoTime } from '../time';
import { actionFor, allowsType, gapRuling, isListed, traitAction } from './rules';
import { findingPhrase, sentence, sizePhrase, traitPhrase, typePhrase, uncheckedPhrase } from './wording';

type DecidedFile = Pick<ScanRecord, 'filename' | 'sizeBytes' | 'source'>;
type DecidedResult = Omit<ScanResult, 'completedAt' | 'fileHash' | 'cached'>;

interface Ruling {
  condition: string;
  action: Action;
  path: string[];
  /** Follows the name of the part. */
  phrase: string;
}

/** A file that never arrived has no type, and perhaps no size. Its failure is never allowed. */
function fileRulings(
  policy: Policy,
  file: DecidedFile,
  { type, mediaType, failure }: DecidedResult,
): Ruling[] {
  const rulings: Ruling[] = [];
  if (type && mediaType && !allowsType(policy, type, mediaType))
    rulings.push({ condition: 'type', action: 'block', path: [], phrase: typePhrase(type) });
  // A download is broken off just past the service's own limit.
  const leastBytes = file.sizeBytes ?? (failure === 'file_too_large' ? LIMITS.fileBytes + 1 : 0);
  if (policy.max_bytes !== undefined && leastBytes > policy.max_bytes)
    rulings.push({ condition: 'size', action: 'block', path: [], phrase: sizePhrase(policy.max_bytes) });
  return rulings;
}

function rulingsOn(policy: Policy, file: DecidedFile, result: DecidedResult): Ruling[] {
  const analyses = shownAnalyses(result);
  const ruling = (kind: Parameters<typeof actionFor>[1], name: string, path: string[], phrase: string) => ({
    condition: `${kind}:${name}`,
    action: actionFor(policy, kind, name),
    path,
    phrase,
  });
  const gaps = gapsOf(analyses);
  // All count, or else a locked member, which a policy may only review, would hide the bomb beside it.
  const failures = result.failure
    ? [{ reason: result.failure, path: [] }]
    : gaps.flatMap((gap) => (gap.fails ? { reason: failureOf(gap), path: gap.path } : []));
  const failed = new Set(failures.map(({ reason, path }) => JSON.stringify([reason, path])));
  return [
    ...findingsOf(analyses).map(({ kind, name, path = [] }) =>
      ruling(kind, name, path, findingPhrase(kind, name)),
    ),
    ...fileRulings(policy, file, result),
    ...(scanTraits(file, result) ?? []).map((trait) => ({
      ...ruling('trait', trait.name, trait.path, traitPhrase(trait.name)),
      action: traitAction(policy, trait),
    })),
    ...failures.map(({ reason, path }) => ({
      ...ruling('failed', reason, path, uncheckedPhrase(reason)),
      // Not one byte of it was read, so there is nothing to review.
      ...(file.source?.kind === 'bucket' && result.failure && { action: 'block' as const }),
    })),
    ...gaps.flatMap((gap) => {
      const { isNamed, ...rest } = gapRuling(policy, gap);
      const repeatsFailure = !isNamed && failed.has(JSON.stringify([gap.reason, gap.path]));
      return repeatsFailure ? [] : { ...rest, path: gap.path, phrase: uncheckedPhrase(gap.reason) };
    }),
  ];
}

/** Tells reasons apart for `limitList`. There can be any number of signatures, so only those that are named count. */
const kindOfReason = (policy: Policy, { condition }: Ruling): string =>
  condition.startsWith('malware:') && !isListed(policy, condition) ? 'malware' : condition;

/** Short, because a review keeps one for each reason. */
const reasonId = ({ condition, path }: Ruling): string =>
  createHash('sha256')
    .update(JSON.stringify([condition, path]))
    .digest('base64url')
    .slice(0, 11);

export const reasonIds = (policy: Policy, file: DecidedFile, result: DecidedResult): string[] => [
  ...new Set(
    rulingsOn(policy, file, result).flatMap((ruling) => (ruling.action === 'allow' ? [] : reasonId(ruling))),
  ),
];

/** Like the verdict, it is derived on reading, so it follows every revision and takes no room in the record. */
export function decide(policy: Policy, file: DecidedFile, result: DecidedResult): Decision {
  const rulings = rulingsOn(policy, file, result);
  const distinct = new Map<string, Ruling & Pick<DecisionReason, 'action'>>();
  for (const action of ['block', 'review'] as const) {
    for (const ruling of rulings.filter((each) => each.action === action)) {
      const key = JSON.stringify([ruling.condition, ruling.path, ruling.phrase]);
      if (!distinct.has(key)) distinct.set(key, { ...ruling, action });
    }
  }
  const strictestFirst = [...distinct.values()];
  const { review } = result;
  const standing = review
    ? strictestFirst.find((ruling) => !review.covers.includes(reasonId(ruling)))
    : strictestFirst[0];
  return {
    action: review?.action === 'block' ? 'block' : (standing?.action ?? 'allow'),
    reasons: limitList(
      strictestFirst,
      (ruling) => kindOfReason(policy, ruling),
      ({ condition, action, path, phrase }) => ({
        condition,
        action,
        path,
        message: sentence(file.filename, path, phrase),
      }),
    ),
    ...(review && {
      review: { action: review.action, by: review.by, note: review.note ?? null, at: isoTime(review.at) },
    }),
  };
}

/** Undefined without a policy, and until the scan has ended. */
export const decisionOf = (scan: ScanRecord, result = scan.result): Decision | undefined =>
  scan.policy && result && decide(scan.policy, scan, result);
