import { existsSync } from 'node:fs';
import type { Condition } from '../../core/contract/conditions';
import { POLICY_NAME_PATTERN, type Policy } from '../../core/contract/policy';
import { readJsonFile } from '../json-file';

export interface PolicyFlags {
  policy?: string;
  failOn?: Condition[];
}

/** A bare word is always a name, so that a file in a scanned folder cannot replace the service's policy. */
const isFile = (value: string): boolean =>
  !POLICY_NAME_PATTERN.test(value) || /\.json$/i.test(value) || (value.includes('.') && existsSync(value));

/** The service reads JSON text as it does the object. */
const isJson = (value: string): boolean => /^\s*[[{]/.test(value) && !existsSync(value);

function readPolicy(path: string): Policy {
  const policy = readJsonFile(path);
  // The service would take `null` for no policy at all.
  if (typeof policy !== 'object' || policy === null || Array.isArray(policy))
    throw new Error(`${path} must hold a JSON object, such as {"block": ["trait:macro"]}.`);
  return policy;
}

/** The service checks what the policy says, because only it knows its names and engines. */
export function policyOf({ policy, failOn }: PolicyFlags): Policy | string | undefined {
  if (failOn) return { block: failOn };
  return policy !== undefined && !isJson(policy) && isFile(policy) ? readPolicy(policy) : policy;
}
