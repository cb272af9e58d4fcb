// The provider sends the browser back to the page, which posts the answer here. So both cookies can stay strict.

import { type Context, Hono } from 'hono';
import { getCookie } from 'hono/cookie';
import * as z from 'zod';
import { type Attempt, attemptSchema, type IdentityProvider } from '../../accounts/identity-provider';
import { SignInRefusal, signInMember } from '../../accounts/sign-in';
import type { SignInServices } from '../../accounts/sign-in-store';
import { Refusal } from '../../contract/errors';
import { MINUTE_MS } from '../../time';
import { allowOnly } from '../error-responses';
import { setPrivateCookie, startSession } from './session-routes';

const COOKIE = 'scangate_sign_in';
const ATTEMPT_MS = 15 * MINUTE_MS;

/** Only the browser knows the page's address behind every proxy. The provider accepts none but its registered ones. */
const beginSchema = z.object({
  redirect_uri: z.url().max(1000),
  account_id: z.string().max(100).optional(),
  asks_again: z.boolean().default(false),
});
const finishSchema = z.object({ query: z.string() });

async function bodyOf<Body>(c: Context, schema: z.ZodType<Body>): Promise<Body> {
  const { data } = schema.safeParse(await c.req.json().catch(() => undefined));
  if (!data) throw Refusal.badRequest('The body is not what the sign-in page sends');
  return data;
}

function attemptOf(c: Context): Attempt {
  const { data } = attemptSchema.safeParse(Object.fromEntries(new URLSearchParams(getCookie(c, COOKIE))));
  if (!data) throw new SignInRefusal('attempt_unknown');
  return data;
}

export function providerRoutes(services: SignInServices, provider: IdentityProvider): Hono {
  return new Hono()
    .post('/provider', async (c) => {
      const body = await bodyOf(c, beginSchema);
      const { url, attempt } = await provider.begin(body.redirect_uri, body.account_id, body.asks_again);
      setPrivateCookie(
        c,
        COOKIE,
        `${new URLSearchParams({ ...attempt, accountId: attempt.accountId ?? '' })}`,
        ATTEMPT_MS,
      );
      return c.json({ url });
    })
    .all(allowOnly('POST'))
    .post('/provider-session', async (c) => {
      const [attempt, { query }] = [attemptOf(c), await bodyOf(c, finishSchema)];
      const email = await provider.finish(attempt, query);
      setPrivateCookie(c, COOKIE, '', 0);
      await startSession(services, c, await signInMember(services, email, attempt.accountId));
      return c.json({});
    })
    .all(allowOnly('POST'));
}
