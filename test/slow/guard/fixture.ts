import {
  EventBridgeClient,
  PutEventsCommand,
  PutRuleCommand,
  PutTargetsCommand,
} from '@aws-sdk/client-eventbridge';
import {
  CreateBucketCommand,
  GetObjectTaggingCommand,
  PutBucketNotificationConfigurationCommand,
  PutBucketVersioningCommand,
  PutObjectCommand,
  PutObjectTaggingCommand,
} from '@aws-sdk/client-s3';
import {
  CreateQueueCommand,
  DeleteMessageCommand,
  GetQueueAttributesCommand,
  PurgeQueueCommand,
  ReceiveMessageCommand,
} from '@aws-sdk/client-sqs';
import { createClients } from '../../../core/services';
import { startMoto } from '../../support/moto';
import { randomBytes } from '../../support/random-bytes';
import { startService } from '../../support/service';
import { marker, writeMarkerSignature } from '../../support/signatures';
import { waitFor } from '../../support/wait-for';

export const ODD_KEYS = ['a b.txt', 'a+b.txt', '100%.txt', 'a%20b.txt', 'été/日本語 ü+%2F&=.txt'];

export const harmless = () => randomBytes(32);
export const holding = (name = undefined) => Buffer.concat([harmless(), marker(name)]);

const countsOf = async (sqs, QueueUrl) =>
  (await sqs.send(new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['All'] }))).Attributes;

/** A queue that gets all that Scangate sends to the default bus, as a user's rule would. */
async function subscribe(sqs, bus) {
  const { QueueUrl } = await sqs.send(new CreateQueueCommand({ QueueName: 'heard' }));
  await bus.send(
    new PutRuleCommand({ Name: 'heard', EventPattern: JSON.stringify({ source: ['scangate'] }) }),
  );
  const Targets = [{ Id: 'heard', Arn: (await countsOf(sqs, QueueUrl)).QueueArn }];
  await bus.send(new PutTargetsCommand({ Rule: 'heard', Targets }));
  const heard = [];
  return async () => {
    for (;;) {
      const { Messages = [] } = await sqs.send(
        new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10 }),
      );
      if (Messages.length === 0) return heard;
      for (const { Body, ReceiptHandle } of Messages) {
        const event = JSON.parse(Body);
        heard.push({ type: event['detail-type'], ...event.detail });
        await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));
      }
    }
  };
}

/**
 * The service on moto, guarding buckets that are versioned unless their name starts with "plain". `fill` runs before
 * the guard exists. An object is `{ Bucket, Key, VersionId }`, as the SDK takes it.
 */
