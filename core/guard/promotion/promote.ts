// Brings the destination's object into line with its source's scan. Each step reads how things stand now, so
// it can be repeated, and in any order.
import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '../../accounts/secrets';
import { logger, recordMetric } from '../../aws/telemetry';
import { Refusal } from '../../contract/errors';
import { keptOutputKey } from '../../outputs/download';
import { releaseOf } from '../../outputs/release';
import type { ScanRecord } from '../../scans/record';
import { SECOND_MS } from '../../time';
import { type Guard, guardOf, type S3ObjectEvent } from '../../wiring/guards';
import type { KnownObject } from '../accept';
import { decodeKey } from '../bucket';
import { isSameWrite, lastingVersionId, type ObjectVersion } from '../object';
import type { GuardServices } from '../services';
import type { Place } from './destination';
import { isOlder, isRemovedBy, isUnder } from './versions';

const MAX_KEY_BYTES = 1024;
/** Longer than the lease of a function that was killed. */
const TURN_WAIT_MS = 60 * SECOND_MS;

type Promotion = NonNullable<Guard['promote']>;

const placeOf = ({ bucket, prefix }: Promotion, key: string): Place => ({ bucket, key: prefix + key });

/** One function at a time works on a key, because S3 cannot write on the condition that a scan still allows it. */
async function inTurn<Result>({ leaseOf, clock }: GuardServices, place: Place, work: () => Promise<Result>) {
  const lease = leaseOf(`promotion#${sha256(JSON.stringify(place))}`);
  for (
    let [waitMs, until] = [50, clock() + TURN_WAIT_MS];
    clock() < until;
    waitMs = Math.min(2 * waitMs, 2000)
  ) {
    const done = await lease.hold(async () => ({ result: await work() }));
    if (done) return done.result;
    await sleep(waitMs);
  }
  throw new Error('Another function is still promoting this key');
}

function skip(scanId: string, cause: string): null {
  logger.error('An allowed object is not promoted', { scanId, cause });
  recordMetric('ObjectsUnpromoted');
  return null;
}

async function align(
  services: GuardServices,
  { safeCopy }: Promotion,
  { version, place, scan }: { version: ObjectVersion; place: Place; scan: ScanRecord },
): Promise<Place | null> {
  const { objects, destinations, files, clock } = services;
  const own = {
    scanId: scan.id,
    versionId: version.versionId ?? 'null',
    modifiedAt: version.modifiedAt ?? 0,
  };
  const present = await destinations.originOf(place);
  const release = releaseOf(scan, safeCopy ? 'safe_copy' : 'original');
  if (release instanceof Refusal) {
    if (present?.versionId === own.versionId) await destinations.remove(place);
    return null;
  }
  if (present?.scanId === scan.id) return place;

  // The version "null" stays as it is only while new writes get an id.
  if (!lastingVersionId(version) && !(await objects.isVersioned(version.bucket)))
    return skip(scan.id, 'Its bucket has no versioning');
  const history = await objects.historyOf(version);
  const listed = history.versions.find(({ versionId }) => versionId === own.versionId);
  if (!listed || !isSameWrite(version, { ...version, ...listed })) return null;
  if (history.markers.some((marker) => isUnder(own, marker, history))) return null;
  if (present && isOlder(own, present, history)) return null;

  const key = release.hash && keptOutputKey(scan, release.hash, clock());
  if (release.hash && !key) return skip(scan.id, 'Its safe copy is no longer kept');
  const source = key ? { bucket: files.bucket, key } : { ...version, versionId: own.versionId };
  await destinations.write(place, source, release.mediaType, own);
  return place;
}

/** Where the object now lies, or null. Undefined if its guard promotes nothing. */
export async function promote(
  services: GuardServices,
  { guard: { promote: promotion }, version }: KnownObject,
  { id }: ScanRecord,
): Promise<Place | null | undefined> {
  if (!promotion) return undefined;
  const place = placeOf(promotion, version.key);
  if (Buffer.byteLength(place.key) > MAX_KEY_BYTES) return skip(id, 'Its key is too long with the prefix');
  return inTurn(services, place, async () => {
    // A decision that changes from here on has to wait for its turn.
    const [claim, scan] = await Promise.all([services.claims.read(version), services.scans.read(id)]);
    return scan?.result && (claim?.scanId ?? id) === id
      ? align(services, promotion, { version, place, scan })
      : null;
  });
}

/** Removes what was made from an object that somebody has deleted. */
export async function handleDeletion(
  services: GuardServices,
  { bucket, object, reason }: S3ObjectEvent['detail'],
) {
  if (reason === 'Lifecycle Expiration') return;
  for (const key of new Set([object.key, decodeKey(object.key)])) {
    const source = { bucket: bucket.name, key };
    const promotion = guardOf(services.guards, source)?.promote;
    const place = promotion && placeOf(promotion, key);
    if (!place || Buffer.byteLength(place.key) > MAX_KEY_BYTES) continue;
    await inTurn(services, place, async () => {
      const present = await services.destinations.originOf(place);
      if (
        present &&
        isRemovedBy(object['version-id'] ?? 'null', present, await services.objects.historyOf(source))
      )
        await services.destinations.remove(place);
    });
  }
}
