import { defaultKey, hasExpired } from '../core/accounts/keys';
import { createAccount, readAccount } from '../core/accounts/manage-accounts';
import { addScope, createKey, listKeys, rotateKey } from '../core/accounts/manage-keys';
import { sha256 } from '../core/accounts/secrets';
import { LIMITS } from '../core/contract/limits';
import type { AccountServices } from '../core/services';
import type { Contents, DataFolder } from './data-folder';
import { connectGuardAccount } from './guard-key';

type Connection = Contents<'connection.json'>;

const FIRST_ACCOUNT = { name: 'Local', plan: 'pro' } as const;

/** An external emulator loses its tables when it stops, and callers should not need a new key for that. */
async function restoreAccount(services: AccountServices, earlier: Connection): Promise<void> {
  const { account_id: id, webhook_secret: webhookSecret } = earlier;
  const keyHash = sha256(earlier.api_key);
  await services.keys.addPointer(keyHash, { accountId: id });
  await createAccount(services, { ...FIRST_ACCOUNT, id });
  await services.accounts.change(id, (account) => ({ ...account, keyHash, webhookSecret }));
}

/**
 * Writes the connection with its account's present secret and a key that works: its own, else `spareKey`,
 * else a new one.
 */
async function refreshConnection(
  services: AccountServices,
  folder: DataFolder,
  connection: Connection,
  spareKey?: string,
): Promise<Connection> {
  const account = await readAccount(services, connection.account_id);
  const working = (await listKeys(services, account.id)).filter((key) => !hasExpired(key, services.clock()));
  const works = (apiKey?: string) => apiKey && working.some(({ hash }) => hash === sha256(apiKey));
  const onlyDefaultIsFree = !defaultKey(account) && working.length >= LIMITS.namedKeys;
  const makeKey = async () =>
    onlyDefaultIsFree
      ? rotateKey(services, account.id)
      : (await createKey(services, account.id, { name: 'connection.json', scopes: ['scan'] })).apiKey;
  const apiKey = [connection.api_key, spareKey].find(works) ?? (await makeKey());
  await addScope(services, account.id, sha256(apiKey), 'download');
  const fresh = { ...connection, api_key: apiKey, webhook_secret: account.webhookSecret };
  folder.write('connection.json', fresh);
  return fresh;
}

/** Writes `connection.json`, for the account that it already names if that one can still be used. */
export async function connectFirstAccount(
  services: AccountServices,
  folder: DataFolder,
  baseUrl: string,
  warn: (sentence: string) => void,
): Promise<Connection> {
  const earlier = folder.read('connection.json');
  const owner = earlier && (await services.accounts.read(earlier.account_id));
  if (earlier && !owner) await restoreAccount(services, earlier);
  if (earlier && !owner?.disabled) {
    const kept = await refreshConnection(services, folder, { ...earlier, base_url: baseUrl });
    if (kept.api_key !== earlier.api_key)
      warn('The key in connection.json no longer worked, so it now holds a new one for the same account.');
    return kept;
  }
  if (earlier) warn(`${earlier.account_id} is disabled, so connection.json now holds a new account.`);
  const { account, apiKey } = await createAccount(services, FIRST_ACCOUNT);
  await addScope(services, account.id, sha256(apiKey), 'download');
  const connection = {
    ...earlier,
    base_url: baseUrl,
    api_key: apiKey,
    webhook_secret: account.webhookSecret,
    account_id: account.id,
  };
  folder.write('connection.json', connection);
  return connection;
}

/** Brings `connection.json` up to date after a key or a secret has changed. True if that took making a key. */
export async function followCredentials(
  services: AccountServices,
  folder: DataFolder,
  spareKey?: string,
): Promise<boolean> {
  const before = folder.read('connection.json');
  if (!before) return false;
  const first = await refreshConnection(services, folder, before, spareKey);
  const after = first.guard_api_key ? await connectGuardAccount(services, folder, first) : first;
  return ![before.api_key, spareKey].includes(after.api_key) || after.guard_api_key !== before.guard_api_key;
}
