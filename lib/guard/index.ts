import { Names, Stack, Token, TokenComparison } from 'aws-cdk-lib';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import { Construct } from 'constructs';
import { Refusal } from '../../core/contract/errors';
import { DEFAULT_POLICY_NAME } from '../../core/contract/policy';
import { packPolicies } from '../../core/policy/named';
import type { Guard } from '../../core/wiring/guards';
import { GUARD_QUEUE_NAMES } from '../../core/wiring/messages';
import { concurrencyVariables } from '../concurrency';
import { PropsError } from '../props-error';
import type { ServiceFunction } from '../service-function';
import type { SharedResources } from '../shared-resources';
import { blockReads, checkReadsCanBeBlocked, grantAccess, isKnownUnversioned } from './bucket-access';
import { routeEvents } from './bucket-events';
import { type GuardSettings, resolveOptions } from './options';
import { destinationName, grantPromotion } from './promotion';
import type { GuardOptions } from './props';
import { createGuardResources, type GuardResources } from './resources';
import { BUCKET_NAME_CHARACTERS, sizeProblems } from './sizes';

/** Lambda allows 4 KB for all of a function's variables, and the guard's others can take 1,900 bytes. */
const MAX_GUARDS_BYTES = 2100;

type GuardedBucket = GuardSettings & { bucket: IBucket };

const policyKey = ({ policyName }: GuardSettings, index: number): string => policyName ?? `#${index + 1}`;

/** Only what differs from the defaults. */
function describeGuard(guard: GuardedBucket, index: number): Partial<Guard> {
  const policy = policyKey(guard, index);
  return {
    bucket: guard.bucket.bucketName,
    prefixes: guard.prefixes[0] === '' ? undefined : guard.prefixes,
    policy: policy === DEFAULT_POLICY_NAME ? undefined : policy,
    scanTypes: guard.scanTypes.length > 1 ? guard.scanTypes : undefined,
    blockReads: guard.blockReads || undefined,
    guardDutyCompatible: guard.guardDutyCompatible || undefined,
    webhookUrl: guard.webhookUrl,
    promote: guard.promote && { ...guard.promote, bucket: destinationName(guard.promote) },
  };
}

const differ = (first: string, second: string): boolean =>
  Token.compareStrings(first, second) === TokenComparison.DIFFERENT;

/** A service's guarded buckets, and what they share. It exists only once there is one. */
export class Guards extends Construct {
  readonly resources: GuardResources;
  private readonly guards: GuardedBucket[] = [];

  constructor(
    scope: Construct,
    private readonly shared: SharedResources,
    sweeper: ServiceFunction,
    apis: ServiceFunction[],
  ) {
    super(scope, 'Guards');
    this.resources = createGuardResources(this, shared, sweeper);
    const { queues, queueVariables, scanner, tagger, backfill } = this.resources;
    const roles = [scanner.role, tagger.role, backfill.role];
    this.node.addValidation({ validate: () => sizeProblems(this, roles, this.guards) });
    // For a review's tag, and for a preview.
    for (const api of apis) {
      api.addVariables({
        GUARD_QUEUE_URL: queues.guard.queueUrl,
        OBJECTS_QUEUE_URL: queues.objects.queueUrl,
      });
      api.allow(['sqs:SendMessage'], [queues.guard.queueArn, queues.objects.queueArn]);
    }
    sweeper.addVariables(queueVariables);
    sweeper.allow(
      ['sqs:SendMessage', 'sqs:GetQueueAttributes'],
      GUARD_QUEUE_NAMES.map((name) => queues[name].queueArn),
    );
  }

  /** Returns what the stack's `Resources` output says of the guards from now on. */
  add(bucket: IBucket, options: GuardOptions) {
    try {
      return this.guard({ ...resolveOptions(options, this.shared.settings), bucket });
    } catch (error) {
      if (!(error instanceof PropsError || error instanceof Refusal)) throw error;
      const name = Token.isUnresolved(bucket.bucketName) ? bucket.node.path : bucket.bucketName;
      throw new PropsError(`Cannot guard the bucket ${name}: ${error.message}`);
    }
  }

