// A scan of format 1 lacks what other items hold or need: index entries, a lasting link, and its override's reason.

import pMap from 'p-map';
import * as z from 'zod';
import { logger } from '../aws/telemetry';
import { shortFilename } from '../scans/filename';
import { isErased, type ScanRecord } from '../scans/record';
import type { ScanServices } from '../services';
import { MINUTE_MS } from '../time';
import { derivedHistory } from './history';

/** The last functions of the old release may have stored more while the deploy was under way. */
const NEXT_PASS_MS = 15 * MINUTE_MS;

/** The first dashboard put the file's name there. */
const nameInMetadata = ({ metadataJson }: ScanRecord): string | null =>
  shortFilename(z.string().safeParse(JSON.parse(metadataJson).filename).data);

async function migrateScan({ scans, cache, retention }: ScanServices, scanId: string): Promise<void> {
  const scan = await scans.read(scanId);
  if (!scan || isErased(scan)) return;
  const { accountId, result, expiresAt } = scan;
  const key = result?.fileHash ? { accountId, hash: result.fileHash } : undefined;
  await scans.index.add(undefined, scan);
  if (key && result)
    await cache.link(key, scanId, { until: result.completedAt + retention.fileMs, expiresAt });
  const entry = key && (await cache.read(key));

  const migrated = await scans.change(scan, (current) => {
    const { result, history } = current;
    const isDerived = result && JSON.stringify(history) === JSON.stringify(derivedHistory(result));
    return {
      ...current,
      filename: current.filename ?? nameInMetadata(current),
      history: isDerived ? derivedHistory(result, entry) : history,
    };
  });
  // Its erasure may have come and gone before the link was written.
  if (key && isErased(migrated) && !migrated.discardAt) await cache.unlink(key, [scanId]);
}

/** Takes the migration further until the deadline. It ends for good with the first pass that finds nothing. */
export async function migrateScans(services: ScanServices, deadline: number): Promise<void> {
  const { migration, clock } = services;
  const progress = await migration.read();
  if (progress.passAt === undefined || progress.passAt > clock()) return;
  let { position, hasMigrated } = progress;
  do {
    const page = await migration.find(position);
    await pMap(page.scanIds, (scanId) => migrateScan(services, scanId), { concurrency: 16 });
    if (page.scanIds.length > 0) logger.info('Scans migrated', { count: page.scanIds.length });
    hasMigrated ||= page.scanIds.length > 0;
    position = page.position;
  } while (position && clock() < deadline);
  await migration.write(
    position
      ? { ...progress, position, hasMigrated }
      : { isIndexed: true, passAt: hasMigrated ? clock() + NEXT_PASS_MS : undefined },
  );
}
