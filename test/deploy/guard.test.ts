// Guards are added to buckets that are in use, and taken away again. Each test builds on those before it.
import { join } from 'node:path';
import {
  CreateBucketCommand,
  DeleteObjectCommand,
  GetBucketNotificationConfigurationCommand,
  GetObjectTaggingCommand,
  ListObjectsV2Command,
  PutBucketNotificationConfigurationCommand,
  PutBucketVersioningCommand,
  PutObjectCommand,
} from '@aws-sdk/client-s3';
import { DeleteMessageCommand, GetQueueAttributesCommand, ReceiveMessageCommand } from '@aws-sdk/client-sqs';
import { harmless, holding } from '../slow/guard/fixture';
import { waitFor } from '../support/wait-for';
import { clients, invoke, useDeployment } from './deployment';

const { s3, sqs } = clients;
const deployment = useDeployment({ app: join(__dirname, 'apps/guarded-buckets.cjs') });

/** The app declares the notification of `declared`. Those of the others are made outside it. */
const KINDS = ['owned', 'declared', 'imported'];
const buckets = { imported: `${deployment.stackName.toLowerCase()}-imported` };
let QueueUrl;
let reader;

async function put(kind, Key, Body = harmless()) {
  await s3.send(new PutObjectCommand({ Bucket: buckets[kind], Key, Body }));
}

async function decisionOn(kind, Key) {
  const { TagSet } = await s3.send(new GetObjectTaggingCommand({ Bucket: buckets[kind], Key }));
  return TagSet.find((tag) => tag.Key === 'scangate-decision')?.Value;
}

/** Whether the application can read this object of the bucket with `blockReads`. */
const canRead = (Key) =>
  invoke(reader, { Bucket: buckets.owned, Key }).then(
    () => true,
    (error) => (/AccessDenied/.test(error.message) ? false : Promise.reject(error)),
  );

async function expectOwnNotification(kind, key) {
  const Bucket = buckets[kind];
  const { QueueConfigurations } = await s3.send(new GetBucketNotificationConfigurationCommand({ Bucket }));
  expect(QueueConfigurations).toMatchObject([{ Events: ['s3:ObjectCreated:*'] }]);

  await put(kind, key);
  await waitFor(async () => {
    const { Messages: [message] = [] } = await sqs.send(new ReceiveMessageCommand({ QueueUrl }));
    if (!message) return false;
    await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle: message.ReceiptHandle }));
    const [record] = JSON.parse(message.Body).Records ?? [];
    return record?.s3.bucket.name === Bucket && record.s3.object.key === key;
  });
}

beforeAll(async () => {
  await deployment.bootstrap();
  await deployment.deploy();
  await deployment.scangate('definitions', 'import', deployment.signaturesDir);

  const ids = Object.entries(await deployment.physicalIds());
  const idOf = (name) => ids.find(([id]) => new RegExp(`^${name}[0-9A-F]{8}$`).test(id))[1];
  Object.assign(buckets, { owned: idOf('Owned'), declared: idOf('Declared'), promoted: idOf('Promoted') });
  [QueueUrl, reader] = [idOf('Notifications'), idOf('Reader')];

  const Bucket = buckets.imported;
  await s3.send(new CreateBucketCommand({ Bucket }));
  await s3.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: 'Enabled' } }));
  const { Attributes } = await sqs.send(
    new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['QueueArn'] }),
  );
  const NotificationConfiguration = {
    QueueConfigurations: [{ Id: 'own', QueueArn: Attributes.QueueArn, Events: ['s3:ObjectCreated:*'] }],
  };
  for (const Bucket of [buckets.owned, buckets.imported])
    await s3.send(new PutBucketNotificationConfigurationCommand({ Bucket, NotificationConfiguration }));

  for (const kind of KINDS) {
    await put(kind, 'old/clean');
    await put(kind, 'old/infected', holding());
  }
});

describe('with the guards', () => {
  beforeAll(() => deployment.deploy({ guarded: true }));

  test('doctor finds nothing wrong with a bucket', async () => {
    const checks = await deployment.doctor();
    for (const kind of KINDS)
      for (const name of ['events', 'versioning']) expect(checks[`${buckets[kind]} ${name}`]).toBe('ok');
    expect(checks[`${buckets.owned} policy`]).toBe('ok');
  });

  test.each(KINDS)('new objects in the %s bucket are tagged', async (kind) => {
    await put(kind, 'new/a b+ü.txt');
    await put(kind, 'new/infected', holding());
    expect(await waitFor(() => decisionOn(kind, 'new/a b+ü.txt'))).toBe('allow');
    expect(await waitFor(() => decisionOn(kind, 'new/infected'))).toBe('block');
  });

  test('blockReads lets the application read only what is allowed', async () => {
    expect(await canRead('new/a b+ü.txt')).toBe(true);
    expect(await canRead('new/infected')).toBe(false);
    expect(await canRead('old/clean')).toBe(false);
  });

  test('what is allowed is promoted, and goes when its source is deleted', async () => {
    const holds = (...keys) =>
      waitFor(async () => {
        const { Contents = [] } = await s3.send(new ListObjectsV2Command({ Bucket: buckets.promoted }));
        return Contents.map(({ Key }) => Key).join() === keys.join();
      });
    await put('owned', 'new/brief');
    expect(await holds('new/a b+ü.txt', 'new/brief')).toBe(true);
    await s3.send(new DeleteObjectCommand({ Bucket: buckets.owned, Key: 'new/brief' }));
    expect(await holds('new/a b+ü.txt')).toBe(true);
  });

  test.each(KINDS)('a backfill scans what was in the %s bucket before', async (kind) => {
    expect(await deployment.scangate('bucket', 'scan', buckets[kind])).toMatchObject({
      ...{ status: 'done', scanned: 2, already_scanned: kind === 'owned' ? 3 : 2, untagged: 0 },
    });
    expect(await decisionOn(kind, 'old/clean')).toBe('allow');
    expect(await decisionOn(kind, 'old/infected')).toBe('block');
  });

  test.each(KINDS)('the %s bucket keeps its own notification', (kind) =>
    expectOwnNotification(kind, 'during'),
  );
});

describe('after the guards are removed', () => {
  beforeAll(() => deployment.deploy());

  test.each(KINDS)('the %s bucket keeps its own notification', (kind) =>
    expectOwnNotification(kind, 'after'),
  );

  test('an object needs no tag to be read', async () => {
    expect([await decisionOn('owned', 'after'), await canRead('after')]).toEqual([undefined, true]);
  });
});