export async function startGuarding(
  guardedBuckets,
  { fill = async (_put) => {}, props = {}, endpointBefore = async (url) => url, ...options } = {},
) {
  const moto = await startMoto();
  const access = { region: 'us-east-1', endpoint: moto.url };
  const { s3, sqs } = createClients(access);
  const bus = new EventBridgeClient(access);
  for (const Bucket of new Set(guardedBuckets.map(({ bucketName }) => bucketName))) {
    await s3.send(new CreateBucketCommand({ Bucket }));
    if (!Bucket.startsWith('plain'))
      await s3.send(
        new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: 'Enabled' } }),
      );
  }
  async function put(Bucket, Key, Body = harmless(), more = {}) {
    const { VersionId, ETag } = await s3.send(new PutObjectCommand({ Bucket, Key, Body, ...more }));
    return { Bucket, Key, VersionId, etag: ETag.replaceAll('"', '') };
  }
  await fill(put);
  const heard = await subscribe(sqs, bus);
  const service = await startService({
    signatures: writeMarkerSignature,
    awsEndpoint: await endpointBefore(moto.url),
    props: { guardedBuckets, ...props },
    ...options,
  });

  async function tags(object) {
    const { TagSet } = await s3.send(new GetObjectTaggingCommand(object));
    return Object.fromEntries(TagSet.map(({ Key, Value }) => [Key, Value]));
  }
  /** With the bucket's event delivery off. */
  async function unnoticed(Bucket, change) {
    const deliver = (NotificationConfiguration) =>
      s3.send(new PutBucketNotificationConfigurationCommand({ Bucket, NotificationConfiguration }));
    await deliver({});
    return change().finally(() => deliver({ EventBridgeConfiguration: {} }));
  }
  const isAbout = ({ Bucket, Key, VersionId }, { bucket, key, version_id }) =>
    bucket === Bucket && key === Key && version_id === (VersionId ?? null);
  const events = async (object) => (await heard()).filter((event) => isAbout(object, event));
  const isEmpty = async (url) =>
    Object.entries(await countsOf(sqs, url)).every(
      ([name, count]) => !name.startsWith('Approximate') || count === '0',
    );

  return {
    service,
    s3,
    put,
    unnoticed,
    putUnnoticed: (Bucket, ...rest) => unnoticed(Bucket, () => put(Bucket, ...rest)),
    /** Drops the messages that a killed function held, which would come back a minute later. */
    purge: () => sqs.send(new PurgeQueueCommand({ QueueUrl: service.resources.GUARD_QUEUE_URL })),
    tags,
    heard,
    events,
    setTags: (object, set) =>
      s3.send(
        new PutObjectTaggingCommand({
          ...object,
          Tagging: { TagSet: Object.entries(set).map(([Key, Value]) => ({ Key, Value })) },
        }),
      ),
    /** The object's tags, once it has this decision. */
    tagged: (object, decision, timeoutMs = undefined) =>
      waitFor(() => tags(object).then((set) => set['scangate-decision'] === decision && set), timeoutMs),
    /** The object's first event with these members. */
    announced: (object, members = {}) =>
      waitFor(async () =>
        (await events(object)).find((event) =>
          Object.entries(members).every(([name, value]) => event[name] === value),
        ),
      ),
    /** The ids of the scans that the functions have stored for this key. */
    scanIds: ({ Bucket, Key }) => [
      ...new Set(
        service.aws.calls
          .filter(({ record }) => record?.source?.bucket === Bucket && record.source.key === Key)
          .map(({ record }) => record.id),
      ),
    ],
    /** An event in AWS's own form, which differs from moto's. */
    sendEvent: (DetailType, { Bucket, Key, VersionId, etag }, more = {}, detail = {}) =>
      bus.send(
        new PutEventsCommand({
          Entries: [
            {
              Source: 'aws.s3',
              DetailType,
              Detail: JSON.stringify({
                ...detail,
                bucket: { name: Bucket },
                object: {
                  key: Key,
                  etag,
                  'version-id': VersionId,
                  sequencer: randomBytes(8).toString('hex'),
                  ...more,
                },
              }),
            },
          ],
        }),
      ),
    /** Waits until no message is left, in flight or delayed. One can pass from queue to queue during a look, so it looks twice. */
    idle: () =>
      waitFor(async () => {
        const { GUARD_QUEUE_URL, OBJECTS_QUEUE_URL, BACKFILL_QUEUE_URL } = service.resources;
        const urls = [GUARD_QUEUE_URL, OBJECTS_QUEUE_URL, BACKFILL_QUEUE_URL];
        for (const url of [...urls, ...urls]) if (!(await isEmpty(url))) return false;
        return true;
      }),
    /** Stands for time that has passed. */
    async sweepAfter(scanId, change) {
      const { scans } = service.operator;
      await scans.change(await scans.read(scanId), (scan) => ({
        ...scan,
        object: { ...scan.object, ...change },
      }));
      await service.sweep();
    },
    async stop() {
      await service.stop();
      for (const client of [s3, sqs, bus]) client.destroy();
      await moto.stop();
    },
  };
}

/** An `intercept` that holds the first matching call until `release`. `reached` settles when it has come. */
export function holdCall(matches) {
  let arrive;
  let release;
  const reached = new Promise((resolve) => (arrive = resolve));
  const released = new Promise((resolve) => (release = resolve));
  let isHeld = false;
  const intercept = (call) => {
    if (isHeld || !matches(call)) return undefined;
    isHeld = true;
    arrive();
    return released;
  };
  return { intercept, reached, release };
}
