import { eraseScan as erase } from '../../erasure/erase-scan';
import type { Operation } from '../operation';

export const eraseScan: Operation = {
  method: 'DELETE',
  path: '/v1/scan/:id',
  scope: 'erase',
  async handle(c, services, account) {
    await erase(services, c.req.param('id') ?? '', account.id);
    return c.body(null, 204);
  },
};
