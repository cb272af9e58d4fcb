// What a guard needs to write allowed objects to another bucket. Only the function that parses no file gets it.
import type { CfnFunction } from 'aws-cdk-lib/aws-lambda';
import { Bucket, type IBucket } from 'aws-cdk-lib/aws-s3';
import type { CfnQueue } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { OUTPUT_PREFIX } from '../../core/wiring/bucket-layout';
import { KEY_PREFIXES } from '../../core/wiring/table-layout';
import type { SharedResources } from '../shared-resources';
import type { GuardSettings } from './options';
import type { GuardResources } from './resources';

/** For a copy of the largest object, after the wait for another's. */
const PROMOTING_SECONDS = 180;

const ALARM = 'objects-unpromoted';

type Promotion = NonNullable<GuardSettings['promote']>;

export const destinationName = ({ bucket }: Promotion): string =>
  typeof bucket === 'string' ? bucket : bucket.bucketName;

export function grantPromotion(
  scope: Construct,
  { bucket: source, prefixes, kmsKeyArns }: GuardSettings & { bucket: IBucket },
  { bucket, prefix, safeCopy }: Promotion,
  { tagger, scanner, queues }: GuardResources,
  { storage, alarms }: SharedResources,
): void {
  if (!alarms.node.tryFindChild(ALARM))
    alarms.add(ALARM, {
      meaning: 'An allowed object was not written to its destination, and will not be tried again.',
      metric: alarms.metric('ObjectsUnpromoted'),
      threshold: 1,
    });
  const destination =
    typeof bucket === 'string' ? Bucket.fromBucketName(scope, 'Destination', bucket) : bucket;
  for (const own of prefixes)
    tagger.allowObjects(destination, ['GetObject', 'PutObject', 'DeleteObject'], `${prefix}${own}*`);
  tagger.allowMissingObjects(destination);
  tagger.allow(['s3:GetBucketVersioning'], [source.bucketArn]);
  tagger.allow(['s3:ListBucketVersions'], [source.bucketArn], {
    StringLike: { 's3:prefix': prefixes.map((own) => `${own}*`) },
  });
  tagger.allowItems(storage.scansTable, ['GetItem', 'PutItem'], [`${KEY_PREFIXES.lease}promotion#`]);
  destination.encryptionKey?.grantEncrypt(tagger.role);
  source.encryptionKey?.grantDecrypt(tagger.role);
  if (kmsKeyArns.length > 0) tagger.allow(['kms:Decrypt', 'kms:GenerateDataKey'], kmsKeyArns);
  if (safeCopy) {
    scanner.allowObjects(storage.filesBucket, ['PutObject'], `${OUTPUT_PREFIX}*`);
    tagger.allowObjects(storage.filesBucket, ['GetObject'], `${OUTPUT_PREFIX}*`);
  }
  (tagger.lambda.node.defaultChild as CfnFunction).timeout = PROMOTING_SECONDS;
  (queues.guard.node.defaultChild as CfnQueue).visibilityTimeout = PROMOTING_SECONDS + 30;
}
