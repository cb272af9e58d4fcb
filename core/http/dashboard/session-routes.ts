import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import * as z from 'zod';
import {
  authenticateSession,
  inspectLoginLink,
  SESSION_MS,
  type SessionCaller,
  SignInRefusal,
  signIn,
} from '../../accounts/sign-in';
import type { SignInServices } from '../../accounts/sign-in-store';
import { ENDED_SESSION_MS } from '../../accounts/sign-in-store';
import { type LinkPreview, PAGE_HEADER } from '../../contract/dashboard';
import { Refusal } from '../../contract/errors';
import { HEADERS } from '../../contract/headers';
import type { SignInRefusalBody } from '../../contract/sign-in';
import { isoTime, SECOND_MS } from '../../time';
import { allowOnly, respondToError } from '../error-responses';

const COOKIE = 'scangate_session';

const linkBodySchema = z.object({ token: z.string() });

function isOwnOrigin(c: Context): boolean {
  // This one stays true behind a proxy that rewrites the host.
  const site = c.req.header('sec-fetch-site');
  if (site) return site === 'same-origin';
  const origin = c.req.header('origin');
  return !origin || URL.parse(origin)?.host === c.req.header('host');
}

/** SameSite alone would trust a sibling subdomain, or another port of this host. */
export const refuseForeignPages: MiddlewareHandler = (c, next) => {
  const onlyReads = c.req.method === 'GET' || c.req.method === 'HEAD';
  if (onlyReads || (c.req.header(PAGE_HEADER) && isOwnOrigin(c))) return next();
  throw new Refusal({
    status: 403,
    code: 'foreign_page',
    message: "Only the dashboard's own page can make this request",
  });
};

export async function signedInCaller(services: SignInServices, c: Context): Promise<SessionCaller> {
  const caller = await authenticateSession(services, getCookie(c, COOKIE));
  // A tab left open on one account must not change the keys of the one that signed in since.
  const shown = c.req.header(PAGE_HEADER);
  if (shown?.startsWith('acc_') && shown !== caller.account.id) throw new SignInRefusal('other_account');
  return caller;
}

/** Tells the page why it is signed out, so that it can show the way back in. */
export function respondToDashboardError(error: Error, c: Context, hasProvider: boolean): Response {
  if (!(error instanceof SignInRefusal)) return respondToError(error, c);
  const { message, problem, accountId, status, code } = error;
  c.header(HEADERS.error, code);
  const body: SignInRefusalBody = {
    error: message,
    problem,
    account_id: accountId,
    has_provider: hasProvider,
  };
  return c.json(body, status);
}

export function setPrivateCookie(c: Context, name: string, value: string, lifetimeMs: number): void {
  setCookie(c, name, value, {
    // Without a path, a browser takes the folder of this request: the dashboard, under whatever prefix.
    path: undefined,
    httpOnly: true,
    sameSite: 'Strict',
    secure: c.req.header('x-forwarded-proto')?.includes('https'),
    maxAge: lifetimeMs / SECOND_MS,
  });
}

async function endSession({ signIns }: SignInServices, c: Context): Promise<void> {
  const token = getCookie(c, COOKIE);
  if (token) await signIns.deleteSession(token);
}

export async function startSession(services: SignInServices, c: Context, token: string): Promise<void> {
  await endSession(services, c);
  setPrivateCookie(c, COOKIE, token, SESSION_MS + ENDED_SESSION_MS);
}

async function linkToken(c: Context): Promise<string> {
  const body = linkBodySchema.safeParse(await c.req.json().catch(() => undefined));
  if (!body.success) throw Refusal.badRequest("The body must be a JSON object with the link's token");
  return body.data.token;
}

export function sessionRoutes(services: SignInServices): Hono {
  return new Hono()
    .post('/link', async (c) => {
      const { account, link } = await inspectLoginLink(services, await linkToken(c));
      return c.json({
        account_name: account.name,
        needs_click: link.needsClick,
        expires_at: isoTime(link.validUntil),
      } satisfies LinkPreview);
    })
    .all(allowOnly('POST'))
    .post('/session', async (c) => {
      await startSession(services, c, await signIn(services, await linkToken(c)));
      return c.json({});
    })
    .delete(async (c) => {
      await endSession(services, c);
      setPrivateCookie(c, COOKIE, '', 0);
      return c.json({});
    })
    .all(allowOnly('POST, DELETE'));
}
