// Each step is safe to repeat, because a crash repeats whatever came after the last stored cursor.
import pMap from 'p-map';
import { decisionOf } from '../../policy/decision';
import { isAccepted, isErased, type ScanRecord } from '../../scans/record';
import { guardOf } from '../../wiring/guards';
import { acceptObject, lookUpObject, matchesScan, readOurTags, restoreTags } from '../accept';
import type { ListedVersion } from '../object';
import type { GuardServices } from '../services';
import { isContested, isInconclusive, isUntagged } from '../states';
import type { Backfill, BackfillCounts } from './record';
import { retrievalDollars } from './retrieval';
import type { BackfillStore } from './store';

export interface BackfillServices extends GuardServices {
  backfills: BackfillStore;
  /** How many scans one backfill has under way at most. */
  maxPending: number;
}

const SIDE_BY_SIDE = { concurrency: 32 };

const isEarlier = (scan: ScanRecord, { startedAt = 0 }: Backfill): boolean => scan.createdAt < startedAt;

/** The scan that speaks for this version, or why it has none. One that has a result only has its tags checked. */
async function includeVersion(services: BackfillServices, backfill: Backfill, version: ListedVersion) {
  const guard = guardOf(services.guards, version);
  if (!guard) return 'unguarded';
  const known = await lookUpObject(services, guard, version);
  const { scan } = known;
  const isRepeated =
    scan?.result && isEarlier(scan, backfill) && (backfill.all || isInconclusive(scan.result));
  if (!scan || isRepeated) {
    if (backfill.avoidsRetrieval && retrievalDollars(version) > 0) return 'unread';
    return acceptObject(services, known, { isBackfill: true });
  }

  // A backfill that was killed may have stored this scan and not queued it.
  if (!scan.result && scan.object?.isBackfill) await services.queues.wake(scan, services.clock());
  if (scan.result && !scan.object?.isTagPending) {
    const present = await readOurTags(services, known);
    if (present && !matchesScan(present, scan, guard)) await restoreTags(services, scan);
  }
  return scan;
}

export async function includeVersions(
  services: BackfillServices,
  backfill: Backfill,
  versions: ListedVersion[],
): Promise<{ scanIds: string[]; unread: Backfill['unread'] }> {
  const scanIds: string[] = [];
  const unread = { ...backfill.unread };
  const include = async (version: ListedVersion) => {
    const outcome = await includeVersion(services, backfill, version);
    if (outcome === 'unread') {
      unread.versions++;
      unread.retrievalDollars += retrievalDollars(version);
    } else if (outcome !== 'unguarded') scanIds.push(outcome.id);
  };
  await pMap(versions, include, SIDE_BY_SIDE);
  return { scanIds, unread };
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
