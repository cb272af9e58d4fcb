import { addScope, createKey } from '../core/accounts/manage-keys';
import { sha256 } from '../core/accounts/secrets';
import { ensureGuardAccount, GUARD_ACCOUNT_ID } from '../core/guard/account';
import type { AccountServices } from '../core/services';
import type { Contents, DataFolder } from './data-folder';

/** Adds `guard_api_key` to `connection.json`. It changes only if it has been revoked. */
export async function connectGuardAccount(
  services: AccountServices,
  folder: DataFolder,
  connection: Contents<'connection.json'>,
): Promise<Contents<'connection.json'>> {
  const earlier = connection.guard_api_key;
  // An emulator that has lost the account has not seen the key revoked, and gets it back.
  const isLost = !(await services.accounts.read(GUARD_ACCOUNT_ID));
  await ensureGuardAccount(services);
  const present = await services.keys.readNamed(GUARD_ACCOUNT_ID);
  if (earlier && present.some(({ hash }) => hash === sha256(earlier))) {
    await addScope(services, GUARD_ACCOUNT_ID, sha256(earlier), 'download');
    return connection;
  }

  const request = { name: 'connection.json', scopes: ['scan', 'list', 'erase', 'download'] as const };
  const { apiKey } = await createKey(services, GUARD_ACCOUNT_ID, request, isLost ? earlier : undefined);
  const changed = { ...connection, guard_api_key: apiKey };
  folder.write('connection.json', changed);
  return changed;
}
