import type { CacheEntry, EntryKey } from '../results/cache-entry';
import { queueRescan, reportIfAbandoned } from '../results/queue-rescan';
import { scheduleRescan } from '../results/rescan-states';
import { reviseScans } from '../results/revise-verdicts';
import type { ScanServices } from '../services';
import type { Requeuer } from './requeuer';

/** Queues the rescan that a file needs under these definitions, and finishes a revision that was left halfway. */
export async function sweepEntry(
  services: ScanServices,
  identity: EntryKey,
  definitionsVersion: string | undefined,
  requeuer: Requeuer,
): Promise<void> {
  const { cache, queues, clock } = services;
  const now = clock();
  let before: CacheEntry | undefined;
  const entry = await cache.change(identity, (current) => {
    before = current;
    const isDue = (current?.retained?.rescan?.checkAt ?? now) <= now;
    return current && isDue ? scheduleRescan(current, definitionsVersion, now) : current;
  });
  if (!entry) return;
  reportIfAbandoned(before, entry, 'The file is no longer kept');
  const queuedUntil = before?.retained?.rescan?.checkAt;
  const rescan = entry.retained?.rescan;
  if (rescan) {
    const send = () => queueRescan(services, entry);
    if (queuedUntil === undefined || requeuer.refill) await send();
    else if (queuedUntil <= now)
      await requeuer.unlessWaiting(queues.rescanRoute(identity), rescan.checks, send);
  }
  await reviseScans(services, entry);
}
