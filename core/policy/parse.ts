// Turns what a caller or an operator wrote into a policy, or says what is wrong with it.
import {
  type Condition,
  isCondition,
  POLICY_LISTS,
  type PolicyList,
  splitCondition,
} from '../contract/conditions';
import { Refusal } from '../contract/errors';
import { KB, LIMITS } from '../contract/limits';
import { type Policy, policySchema } from '../contract/policy';
import { suggestCondition, suggestKey, suggestType } from './suggestions';
import { plainSpelling, TYPE_SPELLINGS } from './type-spellings';

const QUOTED_CHARACTERS = 80;
const TOO_LONG = `it is longer than ${LIMITS.policyBytes / KB} KB.`;

export const quoted = (text: string): string =>
  JSON.stringify(text.length > QUOTED_CHARACTERS ? `${text.slice(0, QUOTED_CHARACTERS)}…` : text);

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Sorted, so that the order of a list changes nothing, not even a fingerprint. */
function parseList<Entry extends string>(key: string, value: unknown, parse: (entry: string) => Entry) {
  if (value === undefined) return undefined;
  if (!Array.isArray(value) || !value.every((entry) => typeof entry === 'string'))
    throw Refusal.badRequest(`${key} must be a list of strings.`);
  if (value.length > LIMITS.policyBytes) throw Refusal.badRequest(TOO_LONG);
  return [...new Set(value.map(parse))].sort();
}

function parseType(entry: string): string {
  const spelling = plainSpelling(entry);
  const type = TYPE_SPELLINGS.get(spelling);
  if (type) return type;
  throw Refusal.badRequest(`allow_types has the unknown type ${quoted(entry)}. ${suggestType(spelling)}`);
}

function ruleAgainst(list: PolicyList, condition: Condition): string | undefined {
  const [kind] = splitCondition(condition);
  if (list !== 'block' && kind === 'malware') return 'malware always blocks';
  if (list !== 'ignore') return undefined;
  if (kind === 'failed') return 'a failure can be lowered to review only';
  return condition === 'gap:virus' ? 'what was not checked for malware needs at least review' : undefined;
}

function parseCondition(list: PolicyList, entry: string): Condition {
  if (!isCondition(entry))
    throw Refusal.badRequest(
      `${list} has the unknown condition ${quoted(entry)}. ${suggestCondition(entry)}`,
    );
  const rule = ruleAgainst(list, entry);
  if (rule) throw Refusal.badRequest(`${list} cannot have ${quoted(entry)}: ${rule}.`);
  return entry;
}

function refuseRepeats(policy: Policy): void {
  const lists = new Map<Condition, PolicyList>();
  for (const list of POLICY_LISTS) {
    for (const condition of policy[list] ?? []) {
      const other = lists.get(condition);
      if (other) throw Refusal.badRequest(`${quoted(condition)} is in both ${other} and ${list}.`);
      lists.set(condition, list);
    }
  }
}

/** Throws a `Refusal` that names the first fault. Equal policies come back as equal JSON. */
export function parsePolicy(value: unknown): Policy {
  if (!isObject(value)) throw Refusal.badRequest('it must be an object, such as {"block": ["trait:macro"]}.');
  const keys = Object.keys(policySchema.shape);
  const unknown = Object.keys(value).find((key) => !keys.includes(key));
  if (unknown !== undefined)
    throw Refusal.badRequest(`the key ${quoted(unknown)} is unknown. ${suggestKey(unknown)}`);

  const maxBytes = policySchema.shape.max_bytes.safeParse(value.max_bytes);
  if (!maxBytes.success) throw Refusal.badRequest('max_bytes must be a whole number above 0.');
  const conditions = (list: PolicyList) =>
    parseList(list, value[list], (entry) => parseCondition(list, entry));
  const policy = {
    allow_types: parseList('allow_types', value.allow_types, parseType),
    max_bytes: maxBytes.data,
    block: conditions('block'),
    review: conditions('review'),
    ignore: conditions('ignore'),
  };
  if (policy.allow_types?.length === 0)
    throw Refusal.badRequest(
      'allow_types is empty, so every file would block. Leave it out to allow any type.',
    );
  if (new TextEncoder().encode(JSON.stringify(policy)).length > LIMITS.policyBytes)
    throw Refusal.badRequest(TOO_LONG);
  refuseRepeats(policy);
  return policy;
}

/** Says which policy a refusal is about. */
export function checkingPolicy<Result>(name: string | undefined, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw Refusal.badRequest(
      `Invalid policy${name === undefined ? '' : ` ${quoted(name)}`}: ${error.message}`,
      error.code === 'invalid_request' ? 'invalid_policy' : error.code,
    );
  }
}
