import {
  CreateTableCommand,
  type CreateTableInput,
  ResourceInUseException,
  waitUntilTableExists,
} from '@aws-sdk/client-dynamodb';
import {
  BucketAlreadyOwnedByYou,
  CreateBucketCommand,
  type Event,
  PutBucketNotificationConfigurationCommand,
} from '@aws-sdk/client-s3';
import { CreateQueueCommand, GetQueueAttributesCommand } from '@aws-sdk/client-sqs';
import * as z from 'zod';
import type { Clients } from '../core/services';
import { locatedIn } from './guarded-buckets';
import type { Template } from './template';

const queueSchema = z.object({
  VisibilityTimeout: z.int().default(30),
  RedrivePolicy: z.object({ deadLetterTargetArn: z.string(), maxReceiveCount: z.int() }).optional(),
});

const notificationSchema = z.object({
  Event: z.custom<Event>(),
  Queue: z.string(),
  Filter: z.object({
    S3Key: z.object({ Rules: z.array(z.object({ Name: z.enum(['prefix', 'suffix']), Value: z.string() })) }),
  }),
});

const bucketSchema = z.object({
  NotificationConfiguration: z.object({ QueueConfigurations: z.array(notificationSchema) }).optional(),
});

async function createTable(
  { dynamo }: Clients,
  template: Template,
  id: string,
  TableName: string,
): Promise<void> {
  const { KeySchema, AttributeDefinitions, GlobalSecondaryIndexes, BillingMode } = template.properties(
    id,
    z.custom<CreateTableInput>(),
  );
  try {
    await dynamo.send(
      new CreateTableCommand({
        TableName,
        KeySchema,
        AttributeDefinitions,
        GlobalSecondaryIndexes,
        BillingMode,
      }),
    );
    await waitUntilTableExists(
      { client: dynamo, minDelay: 0.05, maxDelay: 1, maxWaitTime: 60 },
      { TableName },
    );
  } catch (error) {
    if (!(error instanceof ResourceInUseException)) throw error;
  }
  template.define(id, TableName);
}

async function createQueue(
  { sqs }: Clients,
  template: Template,
  id: string,
  QueueName: string,
): Promise<[string, string]> {
  const { VisibilityTimeout, RedrivePolicy } = template.properties(id, queueSchema);
  const Attributes = {
    VisibilityTimeout: String(VisibilityTimeout),
    ...(RedrivePolicy && { RedrivePolicy: JSON.stringify(RedrivePolicy) }),
  };
  const { QueueUrl = '' } = await sqs.send(new CreateQueueCommand({ QueueName, Attributes }));
  const described = await sqs.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['QueueArn'] }));
  const arn = described.Attributes?.QueueArn ?? '';
  // Each emulator has an account id of its own.
  template.define('AWS::AccountId', arn.split(':')[4] ?? '');
  template.define(id, QueueUrl);
  template.define(`${id}.Arn`, arn);
  template.define(`${id}.QueueName`, QueueName);
  return [arn, QueueUrl];
}

async function createBucket({ s3 }: Clients, template: Template, id: string, Bucket: string): Promise<void> {
  await s3
    .send(new CreateBucketCommand({ Bucket, ...locatedIn(template.region) }))
    .catch((error: unknown) => {
      if (!(error instanceof BucketAlreadyOwnedByYou)) throw error;
    });
  template.define(id, Bucket);
  const QueueConfigurations = template
    .properties(id, bucketSchema)
    .NotificationConfiguration?.QueueConfigurations.map(({ Event, Queue, Filter }) => ({
      Events: [Event],
      QueueArn: Queue,
      Filter: { Key: { FilterRules: Filter.S3Key.Rules } },
    }));
  if (QueueConfigurations) {
    await s3.send(
      new PutBucketNotificationConfigurationCommand({
        Bucket,
        NotificationConfiguration: { QueueConfigurations },
      }),
    );
  }
}

/**
 * Creates whichever of the template's tables, queues and buckets are not there yet, and returns the queues' URLs
 * by ARN. Names come from logical ids, so a data folder opens for as long as a deployment would keep its data.
 */
export async function provision(
  clients: Clients,
  template: Template,
  namePrefix: string,
): Promise<Map<string, string>> {
  for (const id of template.ids('AWS::DynamoDB::Table'))
    await createTable(clients, template, id, namePrefix + id);

  const queueUrls = new Map<string, string>();
  const hasDeadLetters = (id: string): number =>
    Number(template.properties(id, queueSchema).RedrivePolicy !== undefined);
  for (const id of template.ids('AWS::SQS::Queue').sort((a, b) => hasDeadLetters(a) - hasDeadLetters(b))) {
    queueUrls.set(...(await createQueue(clients, template, id, namePrefix + id)));
  }

  for (const id of template.ids('AWS::S3::Bucket'))
    await createBucket(clients, template, id, (namePrefix + id).toLowerCase());

  // No role is made, but a bucket's policy on the emulator names two of them.
  for (const id of template.ids('AWS::IAM::Role'))
    template.define(`${id}.Arn`, `arn:aws:iam::${template.nameOf('AWS::AccountId')}:role/${id}`);
  return queueUrls;
}
