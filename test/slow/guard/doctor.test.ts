import { createServer } from 'node:http';
import { KMS } from '@aws-sdk/client-kms';
import { S3 } from '@aws-sdk/client-s3';
import { checkGuardedBuckets } from '../../../cli/doctor/guarded-buckets';
import { blockReadsStatements } from '../../../core/guard/bucket-policy';
import { createClients } from '../../../core/services';
import { guardsSchema } from '../../../core/wiring/guards';
import { closeServer, listenOnLoopback } from '../../../local/loopback';
import { startAwsProxy } from '../../support/aws-proxy';
import { startMoto } from '../../support/moto';
import { startService } from '../../support/service';

const ROOT = 'arn:aws:iam::123456789012:root';
let moto;
let proxy;
let service;
let s3;
let kms;
let scannerRole;
let count = 0;

beforeAll(async () => {
  moto = await startMoto();
  proxy = await startAwsProxy();
  s3 = new S3({ endpoint: moto.url });
  kms = new KMS({ endpoint: moto.url });
  await s3.createBucket({ Bucket: 'plain' });
  service = await startService({
    awsEndpoint: moto.url,
    props: { guardedBuckets: [{ bucketName: 'plain' }, { bucketName: 'versioned', prefixes: ['in/'] }] },
  });
  scannerRole = service.resources.OBJECT_SCANNER_ROLE;
}, 600_000);

afterAll(async () => {
  await service?.stop();
  proxy?.stop();
  await moto?.stop();
});

async function newBucket() {
  const Bucket = `bucket-${count++}`;
  await s3.createBucket({ Bucket });
  return Bucket;
}

/** The bucket's checks, as if it were guarded with these options. Only a bucket of the same app can have `blockReads`. */
async function check(bucket, { keys = undefined, endpoint = undefined, ...guard } = {}) {
  const access = { endpoint: endpoint ?? proxy.environment('doctor', moto.url).AWS_ENDPOINT_URL };
  const GUARDS = guardsSchema.parse(JSON.stringify([{ bucket, ...guard }]));
  const resources = { ...service.resources, GUARDS, GUARD_KMS_KEYS: keys };
  const checks = checkGuardedBuckets({ resources, access, clients: createClients(access) });
  const results = checks.map(async ([name, work]) => [
    name.split(' ')[1],
    Object.values(await work).join(': '),
  ]);
  return Object.fromEntries(await Promise.all(results));
}

test('the command checks each guarded bucket, takes the printed policy, and leaves the buckets empty', async () => {
  const printed = JSON.parse((await service.cli('bucket', 'policy', 'versioned')).stdout);
  await s3.putBucketPolicy({ Bucket: 'versioned', Policy: JSON.stringify(printed) });
  const { code, stdout } = await service.cli('doctor', '--json');
  const statuses = Object.fromEntries(JSON.parse(stdout).map(({ check, status }) => [check, status]));
  expect({ code, ...statuses }).toMatchObject({
    code: 0,
    'plain events': 'skipped',
    'plain versioning': 'warning',
    'plain policy': 'warning',
    'plain encryption': 'ok',
    'versioned versioning': 'ok',
    'versioned policy': 'ok',
  });
  for (const Bucket of ['plain', 'versioned'])
    expect((await s3.listObjectVersions({ Bucket })).Versions).toBeUndefined();
});

test('a bucket that is gone is named as the cause', async () => {
  expect(new Set(Object.values(await check('no-such-bucket')))).toEqual(
    new Set(['problem: There is no such bucket.']),
  );
});

// moto never reports the setting, so this answers as S3 documents it.
test.each([
  ['<EventBridgeConfiguration/>', /^ok/],
  ['', /^problem: Event delivery is off.*scangate bucket scan uploads/],
])('event delivery with "%s"', async (setting, result) => {
  const server = createServer(({ url }, response) =>
    url.includes('notification')
      ? response.end(`<NotificationConfiguration>${setting}</NotificationConfiguration>`)
      : response.writeHead(404).end('<Error><Code>NoSuchBucket</Code></Error>'),
  );
  const endpoint = await listenOnLoopback(server, 0);
  expect((await check('uploads', { endpoint }).finally(() => closeServer(server))).events).toMatch(result);
});

