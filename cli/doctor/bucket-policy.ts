// The policy is judged by what it does to requests, because S3, CDK and people each write it their own way.

import { GetBucketPolicyCommand } from '@aws-sdk/client-s3';
import { TAG_KEYS, tagKeysOf } from '../../core/contract/guard';
import type { Guard } from '../../core/wiring/guards';
import type { Operator } from '../operator';
import { type CheckResult, ok, problem, warning } from './check-result';
import { type AccessRequest, denies, parsePolicy, type Statement } from './policy-document';

/** No policy has this character, so only a wildcard matches a name that is made of it. */
const ANY_NAME = '\u0001';

const READS = ['s3:GetObject', 's3:GetObjectVersion'];
const TAGGINGS = ['s3:PutObjectTagging', 's3:PutObjectVersionTagging'];

const taggedAs = (...decision: string[]) => ({ [`s3:ExistingObjectTag/${TAG_KEYS.decision}`]: decision });
const setting = (...keys: string[]) => ({ 's3:RequestObjectTagKeys': keys });

function requestsUnder(
  { bucket, prefixes }: Guard,
  roleArn: string,
  actions: string[],
  contexts: AccessRequest['context'][],
): AccessRequest[] {
  const resources = prefixes.map(
    (prefix) => `arn:${roleArn.split(':')[1]}:s3:::${bucket}/${prefix}${ANY_NAME}`,
  );
  return resources.flatMap((resource) =>
    actions.flatMap((action) => contexts.map((context) => ({ roleArn, action, resource, context }))),
  );
}

/** What any other role must be denied, by what it could do otherwise. */
function forbiddenRequests(guard: Guard, roleArn: string): Record<string, AccessRequest[]> {
  const forgeries = tagKeysOf(guard).flatMap((key) => [setting(key), setting('other', key.toUpperCase())]);
  return {
    'read objects that are not allowed': requestsUnder(guard, roleArn, READS, [
      taggedAs(),
      taggedAs('review'),
      taggedAs('block'),
    ]),
    'forge our tags': requestsUnder(guard, roleArn, ['s3:PutObject', ...TAGGINGS], forgeries),
    'replicate tags into it': requestsUnder(guard, roleArn, ['s3:ReplicateTags'], [{}]),
  };
}

function ownRequests(guard: Guard, scanner: string, tagger: string): AccessRequest[] {
  const untagged = { ...taggedAs(), [`s3:ExistingObjectTag/${TAG_KEYS.guardDuty}`]: [] };
  return [
    ...[scanner, tagger].flatMap((role) => requestsUnder(guard, role, READS, [untagged])),
    ...requestsUnder(guard, tagger, TAGGINGS, [setting(...tagKeysOf(guard))]),
  ];
}

async function readPolicy({ clients }: Operator, Bucket: string): Promise<Statement[]> {
  try {
    return parsePolicy((await clients.s3.send(new GetBucketPolicyCommand({ Bucket }))).Policy ?? '');
  } catch (error) {
    if ((error as Error).name === 'NoSuchBucketPolicy') return [];
    throw error;
  }
}

export async function checkBucketPolicy(operator: Operator, name: string): Promise<CheckResult> {
  const { GUARDS, OBJECT_SCANNER_ROLE: scanner = '', TAGGER_ROLE: tagger = '' } = operator.resources;
  const guards = GUARDS.filter(({ bucket }) => bucket === name);
  const policy = await readPolicy(operator, name);
  const advice = `"scangate bucket policy ${name}" prints the statements.`;

  const refused = guards
    .flatMap((guard) => ownRequests(guard, scanner, tagger))
    .find((request) => denies(policy, request));
  if (refused)
    return problem(
      `The policy denies ${refused.action} to ${refused.roleArn}, so objects cannot be scanned and tagged. Exempt that role: ${advice}`,
    );

  const stranger = scanner.replace(/:role\/.*/s, `:role/${ANY_NAME}`);
  const gapsOf = (guard: Guard): string[] =>
    Object.entries(forbiddenRequests(guard, stranger))
      .filter(([, requests]) => !requests.every((request) => denies(policy, request)))
      .map(([gap]) => gap);
  const open = guards.filter((guard) => gapsOf(guard).length > 0);
  if (open.length === 0)
    return ok('The policy blocks reads until an object is allowed, and protects our tags.');

  const broken = open.filter(({ blockReads }) => blockReads);
  const gaps = new Set((broken.length > 0 ? broken : open).flatMap(gapsOf));
  const summary = `${policy.length === 0 ? 'The bucket has no policy, so those with access can' : 'The policy lets those with access'} ${new Intl.ListFormat('en').format(gaps)}.`;
  return broken.length > 0
    ? problem(`${summary} blockReads is not in force: ${advice}`)
    : warning(`${summary} To block that, ${advice}`);
}
