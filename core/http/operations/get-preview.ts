import { LIMITS } from '../../contract/limits';
import { previewScan } from '../../review/preview';
import { findScan } from '../../scans/read';
import { SECOND_MS } from '../../time';
import type { Operation } from '../operation';

export const getPreview: Operation = {
  method: 'GET',
  path: '/v1/scan/:id/preview',
  scope: 'review',
  async handle(c, services, account) {
    const deadline = services.clock() + LIMITS.acceptSeconds * SECOND_MS;
    const scan = await findScan(services, c.req.param('id') ?? '', account.id);
    return c.json(await previewScan(services, scan, deadline));
  },
};
