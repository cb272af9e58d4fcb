import { type Context, Hono } from 'hono';
import type { Caller } from '../accounts/keys';
import { missingScope, Refusal } from '../contract/errors';
import { allowOnly } from './error-responses';
import type { Operation } from './operation';
import { createScan } from './operations/create-scan';
import { createScanAsync } from './operations/create-scan-async';
import { eraseScan } from './operations/erase-scan';
import { eraseSubject } from './operations/erase-subject';
import { getFile } from './operations/get-file';
import { getScan } from './operations/get-scan';
import { getUsage } from './operations/get-usage';
import { listScans } from './operations/list-scans';
import type { RestBindings } from './rest-handler';
import type { RouteServices } from './route-services';

/** The first path that matches wins, so `/v1/scan/async` stands before `/v1/scan/:id`. */
const OPERATIONS = [
  createScan,
  createScanAsync,
  getScan,
  getFile,
  eraseScan,
  listScans,
  eraseSubject,
  getUsage,
];

/** `identify` says whose request it is, or refuses it. `more` are the operations that the dashboard does not need. */
export function v1Routes(
  services: RouteServices,
  identify: (c: Context) => Promise<Caller>,
  more: Operation[] = [],
) {
  const all = [...OPERATIONS, ...more];
  const app = new Hono<{ Bindings: RestBindings }>();
  for (const path of new Set(all.map((operation) => operation.path))) {
    const operations = all.filter((operation) => operation.path === path);
    for (const { method, scope, handle } of operations) {
      app.on(method, path, async (c) => {
        const { account, scopes } = await identify(c);
        if (scope && !scopes.includes(scope)) throw new Refusal(missingScope(scope, account.id));
        return handle(c, services, account);
      });
    }
    app.all(path, allowOnly(operations.map(({ method }) => method).join(', ')));
  }
  return app;
}
