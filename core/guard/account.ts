import type { Account } from '../accounts/account';
import { NO_KEY } from '../accounts/keys';
import { newWebhookSecret } from '../accounts/secrets';
import { GUARD_ACCOUNT_ID } from '../contract/guard';
import type { AccountServices } from '../services';

export { GUARD_ACCOUNT_ID };

/** No key works for it until the operator makes one, so the guard function needs no right to write keys. */
export async function ensureGuardAccount({ accounts, clock }: AccountServices): Promise<Account> {
  const now = clock();
  return (
    (await accounts.read(GUARD_ACCOUNT_ID)) ??
    accounts.create({
      ...{ id: GUARD_ACCOUNT_ID, name: 'Guarded buckets', createdAt: now, disabled: false },
      ...{ keyHash: NO_KEY, keyCreatedAt: now },
      ...{ webhookSecret: newWebhookSecret(), retiringSecrets: [] },
      planHistory: [{ at: now, plan: 'pro', billing: 'monthly' }],
    })
  );
}
