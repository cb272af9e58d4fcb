import { sha256 } from '../accounts/secrets';
import { Refusal } from '../contract/errors';
import { SCAN_ID_PATTERN } from '../contract/vocabulary';

const CHECK_CHARACTERS = 8;

/**
 * It holds only a place in the order of ids: the account always comes from the key. The checksum is there to
 * refuse a cursor that was cut or is another account's, which would skip scans in silence.
 */
export const cursorAt = (accountId: string, id: string): string =>
  Buffer.from(sha256(accountId + id).slice(0, CHECK_CHARACTERS) + id).toString('base64url');

export function parseCursor(accountId: string, cursor: string, pattern = SCAN_ID_PATTERN): string {
  const id = Buffer.from(cursor, 'base64url').toString().slice(CHECK_CHARACTERS);
  if (pattern.test(id) && cursorAt(accountId, id) === cursor) return id;
  throw Refusal.badRequest(
    "cursor must be a next_cursor from this account's list, unchanged",
    'invalid_cursor',
  );
}
