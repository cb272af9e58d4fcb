// Each step is safe to repeat, because a crash repeats whatever came after the last stored cursor.
import pMap from 'p-map';
import { decisionOf } from '../../policy/decision';
import { isAccepted, isErased, type ScanRecord } from '../../scans/record';
import { guardOf } from '../../wiring/guards';
import { acceptObject, lookUpObject, matchesScan, readOurTags, restoreTags } from '../accept';
import type { ObjectVersion } from '../object';
import type { GuardServices } from '../services';
import { isContested, isInconclusive, isUntagged } from '../states';
import type { Backfill, BackfillCounts } from './record';
import type { BackfillStore } from './store';

export interface BackfillServices extends GuardServices {
  backfills: BackfillStore;
  /** How many scans one backfill has under way at most. */
  maxPending: number;
}

const SIDE_BY_SIDE = { concurrency: 32 };

const isEarlier = (scan: ScanRecord, { startedAt = 0 }: Backfill): boolean => scan.createdAt < startedAt;

/** The id of the scan that speaks for this version. One that has a result only has its tags checked. */
async function includeVersion(services: BackfillServices, backfill: Backfill, version: ObjectVersion) {
  const guard = guardOf(services.guards, version);
  if (!guard) return [];
  const known = await lookUpObject(services, guard, version);
  const { scan } = known;
  const isRepeated =
    scan?.result && isEarlier(scan, backfill) && (backfill.all || isInconclusive(scan.result));
  if (!scan || isRepeated) return [(await acceptObject(services, known, { isBackfill: true })).id];

  // A backfill that was killed may have stored this scan and not queued it.
  if (!scan.result && scan.object?.isBackfill) await services.queues.wake(scan, services.clock());
  if (scan.result && !scan.object?.isTagPending) {
    const present = await readOurTags(services, known);
    if (present && !matchesScan(present, scan, guard)) await restoreTags(services, scan);
  }
  return [scan.id];
}

export async function includeVersions(
  services: BackfillServices,
  backfill: Backfill,
  versions: ObjectVersion[],
): Promise<string[]> {
  return (
    await pMap(versions, (version) => includeVersion(services, backfill, version), SIDE_BY_SIDE)
  ).flat();
}

/** What the scan adds to the counts, or undefined while it or its tag is still to come. */
function countsOf(scan: ScanRecord | undefined, backfill: Backfill): (keyof BackfillCounts)[] | undefined {
  if (!scan || !isAccepted(scan) || isErased(scan)) return ['gone'];
  const action = decisionOf(scan)?.action;
  const { isTagPending, tagging } = scan.object ?? {};
  if (!action || (isTagPending && !isContested(scan))) return undefined;
  const kind = isEarlier(scan, backfill) ? 'alreadyScanned' : 'scanned';
  return isTagPending || isUntagged(tagging) ? [kind, action, 'untagged'] : [kind, action];
}

/** Moves the scans that have ended, and whose objects are tagged, from `pending` to the counts. */
export async function settlePending(
  { scans, backfills, retention, clock }: BackfillServices,
  backfill: Backfill,
): Promise<Pick<Backfill, 'pending' | 'counts'>> {
  const counts = { ...backfill.counts };
  const stillPending = async (scanId: string): Promise<string[]> => {
    const added = countsOf(await scans.read(scanId), backfill);
    if (!added) return [scanId];
    if (added.includes('block')) await backfills.noteBlocked(backfill, scanId, clock() + retention.resultMs);
    for (const name of added) counts[name]++;
    return [];
  };
  return { pending: (await pMap(backfill.pending, stillPending, SIDE_BY_SIDE)).flat(), counts };
}
