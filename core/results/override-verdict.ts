import type { AuditServices } from '../audit/audit-log';
import type { AuditAction } from '../contract/audit';
import { splitCondition } from '../contract/conditions';
import { Refusal } from '../contract/errors';
import type { Verdict } from '../contract/vocabulary';
import { eraseFile } from '../erasure/erase-file';
import { findScan } from '../scans/read';
import { type EndedScan, isErased, judgeResult, shownAnalyses } from '../scans/record';
import type { ScanServices } from '../services';
import { HOUR_MS } from '../time';
import { type CacheEntry, newCacheEntry } from './cache-entry';
import { dismissedNames } from './history';
import { addOverride, removeOverrides } from './overrides';
import { type OverrideServices, rescanForOverride } from './rescan-for-override';
import { reviseScans } from './revise-verdicts';
import { dismissalFor } from './verdict';

const MAX_REASON_CHARACTERS = 1000;

async function findEndedScan(services: ScanServices, scanId: string): Promise<EndedScan> {
  const scan = await findScan(services, scanId);
  if (!scan.result) throw Refusal.badRequest('This scan has not ended yet');
  return { ...scan, result: scan.result };
}

function checkReason(reason: string): void {
  if (reason.trim() === '' || reason.length > MAX_REASON_CHARACTERS)
    throw Refusal.badRequest(`The reason must have 1 to ${MAX_REASON_CHARACTERS} characters`);
}

/** Changes the cache entry of the scan's bytes, and then every scan that follows it. Returns this one. */
async function changeOverrides(
  services: ScanServices & AuditServices,
  action: AuditAction,
  { id: scanId, accountId, expiresAt, discardAt, result }: EndedScan,
  change: (entry: CacheEntry, at: number) => CacheEntry,
): Promise<EndedScan> {
  const { cache, scans, retention, audit, clock } = services;
  const at = clock();
  const identity = { accountId, hash: result.fileHash ?? '' };
  // The named scan is revised even if its file is long gone.
  const until = Math.max(at + HOUR_MS, result.completedAt + retention.fileMs, discardAt ?? 0);
  await cache.link(identity, scanId, { until, expiresAt });
  const entry = await audit.record(accountId, action, scanId, () =>
    cache.change(identity, (current) => {
      const expiresAt = Math.max(current?.expiresAt ?? 0, at + retention.resultMs);
      return { ...change(current ?? newCacheEntry(identity, at), at), expiresAt };
    }),
  );
  // An erasure that came between has already looked for the link and the reason.
  const latest = await scans.read(scanId);
  if (latest && isErased(latest)) await eraseFile(services, identity, scanId);
  else await reviseScans(services, entry);
  return findEndedScan(services, scanId);
}

/**
 * Settles a false positive, by dismissing the findings that stand between a scan and this verdict. The scan can
 * end up with another, if today's definitions have a match that it did not show. `onRescan` hears of that wait.
 */
export async function overrideVerdict(
  services: OverrideServices,
  { scanId, verdict, reason }: { scanId: string; verdict: Verdict; reason: string },
  onRescan: () => void = () => {},
): Promise<{ scan: EndedScan; previousVerdict: Verdict; dismissed: string[] }> {
  checkReason(reason);
  const known = await findEndedScan(services, scanId);
  const previousVerdict = judgeResult(known.result).verdict;
  if (previousVerdict === verdict)
    throw Refusal.badRequest(
      `This scan is ${verdict} already. To change its decision, use "scangate review".`,
    );
  const dismissed = dismissalFor(shownAnalyses(known.result), verdict);
  if (!dismissed || !known.result.fileHash) {
    throw Refusal.badRequest(
      `An override only dismisses findings, and no dismissal turns this ${previousVerdict} scan into ${verdict}. What could not be checked never becomes clean.`,
    );
  }
  if (dismissed.some((condition) => splitCondition(condition)[0] === 'malware'))
    await rescanForOverride(services, known, known.result.fileHash, onRescan);
  const scan = await changeOverrides(services, 'overridden', known, (entry, at) =>
    addOverride(entry, { at, scanId, verdict, reason }, dismissed),
  );
  return { scan, previousVerdict, dismissed };
}

/** Undoes every override of the scan's bytes, for all their scans and for later uploads. */
export async function restoreVerdict(
  services: ScanServices & AuditServices,
  { scanId, reason }: { scanId: string; reason: string },
): Promise<{ verdict: Verdict; previousVerdict: Verdict; restored: string[] }> {
  checkReason(reason);
  const known = await findEndedScan(services, scanId);
  const restored = dismissedNames(known.result);
  if (restored.length === 0) throw Refusal.badRequest('This scan has no override to undo');
  const scan = await changeOverrides(services, 'override_removed', known, (entry, at) =>
    removeOverrides(entry, { at, scanId, reason }),
  );
  return {
    verdict: judgeResult(scan.result).verdict,
    previousVerdict: judgeResult(known.result).verdict,
    restored,
  };
}
