import { Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import type { IdentityProvider } from '../../accounts/identity-provider';
import type { ScanRecord } from '../../scans/record';
import { allowOnly, respondNotFound } from '../error-responses';
import { withRequestId } from '../request-id';
import type { RouteServices } from '../route-services';
import { redirectStrayBrowsers } from '../stray-browsers';
import { v1Routes } from '../v1-routes';
import { accountRoutes } from './account-routes';
import { admitting, type DashboardServices } from './admit';
import { keyRoutes } from './key-routes';
import { memberRoutes } from './member-routes';
import type { Page } from './page';
import { providerRoutes } from './provider-routes';
import { refuseForeignPages, respondToDashboardError, sessionRoutes, signedInCaller } from './session-routes';

/** Taken from a signed address, so the policy cannot disagree with the SDK about the bucket's host. */
async function uploadOrigin({ signUploadUrl, clock }: RouteServices): Promise<string> {
  return new URL(await signUploadUrl({ id: 'none', createdAt: clock() } as ScanRecord)).origin;
}

export function createDashboard(services: DashboardServices, page: Page, provider?: IdentityProvider): Hono {
  const admit = admitting(services);
  return (
    new Hono({ strict: false })
      .use(withRequestId)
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
      .route('/dashboard', provider ? providerRoutes(services, provider) : new Hono())
      .route('/dashboard', accountRoutes(admit, provider !== undefined))
      .route('/dashboard', keyRoutes(admit))
      .route('/dashboard', memberRoutes(admit))
      .route(
        '/dashboard',
        v1Routes(services, (c) => signedInCaller(services, c)),
      )
      .notFound(respondNotFound)
      .onError((error, c) => respondToDashboardError(error, c, provider !== undefined))
  );
}
