import { ulid } from 'ulid';
import { Refusal } from '../contract/errors';
import type { PlanName } from '../contract/vocabulary';
import type { AccountServices } from '../services';
import { type Account, currentPeriod, withDisabled, withPlanChange, withWebhookSecret } from './account';
import type { Billing } from './plans';
import { newApiKey, newWebhookSecret, sha256 } from './secrets';

const MAX_NAME_CHARACTERS = 200;

interface NewAccount {
  name: string;
  plan: PlanName;
  billing?: Billing;
}

/** With an `id`, an account that exists is returned as it is, and only the caller that made it gets its key. */
export async function createAccount(
  services: AccountServices,
  fields: NewAccount & { id: string },
): Promise<{ account: Account; apiKey?: string }>;
export async function createAccount(
  services: AccountServices,
  fields: NewAccount,
): Promise<{ account: Account; apiKey: string }>;
export async function createAccount(
  { accounts, keys, clock }: AccountServices,
  { id: fixedId, name, plan, billing = 'monthly' }: NewAccount & { id?: string },
): Promise<{ account: Account; apiKey?: string }> {
  if (name.trim() === '' || name.length > MAX_NAME_CHARACTERS) {
    throw Refusal.badRequest(`An account's name must have 1 to ${MAX_NAME_CHARACTERS} characters`);
  }
  const existing = fixedId && (await accounts.read(fixedId));
  if (existing) return { account: existing };
  const now = clock();
  const id = fixedId ?? `acc_${ulid(now)}`;
  const apiKey = newApiKey();
  await keys.addPointer(sha256(apiKey), { accountId: id });
  const account = await accounts.create({
    id,
    name: name.trim(),
    createdAt: now,
    disabled: false,
    keyHash: sha256(apiKey),
    keyCreatedAt: now,
    webhookSecret: newWebhookSecret(),
    retiringSecrets: [],
    planHistory: [{ at: now, plan, billing }],
  });
  // The loser of a race leaves a pointer that grants nothing.
  return account.keyHash === sha256(apiKey) ? { account, apiKey } : { account };
}

function found(account: Account | undefined): Account {
  if (!account) throw new Refusal({ status: 404, code: 'account_not_found', message: 'Account not found' });
  return account;
}

export async function readAccount({ accounts }: AccountServices, accountId: string): Promise<Account> {
  return found(await accounts.read(accountId));
}

export async function rotateWebhookSecret(
  { accounts, clock }: AccountServices,
  accountId: string,
): Promise<string> {
  const secret = newWebhookSecret();
  found(await accounts.change(accountId, (account) => withWebhookSecret(account, secret, clock())));
  return secret;
}

/** Without `billing`, the account keeps the billing that it has. Cancelling is a change to `free`. */
export async function setPlan(
  { accounts, clock }: AccountServices,
  accountId: string,
  { plan, billing }: { plan: PlanName; billing?: Billing },
): Promise<Account> {
  const changed = await accounts.change(accountId, (account) => {
    const at = clock();
    const kept = billing ?? currentPeriod(account, at).billing;
    return withPlanChange(account, { at, plan, billing: plan === 'free' ? 'monthly' : kept });
  });
  return found(changed);
}

export async function setDisabled(
  { accounts }: AccountServices,
  accountId: string,
  disabled: boolean,
): Promise<Account> {
  return found(await accounts.change(accountId, (account) => withDisabled(account, disabled)));
}
