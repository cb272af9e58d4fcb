// The service's named policies, as they travel from the construct to a function's environment.

import * as z from 'zod';
import { DEFAULT_POLICY_NAME, type Policy, storedPolicySchema } from '../contract/policy';
import { pack, packedList } from '../wiring/packed';

export type NamedPolicies = ReadonlyMap<string, Policy>;

/** Lambda allows 4 KB for all of a function's variables, and the others can take up to 2 KB. */
export const MAX_PACKED_POLICIES_BYTES = 2000;

export const packPolicies = (policies: NamedPolicies): string => pack([...policies]);

export const packedPoliciesSchema = packedList(z.tuple([z.string(), storedPolicySchema])).transform(
  (named): NamedPolicies => new Map([[DEFAULT_POLICY_NAME, {}], ...named]),
);
