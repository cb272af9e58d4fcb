import { ERRORS, Refusal } from '../../contract/errors';
import { reviewScan as review, undoReview as undo } from '../../review/review-scan';
import { scanJson } from '../../scans/json';
import type { Operation } from '../operation';
import { wantsDetails } from '../parse-submission';
import { respondWithScan } from '../scan-response';

export const reviewScan: Operation = {
  method: 'POST',
  path: '/v1/scan/:id/review',
  scope: 'review',
  async handle(c, services, account, { name }) {
    const request: unknown = await c.req.json().catch(() => {
      throw new Refusal(ERRORS.invalidJson);
    });
    const scan = await review(
      services,
      { scanId: c.req.param('id') ?? '', accountId: account.id },
      request,
      name,
    );
    return respondWithScan(c, scan, scanJson(scan, wantsDetails(c.req.raw)));
  },
};

export const undoReview: Operation = {
  method: 'DELETE',
  path: '/v1/scan/:id/review',
  scope: 'review',
  async handle(c, services, account) {
    const scan = await undo(services, { scanId: c.req.param('id') ?? '', accountId: account.id });
    return respondWithScan(c, scan, scanJson(scan, wantsDetails(c.req.raw)));
  },
};
