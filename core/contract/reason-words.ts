import type { FailureReason, GapReason, OutputName } from './vocabulary';

/** Why a file or a part was not checked, for a decision, the command line and the dashboard. Each follows "because". */
export const UNCHECKED_BECAUSE: Record<FailureReason | GapReason, string> = {
  encrypted: 'it is locked with a password or key',
  limit_exceeded: 'it holds too much, or takes too long to open',
  corrupt_archive: 'it is damaged or incomplete',
  unsupported_archive: 'it is packed in a way that cannot be opened',
  unreadable: 'some of it could not be read',
  engine_unavailable: 'the scanner was not available',
  file_too_large: 'it is larger than the scanner accepts',
  upload_expired: 'it was not uploaded in time',
  download_failed: 'it could not be downloaded',
  internal_error: 'something went wrong in the scanner',
  access_denied: 'the scanner may not read it',
  customer_key: 'it is stored under a key that the scanner does not have',
  archived: 'it is in archive storage',
  too_large: 'it is too large',
  unsupported_format: 'it uses a format that cannot be read',
  no_text_layer: 'some of its text is only a picture',
  unsupported_language: 'it is in a language that cannot be read',
  budget: 'there is too much in it to read',
};

export const PATH_SEPARATOR = ' › ';

/** Why an output was not made. A file that can be read may still have no safe copy. */
export function refusedBecause(name: OutputName, reason: GapReason | 'infected'): string {
  if (reason === 'infected') return 'it is infected';
  const isOtherKind = name === 'safe_copy' && reason === 'unsupported_format';
  return isOtherKind ? 'this kind of file cannot be rebuilt' : UNCHECKED_BECAUSE[reason];
}
