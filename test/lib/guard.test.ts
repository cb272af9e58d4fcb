import { Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Bucket, EventType } from 'aws-cdk-lib/aws-s3';
import { SqsDestination } from 'aws-cdk-lib/aws-s3-notifications';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { AwsSolutionsChecks } from 'cdk-nag';
import { guardEnvironment } from '../../core/wiring/environment';
import { ScanService } from '../../lib';
import { functionsOf, newApp, propertiesOf, readDoc, resourcesOf } from './synthesize';

const ENV = { account: '111111111111', region: 'eu-west-1' };
const KEY_ARN = 'arn:aws:kms:eu-west-1:111111111111:key/1234abcd';
const templateOf = (stack) => Template.fromStack(stack).toJSON();
const patternsOf = (template) =>
  propertiesOf(template, 'AWS::Events::Rule')
    .map(({ EventPattern }) => EventPattern)
    .filter((pattern) => pattern?.source[0] === 'aws.s3');

describe('several guards in one stack', () => {
  const stack = new Stack(newApp(), 'App');
  const owned = new Bucket(stack, 'Uploads', { versioned: true, encryptionKey: new Key(stack, 'Key') });
  owned.addEventNotification(EventType.OBJECT_REMOVED, new SqsDestination(new Queue(stack, 'Removals')));
  const service = new ScanService(stack, 'Scans', {
    policies: { avatars: { allow_types: ['image/*'] } },
    guardedBuckets: [
      {
        bucketName: 'legacy',
        prefixes: ['in/', 'in/deep/', 'my files/'],
        policy: 'avatars',
        promote: { bucket: 'served' },
      },
      { bucketName: 'legacy', prefixes: ['été/'], policy: { max_bytes: 5 }, kmsKeyArns: [KEY_ARN] },
    ],
  });
  service.guardBucket(owned, { blockReads: true });
  const template = templateOf(stack);
  const functions = functionsOf(template);

  test("each bucket's events are one tenant of the guard's queue", () => {
    const groups = propertiesOf(template, 'AWS::Events::Rule')
      .filter(({ EventPattern }) => EventPattern?.source[0] === 'aws.s3')
      .map(({ Targets }) => Targets[0].SqsParameters.MessageGroupId);
    expect(groups).toEqual([
      'events/legacy',
      'events/legacy',
      { 'Fn::Join': ['', ['events/', { Ref: expect.any(String) }]] },
    ]);
  });

  test('each has a rule, which matches a key whether it is encoded or not', () => {
    expect(patternsOf(template).map(({ detail }) => [detail.bucket.name, detail.object?.key])).toEqual([
      [['legacy'], [{ prefix: 'in/' }, { prefix: 'my' }]],
      [['legacy'], undefined],
      [[{ Ref: expect.stringMatching(/^Uploads/) }], undefined],
    ]);
  });

  test("event delivery is turned on beside a bucket's other notifications", () => {
    const settings = propertiesOf(template, 'Custom::S3BucketNotifications');
    expect(
      settings.map(({ Managed, NotificationConfiguration }) => [
        Managed,
        Object.keys(NotificationConfiguration).sort(),
      ]),
    ).toEqual([
      [false, ['EventBridgeConfiguration', 'QueueConfigurations']],
      [false, ['EventBridgeConfiguration']],
    ]);
  });

  test('the functions are told of each guard and its policy', () => {
    const { GUARDS, POLICIES } = functions.guard.Environment.Variables;
    const text = GUARDS['Fn::Join'][1].map((piece) => (piece.Ref ? 'owned' : piece)).join('');
    const policies = guardEnvironment.shape.POLICIES.parse(POLICIES);
    const guards = guardEnvironment.shape.GUARDS.parse(text);
    expect(
      guards.map((guard) => [guard.bucket, guard.prefixes, policies.get(guard.policy), guard.blockReads]),
    ).toEqual([
      ['legacy', ['in/', 'my files/'], { allow_types: ['image/*'] }, false],
      ['legacy', ['été/'], { max_bytes: 5 }, false],
      ['owned', [''], {}, true],
    ]);
    expect(functions.backfill.Environment.Variables).toMatchObject({ GUARDS, POLICIES });
  });

  test("objects have a scanner of their own, with the disk and time for 2,000 MB, on none of the API's queues", () => {
    const scanner = functions['scanner-objects'];
    expect(scanner).toMatchObject({ Timeout: 900, MemorySize: 3008, EphemeralStorage: { Size: 10_240 } });
    const queues = propertiesOf(template, 'AWS::Lambda::EventSourceMapping')
      .filter(({ FunctionName }) => FunctionName.Ref === scanner.id)
      .map(({ EventSourceArn }) => EventSourceArn['Fn::GetAtt'][0]);
    expect(queues).toEqual([
      expect.stringContaining('objectsqueue'),
      expect.stringContaining('backfillqueue'),
    ]);
    for (const id of queues) expect(template.Resources[id].Properties.VisibilityTimeout).toBeGreaterThan(900);
  });

  test('Lambda does not take the messages between the guard and its scanner for a loop', () => {
    for (const name of ['guard', 'scanner-objects']) expect(functions[name].RecursiveLoop).toBe('Allow');
  });

  test('only the scanner may decrypt, with the keys that CDK knows and those that are named', () => {
    const decrypting = resourcesOf(template, 'AWS::IAM::Policy').flatMap(({ id, Properties }) =>
      Properties.PolicyDocument.Statement.filter(({ Action }) => Action === 'kms:Decrypt').map(
        ({ Resource }) => [id, Resource],
      ),
    );
    expect(decrypting).toEqual([
      [expect.stringContaining('scannerobjects'), KEY_ARN],
      [expect.stringContaining('scannerobjects'), { 'Fn::GetAtt': [expect.stringMatching(/^Key/), 'Arn'] }],
    ]);
  });

  test("cdk-nag finds nothing in the guard's own resources", () => {
    const { violations } = new AwsSolutionsChecks(stack.node.root).validateScope(
      service.node.findChild('Guards'),
    );
    expect(violations).toEqual([]);
  });

  test('each alarm has its section in the runbook, and each section its alarm', () => {
    const named = propertiesOf(template, 'AWS::CloudWatch::Alarm').map(
      ({ AlarmDescription }) => AlarmDescription.match(/runbook\.md#([a-z-]+)/)[1],
    );
    const sections = [...readDoc('runbook.md').matchAll(/^### ([a-z-]+)$/gm)].map(([, name]) => name);
    expect([...new Set(named)].sort()).toEqual(sections.sort());
    expect(sections).toEqual(expect.arrayContaining(['objects-unread', 'objects-untagged', 'guard-failing']));
  });
});

test("a bucket in another stack gets its policy there, with no reference back to the service's", () => {
  const app = newApp();
  const storage = new Stack(app, 'Storage', { env: ENV });
  const bucket = new Bucket(storage, 'Uploads', { versioned: true, encryptionKey: new Key(storage, 'Key') });
  const scanning = new Stack(app, 'Scanning', { env: ENV });
  new ScanService(scanning, 'Scans').guardBucket(bucket, { blockReads: true });

  const [{ PolicyDocument }] = propertiesOf(templateOf(storage), 'AWS::S3::BucketPolicy');
  expect(PolicyDocument.Statement).toHaveLength(3);
  expect(storage.dependencies).toEqual([]);
  expect(scanning.dependencies).toEqual([storage]);
});

test('the function that feeds a backfill grows with the scanners, up to one core', () => {
  const stack = new Stack(newApp(), 'App');
  new ScanService(stack, 'Scans', { scannerConcurrency: 100, guardedBuckets: [{ bucketName: 'legacy' }] });
  expect(functionsOf(templateOf(stack)).backfill.MemorySize).toBe(1769);
});

test('a service without a guard has none of its resources, variables or outputs', () => {
  const stack = new Stack(newApp(), 'App');
  new ScanService(stack, 'Scans', { guardedBuckets: [] });
  expect(JSON.stringify(templateOf(stack))).not.toMatch(/guard|backfill|objectsqueue|Custom::/i);
});

test.each([
  [2, [], Array(6).fill(2)],
  [2, [{ bucketName: 'legacy' }], Array(9).fill(2)],
  [10, [{ bucketName: 'legacy' }], [2, 2, 10, 10, 10, 10, 10, 20, 100]],
])(
  'with a scannerConcurrency of %d and the guards %j, the queues run %j at once, and doctor is told the sum',
  (scannerConcurrency, guardedBuckets, expected) => {
    const stack = new Stack(newApp(), 'App');
    new ScanService(stack, 'Scans', { scannerConcurrency, guardedBuckets });
    const template = templateOf(stack);
    const limits = propertiesOf(template, 'AWS::Lambda::EventSourceMapping').map(
      ({ ScalingConfig }) => ScalingConfig.MaximumConcurrency,
    );
    expect(limits.sort((a, b) => a - b)).toEqual(expected);
    const sum = limits.reduce((total, limit) => total + limit);
    expect(JSON.stringify(template.Outputs)).toContain(`QUEUE_CONCURRENCY\\":\\"${sum}\\"`);
  },
);

describe('a guard that cannot work', () => {
  const stack = new Stack(newApp(), 'App', { env: ENV });
  const service = new ScanService(stack, 'Scans', { policies: { strict: { block: ['pii'] } } });
  let ids = 0;
  const imported = (bucketName = `bucket-${ids}`, more = {}) =>
    Bucket.fromBucketAttributes(stack, `Bucket${ids++}`, { bucketName, ...more });

  test.each([
    [{ blockReads: true }, 'run "scangate bucket policy BUCKET --stack STACK", and paste'],
    [{ blockreads: true }, 'there is no option "blockreads". The options are prefixes'],
    [{ prefixes: ['uploads/*'] }, 'with no wildcard or leading slash'],
    [{ prefixes: ['/uploads'] }, 'with no wildcard or leading slash'],
    [{ prefixes: 'uploads/' }, 'Set it to a list of the starts of keys'],
    [{ prefixes: [] }, 'prefixes cannot be []'],
    [{ scanTypes: ['nsfw'] }, 'Set it to ["virus"], or'],
    [{ policy: 'strikt' }, 'no such policy. It has default, strict.'],
    [{ policy: 'strict' }, 'block has "pii", which nothing could find'],
    [{ policy: { block: ['trait:macros'] } }, 'trait:macro'],
    [{ webhookUrl: 'example.com/hook' }, 'starts with https://'],
    [{ webhookUrl: 'http://example.com/hook' }, 'starts with https://'],
    [{ kmsKeyArns: ['alias/uploads'] }, 'not of aliases'],
  ])('%j is refused with the way out', (options, sentence) => {
    expect(() => service.guardBucket(imported('uploads'), options)).toThrow(
      'Cannot guard the bucket uploads: ',
    );
    expect(() => service.guardBucket(imported('uploads'), options)).toThrow(sentence);
  });

  test.each([
    ['versioned: true', () => new Bucket(stack, 'Plain'), { blockReads: true }],
    [
      'promote requires versioning',
      () => new Bucket(stack, 'Unversioned'),
      { promote: { bucket: 'served' } },
    ],
    ['cannot be guarded itself', () => imported('circle'), { promote: { bucket: 'circle' } }],
    ["the service's own", () => service.filesBucket, {}],
    ['directory bucket', () => imported('fast--euw1-az1--x-s3'), {}],
    ['its own account and region', () => imported(undefined, { region: 'us-east-2' }), {}],
    ['its own account and region', () => imported(undefined, { account: '222222222222' }), {}],
    ['Bucket.fromBucketName', () => 'uploads', {}],
  ])('the refusal of a bucket names "%s"', (sentence, bucket, options) => {
    expect(() => service.guardBucket(bucket(), options)).toThrow(sentence);
  });

  test('two guards of one bucket may not overlap', () => {
    service.guardBucket(imported('shared'), { prefixes: ['a/'] });
    expect(() => service.guardBucket(imported('shared'), { prefixes: ['a/b/'] })).toThrow('do not overlap');
  });

  test("more than a function's environment holds is refused, and twenty of the longest names fit", () => {
    const guard = () => service.guardBucket(imported(String(ids).padStart(63, 'b')));
    for (let count = 0; count < 20; count++) guard();
    expect(() => Array.from({ length: 10 }, guard)).toThrow('Guard the rest from a second ScanService.');
  });
});

describe('guards that pass one of the sizes that AWS allows', () => {
  const numbered = (count, name) => Array.from({ length: count }, (_, index) => name(index));
  /** They differ only in what an event pattern leaves out, so that it stays small. */
  const spaced = (count) => numbered(count, (index) => `a ${index}/`);
  const importedBuckets = (count) => (stack, service) =>
    numbered(count, (index) =>
      service.guardBucket(Bucket.fromBucketName(stack, `B${index}`, `acme-production-uploads-${index}`)),
    );
  const oneBucket =
    (...guards) =>
    (stack, service) => {
      const bucket = new Bucket(stack, 'Uploads', { versioned: true });
      for (const options of guards) service.guardBucket(bucket, options);
    };
  const folders = numbered(110, (index) => `folder-${index}/`);
  const halves = (prefixes, options = {}) =>
    oneBucket(
      ...[0, 1].map((half) => ({ ...options, prefixes: prefixes.filter((_, index) => index % 2 === half) })),
    );
  function synthesize(addGuards) {
    const stack = new Stack(newApp(), 'App');
    addGuards(stack, new ScanService(stack, 'Scans', { imageEngine: 'off', textEngine: 'off' }));
    return templateOf(stack);
  }

  test.each([
    [/event pattern, and AWS allows 2048. .* divide the prefixes/, oneBucket({ prefixes: folders })],
    [/managed IAM policy, and AWS allows 6144. .* divide the prefixes/, oneBucket({ prefixes: spaced(80) })],
    [/inline policies .* AWS allows 10240. Move some/, importedBuckets(45)],
    [/bucket policy, and AWS allows 20480. Guard a shorter/, halves(spaced(80), { blockReads: true })],
    [
      /managed policies on an IAM role, and AWS allows 10. .* second ScanService/,
      (stack, service) =>
        numbered(12, (index) =>
          service.guardBucket(Bucket.fromBucketName(stack, `B${index}`, `uploads-${index}`), {
            prefixes: [...'abcdefghijklmnopqrstuvwxyz0123'],
          }),
        ),
    ],
  ])('are refused with %s', (sentence, addGuards) => {
    expect(() => synthesize(addGuards)).toThrow(sentence);
  });

  test.each([
    ['35 imported buckets', importedBuckets(35), 35],
    ['60 prefixes in one guard', oneBucket({ prefixes: folders.slice(0, 60), blockReads: true }), 1],
    ['110 prefixes, divided as the refusal says', halves(folders), 2],
  ])('%s fit', (_, addGuards, rules) => {
    expect(patternsOf(synthesize(addGuards))).toHaveLength(rules);
  });
});
