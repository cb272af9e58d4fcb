import { ulid } from 'ulid';
import { logger, recordMetric } from '../aws/telemetry';
import { GUARD_ACCOUNT_ID } from '../contract/guard';
import type { EarlierReview } from '../review/record';
import { reviewToPassOn } from '../review/states';
import { shortFilename } from '../scans/filename';
import { isVisible, type ScanRecord } from '../scans/record';
import type { ScanStore } from '../scans/store';
import { checkDelayMs, DAY_MS, MINUTE_MS } from '../time';
import type { Guard } from '../wiring/guards';
import { unlessUnreadable } from './bucket';
import type { ObjectClaim } from './claim-store';
import { type GuardedObject, lastingVersionId, type ObjectVersion } from './object';
import type { GuardServices } from './services';
import { isContested, noteReplaced, scheduleRestore, versionOf } from './states';
import { ourTags, sameTags, type Tags, tagsFor } from './tags';

export interface KnownObject {
  guard: Guard;
  version: ObjectVersion;
  claim?: ObjectClaim;
  /** Undefined if it has expired or been erased, or is only now being stored. */
  scan?: ScanRecord;
  /** The status of the claim's record, also of one that callers do not see. */
  storedStatus?: ScanRecord['status'];
}

export async function lookUpObject(
  { claims, scans, clock }: GuardServices,
  guard: Guard,
  version: ObjectVersion,
): Promise<KnownObject> {
  const claim = await claims.read(version);
  const scan = claim && (await scans.read(claim.scanId));
  const visible = scan && isVisible(scan, clock()) ? scan : undefined;
  return { guard, version, claim, scan: visible, storedStatus: scan?.status };
}

/** A backfill's objects wait their turn for longer, so the sweeper first looks for one after eight minutes. */
const BACKFILL_CHECKS = 4;

/** In one write, so that a review either comes before it and is passed on, or is refused. */
async function takeReview(scans: ScanStore, scanId: string): Promise<EarlierReview | undefined> {
  const known = await scans.read(scanId);
  return known && reviewToPassOn(await scans.change(known, noteReplaced));
}

/** The known scan is replaced. Of several callers that knew the same, all get one and the same new scan. */
export async function acceptObject(
  { claims, scans, queues, policies, retention, clock }: GuardServices,
  { guard, version, claim: known, storedStatus }: KnownObject,
  origin: Pick<GuardedObject, 'isBackfill' | 'retries'> = {},
): Promise<ScanRecord> {
  const now = clock();
  const expiresAt = now + retention.resultMs;
  const isHalfAccepted = known && !known.tags && !storedStatus && known.claimedAt > now - MINUTE_MS;
  const { scanId, earlierScanId } = isHalfAccepted
    ? known
    : await claims.replace(version, known, {
        scanId: `scn_${ulid(now)}`,
        earlierScanId: storedStatus ? known?.scanId : known?.earlierScanId,
        claimedAt: now,
        expiresAt: expiresAt + DAY_MS,
        threatTagger: known?.threatTagger,
      });

  const policy = policies.get(guard.policy);
  if (!policy) throw new Error(`A guard names the policy ${guard.policy}, which its function lacks`);
  const { bucket, key, versionId, etag, modifiedAt, sizeBytes } = version;
  const earlierReview = earlierScanId ? await takeReview(scans, earlierScanId) : undefined;
  const checks = origin.isBackfill ? BACKFILL_CHECKS : 0;
  const scan = await scans.create({
    id: scanId,
    accountId: GUARD_ACCOUNT_ID,
    createdAt: now,
    expiresAt,
    periodId: 'unmetered',
    mode: 'bucket',
    source: { kind: 'bucket', bucket, key, version_id: lastingVersionId(version) },
    object: { versionId, etag, modifiedAt, isRepeat: known?.tags && true, earlierReview, ...origin },
    filename: shortFilename(key.split('/').at(-1)),
    // Only the details say which object a webhook is about.
    ...{ webhookUrl: guard.webhookUrl, webhookDetails: true, metadataJson: '{}' },
    wantedOutputs: guard.promote?.safeCopy ? ['safe_copy'] : undefined,
    ...{ scanTypes: guard.scanTypes, policy, status: 'pending', stored: false, sizeBytes },
    ...{ attempts: 0, deferrals: 0, checks, checkAt: now + checkDelayMs(checks), events: [] },
  });
  if (!isHalfAccepted) recordMetric('ScansAccepted');
  await queues.wake(scan, now);
  return scan;
}

/** Those of the object's tags that have our keys. Undefined if it is gone, or its tags cannot be read. */
export async function readOurTags(
  { objects }: GuardServices,
  { guard, version }: KnownObject,
): Promise<Tags | undefined> {
  const tags = await objects.readTags(version).catch(unlessUnreadable);
  return tags && ourTags(tags, guard.guardDutyCompatible);
}

export const matchesScan = (tags: Tags, scan: ScanRecord, guard: Guard): boolean =>
  sameTags(tags, tagsFor(scan, guard.guardDutyCompatible));

/** Has the guard function write an ended scan's tags again. */
export async function restoreTags({ scans, queues, clock }: GuardServices, known: ScanRecord) {
  let isQueued = false;
  const scan = await scans.change(known, (current) => {
    isQueued = current.object?.isTagPending === true && !isContested(current);
    return scheduleRestore(current, clock());
  });
  if (!isContested(scan)) return isQueued ? undefined : queues.wake(scan, clock());
  logger.warn('Another program keeps changing our tags', {
    scanId: scan.id,
    bucket: versionOf(scan)?.bucket,
  });
  recordMetric('ObjectsUntagged');
}
