import { Stack } from 'aws-cdk-lib';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { CfnBucket, type IBucket } from 'aws-cdk-lib/aws-s3';
import { blockReadsStatements } from '../../core/guard/bucket-policy';
import { PropsError } from '../props-error';
import type { ServiceFunction } from '../service-function';
import type { GuardSettings } from './options';
import type { GuardResources } from './resources';

const READ = ['s3:GetObject', 's3:GetObjectVersion'];
const READ_TAGS = ['s3:GetObjectTagging', 's3:GetObjectVersionTagging'];
const WRITE_TAGS = [
  's3:PutObjectTagging',
  's3:PutObjectVersionTagging',
  's3:DeleteObjectTagging',
  's3:DeleteObjectVersionTagging',
];

/** Objects can be read and tagged under the prefixes only, and written or deleted nowhere. */
export function grantAccess(
  bucket: IBucket,
  { prefixes, kmsKeyArns }: GuardSettings,
  { scanner, tagger, backfill }: GuardResources,
): void {
  const patterns = prefixes.map((prefix) => `${prefix}*`);
  const objects = patterns.map((pattern) => bucket.arnForObjects(pattern));
  scanner.allow(READ, objects);
  // A HEAD needs the right to read.
  tagger.allow([...READ, ...READ_TAGS, ...WRITE_TAGS], objects);
  tagger.allowMissingObjects(bucket);
  tagger.allow(['s3:GetBucketNotification'], [bucket.bucketArn]);
  backfill.allow(['s3:GetObjectVersionTagging'], objects);
  backfill.allow(['s3:ListBucketVersions'], [bucket.bucketArn], { StringLike: { 's3:prefix': patterns } });

  bucket.encryptionKey?.grantDecrypt(scanner.role);
  if (kmsKeyArns.length > 0) scanner.allow(['kms:Decrypt'], kmsKeyArns);
}

/** CDK knows nothing of an imported bucket. */
export function isKnownUnversioned(bucket: IBucket): boolean {
  const resource = bucket.node.defaultChild;
  return (
    CfnBucket.isCfnBucket(resource) &&
    Stack.of(bucket).resolve(resource.versioningConfiguration)?.status !== 'Enabled'
  );
}

export function checkReadsCanBeBlocked(bucket: IBucket): void {
  const resource = bucket.node.defaultChild;
  if (!CfnBucket.isCfnBucket(resource)) {
    throw new PropsError(
      'blockReads adds to the bucket\'s policy, which CDK cannot do for an imported bucket. Deploy without blockReads, run "scangate bucket policy BUCKET --stack STACK", and paste the statements that it prints into the bucket\'s policy.',
    );
  }
  if (isKnownUnversioned(bucket)) {
    throw new PropsError(
      'blockReads requires versioning, without which a tag can land on bytes that were not scanned. Give the bucket "versioned: true".',
    );
  }
}

export function blockReads(bucket: IBucket, guard: GuardSettings, { scanner, tagger }: GuardResources): void {
  // The service's stack refers to the bucket's, so a reference back would be a cycle. The role's path needs none.
  const arnOf = ({ role, rolePath }: ServiceFunction): string =>
    Stack.of(role) === Stack.of(bucket)
      ? role.roleArn
      : Stack.of(bucket).formatArn({ service: 'iam', region: '', resource: `role${rolePath}*` });
  const roles = { scannerRole: arnOf(scanner), taggerRole: arnOf(tagger) };
  for (const statement of blockReadsStatements({ ...guard, ...roles, bucketArn: bucket.bucketArn }))
    bucket.addToResourcePolicy(PolicyStatement.fromJson(statement));
}
