import { sha256 } from '../accounts/secrets';
import { Refusal } from '../contract/errors';
import { SCAN_ID_PATTERN } from '../contract/vocabulary';

const CHECK_CHARACTERS = 8;

/**
 * It holds only a place in the order of ids: the account always comes from the key. The checksum is there to
 * refuse a cursor that was cut or is another account's, which would skip scans in silence.
 */
export const cursorAt = (accountId: string, scanId: string): string =>
  Buffer.from(sha256(accountId + scanId).slice(0, CHECK_CHARACTERS) + scanId).toString('base64url');

export function parseCursor(accountId: string, cursor: string): string {
  const scanId = Buffer.from(cursor, 'base64url').toString().slice(CHECK_CHARACTERS);
  if (SCAN_ID_PATTERN.test(scanId) && cursorAt(accountId, scanId) === cursor) return scanId;
  throw Refusal.badRequest(
    "cursor must be a next_cursor from this account's list, unchanged",
    'invalid_cursor',
  );
}
