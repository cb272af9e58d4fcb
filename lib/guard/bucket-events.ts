import { type CfnResource, RemovalPolicy } from 'aws-cdk-lib';
import { Rule } from 'aws-cdk-lib/aws-events';
import { type Policy, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { Queue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { S3_DELETION, S3_EVENT_TYPES } from '../../core/wiring/guards';
import type { GuardSettings } from './options';

/** An event's key may be URL-encoded, so a rule matches only the start of a prefix that reads the same both ways. */
function keyPatterns(prefixes: string[]): { prefix: string }[] | undefined {
  const starts = new Set(prefixes.map((prefix) => prefix.replace(/[^\w./-].*/s, '')));
  return starts.has('') ? undefined : [...starts].map((prefix) => ({ prefix }));
}

/** What CDK's function may do to this bucket's notifications. */
export const handlerPolicyOf = (bucket: IBucket) =>
  bucket.node.findChild('Notifications').node.findChild('HandlerPolicy') as Policy;

/**
 * On a bucket that the app owns, CDK's resource replaces all notifications, whoever made them, and deletes them
 * when it goes. It is changed in place, because the removal of a deployed one would do just that.
 */
function turnOnEvents(bucket: IBucket): void {
  bucket.enableEventBridgeNotification();
  const notifications = bucket.node.findChild('Notifications').node;
  (notifications.defaultChild as CfnResource).addPropertyOverride('Managed', false);
  handlerPolicyOf(bucket).addStatements(
    new PolicyStatement({ actions: ['s3:GetBucketNotification'], resources: [bucket.bucketArn] }),
  );
}

/**
 * For a bucket to which nothing else adds notifications through this construct. The resource's removal leaves the
 * events on anyway, and would delete the notifications that the stack has added through any other.
 */
export function keepNotificationsOnRemoval(bucket: IBucket): void {
  (bucket.node.findChild('Notifications').node.defaultChild as CfnResource).applyRemovalPolicy(
    RemovalPolicy.RETAIN,
  );
}

export function routeEvents(
  scope: Construct,
  { bucket, prefixes, promote }: GuardSettings & { bucket: IBucket },
  { queue, deadLetters }: { queue: Queue; deadLetters: Queue },
): void {
  turnOnEvents(bucket);
  const key = keyPatterns(prefixes);
  const target = {
    arn: queue.queueArn,
    deadLetterConfig: { arn: deadLetters.queueArn },
    // Events without a group would each count as a quiet tenant, and a flood of them would go before every tag.
    sqsParameters: { messageGroupId: `events/${bucket.bucketName}` },
  };
  new Rule(scope, 'Events', {
    description: 'Tells Scangate of new and retagged objects',
    eventPattern: {
      source: ['aws.s3'],
      detailType: [...S3_EVENT_TYPES, ...(promote ? [S3_DELETION] : [])],
      detail: { bucket: { name: [bucket.bucketName] }, ...(key && { object: { key } }) },
    },
    // CDK's own target would add a statement to the queue's policy for each rule.
    targets: [{ bind: () => target }],
  });
}
