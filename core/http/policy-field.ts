import { Refusal } from '../contract/errors';
import { refuseUnfindable, type Selection } from '../policy/findable-conditions';
import type { NamedPolicies } from '../policy/named';
import { checkingPolicy, parsePolicy, quoted } from '../policy/parse';
import { suggestName } from '../policy/suggestions';
import type { Submission } from '../scans/submission';
import type { ContentSettings } from '../wiring/content-settings';
import { hasTooManyBrackets, membersJson, repeatedKey } from './json-text';
import type { Form } from './multipart';

export interface PolicySettings {
  policies: NamedPolicies;
  content: ContentSettings;
}

const SEVERAL_POLICIES = 'The request has more than one policy. Send one.';

function parsePolicyJson(json: string): unknown {
  return checkingPolicy(undefined, () => {
    if (hasTooManyBrackets(json)) throw Refusal.badRequest('it opens too many arrays and objects.');
    let value: unknown;
    try {
      value = JSON.parse(json);
    } catch (error) {
      throw Refusal.badRequest(`it is not valid JSON: ${(error as Error).message}`);
    }
    const key = repeatedKey(json);
    if (key !== undefined) throw Refusal.badRequest(`it has the key ${quoted(key)} twice.`);
    return value;
  });
}

/** JSON, or a name with no quotes around it. */
const policyFromText = (text: string): unknown =>
  /^\s*["[{]/.test(text) ? parsePolicyJson(text.trim()) : text;

export function policyFromForm({ fields, repeatedFields }: Form): unknown {
  if (repeatedFields.has('policy')) throw Refusal.badRequest(SEVERAL_POLICIES, 'invalid_policy');
  const text = fields.get('policy');
  return text === undefined ? undefined : policyFromText(text);
}

/** From the body's text, where a key that was written twice still shows. A string is read as a form's field is. */
export function policyFromJson(body: string): unknown {
  const [json = 'null', ...others] = membersJson(body, 'policy');
  if (others.length > 0) throw Refusal.badRequest(SEVERAL_POLICIES, 'invalid_policy');
  const value = parsePolicyJson(json);
  return typeof value === 'string' ? policyFromText(value) : value;
}

/** The policy that a request's field holds or names, if these analyses can serve it. */
export function checkPolicy(
  field: unknown,
  selection: Selection,
  { policies, content }: PolicySettings,
): Pick<Submission, 'policy' | 'policyName'> {
  if (field === undefined || field === null) return {};
  const policyName = typeof field === 'string' ? field.trim() : undefined;
  if (policyName !== undefined && !policies.has(policyName)) {
    const advice = suggestName(policyName, [...policies.keys()]);
    throw Refusal.badRequest(`Unknown policy ${quoted(policyName)}. ${advice}`, 'unknown_policy');
  }
  return checkingPolicy(policyName, () => {
    const policy = policies.get(policyName ?? '') ?? parsePolicy(field);
    refuseUnfindable(policy, selection, content);
    return { policy, policyName };
  });
}
