import { Refusal } from '../core/contract/errors';
import { POLICY_NAME_PATTERN, type Policy, policySchema } from '../core/contract/policy';
import { SCAN_TYPES } from '../core/contract/vocabulary';
import { refuseUnfindable } from '../core/policy/findable-conditions';
import { MAX_PACKED_POLICIES_BYTES, packPolicies } from '../core/policy/named';
import { checkingPolicy, parsePolicy } from '../core/policy/parse';
import { PropsError } from './props-error';
import { contentSettings, type Settings } from './settings';

function checkedPolicy(name: string, written: unknown, settings: Settings): Policy {
  if (!POLICY_NAME_PATTERN.test(name))
    throw Refusal.badRequest(
      'a name has up to 64 letters, digits and "_.-", and starts with a letter or digit.',
    );
  if (Object.hasOwn(policySchema.shape, name))
    throw Refusal.badRequest(
      `that is a key of a policy. Give the policy a name: {"uploads": {"${name}": …}}.`,
    );
  const policy = parsePolicy(written);
  refuseUnfindable(policy, SCAN_TYPES, contentSettings(settings));
  return policy;
}

/** The prop `policies`, checked and packed for an environment variable. Undefined if there are none. */
export function packedPolicies(settings: Settings): string | undefined {
  const policies = new Map<string, Policy>();
  try {
    for (const [name, written] of Object.entries(settings.policies))
      checkingPolicy(name, () => policies.set(name, checkedPolicy(name, written, settings)));
  } catch (error) {
    throw error instanceof Refusal ? new PropsError(error.message) : error;
  }
  if (policies.size === 0) return undefined;
  const packed = packPolicies(policies);
  // The custom types' names and the sign-in provider are in the same environment.
  const provider = settings.oidc ? JSON.stringify({ OIDC: JSON.stringify(settings.oidc) }) : '';
  const room =
    MAX_PACKED_POLICIES_BYTES -
    contentSettings(settings).text.customTypes.join('\\",\\"').length -
    provider.length;
  if (packed.length <= room) return packed;
  throw new PropsError(
    `The named policies take ${packed.length} bytes when compressed, and a Lambda function's environment has room for ${room}. Name fewer, and send the others as objects in the request's "policy" field.`,
  );
}
