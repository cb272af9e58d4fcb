import { readUsage } from '../../accounts/report-usage';
import type { Operation } from '../operation';

export const getUsage: Operation = {
  method: 'GET',
  path: '/v1/usage',
  // Programs try a key here before they use it, whatever it is for.
  scope: null,
  handle: async (c, services, account) => c.json(await readUsage(services, account)),
};
