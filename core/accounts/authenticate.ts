import { ERRORS, Refusal } from '../contract/errors';
import { API_KEY_PATTERN } from '../contract/vocabulary';
import type { AccountServices } from '../services';
import { type Caller, defaultKey, hasExpired, keyIdOf } from './keys';
import { sha256 } from './secrets';

/** Undefined for a key that is unknown, revoked or of a disabled account. What grants it is read every time, so revocation is immediate. */
async function findCaller(
  { accounts, keys, clock }: AccountServices,
  apiKey: string,
): Promise<Caller | undefined> {
  const hash = sha256(apiKey);
  const pointer = await keys.readPointer(hash);
  if (!pointer) return undefined;
  const [account, named] = await Promise.all([
    accounts.read(pointer.accountId),
    pointer.named ? keys.readNamed(pointer.accountId) : [],
  ]);
  if (!account || account.disabled) return undefined;
  const key = [defaultKey(account), ...named].find((candidate) => candidate?.hash === hash);
  if (key && hasExpired(key, clock())) throw new Refusal(ERRORS.keyExpired);
  return key && { account, scopes: key.scopes, actor: keyIdOf(hash), name: key.name };
}

export async function authenticate(services: AccountServices, apiKey: string | undefined): Promise<Caller> {
  const caller = apiKey && API_KEY_PATTERN.test(apiKey) && (await findCaller(services, apiKey));
  if (!caller) throw new Refusal(ERRORS.invalidApiKey);
  return caller;
}
