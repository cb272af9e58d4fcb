import * as z from 'zod';
import { Refusal } from '../contract/errors';
import { LIMITS } from '../contract/limits';
import { KEY_SCOPES } from '../contract/vocabulary';
import { DAY_MS, isoTime } from '../time';
import { type Period, type PlanChange, periodsAt, planChangeSchema } from './billing-periods';

export const accountSchema = z.object({
  id: z.string(),
  name: z.string(),
  createdAt: z.int(),
  disabled: z.boolean(),
  /** A sign-in holds only while this is what it was at the start, so enabling an account revives none. */
  timesDisabled: z.int().optional(),
  /** The default key's. Replacing this hash revokes the previous key in a single write. */
  keyHash: z.string(),
  /** Of the default key. Only a local service gives it more than `scan`. */
  keyScopes: z.array(z.enum(KEY_SCOPES)).optional(),
  keyCreatedAt: z.int(),
  webhookSecret: z.string(),
  retiringSecrets: z.array(z.object({ secret: z.string(), until: z.int() })),
  planHistory: z.tuple([planChangeSchema], planChangeSchema),
});

export type Account = z.infer<typeof accountSchema>;

export const currentPeriod = (account: Account, now: number): Period =>
  periodsAt(account.planHistory, now).current;

export function withPlanChange(account: Account, change: PlanChange): Account {
  // Operators' clocks differ, and the history has to stay in order.
  const at = Math.max(change.at, account.planHistory.at(-1)?.at ?? 0);
  return { ...account, planHistory: [...account.planHistory, { ...change, at }] };
}

export function withDisabled(account: Account, disabled: boolean): Account {
  if (account.disabled === disabled) return account;
  return { ...account, disabled, timesDisabled: (account.timesDisabled ?? 0) + Number(disabled) };
}

const stillSigning = (account: Account, now: number) =>
  account.retiringSecrets.filter(({ until }) => until > now);

/** Refuses rather than drop a secret early: that could be the one that a receiver still has. */
export function withWebhookSecret(account: Account, secret: string, now: number): Account {
  if (account.webhookSecret === secret) return account;
  const earlier = stillSigning(account, now);
  const oldest = earlier[LIMITS.secretRotations - 1];
  if (oldest) {
    const message = `The secret has been rotated ${LIMITS.secretRotations} times in 24 hours, which is the limit. Rotate it after ${isoTime(oldest.until)}`;
    throw new Refusal({ status: 429, code: 'too_many_rotations', message });
  }
  const retiring = { secret: account.webhookSecret, until: now + DAY_MS };
  return { ...account, webhookSecret: secret, retiringSecrets: [retiring, ...earlier] };
}

export function signingSecrets(account: Account, now: number): string[] {
  return [account.webhookSecret, ...stillSigning(account, now).map(({ secret }) => secret)];
}
