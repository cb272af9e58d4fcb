import { createKey } from '../../core/accounts/manage-keys';
import { KEY_SCOPES } from '../../core/contract/vocabulary';
import { callerOf } from './caller';

export async function keyWithAllScopes({ operator }, accountId, { except = '' } = {}) {
  const scopes = KEY_SCOPES.filter((scope) => scope !== except);
  return (await createKey(operator, accountId, { name: 'records', scopes })).apiKey;
}

/** Adds the routes that list and erase to a caller. */
export function withRecords(api) {
  const list = (query = {}) => api.request(`/v1/scans?${new URLSearchParams(query)}`);
  async function pages(query = {}) {
    const all = [];
    for (let cursor = ''; cursor !== null; cursor = all.at(-1).next_cursor) {
      const { status, body, text } = await list({ ...query, cursor });
      if (status !== 200) throw new Error(text);
      all.push(body);
    }
    return all;
  }
  return {
    ...api,
    list,
    pages,
    ids: async (query = {}) =>
      (await pages(query)).flatMap(({ scans }) => scans.map(({ scan_id }) => scan_id)),
    erase: (scanId) => api.request(`/v1/scan/${scanId}`, { method: 'DELETE' }),
    eraseSubject: (subject) =>
      api.request(`/v1/scans?${new URLSearchParams({ subject })}`, { method: 'DELETE' }),
  };
}

export const recordsCaller = (baseUrl, apiKey) => withRecords(callerOf(baseUrl, apiKey));

/** A new account, called with a key that has every scope. `scanOnly` has its first key. */
export async function recordsAccount(service, options = {}) {
  const scanOnly = await service.newAccount();
  const { account } = scanOnly;
  return {
    ...recordsCaller(service.baseUrl, await keyWithAllScopes(service, account.id, options)),
    account,
    scanOnly,
  };
}
