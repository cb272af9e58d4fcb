import { decisionOf } from '../policy/decision';
import type { ScanRecord } from '../scans/record';
import { DAY_MS } from '../time';
import type { KnownObject } from './accept';
import { UnreadableObjectError } from './bucket';
import { visitVersion } from './handle-object-event';
import { isSameWrite, lastingVersionId, type Tagging } from './object';
import { putTags } from './put-tags';
import type { GuardServices } from './services';
import { hasThreatTag, tagsFor } from './tags';
import { hasThreatFinding, isForeignThreat } from './threat-tag';

/** S3 cannot tag on a condition. Without versioning, a look before and one after are the nearest thing. */
async function tagUnversioned(
  services: GuardServices,
  known: KnownObject,
  scan: ScanRecord,
  put: () => Promise<Tagging>,
): Promise<Tagging> {
  const look = () =>
    services.objects.head(known.version).catch((error: unknown) => {
      // What cannot be looked at can still be blocked.
      if (error instanceof UnreadableObjectError && decisionOf(scan)?.action === 'block')
        return known.version;
      throw error;
    });
  const before = await look();
  if (!before || !isSameWrite(known.version, before)) return 'obsolete';
  const tagging = await put();
  const after = await look();
  if (after && isSameWrite(known.version, after)) return tagging;
  if (after) await visitVersion(services, after, 'Object Tags Added');
  return 'obsolete';
}

/** `known.claim` is this scan's, or has expired. Gives `threat`, and writes no tag, if the scan has yet to heed one. */
export async function tagObject(
  services: GuardServices,
  known: KnownObject,
  scan: ScanRecord,
): Promise<Tagging | 'threat'> {
  const { guardDutyCompatible } = known.guard;
  const tags = tagsFor(scan, guardDutyCompatible);
  const earlierTagger = known.claim?.threatTagger;
  const isHeeded = hasThreatFinding(scan);
  const claim = await services.claims.replace(known.version, known.claim, {
    scanId: scan.id,
    claimedAt: scan.createdAt,
    expiresAt: scan.expiresAt + DAY_MS,
    tags: [...tags],
    threatTagger: isHeeded ? 'foreign' : (earlierTagger ?? (hasThreatTag(tags) ? 'ours' : undefined)),
  });
  if (claim.scanId !== scan.id) return 'obsolete';

  let meetsThreat = false;
  const put = () =>
    putTags(services, known, tags, (present) => {
      meetsThreat = guardDutyCompatible && !isHeeded && isForeignThreat(present, earlierTagger);
      return !meetsThreat;
    });
  try {
    const tagging = await (lastingVersionId(known.version)
      ? put()
      : tagUnversioned(services, known, scan, put));
    return meetsThreat && tagging !== 'obsolete' ? 'threat' : tagging;
  } catch (error) {
    if (error instanceof UnreadableObjectError) return 'refused';
    throw error;
  }
}
