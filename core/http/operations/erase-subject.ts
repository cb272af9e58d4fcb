import { logger } from '../../aws/telemetry';
import { eraseSubjectScans, requestSubjectErasure } from '../../erasure/erase-subject';
import { SECOND_MS } from '../../time';
import type { Operation } from '../operation';
import { parseErasureQuery } from '../parse-scan-query';

/** Most subjects have a few scans, which are then gone before the answer. */
const HEAD_START_MS = 3 * SECOND_MS;

export const eraseSubject: Operation = {
  method: 'DELETE',
  path: '/v1/scans',
  scope: 'erase',
  async handle(c, services, account) {
    const subject = parseErasureQuery(new URL(c.req.url).searchParams);
    const erasure = await requestSubjectErasure(services, account.id, subject);
    await eraseSubjectScans(services, erasure, services.clock() + HEAD_START_MS).catch((error: unknown) =>
      logger.warn('Left to the sweeper', { accountId: account.id, error }),
    );
    return c.json({ status: 'erasing' }, 202);
  },
};
