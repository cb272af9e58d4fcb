import { TAG_KEYS, tagKeysOf } from '../contract/guard';
import { decisionOf } from '../policy/decision';
import type { ScanRecord } from '../scans/record';
import { guardDutyResult } from './guardduty';

export type Tags = ReadonlyMap<string, string>;

/** S3's limit for one object. */
const MAX_TAGS = 10;

/** Empty until the scan has ended. */
export function tagsFor(scan: ScanRecord, guardDutyCompatible: boolean): Tags {
  const decision = decisionOf(scan);
  if (!decision || !scan.result) return new Map();
  const tags = new Map<string, string>([
    [TAG_KEYS.decision, decision.action],
    [TAG_KEYS.scanId, scan.id],
  ]);
  if (guardDutyCompatible) tags.set(TAG_KEYS.guardDuty, guardDutyResult(scan.result, decision).status);
  return tags;
}

/** S3 tells tag keys apart by letter case, and a policy's condition does not. So every spelling of ours is ours. */
const isOurs = (key: string, guardDutyCompatible: boolean): boolean =>
  tagKeysOf({ guardDutyCompatible }).some((own) => own.toLowerCase() === key.toLowerCase());

export const sameTags = (first: Tags, second: Tags): boolean =>
  first.size === second.size && [...first].every(([key, value]) => second.get(key) === value);

export const ourTags = (present: Tags, guardDutyCompatible: boolean): Tags =>
  new Map([...present].filter(([key]) => isOurs(key, guardDutyCompatible)));

export const hasThreatTag = (tags: Tags): boolean => tags.get(TAG_KEYS.guardDuty) === 'THREATS_FOUND';

/**
 * The object's other tags with ours. Where ours do not all fit, none stays: one that is left may be forged.
 * A threat is only ever replaced, and never just taken away.
 */
export function mergeTags(present: Tags, ours: Tags, guardDutyCompatible: boolean) {
  const others = [...present].filter(([key]) => !isOurs(key, guardDutyCompatible));
  const threat = [...present].filter((tag) => hasThreatTag(new Map([tag])));
  const hasRoom = others.length + ours.size <= MAX_TAGS;
  return { hasRoom, tags: new Map([...others, ...threat, ...(hasRoom ? ours : [])]) as Tags };
}
