import { type Context, Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import type { SignInServices } from '../../accounts/sign-in-store';
import { KEY_SCOPES } from '../../contract/vocabulary';
import type { ScanRecord } from '../../scans/record';
import { allowOnly, respondNotFound } from '../error-responses';
import type { RouteServices } from '../route-services';
import { redirectStrayBrowsers } from '../stray-browsers';
import { v1Routes } from '../v1-routes';
import { accountRoutes } from './account-routes';
import { keyRoutes } from './key-routes';
import type { Page } from './page';
import {
  refuseForeignPages,
  respondToDashboardError,
  sessionRoutes,
  signedInAccount,
} from './session-routes';

/** Taken from a signed address, so the policy cannot disagree with the SDK about the bucket's host. */
async function uploadOrigin({ signUploadUrl, clock }: RouteServices): Promise<string> {
  return new URL(await signUploadUrl({ id: 'none', createdAt: clock() } as ScanRecord)).origin;
}

export function createDashboard(services: RouteServices & SignInServices, page: Page): Hono {
  const identify = (c: Context) => signedInAccount(services, c);
  return (
    new Hono({ strict: false })
      // HSTS would bind the whole of a custom domain, which is its owner's decision.
      .use(secureHeaders({ xFrameOptions: 'DENY', strictTransportSecurity: false }))
      .use((c, next) => {
        c.header('cache-control', 'no-store');
        return next();
      })
      .use(refuseForeignPages)
      .use(redirectStrayBrowsers)
      .get('/dashboard', async (c) =>
        c.html(page.html, 200, { 'content-security-policy': page.policy(await uploadOrigin(services)) }),
      )
      .all(allowOnly('GET'))
      .route('/dashboard', sessionRoutes(services))
      .route('/dashboard', accountRoutes(services, identify))
      .route('/dashboard', keyRoutes(services, identify))
      .route(
        '/dashboard',
        v1Routes(services, async (c) => ({ account: await identify(c), scopes: KEY_SCOPES })),
      )
      .notFound(respondNotFound)
      .onError(respondToDashboardError)
  );
}