test.each([
  [undefined, false, /^warning: Versioning is off, so a narrow race remains/],
  [undefined, true, /^problem: Versioning is off, so a narrow race remains/],
  ['Suspended', false, /^warning: Versioning is suspended/],
  ['Suspended', true, /^problem: Versioning is suspended/],
  ['Enabled', true, /^ok/],
])('versioning %s, with blockReads %s', async (Status, blockReads, result) => {
  const Bucket = await newBucket();
  if (Status) await s3.putBucketVersioning({ Bucket, VersioningConfiguration: { Status } });
  expect((await check(Bucket, { blockReads })).versioning).toMatch(result);
});

describe('the policy', () => {
  async function checkWith(change, guard = {}) {
    const Bucket = await newBucket();
    const Statement = change(
      ...blockReadsStatements({
        bucketArn: `arn:aws:s3:::${Bucket}`,
        prefixes: ['in/'],
        guardDutyCompatible: false,
        scannerRole,
        taggerRole: service.resources.TAGGER_ROLE,
      }),
    );
    if (Statement)
      await s3.putBucketPolicy({ Bucket, Policy: JSON.stringify({ Version: '2012-10-17', Statement }) });
    return (await check(Bucket, { prefixes: ['in/'], blockReads: true, ...guard })).policy;
  }
  const whole = (...statements) => statements;
  const withReads =
    (change) =>
    (reads, ...rest) => [{ ...reads, ...change(reads) }, ...rest];
  const withCondition = (added) => withReads(({ Condition }) => ({ Condition: { ...Condition, ...added } }));

  test.each([
    ['as it was printed', whole],
    ['as S3 hands it back', withReads(({ Resource }) => ({ Principal: '*', Resource: Resource[0] }))],
    ['over the whole bucket', withReads(({ Resource }) => ({ Resource: Resource[0].replace('in/', '') }))],
    [
      'beside a statement that demands TLS',
      (...all) => [
        ...all,
        { ...all[0], Action: 's3:*', Condition: { Bool: { 'aws:SecureTransport': false } } },
      ],
    ],
  ])('is whole %s', async (_how, change) => expect(await checkWith(change)).toMatch(/^ok/));

  test.each([
    ['is missing', () => undefined, /has no policy/],
    [
      'leaves out versions',
      withReads(() => ({ Action: 's3:GetObject' })),
      /access read objects that are not allowed\./,
    ],
    ['covers some names', withReads(({ Resource }) => ({ Resource: `${Resource[0]}.pdf` })), /read objects/],
    ['denies one account', withReads(() => ({ Principal: { AWS: '999999999999' } })), /read objects/],
    ['holds outside a VPC', withCondition({ StringNotLike: { 'aws:SourceVpc': 'vpc-1' } }), /read objects/],
    [
      'lets the untagged through',
      withCondition({ Null: { 's3:ExistingObjectTag/scangate-decision': 'false' } }),
      /read objects/,
    ],
    ['does not protect the tags', (reads, _tags, ...rest) => [reads, ...rest], /access forge our tags\./],
    [
      'minds letter case',
      (...all) => JSON.parse(JSON.stringify(all).replace('StringEqualsIgnoreCase', 'StringEquals')),
      /forge our tags/,
    ],
    ['allows replication', (reads, tags) => [reads, tags], /access replicate tags/],
  ])('that %s is a problem with blockReads, and a warning without', async (_how, change, cause) => {
    const [strict, lax] = [await checkWith(change), await checkWith(change, { blockReads: false })];
    expect([strict, lax]).toEqual([expect.stringMatching(/^problem/), expect.stringMatching(/^warning/)]);
    expect(strict).toMatch(cause);
    expect(lax).toMatch(/scangate bucket policy bucket-\d+/);
  });

  test("is partial if it lacks a prefix, or GuardDuty's tag", async () => {
    expect(await checkWith(whole, { prefixes: ['in/', 'more/'] })).toMatch(/^problem/);
    expect(await checkWith(whole, { guardDutyCompatible: true })).toMatch(/^problem: .* forge our tags\./);
  });

  test.each([
    ['names the role of an earlier deployment', 'scangate-decision'],
    ["is still GuardDuty's", 'GuardDutyMalwareScanStatus'],
  ])('that %s shuts the scanner out', async (_how, tag) => {
    const Condition = {
      StringNotEquals: { [`s3:ExistingObjectTag/${tag}`]: 'allow' },
      ArnNotEquals: { 'aws:PrincipalArn': 'arn:aws:iam::123456789012:role/other' },
    };
    expect(
      await checkWith(
        withReads(() => ({ Condition })),
        { blockReads: false },
      ),
    ).toContain(`problem: The policy denies s3:GetObject to ${scannerRole}`);
  });
});

