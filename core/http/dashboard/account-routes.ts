import { type Context, Hono } from 'hono';
import type { Account } from '../../accounts/account';
import { rotateWebhookSecret } from '../../accounts/manage-accounts';
import { readUsageReport } from '../../accounts/report-usage';
import type { SignedInAccount } from '../../contract/dashboard';
import { TEST_DEFINITIONS_WARNING } from '../../contract/headers';
import { resendWebhook } from '../../webhooks/resend';
import { allowOnly } from '../error-responses';
import type { RouteServices } from '../route-services';

/** What a signed-in person can do and an API key cannot. */
export function accountRoutes(services: RouteServices, identify: (c: Context) => Promise<Account>): Hono {
  return new Hono()
    .get('/account', async (c) => {
      const account = await identify(c);
      const manifest = await services.definitions.readManifest();
      return c.json({
        account_id: account.id,
        name: account.name,
        warning: manifest?.testOnly ? TEST_DEFINITIONS_WARNING : null,
        policies: [...services.policies.keys()],
      } satisfies SignedInAccount);
    })
    .all(allowOnly('GET'))
    .get('/usage', async (c) => c.json(await readUsageReport(services, await identify(c))))
    .all(allowOnly('GET'))
    .post('/scans/:id/resend', async (c) => {
      await resendWebhook(services, c.req.param('id'), (await identify(c)).id, c.req.query('webhook_id'));
      return c.json({});
    })
    .all(allowOnly('POST'))
    .post('/webhook-secret', async (c) =>
      c.json({ secret: await rotateWebhookSecret(services, (await identify(c)).id) }),
    )
    .all(allowOnly('POST'));
}
