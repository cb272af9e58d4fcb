import { callerOf } from '../../support/caller';
import { keyWithAllScopes } from '../../support/scopes';
import { startService } from '../../support/service';
import { checksOf } from './openapi-check';

export async function checkedCaller(baseUrl, apiKey) {
  const document = await (await fetch(`${baseUrl}/openapi.json`)).json();
  const checks = checksOf(document);
  const withKey = (key) => callerOf(baseUrl, key, checks.answer);
  return { ...withKey(apiKey), baseUrl, document, checks, withKey };
}

/** A caller of a local service, for the rules that need an operator or a server on this machine. */
export function useLocalService(options = {}) {
  const api = {};
  beforeAll(async () => {
    api.service = await startService(options);
    Object.assign(api, await checkedCaller(api.service.baseUrl, api.service.connection.api_key));
  });
  afterAll(() => api.service?.stop());
  return api;
}

/** A caller that knows only an address and a key. Every answer is checked against the served document. */
export function useTarget() {
  const { SCANGATE_CONFORMANCE_URL: url, SCANGATE_CONFORMANCE_KEY: key } = process.env;
  if (Boolean(url) !== Boolean(key))
    throw new Error('Set both SCANGATE_CONFORMANCE_URL and SCANGATE_CONFORMANCE_KEY, or neither.');
  const api = {};
  const started = [];
  beforeAll(async () => {
    if (!url) started.push(await startService());
    const baseUrl = url?.replace(/\/+$/, '') || started[0].baseUrl;
    const apiKey =
      key || (await keyWithAllScopes(started[0], started[0].connection.account_id, { except: 'review' }));
    Object.assign(api, await checkedCaller(baseUrl, apiKey));
  });
  afterAll(() => started[0]?.stop());
  return api;
}
