import { ulid } from 'ulid';
import type { AuditAction } from '../contract/audit';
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

async function changeAccount(
  services: AccountServices,
  accountId: string,
  action: AuditAction,
  decide: (current: Account) => Account,
): Promise<Account> {
  await readAccount(services, accountId);
  return services.audit.record(accountId, action, accountId, async () =>
    found(await services.accounts.change(accountId, decide)),
  );
}

export async function rotateWebhookSecret(services: AccountServices, accountId: string): Promise<string> {
  const secret = newWebhookSecret();
  await changeAccount(services, accountId, 'secret_rotated', (account) =>
    withWebhookSecret(account, secret, services.clock()),
  );
  return secret;
}

/** Without `billing`, the account keeps the billing that it has. Cancelling is a change to `free`. */
export function setPlan(
  services: AccountServices,
  accountId: string,
  { plan, billing }: { plan: PlanName; billing?: Billing },
): Promise<Account> {
  return changeAccount(services, accountId, 'plan_changed', (account) => {
    const at = services.clock();
    const kept = billing ?? currentPeriod(account, at).billing;
    return withPlanChange(account, { at, plan, billing: plan === 'free' ? 'monthly' : kept });
  });
}

export const setDisabled = (
  services: AccountServices,
  accountId: string,
  disabled: boolean,
): Promise<Account> =>
  changeAccount(services, accountId, disabled ? 'account_disabled' : 'account_enabled', (account) =>
    withDisabled(account, disabled),
  );
