// S3's events are hints, which come late, twice and in any order. What S3 says of the object now decides.

import { TAG_KEYS } from '../contract/guard';
import type { ScanRecord } from '../scans/record';
import { guardOf, S3_DELETION, type S3ObjectEvent } from '../wiring/guards';
import {
  acceptObject,
  type KnownObject,
  lookUpObject,
  matchesScan,
  readOurTags,
  restoreTags,
} from './accept';
import { decodeKey, UnreadableObjectError, unlessUnreadable } from './bucket';
import { lastingVersionId, type ObjectVersion } from './object';
import { handleDeletion } from './promotion/promote';
import { putTags } from './put-tags';
import type { GuardServices } from './services';
import { sameTags, type Tags } from './tags';

type EventType = S3ObjectEvent['detail-type'];

/** S3 does not document whether the key is encoded, and `a+b` may exist beside `a b`. So both readings are tried. */
async function findVersions(
  { objects, guards }: GuardServices,
  { bucket: { name: bucket }, object }: S3ObjectEvent['detail'],
): Promise<ObjectVersion[]> {
  const { etag, size: sizeBytes } = object;
  const found: ObjectVersion[] = [];
  let refused: ObjectVersion | undefined;
  for (const key of new Set([object.key, decodeKey(object.key)])) {
    const address = { bucket, key, versionId: object['version-id'] ?? undefined };
    if (!guardOf(guards, address)) continue;
    try {
      const version = await objects.head(address);
      // Other bytes are a later write, which has an event of its own.
      if (version && version.etag === (etag ?? version.etag)) found.push(version);
      if (found.some(lastingVersionId)) break;
    } catch (error) {
      if (!(error instanceof UnreadableObjectError)) throw error;
      refused ??= { ...address, etag: etag ?? '', sizeBytes };
    }
  }
  return found.length === 0 && refused ? [refused] : found;
}

/** An upload or a copy can bring our tags with it. They go at once, and not only when its scan ends. */
async function removeForgedTags(
  services: GuardServices,
  known: KnownObject,
  scan: ScanRecord,
): Promise<void> {
  if (scan.object?.isRepeat) return;
  const isForged = (present: Tags) => present.get(TAG_KEYS.scanId) !== scan.id;
  await putTags(services, known, new Map(), isForged).catch(unlessUnreadable);
}

/** Neither a repeated event nor the echo of our own tagging may bring back the name of an erased scan. */
async function scanUnlessErased(services: GuardServices, known: KnownObject, type: EventType): Promise<void> {
  if (known.storedStatus === 'erased' && type === 'Object Created' && !known.claim?.tags) return;
  const written = known.claim?.tags;
  const present = written && (await readOurTags(services, known));
  if (present && sameTags(present, new Map(written))) return;
  await removeForgedTags(services, known, await acceptObject(services, known));
}

async function keepTagged(
  services: GuardServices,
  known: KnownObject,
  scan: ScanRecord,
  type: EventType,
): Promise<unknown> {
  if (type === 'Object Restore Completed' && scan.result?.failure === 'archived')
    return acceptObject(services, known);
  const isTagEvent = type.startsWith('Object Tags');
  if (!isTagEvent && (scan.object?.isTagPending || scan.object?.tagging !== 'tagged')) return;
  const present = await readOurTags(services, known);
  if (!present || matchesScan(present, scan, known.guard)) return;
  // A new write clears the tags. Its ETag may be the old one's, since MD5 collisions can be made.
  const isNewWrite = type === 'Object Created' && !lastingVersionId(known.version);
  return isNewWrite ? acceptObject(services, known) : restoreTags(services, scan);
}

/** Sees to it that this version has one scan, and the tags of that scan. */
export async function visitVersion(services: GuardServices, version: ObjectVersion, type: EventType) {
  const guard = guardOf(services.guards, version);
  if (!guard) return;
  const known = await lookUpObject(services, guard, version);
  if (!known.scan) await scanUnlessErased(services, known, type);
  else if (!known.scan.result) await removeForgedTags(services, known, known.scan);
  else await keepTagged(services, known, known.scan, type);
}

export async function handleObjectEvent(services: GuardServices, event: S3ObjectEvent): Promise<void> {
  if (event['detail-type'] === S3_DELETION) return handleDeletion(services, event.detail);
  for (const version of await findVersions(services, event.detail))
    await visitVersion(services, version, event['detail-type']);
}
