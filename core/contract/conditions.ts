// The words of a policy. No zod here, so that the client can use them.
import {
  ANALYSIS_NAMES,
  FAILURE_REASONS,
  GAP_REASONS,
  IMAGE_CATEGORIES,
  PII_TYPES,
  SECRET_TYPES,
  TOXIC_LABELS,
  TRAITS,
} from './vocabulary';

/** From the mildest to the strictest. */
export const ACTIONS = ['allow', 'review', 'block'] as const;

export const POLICY_LISTS = ['block', 'review', 'ignore'] as const;

/** The names that may follow each kind. Any signature may follow `malware`. */
export const CONDITION_NAMES = {
  malware: [],
  nsfw: IMAGE_CATEGORIES,
  toxic: TOXIC_LABELS,
  pii: PII_TYPES,
  secret: SECRET_TYPES,
  trait: TRAITS,
  gap: [...ANALYSIS_NAMES, ...GAP_REASONS],
  failed: FAILURE_REASONS,
} as const;

export type Action = (typeof ACTIONS)[number];
export type PolicyList = (typeof POLICY_LISTS)[number];
export type ConditionKind = keyof typeof CONDITION_NAMES;

export type KnownCondition = {
  [Kind in ConditionKind]: Kind | `${Kind}:${(typeof CONDITION_NAMES)[Kind][number]}`;
}[ConditionKind];

/** A kind, such as `pii`, or one of its names, such as `pii:EMAIL`. */
export type Condition = KnownCondition | `malware:${string}` | `pii:CUSTOM_${string}`;

export const CONDITIONS = Object.entries(CONDITION_NAMES).flatMap(([kind, names]) => [
  kind,
  ...names.map((name) => `${kind}:${name}`),
]) as KnownCondition[];

export const SIGNATURE_CONDITION = /^malware:\S{1,200}$/;

export const CUSTOM_CONDITION = /^pii:CUSTOM_[A-Z\d_]{1,32}$/;

export const isCondition = (text: string): text is Condition =>
  CONDITIONS.some((known) => known === text) || SIGNATURE_CONDITION.test(text) || CUSTOM_CONDITION.test(text);

export function splitCondition(condition: string): [kind: string, name?: string] {
  const colon = condition.indexOf(':');
  return colon < 0 ? [condition] : [condition.slice(0, colon), condition.slice(colon + 1)];
}
