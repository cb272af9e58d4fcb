// A file with a match is not rescanned. So before a match is dismissed, the file has to meet the signatures that
// have come out since, or the override would allow what one of those matches.

import { setTimeout as sleep } from 'node:timers/promises';
import type { AuditServices } from '../audit/audit-log';
import { Refusal } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { isUsable } from '../definitions/manifest';
import type { DefinitionsStore } from '../definitions/store';
import { pollMs } from '../scans/read';
import type { EndedScan } from '../scans/record';
import type { ScanServices } from '../services';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../time';
import { type CacheEntry, newCacheEntry } from './cache-entry';
import { definitionsVersionOf } from './detection';
import { queueRescan } from './queue-rescan';
import { demandRescan } from './rescan-states';

export interface OverrideServices extends ScanServices, AuditServices {
  definitions: DefinitionsStore;
  maxDefinitionsAgeDays: number;
}

const LONGEST_WAIT_MS = LIMITS.objectScannerTimeoutSeconds * SECOND_MS + 5 * MINUTE_MS;

const refusal = (cause: string) =>
  Refusal.badRequest(
    `Nothing was dismissed. The file has to be scanned under today's definitions first, and ${cause}`,
  );

const SEND_AGAIN =
  'Send it again, and override that scan: an override holds for every recent scan of the same bytes.';

/** A guarded object is its own copy, however old. */
function copyOf({ id, object, result }: EndedScan, entry: CacheEntry | undefined, now: number) {
  const { retained } = entry ?? {};
  const judgedUnder = definitionsVersionOf(result.analyses.virus);
  if (!object) return retained && retained.until > now ? retained : undefined;
  const until = Math.max(retained?.until ?? 0, now + HOUR_MS);
  return { judgedUnder, rescansLeft: 1, ...retained, scanId: id, until };
}

/** Resolves once the file's cache entry has its matches under today's definitions. Otherwise it throws a Refusal. */
export async function rescanForOverride(
  services: OverrideServices,
  scan: EndedScan,
  hash: string,
  onWait: () => void,
): Promise<void> {
  const { cache, definitions, maxDefinitionsAgeDays, clock } = services;
  const manifest = await definitions.readManifest();
  if (!isUsable(manifest, maxDefinitionsAgeDays, clock()))
    throw refusal('there are none. Run "scangate definitions status".');
  const isCurrent = (virus: CacheEntry['virus']) => definitionsVersionOf(virus) >= manifest.version;
  if (isCurrent(scan.result.analyses.virus)) return;

  const identity = { accountId: scan.accountId, hash };
  const start = clock();
  let entry = await cache.change(identity, (current) => {
    const copy = isCurrent(current?.virus) ? undefined : copyOf(scan, current, start);
    return copy ? demandRescan(current ?? newCacheEntry(identity, scan.expiresAt), copy, start) : current;
  });
  if (isCurrent(entry?.virus)) return;
  if (!entry?.retained?.rescan) throw refusal(`it is no longer kept. ${SEND_AGAIN}`);

  onWait();
  await queueRescan(services, entry);
  while (entry?.retained?.rescan && !isCurrent(entry.virus)) {
    if (clock() > start + LONGEST_WAIT_MS) throw refusal('that scan is still waiting. Try again later.');
    await sleep(pollMs(clock() - start));
    entry = await cache.read(identity);
  }
  if (!isCurrent(entry?.virus)) throw refusal(`that scan could not read all of it. ${SEND_AGAIN}`);
}
