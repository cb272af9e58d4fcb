// Some types of personal data cost a search of their own, which is promised only to a request that names them.

import type { Condition, KnownCondition } from '../contract/conditions';
import type { Policy } from '../contract/policy';
import { type OutputName, PII_TYPES } from '../contract/vocabulary';
import { BUILTIN_NAMES } from '../policy/findable-conditions';

/** The text model finds these too. */
export const BY_MODEL: KnownCondition[] = ['pii:ADDRESS', 'pii:NAME'];

/** Comprehend finds these, in the text that its budget reaches. */
export const ON_REQUEST: KnownCondition[] = PII_TYPES.filter(
  (type) => !BUILTIN_NAMES.pii?.includes(type),
).map((type) => `pii:${type}` as const);

/** `true` stands for whatever is found. */
export type Redaction = boolean | Exclude<Condition, `malware:${string}`>[];

/** Finding it takes drawing each page. */
export const HIDDEN_TEXT: KnownCondition = 'trait:hidden_text';

interface Asked {
  policy?: Policy;
  redact?: Redaction;
  wantedOutputs?: readonly OutputName[];
}

export function requestedConditions({ policy, redact, wantedOutputs }: Asked): KnownCondition[] {
  const named: string[] = [
    ...(policy?.block ?? []),
    ...(policy?.review ?? []),
    ...(Array.isArray(redact) ? redact : []),
    ...(wantedOutputs?.includes('text') ? [HIDDEN_TEXT] : []),
  ];
  return [...ON_REQUEST, HIDDEN_TEXT].filter((condition) => named.includes(condition));
}
