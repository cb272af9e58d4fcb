import { type Context, Hono } from 'hono';
import type { Caller } from '../accounts/keys';
import { missingRole, missingScope, Refusal } from '../contract/errors';
import { allowOnly } from './error-responses';
import type { Operation } from './operation';
import { createScan } from './operations/create-scan';
import { createScanAsync } from './operations/create-scan-async';
import { eraseScan } from './operations/erase-scan';
import { eraseSubject } from './operations/erase-subject';
import { getFile } from './operations/get-file';
import { getPreview } from './operations/get-preview';
import { getScan } from './operations/get-scan';
import { getUsage } from './operations/get-usage';
import { listAuditEvents } from './operations/list-audit-events';
import { listScans } from './operations/list-scans';
import { reviewScan, undoReview } from './operations/review-scan';
import type { RestBindings } from './rest-handler';
import type { RouteServices } from './route-services';

/** The first path that matches wins, so `/v1/scan/async` stands before `/v1/scan/:id`. */
const OPERATIONS = [
  createScan,
  createScanAsync,
  getScan,
  getFile,
  getPreview,
  reviewScan,
  undoReview,
  eraseScan,
  listScans,
  eraseSubject,
  listAuditEvents,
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
    for (const { method, scope, isForViewers, handle } of operations) {
      app.on(method, path, async (c) => {
        const caller = await identify(c);
        const { account, scopes, role, actor } = caller;
        if (scope && !scopes.includes(scope) && !(role && isForViewers))
          throw new Refusal(role ? missingRole(role) : missingScope(scope, account.id));
        return handle(c, { ...services, audit: services.audit.as(actor) }, account, caller);
      });
    }
    app.all(path, allowOnly(operations.map(({ method }) => method).join(', ')));
  }
  return app;
}
