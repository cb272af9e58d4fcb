import type * as z from 'zod';
import { logger, recordMetric } from '../aws/telemetry';
import { GUARD_ACCOUNT_ID } from '../contract/guard';
import type { Manifest } from '../definitions/manifest';
import { unlessUnreadable } from '../guard/bucket';
import type { ObjectVersion } from '../guard/object';
import { versionOf } from '../guard/states';
import { isOutage } from '../report/gaps';
import type { CacheEntry } from '../results/cache-entry';
import { rememberVirus } from '../results/cache-entry';
import { reportIfAbandoned } from '../results/queue-rescan';
import { abandonRescan, chargeRescan, recordRescan } from '../results/rescan-states';
import type { FileSource } from '../scans/file-store';
import type { rescanMessageSchema } from '../wiring/messages';
import { runEngines } from './inspect-file';
import { type LocalCopy, withLocalCopy } from './local-copy';
import { withScanInLogs } from './log-context';
import { type ScannerServices, usableDefinitions } from './services';

type RescanMessage = z.infer<typeof rescanMessageSchema>;

interface Outcome {
  apply(entry: CacheEntry): CacheEntry;
  /** For the log, if that gives the rescan up. */
  cause: string;
}

const OUT_OF_TIME = "The file's rescans have used up their time";

async function* copiesOf(
  { scans }: ScannerServices,
  { accountId, spareScanIds }: RescanMessage,
  scanId: string,
): AsyncGenerator<FileSource | ObjectVersion> {
  if (accountId !== GUARD_ACCOUNT_ID) return yield { scanId };
  for (const id of [scanId, ...spareScanIds]) {
    const scan = await scans.read(id);
    const version = scan && versionOf(scan);
    if (version) yield version;
  }
}

async function scanCopy(
  services: ScannerServices,
  message: RescanMessage,
  scanId: string,
  manifest: Manifest,
): Promise<Outcome> {
  const { clock } = services;
  async function scan(copy: LocalCopy | undefined): Promise<Outcome | undefined> {
    if (copy?.hash !== message.hash) return undefined;
    const wanted = { virus: services.definitions.setOf(manifest) };
    const { virus } = await withScanInLogs(scanId, () => runEngines(services, copy, wanted));
    if (!virus) throw new Error('The malware scan was left out');
    const staysPending = virus.gaps.some(isOutage);
    recordMetric(staysPending ? 'EngineFailures' : 'Rescans');
    return {
      apply: (entry) =>
        staysPending
          ? rememberVirus(entry, virus, clock())
          : recordRescan(entry, virus, manifest.version, clock()),
      cause: 'The file could not be read this time',
    };
  }
  for await (const source of copiesOf(services, message, scanId)) {
    const outcome = await withLocalCopy(services, source, scan).catch(unlessUnreadable);
    if (outcome) return outcome;
  }
  return {
    apply: (entry) => (entry.retained?.scanId === scanId ? abandonRescan(entry, clock()) : entry),
    cause: 'The kept file is gone, has changed or may not be read',
  };
}

async function rescan(services: ScannerServices, message: RescanMessage): Promise<CacheEntry | undefined> {
  const { cache, clock, rescanLimits: limits } = services;
  const [manifest, entry] = await Promise.all([usableDefinitions(services), cache.read(message)]);
  if (!manifest || !entry?.retained?.rescan) return undefined;
  const charged = await cache.changeFrom(message, entry, (current) =>
    current?.retained?.rescan ? chargeRescan(current, limits.longestMs, limits, clock()) : current,
  );
  reportIfAbandoned(entry, charged, OUT_OF_TIME);
  if (!charged?.retained?.rescan) return charged;

  const { scanId } = charged.retained;
  const start = clock();
  const outcome = await scanCopy(services, message, scanId, manifest).catch((error: unknown): Outcome => {
    logger.error('A rescan failed', { scanId, error });
    return { apply: (entry) => entry, cause: OUT_OF_TIME };
  });
  const unusedMs = limits.longestMs - (clock() - start);
  const settled = await cache.changeFrom(
    message,
    charged,
    (current) => current && outcome.apply(chargeRescan(current, -unusedMs, limits, clock())),
  );
  reportIfAbandoned(charged, settled, outcome.cause);
  return settled;
}

/** Repeats the malware scan of a retained file, if that is pending. */
export async function rescanFile(services: ScannerServices, message: RescanMessage): Promise<void> {
  const entry = await rescan(services, message);
  if (entry?.revisionDueAt !== undefined) await services.sweeper?.sweepEntry(entry);
}
