import { scanJson } from '../../scans/json';
import { pollScan } from '../../scans/read';
import type { Operation } from '../operation';
import { wantsDetails } from '../parse-submission';
import { respondWithScan } from '../scan-response';

export const getScan: Operation = {
  method: 'GET',
  path: '/v1/scan/:id',
  scope: 'scan',
  isForViewers: true,
  async handle(c, services, account) {
    const scan = await pollScan(services, c.req.param('id') ?? '', account.id);
    return respondWithScan(c, scan, scanJson(scan, wantsDetails(c.req.raw)));
  },
};
