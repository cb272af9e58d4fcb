// AWS limits the documents that grow with the guards, and CloudFormation would find out halfway through a deploy.
import { Stack } from 'aws-cdk-lib';
import { CfnRule } from 'aws-cdk-lib/aws-events';
import { CfnManagedPolicy, CfnPolicy, type Role } from 'aws-cdk-lib/aws-iam';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { IConstruct } from 'constructs';
import { handlerPolicyOf } from './bucket-events';

/** What a value that is known only at deployment is taken to need. Most are the name or the ARN of a bucket. */
export const BUCKET_NAME_CHARACTERS = 63;
const BUCKET_ARN_CHARACTERS = 'arn:aws:s3:::'.length + BUCKET_NAME_CHARACTERS;

/** For `JSON.stringify`: puts text in the place of CloudFormation's functions. */
function asDeployed(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const [name = '', argument] = Object.entries(value)[0] ?? [];
  if (name === 'Ref') return argument === 'AWS::Partition' ? 'aws' : 'x'.repeat(BUCKET_NAME_CHARACTERS);
  if (name === 'Fn::Join' && Array.isArray(argument[1]))
    return argument[1].map((piece) => asDeployed('', piece)).join(argument[0]);
  return name.startsWith('Fn::') ? 'x'.repeat(BUCKET_ARN_CHARACTERS) : value;
}

const charactersOf = (scope: IConstruct, document: unknown): number =>
  JSON.stringify(Stack.of(scope).resolve(document) ?? '', asDeployed).length;

/** CDK moves statements into managed policies when the role's own is full, but never divides one. */
const overflowOf = (role: Role) => role.node.findAll().filter(CfnManagedPolicy.isCfnManagedPolicy);

/** One function of CDK's turns on the events of all buckets in a stack, and its role has an inline policy for each. */
function notificationPolicyCharacters(bucket: IBucket): number {
  const stack = Stack.of(bucket);
  const rolesOf = ({ roles }: CfnPolicy) => JSON.stringify(stack.resolve(roles));
  const role = rolesOf(handlerPolicyOf(bucket).node.defaultChild as CfnPolicy);
  return stack.node
    .findAll()
    .filter(CfnPolicy.isCfnPolicy)
    .filter((policy) => Stack.of(policy) === stack && rolesOf(policy) === role)
    .reduce((sum, { policyDocument }) => sum + charactersOf(stack, policyDocument), 0);
}

const SHORTER_PREFIX = 'Guard a shorter prefix in the place of several';
const DIVIDE_PREFIXES = `${SHORTER_PREFIX}, or divide the prefixes among several guards of the bucket.`;

/** For synthesis, since only then are the documents whole. `scope` holds the guards' rules. */
export function sizeProblems(
  scope: IConstruct,
  roles: Role[],
  guards: { bucket: IBucket; blockReads: boolean }[],
): string[] {
  const rules = scope.node.findAll().filter(CfnRule.isCfnRule);
  const bucketOfEachStack = new Map(guards.map(({ bucket }) => [Stack.of(bucket), bucket]));
  const limits = [
    {
      what: 'characters in an event pattern',
      sizes: rules.map((rule) => charactersOf(rule, rule.eventPattern)),
      limit: 2048,
      remedy: DIVIDE_PREFIXES,
    },
    {
      what: 'characters in a managed IAM policy',
      sizes: roles.flatMap(overflowOf).map((policy) => charactersOf(policy, policy.policyDocument)),
      limit: 6144,
      remedy: DIVIDE_PREFIXES,
    },
    {
      what: 'managed policies on an IAM role',
      sizes: roles.map((role) => overflowOf(role).length),
      limit: 10,
      remedy: 'Guard the rest from a second ScanService.',
    },
    {
      what: "characters in the inline policies of the IAM role that turns the buckets' events on",
      sizes: [...bucketOfEachStack.values()].map(notificationPolicyCharacters),
      limit: 10_240,
      remedy: 'Move some of the buckets, and their guards, to another stack.',
    },
    {
      what: 'characters in a bucket policy',
      sizes: guards.flatMap(({ bucket, blockReads }) =>
        blockReads ? charactersOf(bucket, bucket.policy?.document) : [],
      ),
      limit: 20_480,
      remedy: `${SHORTER_PREFIX}.`,
    },
  ];
  return limits.flatMap(({ what, sizes, limit, remedy }) => {
    const size = Math.max(...sizes);
    return size > limit ? `The guards would need ${size} ${what}, and AWS allows ${limit}. ${remedy}` : [];
  });
}
