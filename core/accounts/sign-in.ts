import { randomBytes } from 'node:crypto';
import { SIGN_IN_FRAGMENT } from '../contract/dashboard';
import { Refusal } from '../contract/errors';
import { SIGN_IN_PROBLEMS, type SignInProblem, TOKEN_CHARACTERS } from '../contract/sign-in';
import { HOUR_MS } from '../time';
import type { Account } from './account';
import { readAccount } from './manage-accounts';
import type { Grant, LoginLink, SignInServices } from './sign-in-store';

export const SESSION_MS = 12 * HOUR_MS;

/** Only the holder of a link or session gets one that names an account. */
export class SignInRefusal extends Refusal {
  constructor(
    readonly problem: SignInProblem,
    readonly accountId?: string,
  ) {
    super({ status: 401, code: 'not_signed_in', message: SIGN_IN_PROBLEMS[problem] });
  }
}

/** Hex, because mail and chat programs cut a link short at a final dash or underscore. */
const newToken = (): string => randomBytes(TOKEN_CHARACTERS / 2).toString('hex');

const grantFor = (account: Account, validUntil: number): Grant => ({
  accountId: account.id,
  timesDisabled: account.timesDisabled ?? 0,
  validUntil,
});

/** A disabled account comes before every other problem, because a new link would not help. */
async function holderOf(
  { accounts }: SignInServices,
  grant: Grant,
  ownProblem: SignInProblem | undefined,
): Promise<Account> {
  const account = await accounts.read(grant.accountId);
  if (!account || account.disabled) throw new SignInRefusal('disabled', grant.accountId);
  if (ownProblem) throw new SignInRefusal(ownProblem, account.id);
  if ((account.timesDisabled ?? 0) !== grant.timesDisabled) throw new SignInRefusal('cancelled', account.id);
  return account;
}

/**
 * The token is in the fragment, which reaches no server or log. A link that travels by mail or chat
 * needs a click, because some link checkers run a page's scripts.
 */
export async function createLoginLink(
  services: SignInServices,
  accountId: string,
  { baseUrl, lifetimeMs, needsClick }: { baseUrl: string; lifetimeMs: number; needsClick: boolean },
): Promise<{ url: string; validUntil: number }> {
  const account = await readAccount(services, accountId);
  if (account.disabled) throw Refusal.badRequest('This account is disabled, so nobody can sign in to it');
  const token = newToken();
  const grant = grantFor(account, services.clock() + lifetimeMs);
  await services.signIns.addLink(token, { ...grant, needsClick });
  return { url: `${baseUrl}/dashboard${SIGN_IN_FRAGMENT}${token}`, validUntil: grant.validUntil };
}

function problemOf(link: LoginLink, now: number): SignInProblem | undefined {
  if (link.usedBy) return 'link_used';
  return link.validUntil <= now ? 'link_expired' : undefined;
}

/** Does not use the link up. */
export async function inspectLoginLink(
  services: SignInServices,
  token: string,
): Promise<{ account: Account; link: LoginLink }> {
  if (token.length < TOKEN_CHARACTERS) throw new SignInRefusal('link_incomplete');
  const link = await services.signIns.readLink(token);
  if (!link) throw new SignInRefusal('link_unknown');
  return { account: await holderOf(services, link, problemOf(link, services.clock())), link };
}

/** Returns the new session's token. */
export async function signIn(services: SignInServices, linkToken: string): Promise<string> {
  const { account } = await inspectLoginLink(services, linkToken);
  const token = newToken();
  // In this order a failure costs nobody their link. The loser of a race never learns its session's token.
  await services.signIns.addSession(token, grantFor(account, services.clock() + SESSION_MS));
  if (!(await services.signIns.spendLink(linkToken, token))) throw new SignInRefusal('link_used', account.id);
  return token;
}

export async function authenticateSession(
  services: SignInServices,
  token: string | undefined,
): Promise<Account> {
  const session = token && (await services.signIns.readSession(token));
  if (!session) throw new SignInRefusal('no_session');
  return holderOf(services, session, session.validUntil <= services.clock() ? 'session_expired' : undefined);
}
