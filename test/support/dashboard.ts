import { createAccount } from '../../core/accounts/manage-accounts';
import { setMember } from '../../core/accounts/manage-members';
import { createLoginLink } from '../../core/accounts/sign-in';
import { createSignInServices } from '../../core/accounts/sign-in-store';
import { Table } from '../../core/aws/table';
import { PAGE_HEADER, SIGN_IN_FRAGMENT } from '../../core/contract/dashboard';
import { DAY_MS, HOUR_MS } from '../../core/time';
import { callerOf } from './caller';

export const signInServices = ({ operator }, clock = Date.now) => ({
  ...createSignInServices(operator.resources, operator.clients),
  clock,
});

export const tokenOf = (url) => url.split(SIGN_IN_FRAGMENT)[1];

export async function loginLink(service, accountId, { clock = Date.now, ...options } = {}) {
  const link = { baseUrl: service.baseUrl, lifetimeMs: HOUR_MS, needsClick: true, ...options };
  return (await createLoginLink(signInServices(service, clock), accountId, link)).url;
}

/** A caller whose account was opened some days ago. */
export async function olderAccount(service, days, fields) {
  const then = { ...service.operator, clock: () => Date.now() - days * DAY_MS };
  const { account, apiKey } = await createAccount(then, { name: 'Test', ...fields });
  return { ...callerOf(service.baseUrl, apiKey), account };
}

/** Stands for scans that were counted on those dates, as `{ '2026-01-31': 12 }`. */
export function recordUsage({ operator }, accountId, periodId, byDay) {
  const used = Object.values(byDay).reduce((sum, scans) => sum + scans, 0);
  return new Table(operator.clients.dynamo, operator.resources.ACCOUNTS_TABLE).put({
    pk: `usage#${accountId}`,
    sk: periodId,
    used,
    ...byDay,
  });
}

/** Calls the dashboard's routes as its page does. A header given as undefined is left out. */
export function visitorOf(baseUrl, cookie = undefined) {
  async function send(method, path, body = undefined, headers = {}) {
    const isJson = body !== undefined && !(body instanceof FormData);
    const all = { cookie, [PAGE_HEADER]: 'none', 'content-type': isJson && 'application/json', ...headers };
    const response = await fetch(`${baseUrl}/dashboard/${path}`, {
      method,
      headers: Object.entries(all).filter(([, value]) => value),
      body: isJson ? JSON.stringify(body) : body,
    });
    return {
      status: response.status,
      headers: response.headers,
      body: response.status === 204 ? undefined : await response.json(),
    };
  }
  return { cookie, send, get: (path) => send('GET', path) };
}

export async function signedIn(service, accountId, baseUrl = service.baseUrl, email = undefined) {
  const token = tokenOf(await loginLink(service, accountId, { email }));
  const { headers } = await visitorOf(baseUrl).send('POST', 'session', { token });
  return visitorOf(baseUrl, headers.get('set-cookie').split(';')[0]);
}

export async function signedInAs(service, accountId, role, email = `${role}@example.com`) {
  await setMember(service.operator, accountId, email, role);
  return signedIn(service, accountId, service.baseUrl, email);
}
