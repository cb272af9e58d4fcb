// Release 0.1.0 writes no index entries and no lasting links. Its scans get them here, and stay in its format.
import pMap from 'p-map';
import { logger } from '../aws/telemetry';
import { isErased } from '../scans/record';
import type { ScanServices } from '../services';
import { HOUR_MS, MINUTE_MS } from '../time';
import type { IndexingProgress } from './migration-store';

/** Old functions go on writing until a deploy has ended, so the pass is repeated at doubling intervals this long. */
const WATCH_MS = HOUR_MS;

/** After a longer break between sweeps, the release may have been running again. */
const BREAK_MS = 3 * MINUTE_MS;

async function indexScan({ scans, cache, retention }: ScanServices, scanId: string): Promise<void> {
  let linked: { accountId: string; hash: string } | undefined;
  const scan = await scans.addToIndex(scanId, async ({ accountId, result, expiresAt }) => {
    if (!result?.fileHash) return;
    linked = { accountId, hash: result.fileHash };
    await cache.link(linked, scanId, { until: result.completedAt + retention.fileMs, expiresAt });
  });
  // Its erasure may have come and gone before the link was written.
  if (linked && scan && isErased(scan) && !scan.discardAt) await cache.unlink(linked, [scanId]);
}

function noteSweep(current: IndexingProgress | undefined, now: number, restarted: boolean): IndexingProgress {
  if (current && !restarted && now - current.seenAt <= BREAK_MS) return { ...current, seenAt: now };
  return { seenAt: now, since: now, passAt: now, hasPassed: current?.hasPassed ?? false };
}

function notePass(current: IndexingProgress, now: number): IndexingProgress {
  const watchedMs = now - current.since;
  const passAt = watchedMs < WATCH_MS ? now + watchedMs : undefined;
  return { ...current, position: undefined, passAt, hasPassed: true };
}

export async function indexOldScans(
  services: ScanServices,
  { restarted, deadline }: { restarted: boolean; deadline: number },
): Promise<void> {
  const { oldScans, clock } = services;
  const progress = await oldScans.changeProgress((current) => noteSweep(current, clock(), restarted));
  if (progress.passAt === undefined || progress.passAt > clock()) return;

  let { position } = progress;
  let indexed = 0;
  do {
    const page = await oldScans.find(position);
    await pMap(page.scanIds, (scanId) => indexScan(services, scanId), { concurrency: 16 });
    indexed += page.scanIds.length;
    position = page.position;
  } while (position && clock() < deadline);
  if (indexed > 0) logger.info('Old scans indexed', { count: indexed, isDone: !position });
  await oldScans.changeProgress((current = progress) => {
    if (current.since !== progress.since) return current;
    return position ? { ...current, position } : notePass(current, clock());
  });
}
