import { Hono } from 'hono';
import { rotateWebhookSecret } from '../../accounts/manage-accounts';
import { readUsageReport } from '../../accounts/report-usage';
import { accountsOf } from '../../accounts/sign-in';
import type { HeldScans, SignedInAccount } from '../../contract/dashboard';
import { TEST_DEFINITIONS_WARNING } from '../../contract/headers';
import { listScans } from '../../search/list-scans';
import { resendWebhook } from '../../webhooks/resend';
import { allowOnly } from '../error-responses';
import type { Admit } from './admit';

/** Every open tab reads these records again and again. */
const HELD_SCANS = 100;

/** What a signed-in person can do and an API key cannot. */
export function accountRoutes(admit: Admit, hasProvider: boolean): Hono {
  return new Hono()
    .get('/account', async (c) => {
      const { services, account, role, email = null } = await admit(c, 'viewer');
      const [manifest, memberships] = await Promise.all([
        services.definitions.readManifest(),
        email && hasProvider ? accountsOf(services, email) : [],
      ]);
      return c.json({
        ...{ account_id: account.id, name: account.name, role, email },
        other_accounts: memberships.flatMap(({ account: { id, name, disabled } }) =>
          id === account.id || disabled ? [] : { account_id: id, name },
        ),
        warning: manifest?.testOnly ? TEST_DEFINITIONS_WARNING : null,
        policies: [...services.policies.keys()],
      } satisfies SignedInAccount);
    })
    .all(allowOnly('GET'))
    .get('/usage', async (c) => {
      const { services, account } = await admit(c, 'viewer');
      return c.json(await readUsageReport(services, account));
    })
    .all(allowOnly('GET'))
    .get('/held', async (c) => {
      const { services, account } = await admit(c, 'viewer');
      const search = { filters: { decision: 'review' }, limit: HELD_SCANS, isOldestFirst: true } as const;
      const { scans, endedAt } = await listScans(services, account.id, search);
      return c.json({ scans, has_more: endedAt !== undefined } satisfies HeldScans);
    })
    .all(allowOnly('GET'))
    .post('/scans/:id/resend', async (c) => {
      const { services, account } = await admit(c, 'admin');
      await resendWebhook(services, c.req.param('id'), account.id, c.req.query('webhook_id'));
      return c.json({});
    })
    .all(allowOnly('POST'))
    .post('/webhook-secret', async (c) => {
      const { services, account } = await admit(c, 'admin');
      return c.json({ secret: await rotateWebhookSecret(services, account.id) });
    })
    .all(allowOnly('POST'));
}
