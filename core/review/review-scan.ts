import type { AuditServices } from '../audit/audit-log';
import { logger } from '../aws/telemetry';
import type { AuditAction } from '../contract/audit';
import { ERRORS, Refusal } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { reviewRequestSchema } from '../contract/review';
import { decisionOf } from '../policy/decision';
import { findScan } from '../scans/read';
import { isVisible, type ScanRecord } from '../scans/record';
import type { ScanServices } from '../services';
import { addReview, removeReview } from './states';

type Services = ScanServices & AuditServices;

/** Without an `accountId`, this is the operator's. */
interface Target {
  scanId: string;
  accountId?: string;
}

const EXPECTED: Record<string, string> = {
  action: 'action must be "allow" or "block"',
  note: `note must be a text of at most ${LIMITS.noteCharacters} characters`,
  reviewer: `reviewer must be a text of at most ${LIMITS.subjectCharacters} characters`,
};

async function changeReview(
  services: Services,
  { scanId, accountId }: Target,
  action: AuditAction,
  change: (scan: ScanRecord) => ScanRecord,
): Promise<ScanRecord> {
  const { scans, queues, audit, clock } = services;
  const known = await findScan(services, scanId, accountId);
  // Most refusals show here, and then cost no write.
  change(known);
  const scan = await audit.record(known.accountId, action, scanId, async () => {
    const changed = await scans.change(known, change);
    if (!isVisible(changed, clock())) throw new Refusal(ERRORS.scanNotFound);
    return changed;
  });
  logger.info('Review changed', { scanId, action, decision: decisionOf(scan)?.action });
  await queues.wake(scan, clock());
  return scan;
}

export function reviewScan(
  services: Services,
  target: Target,
  request: unknown,
  name: string,
): Promise<ScanRecord> {
  const { data, error } = reviewRequestSchema.safeParse(request);
  if (!data)
    throw Refusal.badRequest(EXPECTED[String(error.issues[0]?.path[0] ?? 'action')] ?? '', 'invalid_review');
  const [note, reviewer] = [data.note?.trim() || undefined, data.reviewer?.trim()];
  const review = {
    action: data.action,
    by: reviewer ? `${name} (${reviewer})` : name,
    note,
    at: services.clock(),
  };
  return changeReview(services, target, `review_${data.action}ed`, (scan) => addReview(scan, review));
}

export function undoReview(services: Services, target: Target): Promise<ScanRecord> {
  const now = services.clock();
  return changeReview(services, target, 'review_removed', (scan) => removeReview(scan, now));
}