  private guard(guard: GuardedBucket) {
    const { bucket } = guard;
    const { resources, shared } = this;
    const siblings = this.guards.filter((other) => other.bucket.bucketName === bucket.bucketName);
    this.check(guard, siblings);
    this.checkDestinations([...this.guards, guard]);
    this.guards.push(guard);

    grantAccess(bucket, guard, resources);
    if (guard.blockReads) blockReads(bucket, guard, resources);
    // Named after the bucket, so that taking one guard away does not rename another's rule.
    const scope = new Construct(this, `${Names.nodeUniqueId(bucket.node)}${siblings.length || ''}`);
    routeEvents(scope, guard, { queue: resources.queues.guard, deadLetters: shared.deadLetters });
    if (guard.promote) grantPromotion(scope, guard, guard.promote, resources, shared);

    const variables = this.variables();
    resources.tagger.addVariables(variables);
    resources.backfill.addVariables(variables);
    const keys = this.guards.flatMap((each) =>
      [...each.kmsKeyArns, each.bucket.encryptionKey?.keyArn ?? []].flat(),
    );
    return {
      ...resources.queueVariables,
      ...concurrencyVariables({ ...shared, queues: { ...shared.queues, ...resources.queues } }),
      GUARDS: variables.GUARDS,
      BACKFILL_FUNCTION: resources.backfill.lambda.functionName,
      OBJECT_SCANNER_ROLE: resources.scanner.role.roleArn,
      TAGGER_ROLE: resources.tagger.role.roleArn,
      GUARD_KMS_KEYS: [...new Set(keys)].join(',') || undefined,
    };
  }

  private check({ bucket, prefixes, blockReads, promote }: GuardedBucket, siblings: GuardedBucket[]): void {
    const { filesBucket, definitionsBucket } = this.shared.storage;
    const { account, region } = Stack.of(this);
    if (bucket === filesBucket || bucket === definitionsBucket)
      throw new PropsError("it is one of the service's own. Pass a bucket of your application.");
    if (bucket.bucketName.endsWith('--x-s3'))
      throw new PropsError('a directory bucket has no tags and sends no events.');
    if (differ(bucket.env.account, account) || differ(bucket.env.region, region))
      throw new PropsError('its events stay in its own account and region. Deploy a ScanService there.');
    const overlaps = (other: string) =>
      prefixes.some((own) => own.startsWith(other) || other.startsWith(own));
    if (siblings.some((sibling) => sibling.prefixes.some(overlaps)))
      throw new PropsError('it has a guard already. Give each of its guards prefixes that do not overlap.');
    if (blockReads) checkReadsCanBeBlocked(bucket);
    if (promote && isKnownUnversioned(bucket))
      throw new PropsError(
        'promote requires versioning, without which bytes that were not scanned could be copied. Give the bucket "versioned: true".',
      );
  }

  private checkDestinations(guards: GuardedBucket[]): void {
    const { filesBucket, definitionsBucket } = this.shared.storage;
    const taken = [filesBucket, definitionsBucket, ...guards.map(({ bucket }) => bucket)];
    const isTaken = (name: string) => taken.some(({ bucketName }) => bucketName === name);
    if (guards.some(({ promote }) => promote && isTaken(destinationName(promote))))
      throw new PropsError(
        "a bucket that objects are promoted to cannot be guarded itself, nor be the service's own.",
      );
  }

  private variables() {
    const described = this.guards.map(describeGuard);
    const POLICIES = packPolicies(
      new Map(this.guards.map((guard, at) => [policyKey(guard, at), guard.policy])),
    );
    const resolved = JSON.stringify(described).replace(
      /\$\{Token\[.*?\]\}/g,
      'x'.repeat(BUCKET_NAME_CHARACTERS),
    );
    const bytes = Buffer.byteLength(resolved) + POLICIES.length;
    if (bytes > MAX_GUARDS_BYTES) {
      throw new PropsError(
        `the guards and their policies would take ${bytes} bytes, and a Lambda function's environment has room for ${MAX_GUARDS_BYTES}. Guard the rest from a second ScanService.`,
      );
    }
    return { GUARDS: JSON.stringify(described), POLICIES };
  }
}
