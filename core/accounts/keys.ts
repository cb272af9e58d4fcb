import * as z from 'zod';
import { KEY_ORIGINS, type ListedKey } from '../contract/keys';
import { LIMITS } from '../contract/limits';
import type { Role } from '../contract/members';
import { KEY_SCOPES, type KeyScope } from '../contract/vocabulary';
import { isoTime } from '../time';
import type { Account } from './account';

const namedKeySchema = z.object({
  hash: z.string(),
  name: z.string(),
  scopes: z.array(z.enum(KEY_SCOPES)),
  createdAt: z.int(),
  expiresAt: z.int().optional(),
  /** After a sign-in link has leaked, this tells which keys to doubt. */
  madeIn: z.enum(KEY_ORIGINS).optional(),
});

/** An account's named keys. */
export const keyringSchema = z.object({ accountId: z.string(), keys: z.array(namedKeySchema) });

export type ApiKey = z.infer<typeof namedKeySchema>;
export type Keyring = z.infer<typeof keyringSchema>;

/** Who is asking, and what they may do. */
export interface Caller {
  account: Account;
  scopes: readonly KeyScope[];
  /** In the audit log, and for people. */
  actor: string;
  name: string;
  /** Of a session. */
  role?: Role;
}

export const DEFAULT_KEY_NAME = 'default';

/** No key has this hash, so the default key is refused once it stands in `keyHash`. */
export const NO_KEY = 'none';

/** Whoever finds a key can work its id out, and a rotated key has another. */
export const keyIdOf = (hash: string): string => `key_${hash.slice(0, 16)}`;

/** The key that came with the account, or that replaced it. */
export function defaultKey({ keyHash, keyCreatedAt, keyScopes = ['scan'] }: Account): ApiKey | undefined {
  if (keyHash === NO_KEY) return undefined;
  return { hash: keyHash, name: DEFAULT_KEY_NAME, scopes: keyScopes, createdAt: keyCreatedAt };
}

export const withoutDefaultKey = (account: Account, hash: string): Account =>
  account.keyHash === hash ? { ...account, keyHash: NO_KEY } : account;

export const hasExpired = ({ expiresAt }: ApiKey, now: number): boolean =>
  expiresAt !== undefined && expiresAt <= now;

export const keyJson = (key: ApiKey, now: number): ListedKey => ({
  key_id: keyIdOf(key.hash),
  name: key.name,
  scopes: key.scopes,
  created_at: isoTime(key.createdAt),
  expires_at: key.expiresAt === undefined ? null : isoTime(key.expiresAt),
  expired: hasExpired(key, now),
  made_in: key.madeIn ?? null,
});

/** An expired key stays listed until its place is needed. Undefined when there is no place. */
export function withKey(keyring: Keyring, key: ApiKey, now: number): Keyring | undefined {
  if (keyring.keys.some(({ hash }) => hash === key.hash)) return keyring;
  if (keyring.keys.length < LIMITS.namedKeys) return { ...keyring, keys: [...keyring.keys, key] };
  const expired = keyring.keys.find((other) => hasExpired(other, now));
  return expired && withKey(withoutKey(keyring, expired.hash), key, now);
}

export const withoutKey = (keyring: Keyring, hash: string): Keyring => ({
  ...keyring,
  keys: keyring.keys.filter((key) => key.hash !== hash),
});
