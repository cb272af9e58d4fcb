// What a policy says about one finding, trait, failure, gap or type.

import {
  type Action,
  CONDITION_NAMES,
  type ConditionKind,
  type KnownCondition,
  POLICY_LISTS,
  splitCondition,
} from '../contract/conditions';
import type { Gap, Trait } from '../contract/findings';
import type { Policy } from '../contract/policy';

const BLOCKED_BY_DEFAULT: ConditionKind[] = ['malware', 'nsfw', 'toxic', 'failed'];

function listedAction(policy: Policy, condition: string): Action | undefined {
  const list = POLICY_LISTS.find((each) => policy[each]?.some((listed) => listed === condition));
  return list === 'ignore' ? 'allow' : list;
}

export const isListed = (policy: Policy, condition: string): boolean =>
  listedAction(policy, condition) !== undefined;

const kindAction = (policy: Policy, kind: ConditionKind): Action =>
  listedAction(policy, kind) ?? (BLOCKED_BY_DEFAULT.includes(kind) ? 'block' : 'allow');

/** With `allow_types`, the file has to be of that type and nothing else. */
const TYPE_TRAITS = ['trait:polyglot', 'trait:name_mismatch'];

export function traitAction(policy: Policy, { name, path }: Trait): Action {
  const condition = `trait:${name}`;
  const breaksType = policy.allow_types && path.length === 0 && TYPE_TRAITS.includes(condition);
  return breaksType && !isListed(policy, condition) ? 'block' : actionFor(policy, 'trait', name);
}

export function actionFor(policy: Policy, kind: Exclude<ConditionKind, 'gap'>, name: string): Action {
  if (kind === 'malware') return 'block';
  const action = listedAction(policy, `${kind}:${name}`) ?? kindAction(policy, kind);
  return kind === 'failed' && action === 'allow' ? 'review' : action;
}

/** Whether the policy would block or review anything that meets this condition. */
function wouldHold(policy: Policy, condition: KnownCondition): boolean {
  const [kind, name] = splitCondition(condition) as [Exclude<ConditionKind, 'gap'>, string?];
  const names: readonly string[] = name === undefined ? CONDITION_NAMES[kind] : [name];
  const named = name === undefined ? [...(policy.block ?? []), ...(policy.review ?? [])] : [];
  return (
    named.some((each) => each.startsWith(`${kind}:`)) ||
    names.some((each) => actionFor(policy, kind, each) !== 'allow')
  );
}

export function gapRuling(policy: Policy, { analysis, reason, affects }: Omit<Gap, 'path'>) {
  const byReason = `gap:${reason}`;
  for (const listed of [byReason, `gap:${analysis}`, 'gap']) {
    const action = listedAction(policy, listed);
    if (action && !(action === 'allow' && analysis === 'virus'))
      return { action, condition: listed === 'gap' ? byReason : listed, isNamed: true };
  }
  const matters = analysis === 'virus' || affects.some((condition) => wouldHold(policy, condition));
  const action: Action = matters ? 'review' : 'allow';
  return { action, condition: byReason, isNamed: false };
}

export function allowsType({ allow_types: allowed }: Policy, type: string, mediaType: string): boolean {
  const essence = mediaType.replace(/;.*/, '').toLowerCase();
  // An SVG can hold a script, so it has to be named.
  const pattern = type === 'svg' ? undefined : essence.replace(/\/.*/, '/*');
  return allowed?.some((entry) => entry === type || entry === essence || entry === pattern) ?? true;
}
