import { KEY_SCOPES, type KeyScope } from './vocabulary';

export const ROLES = ['viewer', 'reviewer', 'admin'] as const;
export type Role = (typeof ROLES)[number];

/** Every role may also read a scan. Only `admin` manages keys, members and webhooks. */
export const ROLE_SCOPES: Record<Role, readonly KeyScope[]> = {
  viewer: ['list'],
  reviewer: ['list', 'scan', 'review', 'download'],
  admin: KEY_SCOPES,
};

export const ROLE_MEANINGS: Record<Role, string> = {
  viewer: 'Lists and reads scans and usage',
  reviewer: 'Also scans, reviews and downloads files',
  admin: 'Does everything',
};

export interface ListedMember {
  email: string;
  role: Role;
  added_at: string;
}
