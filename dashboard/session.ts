import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { SignedInAccount } from '../core/contract/dashboard';
import { ROLE_SCOPES } from '../core/contract/members';
import type { KeyScope } from '../core/contract/vocabulary';
import { BASE_URL, call } from './api';

export const AccountContext = createContext<SignedInAccount | undefined>(undefined);

/** Only hides what the server would refuse. */
export function useMay(need: KeyScope | 'manage'): boolean {
  const role = useContext(AccountContext)?.role ?? 'viewer';
  return need === 'manage' ? role === 'admin' : ROLE_SCOPES[role].includes(need);
}

/** The address that starts a sign-in at the team's provider. */
export async function providerUrl(accountId: string | undefined, asksAgain = false): Promise<string> {
  const body = { redirect_uri: `${BASE_URL}/dashboard`, account_id: accountId, asks_again: asksAgain };
  return (await call<{ url: string }>('POST', 'provider', body)).url;
}
