import { logger, recordMetric } from '../aws/telemetry';
import { LIMITS } from '../contract/limits';
import type { ScanFailure } from '../contract/vocabulary';
import { decisionOf } from '../policy/decision';
import { outagesOf } from '../results/findings';
import { withEarlierReview } from '../review/states';
import type { ScanServices } from '../services';
import { SECOND_MS } from '../time';
import { judgeResult, type ScanRecord, type ScanResult } from './record';
import { failedResult, finish } from './states';

export interface FinishOptions {
  result: ScanResult;
  keepFileUntil?: number;
  /** Set if it waits for a review. */
  heldUntil?: number;
  history?: ScanRecord['history'];
  outputs?: ScanRecord['outputs'];
  /** Whether the bytes were stored, where the writer knows better than the record. */
  hasBytes?: boolean;
  /** Checked against the stored record at the moment of writing: for a worker, that it still holds the lease. */
  isOurs(current: ScanRecord): boolean;
}

function report(scan: ScanRecord, result: ScanResult): void {
  const { verdict, reason } = judgeResult(result);
  const seconds = (result.completedAt - scan.createdAt) / SECOND_MS;
  logger.info('Scan ended', {
    scanId: scan.id,
    accountId: scan.accountId,
    mode: scan.mode,
    verdict,
    reason,
    decision: decisionOf(scan)?.action,
    seconds,
  });
  recordMetric('ScansFinished');
  if (scan.mode === 'direct') recordMetric('ScanSeconds', seconds);
  if (result.cached) recordMetric('CacheHits');
  if (verdict !== 'clean') recordMetric(verdict === 'failed' ? 'ScansFailed' : 'Detections');
  if (result.failure === 'access_denied') recordMetric('ObjectsUnread');
  const isOurFault = result.failure === 'internal_error' || outagesOf(result.analyses).length > 0;
  if (isOurFault) recordMetric('EngineFailures');
}

export async function discardBytes({ files, scans }: ScanServices, scan: ScanRecord): Promise<ScanRecord> {
  await Promise.all([files.deleteFile(scan.id), scan.mode === 'presigned' && files.deleteUpload(scan.id)]);
  return scans.change(scan, (current) => ({ ...current, stored: false, discardAt: undefined }));
}

/** The only place that writes a final state. Returns the scan as stored, whoever ended it. */
export async function finishScan(
  services: ScanServices,
  known: ScanRecord,
  options: FinishOptions,
): Promise<ScanRecord> {
  const { keepFileUntil, heldUntil = 0, outputs, hasBytes, isOurs } = options;
  const { result, history } = withEarlierReview(known, options.result, options.history);
  const expiresAt = result.completedAt + services.retention.resultMs;
  const discardAt = Math.max(
    heldUntil,
    result.completedAt + Math.max(services.retention.fileMs, LIMITS.outputSeconds * SECOND_MS),
  );
  const scan = await services.scans.change(known, (current) => {
    if (current.result || !isOurs(current)) return current;
    const outputFiles = current.outputFiles && { ...current.outputFiles, discardAt };
    const stored = hasBytes ?? current.stored;
    return finish({ ...current, expiresAt, history, outputs, outputFiles, stored }, result, keepFileUntil);
  });
  if (scan.result?.completedAt !== result.completedAt) return scan;

  report(scan, result);
  await services.queues.wake(scan, services.clock());
  if (scan.discardAt !== undefined && keepFileUntil === undefined) {
    await discardBytes(services, scan).catch((error: unknown) =>
      logger.warn('Left to the sweeper', { scanId: scan.id, error }),
    );
  }
  return scan;
}

export function failScan(
  services: ScanServices,
  scan: ScanRecord,
  { failure, cause, isOurs }: { failure: ScanFailure; cause?: string } & Pick<FinishOptions, 'isOurs'>,
): Promise<ScanRecord> {
  return finishScan(services, scan, { result: failedResult(scan, failure, services.clock(), cause), isOurs });
}
