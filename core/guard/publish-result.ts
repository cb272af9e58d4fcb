import type { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { putEvents } from '../aws/event-bus';
import { logger, recordMetric } from '../aws/telemetry';
import { outcomeOf } from '../results/revision';
import { isUnderway, type ScanRecord } from '../scans/record';
import { guardOf } from '../wiring/guards';
import { acceptObject, type KnownObject, lookUpObject } from './accept';
import { eventsFor } from './events';
import { promote } from './promotion/promote';
import type { GuardServices } from './services';
import { settleDenial } from './settle-denial';
import {
  eventAfter,
  isUntagged,
  needsTag,
  notePublished,
  noteRetried,
  releaseObject,
  versionOf,
} from './states';
import { tagObject } from './tag-object';
import { addThreatFinding } from './threat-tag';

export interface PublishServices extends GuardServices {
  bus: EventBridgeClient;
}

function leaveToSweeper(scanId: string, error: unknown): void {
  logger.error('A tag or an event is left to the sweeper', { scanId, error });
  recordMetric('GuardFailures');
}

/** The tag and the promoted object come first, so that whoever hears of an `allow` can read the object. */
async function tagAndAnnounce(
  services: PublishServices,
  known: KnownObject,
  scan: ScanRecord,
): Promise<ScanRecord> {
  const { object, result } = scan;
  if (!object || !result || !(needsTag(object) || object.pendingEvent)) return scan;
  const tagging = needsTag(object) ? await tagObject(services, known, scan) : object.tagging;
  if (tagging === 'threat') {
    logger.warn('An object has a threat tag that we did not write', {
      scanId: scan.id,
      bucket: known.version.bucket,
    });
    const blocked = await services.scans.change(scan, (current) =>
      addThreatFinding(current, services.clock()),
    );
    return tagAndAnnounce(services, { ...known, claim: await services.claims.read(known.version) }, blocked);
  }
  if (isUntagged(tagging)) {
    logger.warn('An object is not tagged', { scanId: scan.id, bucket: known.version.bucket, tagging });
    recordMetric('ObjectsUntagged');
  }

  const promoted = await promote(services, known, scan);
  let unsentEvent = eventAfter(object, tagging);
  try {
    if (unsentEvent)
      await putEvents(
        services.bus,
        eventsFor(scan, unsentEvent, tagging, known.guard.guardDutyCompatible, promoted),
      );
    unsentEvent = undefined;
  } catch (error) {
    leaveToSweeper(scan.id, error);
  }

  const done = { tagRequests: object.tagRequests, tagging, unsentEvent };
  return services.scans.change(scan, (current) => {
    const isStale = outcomeOf(current, current.result ?? result) !== outcomeOf(scan, result);
    return notePublished(current, { ...done, isStale }, services.clock());
  });
}

async function publish(services: PublishServices, ended: ScanRecord): Promise<ScanRecord> {
  const { guards, claims, scans, clock } = services;
  const { retryAt = Number.POSITIVE_INFINITY, retries = 0, isBackfill } = ended.object ?? {};
  const retry = (known: KnownObject) => acceptObject(services, known, { isBackfill, retries: retries + 1 });
  const version = versionOf(ended);
  const guard = version && guardOf(guards, version);
  const claim = guard && (await claims.read(version));
  if (!guard || (claim && claim.scanId !== ended.id)) {
    // The claim may be that of a retry which a crash kept from storing its scan.
    const successor = guard && retryAt <= clock() ? await lookUpObject(services, guard, version) : undefined;
    if (successor && !successor.storedStatus && !successor.claim?.tags) await retry(successor);
    return scans.change(ended, (current) => releaseObject(current, clock()));
  }

  const known = { guard, version, claim, scan: ended, storedStatus: ended.status };
  const scan = await tagAndAnnounce(services, known, ended);
  if (retryAt > clock()) return scan;
  if (scan.object?.tagging !== 'obsolete') await retry(known);
  return scans.change(scan, noteRetried);
}

/** Does what is pending for an ended scan's object: the tag, the event, and after an outage another scan. */
export async function publishResult(services: PublishServices, scanId: string): Promise<void> {
  try {
    const scan = await services.scans.read(scanId);
    if (scan?.object?.wasDenied && isUnderway(scan)) return await settleDenial(services, scan);
    if (!scan?.result) return;
    const published = await publish(services, scan);
    // The webhook has waited for the tag.
    if (published !== scan) await services.queues.wake(published, services.clock());
  } catch (error) {
    leaveToSweeper(scanId, error);
  }
}
