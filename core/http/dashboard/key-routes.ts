import { Hono } from 'hono';
import * as z from 'zod';
import { keyJson } from '../../accounts/keys';
import { createKey, listKeys, revokeKey } from '../../accounts/manage-keys';
import { Refusal } from '../../contract/errors';
import type { MadeKey, NewKey } from '../../contract/keys';
import { KEY_SCOPES } from '../../contract/vocabulary';
import { DAY_MS } from '../../time';
import { allowOnly } from '../error-responses';
import type { Admit } from './admit';

const newKeySchema: z.ZodType<NewKey> = z.object({
  name: z.string(),
  scopes: z.array(z.enum(KEY_SCOPES)),
  expires_in_days: z.int().min(1).max(3650).optional(),
});

/** An admin has every scope, so a key that one makes can do nothing that the admin could not. */
export function keyRoutes(admit: Admit): Hono {
  return new Hono()
    .get('/keys', async (c) => {
      const { services, account } = await admit(c, 'admin');
      const keys = await listKeys(services, account.id);
      return c.json(keys.map((key) => keyJson(key, services.clock())));
    })
    .post(async (c) => {
      const { services, account } = await admit(c, 'admin');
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
      const { services, account } = await admit(c, 'admin');
      await revokeKey(services, account.id, c.req.param('id'));
      return c.json({});
    })
    .all(allowOnly('DELETE'));
}
