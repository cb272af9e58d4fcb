// An API key as the dashboard and the command line show it.
import type { KeyScope } from './vocabulary';

export const KEY_ORIGINS = ['dashboard', 'command_line'] as const;

export const SCOPE_MEANINGS: Record<KeyScope, string> = {
  scan: 'Submit files, and read a scan by its id',
  list: 'List and search every scan of the account',
  erase: 'Erase scans, for good',
  download: "Download a scan's allowed file, safe copy and text",
  review: 'See a held file, and allow or block it',
  audit: 'Read the audit log',
};

export interface ListedKey {
  key_id: string;
  name: string;
  scopes: KeyScope[];
  created_at: string;
  expires_at: string | null;
  expired: boolean;
  made_in: (typeof KEY_ORIGINS)[number] | null;
}

export interface MadeKey extends ListedKey {
  api_key: string;
}

export interface NewKey {
  name: string;
  scopes: KeyScope[];
  expires_in_days?: number;
}
