// The guard's functions as the local run starts them, and their rarer calls, which the permission check needs recorded.

import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { DeleteObjectCommand, GetObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { DeleteCommand } from '@aws-sdk/lib-dynamodb';
import { GUARD_ACCOUNT_ID } from '../../../core/contract/guard';
import { MANIFEST_KEY } from '../../../core/wiring/bucket-layout';
import { KEY_PREFIXES } from '../../../core/wiring/table-layout';
import { startContentServices } from '../../../tools/aws-stub/content-services';
import { canvas, prose } from '../../support/content-samples';
import { makeOverdue } from '../../support/stored-scans';
import { GERMAN_THREAT, standInForModel } from '../../support/text-model';
import { waitFor } from '../../support/wait-for';
import { holdCall, startGuarding } from './fixture';

let content;
let guard;
let service;

beforeAll(async () => {
  content = await startContentServices();
  guard = await startGuarding(
    [{ bucketName: 'uploads' }, { bucketName: 'posts', scanTypes: ['virus', 'nsfw'] }],
    {
      props: { imageEngine: 'aws', textEngine: 'aws' },
      expectsTextModel: true,
      environment: () => ({ POWERTOOLS_METRICS_DISABLED: undefined }),
    },
  );
  service = guard.service;
  service.aws.contentUpstream = content.url;
  standInForModel(service);
}, 600_000);

afterEach(() => {
  service.aws.intercept = undefined;
});

afterAll(async () => {
  await guard?.stop();
  await content?.stop();
});

const backfill = (prefix) => service.cli('bucket', 'scan', 'uploads', '--prefix', prefix);
const scanIdOf = (object) => waitFor(() => guard.scanIds(object)[0]);

test('the guard function makes the account on its first event, as it must after a deploy', async () => {
  const { clients, accounts, resources } = service.operator;
  const Key = { pk: KEY_PREFIXES.account + GUARD_ACCOUNT_ID, sk: 'account' };
  await clients.dynamo.send(new DeleteCommand({ TableName: resources.ACCOUNTS_TABLE, Key }));
  expect(await accounts.read(GUARD_ACCOUNT_ID)).toBeUndefined();
  await guard.tagged(await guard.put('uploads', 'first'), 'allow');
  expect(await accounts.read(GUARD_ACCOUNT_ID)).toMatchObject({ disabled: false });
});

test('images and text go to Rekognition and Comprehend, for the guard that asks for that', async () => {
  const png = await canvas().png().toBuffer();
  await guard.tagged(await guard.put('uploads', 'a.png', png), 'allow');
  expect(content.calls).toEqual([]);
  await guard.tagged(await guard.put('posts', 'a.png', png), 'allow');
  await guard.tagged(await guard.put('posts', 'a.txt', prose(400)), 'allow');
  expect([...new Set(content.calls.map(({ operation }) => operation))].sort()).toEqual([
    'BatchDetectSentiment',
    'DetectDominantLanguage',
    'DetectModerationLabels',
    'DetectPiiEntities',
    'DetectToxicContent',
  ]);
});

test('the text model judges an object', async () => {
  content.answers.language = () => 'de';
  await guard.tagged(await guard.put('posts', 'threat.txt', GERMAN_THREAT), 'block');
});

test('the scheduled check counts and names a bucket whose events were switched off', async () => {
  async function check(silentBucket) {
    // moto never says that a bucket sends events.
    service.aws.intercept = ({ action, resource }) =>
      action === 'GetBucketNotification' &&
      resource !== silentBucket && {
        kind: 'answer',
        body: '<NotificationConfiguration><EventBridgeConfiguration/></NotificationConfiguration>',
      };
    const logged = service.log().length;
    await service.pool.invoke('guard', { checkEvents: true });
    return waitFor(
      () =>
        service
          .log()
          .slice(logged)
          .match(/.*"BucketsWithoutEvents":\d.*/s)?.[0],
    );
  }
  expect(await check()).toContain('"BucketsWithoutEvents":0');
  expect(await check('posts')).toMatch(/"bucket":"posts".*"BucketsWithoutEvents":1/s);
});

test('an invocation of the type Event is answered while the function still runs', async () => {
  const held = holdCall(({ functionName }) => functionName === 'backfill');
  service.aws.intercept = held.intercept;
  const lambda = new LambdaClient(service.operator.lambdaAccess);
  const invoke = (FunctionName) => lambda.send(new InvokeCommand({ FunctionName, InvocationType: 'Event' }));
  expect((await invoke('backfill')).StatusCode).toBe(202);
  await held.reached;
  held.release();
  await expect(invoke('none')).rejects.toMatchObject({ name: 'ResourceNotFoundException' });
});

test("a new upload is scanned while a backfill's scan is stuck", async () => {
  const old = await guard.putUnnoticed('uploads', 'stuck/old');
  const held = holdCall(({ action, key }) => action === 'GetObject' && key === old.Key);
  service.aws.intercept = held.intercept;
  const command = backfill('stuck/');
  await held.reached;
  await guard.tagged(await guard.put('uploads', 'new'), 'allow');
  expect(await guard.tags(old)).toEqual({});
  held.release();
  expect((await command).code).toBe(0);
}, 240_000);

test('without definitions, objects wait untagged in their own queues, and the sweeper makes up lost messages', async () => {
  const manifest = { Bucket: service.resources.DEFINITIONS_BUCKET, Key: MANIFEST_KEY };
  const Body = await (await guard.s3.send(new GetObjectCommand(manifest))).Body.transformToString();
  await guard.s3.send(new DeleteObjectCommand(manifest));
  const lost = [];
  service.aws.intercept = ({ functionName, action, resource }) =>
    functionName === 'scanner-objects' &&
    action === 'SendMessage' &&
    lost.push(resource) && { kind: 'swallow' };

  const objects = [
    await guard.putUnnoticed('uploads', 'waiting/old'),
    await guard.put('uploads', 'waiting-new'),
  ];
  const command = backfill('waiting/');
  const { OBJECTS_QUEUE_URL, BACKFILL_QUEUE_URL } = service.resources;
  await waitFor(() => lost.includes(OBJECTS_QUEUE_URL) && lost.includes(BACKFILL_QUEUE_URL));
  for (const object of objects) expect(await guard.tags(object)).toEqual({});

  service.aws.intercept = undefined;
  await guard.s3.send(new PutObjectCommand({ ...manifest, Body }));
  for (const object of objects) await makeOverdue(service, await scanIdOf(object), { lease: undefined });
  await service.sweep();
  for (const object of objects) await guard.tagged(object, 'allow');
  expect((await command).code).toBe(0);
}, 240_000);

test("a backfilled object's retry stays in the backfill's queue", async () => {
  const object = await guard.putUnnoticed('uploads', 'retried/old');
  await backfill('retried/');
  await guard.sweepAfter(await scanIdOf(object), { retryAt: 1 });
  const retry = await waitFor(() => guard.scanIds(object)[1]);
  await guard.announced(object, { scan_id: retry, decision: 'allow' });
  const sent = service.aws.calls.find(
    ({ action, input }) => action === 'SendMessage' && input.MessageBody.includes(retry),
  );
  expect(sent).toMatchObject({ functionName: 'guard', resource: service.resources.BACKFILL_QUEUE_URL });
}, 240_000);
