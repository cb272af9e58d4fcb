import { randomBytes } from 'node:crypto';
import { SIGN_IN_FRAGMENT } from '../contract/dashboard';
import { Refusal } from '../contract/errors';
import { ROLE_SCOPES, type Role } from '../contract/members';
import { SIGN_IN_PROBLEMS, type SignInProblem, TOKEN_CHARACTERS } from '../contract/sign-in';
import { HOUR_MS } from '../time';
import type { Account } from './account';
import type { Caller } from './keys';
import { readAccount } from './manage-accounts';
import { readMember } from './manage-members';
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

export type SessionCaller = Caller & { role: Role; email?: string };

const ADMINISTRATOR = 'administrator';

const grantFor = (account: Account, validUntil: number, member: Grant['member']): Grant => ({
  accountId: account.id,
  timesDisabled: account.timesDisabled ?? 0,
  validUntil,
  member: member && { email: member.email, addedAt: member.addedAt },
});

/** A disabled account comes before every other problem, because a new link would not help. The role is read every time. */
async function holderOf(
  { accounts, members }: SignInServices,
  grant: Grant,
  ownProblem: SignInProblem | undefined,
): Promise<SessionCaller> {
  const { email, addedAt } = grant.member ?? {};
  const [account, member] = await Promise.all([
    accounts.read(grant.accountId),
    email ? members.find(grant.accountId, email) : undefined,
  ]);
  if (!account || account.disabled) throw new SignInRefusal('disabled', grant.accountId);
  if (member?.addedAt !== addedAt) throw new SignInRefusal('removed', account.id);
  if (ownProblem) throw new SignInRefusal(ownProblem, account.id);
  if ((account.timesDisabled ?? 0) !== grant.timesDisabled) throw new SignInRefusal('cancelled', account.id);
  const [role, name] = [member?.role ?? 'admin', email ?? ADMINISTRATOR] as const;
  return { account, role, scopes: ROLE_SCOPES[role], actor: name, name, email };
}

/** Returns its token, which nobody has until the sign-in is audited. */
async function addSession(
  services: SignInServices,
  account: Account,
  member: Grant['member'],
): Promise<string> {
  const token = newToken();
  await services.signIns.addSession(token, grantFor(account, services.clock() + SESSION_MS, member));
  return token;
}

/**
 * The token is in the fragment, which reaches no server or log. A link that travels by mail or chat
 * needs a click, because some link checkers run a page's scripts.
 */
export async function createLoginLink(
  services: SignInServices,
  accountId: string,
  {
    baseUrl,
    lifetimeMs,
    needsClick,
    email,
  }: { baseUrl: string; lifetimeMs: number; needsClick: boolean; email?: string },
): Promise<{ url: string; validUntil: number }> {
  const account = await readAccount(services, accountId);
  if (account.disabled) throw Refusal.badRequest('This account is disabled, so nobody can sign in to it');
  const token = newToken();
  const member = email === undefined ? undefined : await readMember(services, accountId, email);
  const grant = grantFor(account, services.clock() + lifetimeMs, member);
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
): Promise<SessionCaller & { link: LoginLink }> {
  if (token.length < TOKEN_CHARACTERS) throw new SignInRefusal('link_incomplete');
  const link = await services.signIns.readLink(token);
  if (!link) throw new SignInRefusal('link_unknown');
  return { ...(await holderOf(services, link, problemOf(link, services.clock()))), link };
}

/** Returns the new session's token. */
export async function signIn(services: SignInServices, linkToken: string): Promise<string> {
  const { account, actor, link } = await inspectLoginLink(services, linkToken);
  // In this order a failure costs nobody their link. The loser of a race never learns its session's token.
  const token = await addSession(services, account, link.member);
  await services.audit.as(actor).record(account.id, 'signed_in', account.id, async () => {
    if (!(await services.signIns.spendLink(linkToken, token)))
      throw new SignInRefusal('link_used', account.id);
  });
  return token;
}

/** Those that are enabled come first. */
export async function accountsOf({ accounts, members }: SignInServices, email: string) {
  const found = [];
  for (const { accountId, member } of await members.membershipsOf(email)) {
    const account = await accounts.read(accountId);
    if (account) found.push({ account, member });
  }
  return found.sort((one, other) => Number(one.account.disabled) - Number(other.account.disabled));
}

/** For an address that the provider has verified. Returns the new session's token. */
export async function signInMember(
  services: SignInServices,
  email: string,
  preferredAccountId?: string,
): Promise<string> {
  const all = await accountsOf(services, email);
  const { account, member } =
    all.find(({ account: { id, disabled } }) => id === preferredAccountId && !disabled) ?? all[0] ?? {};
  if (!account) throw new SignInRefusal('stranger');
  if (account.disabled) throw new SignInRefusal('disabled', account.id);
  const token = await addSession(services, account, member);
  await services.audit.as(email).note(account.id, 'signed_in', account.id);
  return token;
}

export async function authenticateSession(
  services: SignInServices,
  token: string | undefined,
): Promise<SessionCaller> {
  const session = token && (await services.signIns.readSession(token));
  if (!session) throw new SignInRefusal('no_session');
  return holderOf(services, session, session.validUntil <= services.clock() ? 'session_expired' : undefined);
}
