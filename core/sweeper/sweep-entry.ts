import type { CacheEntry, FileIdentity } from '../results/cache-entry';
import { queueRescan, reportIfAbandoned } from '../results/queue-rescan';
import { oweRescan } from '../results/rescan-states';
import { spreadRevision } from '../results/revise-verdicts';
import type { ScanServices } from '../services';
import type { Reminders } from './requeuer';

/** Queues the rescan that a file is owed under these definitions, and finishes a revision that was left halfway. */
export async function sweepFile(
  services: ScanServices,
  identity: FileIdentity,
  definitionsVersion: string | undefined,
  reminders: Reminders,
): Promise<void> {
  const { cache, queues, clock } = services;
  const now = clock();
  let before: CacheEntry | undefined;
  const file = await cache.change(identity, (current) => {
    before = current;
    const isDue = (current?.retained?.rescan?.checkAt ?? now) <= now;
    return current && isDue ? oweRescan(current, definitionsVersion, now) : current;
  });
  if (!file) return;
  reportIfAbandoned(before, file, 'The file is no longer kept');
  const queuedUntil = before?.retained?.rescan?.checkAt;
  const rescan = file.retained?.rescan;
  if (rescan) {
    const send = () => queueRescan(services, file);
    if (queuedUntil === undefined || reminders.refill) await send();
    else if (queuedUntil <= now)
      await reminders.unlessWaiting(queues.rescanLine(identity), rescan.checks, send);
  }
  await spreadRevision(services, file);
}
