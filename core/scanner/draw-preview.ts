import { TooHeavy } from '../../inspect';
import { logger } from '../aws/telemetry';
import type { PreviewPart } from '../contract/review';
import { unlessUnreadable } from '../guard/bucket';
import { versionOf } from '../guard/states';
import { keptOriginal } from '../outputs/download';
import { decisionOf } from '../policy/decision';
import { requestedConditions } from '../report/on-request';
import type { PreviewState } from '../review/record';
import type { ScanRecord, ScanResult } from '../scans/record';
import { SECOND_MS } from '../time';
import { outputKey, PREVIEW_FILE } from '../wiring/bucket-layout';
import { paidAnswers } from './inspect-file';
import { withLocalCopy } from './local-copy';
import type { ScannerServices } from './services';

const MAX_ATTEMPTS = 3;

async function draw(
  services: ScannerServices,
  scan: ScanRecord,
  result: ScanResult,
): Promise<PreviewPart[] | undefined> {
  const scanId = scan.object ? undefined : await keptOriginal(services, scan);
  const source = scanId ? { scanId } : versionOf(scan);
  if (!source) return undefined;
  const reasons = decisionOf(scan)?.reasons ?? [];
  // What lies in a part is shown in its container's pages too.
  const isFlagged = (path: string[]) =>
    result.analyses.nsfw.findings.some((finding) =>
      path.every((name, level) => name === (finding.path?.[level] ?? name)),
    );
  const wanted = {
    paths: reasons.length > 0 ? reasons.map(({ path }) => path) : [[]],
    requested: requestedConditions({ policy: scan.policy }),
    isToxic: result.analyses.text.findings.some(({ kind }) => kind === 'toxic'),
    mayPay: scan.scanTypes.includes('nsfw'),
    paid: paidAnswers(services, { accountId: scan.accountId, hash: result.fileHash ?? '' }),
  };
  const parts = await withLocalCopy(services, source, async (copy) =>
    copy?.hash === result.fileHash ? services.inspector.preview(copy, wanted) : undefined,
  ).catch(unlessUnreadable);
  return parts?.map((part) => ({ ...part, is_flagged: isFlagged(part.path) }));
}

/** Makes the scan's preview, if that is pending. */
export async function drawPreview(services: ScannerServices, scanId: string): Promise<void> {
  const { scans, files, queues, clock } = services;
  const known = await scans.read(scanId);
  const { result, preview } = known ?? {};
  if (!known || !result || preview?.status !== 'pending') return;
  const change = (from: ScanRecord, changed: Partial<PreviewState>) =>
    scans.change(from, (current) =>
      current.preview?.status === 'pending' && current.preview.discardAt === preview.discardAt
        ? { ...current, preview: { ...current.preview, ...changed } }
        : current,
    );
  // It must not be written after the sweeper has been there.
  const isTooLate = clock() + 2 * services.scanSeconds * SECOND_MS > preview.discardAt;
  if (isTooLate || preview.attempts >= MAX_ATTEMPTS) return void (await change(known, { status: 'failed' }));
  const scan = await change(known, { attempts: preview.attempts + 1 });
  if (scan.preview?.status !== 'pending') return;
  try {
    const parts = await draw(services, scan, result);
    if (parts) await files.putText(outputKey(scanId, PREVIEW_FILE), JSON.stringify(parts));
    await change(scan, { status: parts ? 'done' : 'gone' });
  } catch (error) {
    if (error instanceof TooHeavy) return queues.preview({ ...scan, isHeavy: true });
    logger.error('A preview failed', { error });
    await change(scan, { status: 'failed' });
  }
}
