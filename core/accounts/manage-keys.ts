import { Refusal } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { KEY_SCOPES, type KeyScope } from '../contract/vocabulary';
import type { AccountServices } from '../services';
import {
  type ApiKey,
  DEFAULT_KEY_NAME,
  defaultKey,
  keyIdOf,
  withKey,
  withoutDefaultKey,
  withoutKey,
} from './keys';
import { readAccount } from './manage-accounts';
import { newApiKey, sha256 } from './secrets';

export interface KeyRequest extends Pick<ApiKey, 'name' | 'expiresAt' | 'madeIn'> {
  scopes: readonly KeyScope[];
}

function checkKeyRequest({ name, scopes, expiresAt }: KeyRequest, now: number): void {
  const length = [...name.trim()].length;
  if (length === 0 || length > LIMITS.keyNameCharacters)
    throw Refusal.badRequest(`A key's name must have 1 to ${LIMITS.keyNameCharacters} characters`);
  if (name.trim().toLowerCase() === DEFAULT_KEY_NAME)
    throw Refusal.badRequest(`"${DEFAULT_KEY_NAME}" is the name of the account's first key. Choose another`);
  if (scopes.length === 0) throw Refusal.badRequest('A key needs at least one scope');
  if (expiresAt !== undefined && expiresAt <= now)
    throw Refusal.badRequest("A key's expiry must be in the future");
}

/** `apiKey` is stored nowhere, so this is the one time that it can be shown. */
export async function createKey(
  services: AccountServices,
  accountId: string,
  request: KeyRequest,
  apiKey = newApiKey(),
): Promise<{ key: ApiKey; apiKey: string }> {
  const { keys, audit, clock } = services;
  const now = clock();
  checkKeyRequest(request, now);
  await readAccount(services, accountId);
  const key: ApiKey = {
    hash: sha256(apiKey),
    name: request.name.trim(),
    scopes: KEY_SCOPES.filter((scope) => request.scopes.includes(scope)),
    createdAt: now,
    expiresAt: request.expiresAt,
    madeIn: request.madeIn,
  };
  return audit.record(accountId, 'key_created', keyIdOf(key.hash), async () => {
    await keys.addPointer(key.hash, { accountId, named: true }, key.expiresAt);
    if (await keys.changeNamed(accountId, (keyring) => withKey(keyring, key, now))) return { key, apiKey };
    await keys.discardPointer(key.hash);
    throw Refusal.badRequest(`An account can have ${LIMITS.namedKeys} named keys. Revoke one first`);
  });
}

/** The default key, then the named ones, oldest first. */
export async function listKeys(services: AccountServices, accountId: string): Promise<ApiKey[]> {
  const [account, named] = await Promise.all([
    readAccount(services, accountId),
    services.keys.readNamed(accountId),
  ]);
  const first = defaultKey(account);
  return first ? [first, ...named] : named;
}

export async function revokeKey(
  services: AccountServices,
  accountId: string,
  keyId: string,
): Promise<ApiKey> {
  const { accounts, keys, audit } = services;
  const key = (await listKeys(services, accountId)).find(({ hash }) => keyIdOf(hash) === keyId);
  if (!key)
    throw new Refusal({
      status: 404,
      code: 'key_not_found',
      message: 'The account has no such key. Check the id against its list of keys',
    });
  await audit.record<unknown>(accountId, 'key_revoked', keyId, () =>
    key.name === DEFAULT_KEY_NAME
      ? accounts.change(accountId, (account) => withoutDefaultKey(account, key.hash))
      : keys.changeNamed(accountId, (keyring) => withoutKey(keyring, key.hash)),
  );
  await keys.discardPointer(key.hash);
  return key;
}

/** Replaces the default key, or makes one if it was revoked. Named keys stay as they are. */
export async function rotateKey(services: AccountServices, accountId: string): Promise<string> {
  const { accounts, keys, audit, clock } = services;
  const previous = defaultKey(await readAccount(services, accountId));
  const apiKey = newApiKey();
  await keys.addPointer(sha256(apiKey), { accountId });
  const replace = () =>
    audit.record(accountId, 'key_created', keyIdOf(sha256(apiKey)), () =>
      accounts.change(accountId, (account) => ({
        ...account,
        keyHash: sha256(apiKey),
        keyCreatedAt: clock(),
      })),
    );
  await (previous ? audit.record(accountId, 'key_revoked', keyIdOf(previous.hash), replace) : replace());
  if (previous) await keys.discardPointer(previous.hash);
  return apiKey;
}

export async function addScope(services: AccountServices, accountId: string, hash: string, scope: KeyScope) {
  const key = (await listKeys(services, accountId)).find((each) => each.hash === hash);
  if (!key || key.scopes.includes(scope)) return;
  const scopes = [...key.scopes, scope];
  if (key.name === DEFAULT_KEY_NAME)
    await services.accounts.change(accountId, (account) => ({ ...account, keyScopes: scopes }));
  else
    await services.keys.changeNamed(accountId, (keyring) => ({
      ...keyring,
      keys: keyring.keys.map((each) => (each.hash === hash ? { ...each, scopes } : each)),
    }));
}
