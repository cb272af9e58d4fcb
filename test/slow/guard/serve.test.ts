// The command as a user runs it: straight at moto's server, with no gate of the test's own.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { EventBridge } from '@aws-sdk/client-eventbridge';
import { S3 } from '@aws-sdk/client-s3';
import { SQS } from '@aws-sdk/client-sqs';
import { connectOperator } from '../../../cli/operator';
import { authenticate } from '../../../core/accounts/authenticate';
import { closeServer, listenOnLoopback } from '../../../local/loopback';
import { callerOf } from '../../support/caller';
import { eicar } from '../../support/eicar';
import { startBareMoto } from '../../support/moto';
import { startProgram } from '../../support/run';
import { CLI, runCli } from '../../support/service';
import { waitFor } from '../../support/wait-for';

const root = mkdtempSync(join(tmpdir(), 'scangate-test-'));
const dataDir = join(root, 'data');
const connection = () => JSON.parse(readFileSync(join(dataDir, 'connection.json'), 'utf8'));
let moto;
let s3;
let sqs;
let served;
let theirs;

/** By name, since the SDK would put a bucket's name in front of one. */
const flagsFor = (buckets, folder = dataDir, endpoint = moto.url.replace('127.0.0.1', 'localhost')) => [
  ...['serve', '--port', '0', '--data-dir', folder, '--aws-endpoint', endpoint],
  ...buckets.flatMap((bucket) => ['--guard', bucket]),
];

async function serve(buckets, ...more) {
  await served?.stop();
  served = await startProgram(process.execPath, [CLI, ...flagsFor(buckets), ...more]);
  await waitFor(() => served.output().includes('Ctrl-C'));
}

const tagsOf = (Bucket, Key) =>
  waitFor(async () => {
    const { TagSet } = await s3.getObjectTagging({ Bucket, Key });
    const tags = Object.fromEntries(TagSet.map(({ Key, Value }) => [Key, Value]));
    return tags['scangate-decision'] && tags;
  }, 100_000);

async function decisionFor(Bucket, Key, Body) {
  await s3.putObject({ Bucket, Key, Body });
  return (await tagsOf(Bucket, Key))['scangate-decision'];
}

async function resources() {
  const access = { endpoint: moto.url };
  const { Rules } = await new EventBridge(access).listRules({});
  return {
    tables: (await new DynamoDB(access).listTables({})).TableNames,
    queues: (await sqs.listQueues({})).QueueUrls,
    rules: Rules.map(({ Name, EventPattern }) => [Name, ...JSON.parse(EventPattern).detail.bucket.name]),
  };
}

const bucketIn = (region, Bucket) =>
  new S3({ endpoint: moto.url, region }).createBucket({
    Bucket,
    CreateBucketConfiguration: { LocationConstraint: region },
  });

beforeAll(async () => {
  moto = await startBareMoto();
  s3 = new S3({ endpoint: moto.url });
  sqs = new SQS({ endpoint: moto.url });
  await s3.createBucket({ Bucket: 'plain' });
  await sqs.createQueue({ QueueName: 'theirs' });
  theirs = {
    Id: 'thumbnails',
    QueueArn: 'arn:aws:sqs:us-east-1:123456789012:theirs',
    Events: ['s3:ObjectCreated:*'],
    Filter: { Key: { FilterRules: [{ Name: 'suffix', Value: '.jpg' }] } },
  };
  await s3.putBucketNotificationConfiguration({
    Bucket: 'plain',
    NotificationConfiguration: { QueueConfigurations: [theirs] },
  });
  await new EventBridge({ endpoint: moto.url }).putRule({
    Name: 'their-rule',
    EventPattern: '{"detail": {"bucket": {"name": ["theirs"]}}}',
  });
  await serve(['plain', 'fresh']);
}, 600_000);

afterAll(async () => {
  await served?.stop();
  await moto?.stop();
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
});

