import pMap from 'p-map';
import type { AuditServices } from '../audit/audit-log';
import { logger } from '../aws/telemetry';
import { idRange, timeOfId } from '../scans/ids';
import { isAccepted, isErased } from '../scans/record';
import { ACCEPTING_MS } from '../scans/states';
import { subjectTerm } from '../search/term-index';
import type { ScanServices } from '../services';
import { eraseRecord } from './erase-scan';
import type { SubjectErasure } from './store';

/** Stores the request. From then on it is pending, and covers every scan that has been submitted so far. */
export async function requestSubjectErasure(
  { scans, erasures, audit, clock }: ScanServices & AuditServices,
  accountId: string,
  subject: string,
): Promise<SubjectErasure> {
  const term = subjectTerm(subject);
  // An operator's clock may be behind the service's.
  const { value: newest } = await scans.index.entries(accountId, term, idRange({}), 1).next();
  const upTo = Math.max(clock(), newest ? timeOfId(newest.scanId) : 0);
  return audit.record(accountId, 'subject_erased', accountId, () =>
    erasures.request({ accountId, term, upTo }),
  );
}

/** Erases the subject's scans until the deadline. Returns how many, and how many it has left to the sweeper. */
export async function eraseSubjectScans(
  services: ScanServices,
  erasure: SubjectErasure,
  deadline: number,
): Promise<{ erased: number; left: number }> {
  const { scans, erasures, clock } = services;
  const { accountId, term, upTo } = erasure;
  // A submission that began before the request may be accepted this much later.
  const isSettled = clock() > upTo + ACCEPTING_MS;
  const counts = { erased: 0, left: 0 };

  async function* inTime() {
    for await (const entry of scans.index.entries(accountId, term, idRange({ until: upTo + 1 }), 500)) {
      if (clock() > deadline) return void counts.left++;
      yield entry.scanId;
    }
  }

  async function visit(scanId: string): Promise<void> {
    const scan = await scans.read(scanId);
    if (scan?.status === 'accepting') counts.left++;
    else if (!scan || !isAccepted(scan) || isErased(scan))
      await scans.index.remove(accountId, term, { scanId });
    else {
      await eraseRecord(services, scan);
      counts.erased++;
    }
  }

  const leave = (scanId: string, error: unknown) => {
    logger.error('Not erased yet', { scanId, error });
    counts.left++;
  };
  await pMap(inTime(), (scanId) => visit(scanId).catch((error) => leave(scanId, error)), { concurrency: 16 });
  if (isSettled && counts.left === 0) await erasures.finish(erasure);
  return counts;
}