describe('the default key', () => {
  const allow = (AWS, more = {}) => ({
    Effect: 'Allow',
    Principal: { AWS },
    Action: 'kms:*',
    Resource: '*',
    ...more,
  });
  const via = (service) => ({
    Condition: { StringEquals: { 'kms:ViaService': `${service}.us-east-1.amazonaws.com` } },
  });

  async function newKey(Statement = [allow(ROOT)]) {
    return (await kms.createKey({ Policy: JSON.stringify({ Version: '2012-10-17', Statement }) }))
      .KeyMetadata;
  }

  async function checkWith(KMSMasterKeyID, keys = undefined, SSEAlgorithm = 'aws:kms') {
    const Bucket = await newBucket();
    const Rules = [{ ApplyServerSideEncryptionByDefault: { SSEAlgorithm, KMSMasterKeyID } }];
    await s3.putBucketEncryption({ Bucket, ServerSideEncryptionConfiguration: { Rules } });
    return (await check(Bucket, { keys })).encryption;
  }

  test("is fine if it is S3's or AWS's", async () => {
    expect(await checkWith(undefined, undefined, 'AES256')).toMatch(/^ok/);
    expect(await checkWith(undefined)).toMatch(/^ok/);
    expect(await checkWith('arn:aws:kms:us-east-1:123456789012:alias/aws/s3')).toMatch(/^ok/);
  });

  test('must be granted, by whichever name the bucket knows it', async () => {
    const [{ Arn, KeyId }, other] = [await newKey(), await newKey()];
    await kms.createAlias({ AliasName: 'alias/uploads', TargetKeyId: KeyId });
    for (const name of [Arn, KeyId, 'alias/uploads']) {
      expect(await checkWith(name, `${other.Arn},${Arn}`)).toMatch(/^ok/);
      expect(await checkWith(name, other.Arn, 'aws:kms:dsse')).toContain(
        `problem: The scanner may not decrypt with ${Arn}`,
      );
    }
  });

  test('must exist, and be enabled', async () => {
    const { Arn, KeyId } = await newKey();
    await kms.disableKey({ KeyId });
    expect(await checkWith(Arn, Arn)).toMatch(/^problem: .* Disabled/);
    expect(await checkWith('alias/none')).toMatch(/^problem: .* does not exist/);
  });

  // moto enforces a key's policy by action alone, so each leaves the check's own calls to an administrator.
  const admin = allow('*', { Action: ['kms:Describe*', 'kms:Get*'] });
  test.each([
    [
      'names others only',
      () => [allow('arn:aws:iam::123456789012:role/app')],
      /^problem: .* shuts the scanner out/,
    ],
    ['serves another service', () => [allow(ROOT, via('sqs'))], /shuts the scanner out/],
    [
      'denies the role',
      () => [allow(ROOT), allow(scannerRole, { Effect: 'Deny', Action: 'kms:Decrypt' })],
      /shuts the scanner out/,
    ],
    ['serves S3', () => [allow(ROOT, via('s3'))], /^ok/],
    ['names the role', () => [allow(scannerRole)], /^ok/],
    [
      'asks for an organization',
      () => [allow('*', { Condition: { StringEquals: { 'aws:PrincipalOrgID': 'o-1' } } })],
      /^warning: .* cannot judge/,
    ],
  ])('with a policy that %s', async (_how, statements, result) => {
    const { Arn } = await newKey([admin, ...statements()]);
    expect(await checkWith(Arn, Arn)).toMatch(result);
  });

  test('that the operator may not read is a warning if it is granted', async () => {
    const { Arn } = await newKey();
    proxy.intercept = ({ action }) => action === 'DescribeKey' && { kind: 'deny' };
    const results = [await checkWith(Arn, Arn), await checkWith(Arn)];
    proxy.intercept = undefined;
    expect(results).toEqual([
      expect.stringMatching(/^warning: Your credentials/),
      expect.stringMatching(/^problem/),
    ]);
  });
});

test('all of those checks only read', () => {
  expect([...new Set(proxy.calls.map(({ action }) => action))].sort()).toEqual([
    'DescribeKey',
    'GET?encryption=',
    'GET?policy=',
    'GetBucketNotification',
    'GetBucketVersioning',
    'GetKeyPolicy',
  ]);
});
