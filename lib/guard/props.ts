import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { Policy } from '../../core/contract/policy';

export interface Promotion {
  /** A bucket that is not guarded, or its name. */
  readonly bucket: IBucket | string;

  /**
   * Stands before each object's own key.
   * @default - none
   */
  readonly prefix?: string;

  /**
   * Writes the allowed safe copy, and never an original.
   * @default false
   */
  readonly safeCopy?: boolean;
}

export interface GuardOptions {
  /**
   * Only keys that start with one of these are scanned, tagged and blocked.
   * @default - the whole bucket
   */
  readonly prefixes?: string[];

  /**
   * What decides between `allow`, `review` and `block`: a policy, or a name from the prop `policies`.
   * @default 'default'
   */
  readonly policy?: string | Policy;

  /**
   * With `nsfw`, images and text are analysed too.
   * @default ['virus']
   */
  readonly scanTypes?: ('virus' | 'nsfw')[];

  /**
   * Denies reading every version that is not tagged `allow`, those that are there already included.
   * The bucket must be versioned, and defined in this app.
   * @default false
   */
  readonly blockReads?: boolean;

  /**
   * Also writes the tag, and sends the event, of GuardDuty Malware Protection for S3.
   * @default false
   */
  readonly guardDutyCompatible?: boolean;

  /**
   * Is sent each result, signed with the secret of the account `acc_guarded_buckets`.
   * @default - none
   */
  readonly webhookUrl?: string;

  /**
   * Writes each allowed object to another bucket, and removes it there when it is deleted or no longer allowed.
   * The guarded bucket must be versioned.
   * @default - nothing is written
   */
  readonly promote?: Promotion;

  /**
   * The KMS keys that objects are encrypted with.
   * @default - only the bucket's `encryptionKey`, where CDK knows it
   */
  readonly kmsKeyArns?: string[];
}

export interface GuardedBucket extends GuardOptions {
  /** A bucket that exists, in the service's account and region. */
  readonly bucketName: string;
}
