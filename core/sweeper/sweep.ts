import pMap from 'p-map';
import { logger } from '../aws/telemetry';
import type { DefinitionsStore } from '../definitions/store';
import { eraseSubjectScans } from '../erasure/erase-subject';
import type { AccountServices, ScanServices } from '../services';
import { MINUTE_MS, SECOND_MS } from '../time';
import { migrateScans } from '../upgrade/migrate-scans';
import { Requeuer } from './requeuer';
import { sweepEntry } from './sweep-entry';
import { sweepScan } from './sweep-scan';

export interface SweeperServices extends ScanServices, AccountServices {
  definitions: DefinitionsStore;
}

/** What is left waits for the next run, a minute after this one began. */
const BUDGET_MS = 50 * SECOND_MS;

/** Past the longest interval between checks and the longest queue delay. */
const REFILL_HORIZON_MS = 20 * MINUTE_MS;

export async function sweep(services: SweeperServices, { refill }: { refill: boolean }): Promise<void> {
  const { scans, cache, erasures, definitions, clock } = services;
  const start = clock();
  const deadline = start + BUDGET_MS;
  const horizon = start + 1 + (refill ? REFILL_HORIZON_MS : 0);
  const requeuer = new Requeuer(services.queues, refill);

  async function* inTime<T>(items: AsyncIterable<T>): AsyncGenerator<T> {
    for await (const item of items) {
      if (clock() > deadline) return;
      yield item;
    }
  }

  // One record's failure must not keep the others waiting.
  const visitAll = <T>(streams: AsyncIterable<T>[], visit: (item: T) => Promise<unknown>) =>
    streams.map((items) =>
      pMap(
        inTime(items),
        (item) => visit(item).catch((error: unknown) => logger.error('Not swept', { item, error })),
        {
          concurrency: 4,
        },
      ),
    );

  async function sweepEntries(): Promise<void> {
    const manifest = await definitions.readManifest();
    const streams = [...cache.dueBefore(horizon), ...(manifest ? cache.judgedBefore(manifest.version) : [])];
    await Promise.all(visitAll(streams, (file) => sweepEntry(services, file, manifest?.version, requeuer)));
  }

  const outcomes = await Promise.allSettled([
    ...visitAll(scans.dueBefore(horizon), (scanId) => sweepScan(services, scanId, requeuer)),
    ...visitAll(erasures.pending(), (erasure) => eraseSubjectScans(services, erasure, deadline)),
    sweepEntries(),
    migrateScans(services, deadline),
  ]);
  await requeuer.flush();
  const failure = outcomes.find((outcome) => outcome.status === 'rejected');
  if (failure) throw failure.reason;
}
