import { type Context, Hono } from 'hono';
import * as z from 'zod';
import type { Account } from '../../accounts/account';
import { keyJson } from '../../accounts/keys';
import { createKey, listKeys, revokeKey } from '../../accounts/manage-keys';
import { Refusal } from '../../contract/errors';
import type { MadeKey, NewKey } from '../../contract/keys';
import { KEY_SCOPES } from '../../contract/vocabulary';
import type { AccountServices } from '../../services';
import { DAY_MS } from '../../time';
import { allowOnly } from '../error-responses';

const newKeySchema: z.ZodType<NewKey> = z.object({
  name: z.string(),
  scopes: z.array(z.enum(KEY_SCOPES)),
  expires_in_days: z.int().min(1).max(3650).optional(),
});

/** A session has every scope, so a key that it makes can do nothing that the session could not. */
export function keyRoutes(services: AccountServices, identify: (c: Context) => Promise<Account>): Hono {
  return new Hono()
    .get('/keys', async (c) => {
      const keys = await listKeys(services, (await identify(c)).id);
      return c.json(keys.map((key) => keyJson(key, services.clock())));
    })
    .post(async (c) => {
      const account = await identify(c);
      const body = newKeySchema.safeParse(await c.req.json().catch(() => undefined));
      if (!body.success)
        throw Refusal.badRequest("The body must be a JSON object with the key's name and scopes");
      const { name, scopes, expires_in_days: days } = body.data;
      const expiresAt = days && services.clock() + days * DAY_MS;
      const { key, apiKey } = await createKey(services, account.id, {
        name,
        scopes,
        expiresAt,
        madeIn: 'dashboard',
      });
      return c.json({ ...keyJson(key, services.clock()), api_key: apiKey } satisfies MadeKey);
    })
    .all(allowOnly('GET, POST'))
    .delete('/keys/:id', async (c) => {
      await revokeKey(services, (await identify(c)).id, c.req.param('id'));
      return c.json({});
    })
    .all(allowOnly('DELETE'));
}