test('the start says what is guarded, what it created and what lacks versioning', async () => {
  const output = served.output();
  expect(output).toContain('Guarding the bucket plain.\nWARNING: plain has no versioning');
  expect(output).toMatch(/Guarding the bucket fresh, which did not exist.*\n(?!WARNING)/);
  expect((await s3.getBucketVersioning({ Bucket: 'fresh' })).Status).toBe('Enabled');
  expect(new Set(output.match(/http\S+\/dashboard#\S+/g)).size).toBe(2);
});

test("the bucket's own notifications are kept", async () => {
  const { QueueConfigurations } = await s3.getBucketNotificationConfiguration({ Bucket: 'plain' });
  expect(QueueConfigurations).toEqual([theirs]);
});

test("objects are tagged, and guard_api_key reads their scans, which the first account's key cannot", async () => {
  expect(await decisionFor('plain', 'a b+c%20é.txt', 'Words')).toBe('allow');
  expect(await decisionFor('fresh', 'sample.com', eicar())).toBe('block');
  const scanId = (await tagsOf('fresh', 'sample.com'))['scangate-scan-id'];
  const { base_url, api_key, guard_api_key } = connection();
  expect((await callerOf(base_url, guard_api_key).get(scanId)).body.verdict).toBe('infected');
  expect((await callerOf(base_url, api_key).get(scanId)).status).toBe(404);
  const { scopes } = await authenticate(await connectOperator({ dataDir }), guard_api_key);
  expect(scopes).toEqual(['scan', 'list', 'erase', 'download']);
});

test('the API takes direct and presigned uploads there too', async () => {
  const api = callerOf(connection().base_url, connection().api_key);
  expect((await api.scan(eicar())).verdict).toBe('infected');
  expect((await api.result(await api.upload(eicar()))).verdict).toBe('infected');
});

test('a burst of uploads gives each object one scan', async () => {
  const keys = Array.from({ length: 30 }, (_, index) => `burst/${index}`);
  await Promise.all(keys.map((Key) => s3.putObject({ Bucket: 'fresh', Key, Body: Key })));
  for (const key of keys) expect((await tagsOf('fresh', key))['scangate-decision']).toBe('allow');
  const { clients, resources } = await connectOperator({ dataDir });
  const { Items } = await new DynamoDB({ endpoint: moto.url }).scan({ TableName: resources.SCANS_TABLE });
  clients.dynamo.destroy();
  const scanned = Items.filter(({ pk }) => pk.S.startsWith('scan#')).flatMap(
    ({ data }) => data?.S.match(/"key":"(burst\/\d+)"/)?.[1] ?? [],
  );
  expect(scanned.sort()).toEqual(keys.sort());
});

test('a second service on the data folder is refused', async () => {
  expect(await runCli(flagsFor(['plain']))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^The data folder .* is in use/),
  });
  expect((await runCli(['serve', '--port', '0', '--data-dir', dataDir])).stderr).toMatch(/is in use/);
});

test('a restart keeps resources and keys, scans what came meanwhile, and drops the rule of a dropped guard', async () => {
  const [before, { base_url: _port, ...keys }] = [await resources(), connection()];
  expect(before.rules.map(([, bucket]) => bucket).sort()).toEqual(['fresh', 'plain', 'theirs']);
  await served.stop();
  served = undefined;
  await s3.putObject({ Bucket: 'fresh', Key: 'meanwhile', Body: 'More than the policy takes' });
  writeFileSync(join(root, 'policies.json'), '{"default": {"max_bytes": 5}}');
  await serve(['fresh'], '--policies', join(root, 'policies.json'));

  expect(await resources()).toEqual({
    ...before,
    rules: before.rules.filter(([, bucket]) => bucket !== 'plain'),
  });
  expect(connection()).toMatchObject(keys);
  expect((await tagsOf('fresh', 'meanwhile'))['scangate-decision']).toBe('block');
  expect(await decisionFor('fresh', 'small', 'Tiny')).toBe('allow');
});

test("it stops when the emulator is emptied, and starts again with the same keys, in its bucket's region", async () => {
  const { base_url: _port, ...keys } = connection();
  await fetch(`${moto.url}/moto-api/reset`, { method: 'POST' });
  expect((await served.closed)[0]).toBe(1);
  expect(served.output()).toContain("has lost the service's tables");

  await bucketIn('eu-west-1', 'irish');
  await serve(['irish']);
  expect(connection()).toMatchObject(keys);
  expect(await decisionFor('irish', 'sample.com', eicar())).toBe('block');
  const scanId = (await tagsOf('irish', 'sample.com'))['scangate-scan-id'];
  expect((await callerOf(served.url, keys.guard_api_key).get(scanId)).status).toBe(200);
  expect((await callerOf(served.url, keys.api_key).scan('Words')).verdict).toBe('clean');
});

describe('one sentence names the cause of', () => {
  const refusal = async (...args) => {
    const { code, stderr } = await runCli(flagsFor(...args));
    expect([code, stderr.trim().split('\n').length]).toEqual([1, 1]);
    return stderr;
  };
  const other = join(root, 'other');

  test('buckets in two regions', async () => {
    await bucketIn('eu-west-2', 'british');
    await bucketIn('eu-west-3', 'french');
    expect(await refusal(['british', 'french'], other)).toMatch(
      /^british is in eu-west-2 and french in eu-west-3/,
    );
  });

  test('a server that is no emulator, and of none at all', async () => {
    const server = createServer((_request, response) =>
      response.writeHead(404).end('<html>Not found</html>'),
    );
    const url = await listenOnLoopback(server, 0);
    expect(await refusal(['plain'], other, url).finally(() => closeServer(server))).toMatch(
      /does not answer as S3/,
    );
    expect(await refusal(['plain'], other, url)).toMatch(/^Nothing answers at .*ECONNREFUSED/);
  });
});
