import {
  type BucketLocationConstraint,
  CreateBucketCommand,
  GetBucketLocationCommand,
  GetBucketNotificationConfigurationCommand,
  GetBucketVersioningCommand,
  PutBucketNotificationConfigurationCommand,
  PutBucketVersioningCommand,
  type S3Client,
} from '@aws-sdk/client-s3';
import * as z from 'zod';
import { type AwsAccess, createS3Client } from '../core/aws/clients';
import { DEFAULT_REGION, type Template } from './template';

export interface GuardedBucket {
  name: string;
  wasCreated: boolean;
  isVersioned: boolean;
}

const notificationsSchema = z.object({
  BucketName: z.string(),
  NotificationConfiguration: z.strictObject({ EventBridgeConfiguration: z.object({}) }),
});

/** Undefined if there is no such bucket. */
async function regionOf(s3: S3Client, Bucket: string): Promise<string | undefined> {
  try {
    const { LocationConstraint } = await s3.send(new GetBucketLocationCommand({ Bucket }));
    return LocationConstraint === 'EU' ? 'eu-west-1' : LocationConstraint || DEFAULT_REGION;
  } catch (error) {
    if ((error as Error).name === 'NoSuchBucket') return undefined;
    throw new Error(`The bucket ${Bucket} cannot be read: ${(error as Error).message}`);
  }
}

/** S3 delivers a bucket's events in its own region only, so that is where the service has to run. */
export async function regionOfBuckets(access: AwsAccess, names: string[]): Promise<string | undefined> {
  const s3 = createS3Client(access);
  const found = await Promise.all(
    names.map(async (name) => ({ name, region: await regionOf(s3, name) })),
  ).finally(() => s3.destroy());
  const [first, ...others] = found.filter(({ region }) => region);
  const stray = others.find(({ region }) => region !== first?.region);
  if (first && stray)
    throw new Error(
      `${first.name} is in ${first.region} and ${stray.name} in ${stray.region}, but a service guards buckets of one region. Run one for each region, with a --data-dir and a --port of its own.`,
    );
  return first?.region;
}

/** CreateBucket refuses the name of the default region, and needs that of any other. */
export const locatedIn = (region: string) =>
  region === DEFAULT_REGION
    ? {}
    : { CreateBucketConfiguration: { LocationConstraint: region as BucketLocationConstraint } };

/** An emulator starts empty, so a bucket that is not there yet is made. */
export async function ensureBucket(s3: S3Client, Bucket: string, region: string): Promise<GuardedBucket> {
  const wasCreated = (await regionOf(s3, Bucket)) === undefined;
  if (wasCreated) {
    await s3.send(new CreateBucketCommand({ Bucket, ...locatedIn(region) }));
    await s3.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: 'Enabled' } }));
  }
  const { Status } = await s3.send(new GetBucketVersioningCommand({ Bucket }));
  return { name: Bucket, wasCreated, isVersioned: Status === 'Enabled' };
}

/** moto delivers events once it is told to, but never says that it does. */
export async function hidesEventDelivery(s3: S3Client, [bucket]: GuardedBucket[]): Promise<boolean> {
  const answer =
    bucket && (await s3.send(new GetBucketNotificationConfigurationCommand({ Bucket: bucket.name })));
  return answer !== undefined && !answer.EventBridgeConfiguration;
}

/** Does the work of CDK's custom resource. A put replaces all of a bucket's notifications, so it keeps those that it has. */
export async function turnOnEventDelivery(s3: S3Client, template: Template): Promise<GuardedBucket[]> {
  const buckets: GuardedBucket[] = [];
  for (const wanted of template.all('Custom::S3BucketNotifications', notificationsSchema)) {
    const Bucket = wanted.BucketName;
    buckets.push(await ensureBucket(s3, Bucket, template.region));
    const { $metadata: _ofTheCall, ...present } = await s3.send(
      new GetBucketNotificationConfigurationCommand({ Bucket }),
    );
    if (present.EventBridgeConfiguration) continue;
    await s3.send(
      new PutBucketNotificationConfigurationCommand({
        Bucket,
        NotificationConfiguration: { ...present, ...wanted.NotificationConfiguration },
        SkipDestinationValidation: true,
      }),
    );
  }
  return buckets;
}
