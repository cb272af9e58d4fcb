/**
 * Every item carries a `format`, and a reader refuses a later one than it knows. It would drop the members that it
 * does not know, so raise a record's format in any release that adds one, and extend its function in `core/upgrade`.
 */
export const RECORD_FORMAT = 1;
export const SCAN_FORMAT = 3;
export const CACHE_ENTRY_FORMAT = 3;
export const OBJECT_CLAIM_FORMAT = 3;

export const TABLE_KEYS = { partition: 'pk', sort: 'sk', expiry: 'expiresAt' } as const;

/** Sparse: holds only the records with pending work, by due time. */
export const DUE_INDEX = { name: 'due', partition: 'dueShard', sort: 'dueAt' } as const;

/** Sparse: an account's scans by age, and retained files by the definitions that judged them. */
export const LIST_INDEX = {
  name: 'list',
  partition: 'listKey',
  sort: 'listOrder',
  projected: 'summary',
} as const;

/** One index key takes 1,000 writes a second. More shards may be added later, but never fewer. */
export const SHARD_COUNT = 4;

/** A key's prefix is what lets a role be held to one kind of record. */
export const KEY_PREFIXES = {
  account: 'account#',
  apiKey: 'key#',
  keyring: 'keyring#',
  usage: 'usage#',
  team: 'team#',
  member: 'member#',
  audit: 'audit#',
  loginLink: 'login#',
  session: 'session#',
  scan: 'scan#',
  file: 'file#',
  idempotency: 'idempotency#',
  object: 'object#',
  backfill: 'backfill#',
  lease: 'lease#',
} as const;

/** Index entries are written with their scan, so whoever may write a scan may write them. */
export const INDEX_PREFIX = `${KEY_PREFIXES.scan}index#`;
