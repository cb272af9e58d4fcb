import { Stack } from 'aws-cdk-lib';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import * as z from 'zod';
import { TAG_KEYS } from '../../../core/contract/guard';
import { HOST_TOOLS_CONTEXT_KEY } from '../../../core/wiring/template-labels';
import { ScanService } from '../../../lib';
import { newApp } from '../../lib/synthesize';
import { arnOf, readRoles, resolveTemplate } from './roles';
import { ACCOUNT, isAllowed } from './simulate';

const READS = ['GetObject', 'GetObjectVersion'];
const TAGGINGS = ['PutObjectTagging', 'PutObjectVersionTagging'];
const TAG_READS = ['GetObjectTagging', 'GetObjectVersionTagging'];
/** For an object whose only tags are forged ones. */
const UNTAGGINGS = ['DeleteObjectTagging', 'DeleteObjectVersionTagging'];
const EVERYTHING = [{ Effect: 'Allow', Action: 's3:*', Resource: '*' }];

const taggedAs = (value, key = TAG_KEYS.decision) => ({ [`s3:ExistingObjectTag/${key}`]: value });
const setting = (...keys) => ({ 's3:RequestObjectTagKeys': keys });

/** A bucket whose `in/` and `duty/` block reads, and whose `open/` is guarded without that. */
function deploy(isInOwnStack) {
  const app = newApp({ [HOST_TOOLS_CONTEXT_KEY]: ['clamav', 'image', 'onnxruntime'] });
  const serviceStack = new Stack(app, 'Scangate');
  const bucketStack = isInOwnStack ? new Stack(app, 'Application') : serviceStack;
  const encryptionKey = new Key(bucketStack, 'Key');
  const bucket = new Bucket(bucketStack, 'Uploads', { versioned: true, enforceSSL: true, encryptionKey });
  const service = new ScanService(serviceStack, 'Service');
  service.guardBucket(bucket, { prefixes: ['in/', 'a b+é/'], blockReads: true });
  service.guardBucket(bucket, { prefixes: ['duty/'], blockReads: true, guardDutyCompatible: true });
  service.guardBucket(bucket, { prefixes: ['open/'] });
  new ScanService(serviceStack, 'Second').guardBucket(new Bucket(serviceStack, 'Other'));

  const assembly = app.synth();
  const rawOf = (stack) => assembly.getStackByName(stack.stackName).template;
  const owner = resolveTemplate(rawOf(bucketStack));
  const template = isInOwnStack ? resolveTemplate(rawOf(serviceStack), owner) : owner;
  const idOf = ({ node }) => bucketStack.getLogicalId(node.defaultChild);
  const [policy] = owner
    .all('AWS::S3::BucketPolicy', z.any())
    .filter(({ Bucket }) => Bucket === idOf(bucket));
  return {
    bucketArn: arnOf.bucket(idOf(bucket)),
    bucketPolicy: policy.PolicyDocument.Statement,
    keyArn: arnOf.key(idOf(encryptionKey)),
    keyPolicy: owner.properties(idOf(encryptionKey), z.any()).KeyPolicy.Statement,
    roles: readRoles(template, 'Service'),
    otherRoles: readRoles(template, 'Second'),
  };
}

describe.each([
  ["in the service's stack", false],
  ['in a stack of its own', true],
])('a bucket with blockReads %s', (_where, isInOwnStack) => {
  let deployed;
  beforeAll(() => {
    deployed = deploy(isInOwnStack);
  });

  const may = ({ arn, grants }, action, key, context = {}) =>
    isAllowed(
      grants,
      {
        action: `s3:${action}`,
        resource: key ? `${deployed.bucketArn}/${key}` : deployed.bucketArn,
        context,
      },
      { principal: arn, resourcePolicy: deployed.bucketPolicy },
    );
  const reader = { arn: `arn:aws:iam::${ACCOUNT}:role/application`, grants: EVERYTHING };

  describe.each(READS)('answers %s from a role with s3:*', (read) => {
    test.each([
      ['no, before the scan or once the tag is deleted', {}, false],
      ['no, after a failed or infected scan', taggedAs('block'), false],
      ['no, with review', taggedAs('review'), false],
      ['no, with a value that only looks like allow', taggedAs('Allow'), false],
      ["no, with only GuardDuty's clean tag", taggedAs('NO_THREATS_FOUND', TAG_KEYS.guardDuty), false],
      ['yes, with allow', taggedAs('allow'), true],
    ])('%s', async (_when, tags, answer) => {
      for (const key of ['in/a', 'a b+é/c%20d', 'duty/a'])
        expect(await may(reader, read, key, tags)).toBe(answer);
    });

    test('yes, outside those prefixes', async () => {
      for (const key of ['open/a', 'inside']) expect(await may(reader, read, key)).toBe(true);
    });
  });

  test.each(['PutObject', ...TAGGINGS])(
    'refuses %s with our tags in any letter case, and takes others',
    async (write) => {
      for (const key of [TAG_KEYS.decision, TAG_KEYS.scanId, 'Scangate-Decision', 'SCANGATE-DECISION'])
        for (const keys of [[key], ['owner', key]])
          expect(await may(reader, write, 'in/a', setting(...keys))).toBe(false);
      expect(await may(reader, write, 'in/a', setting('owner'))).toBe(true);
      expect(await may(reader, write, 'in/a')).toBe(true);
    },
  );

  test.each(['PutObject', ...TAGGINGS])("refuses %s with GuardDuty's tag where it is ours", async (write) => {
    for (const key of [TAG_KEYS.guardDuty, TAG_KEYS.guardDuty.toLowerCase()]) {
      expect(await may(reader, write, 'duty/a', setting(key))).toBe(false);
      expect(await may(reader, write, 'in/a', setting(key))).toBe(true);
    }
  });

  // That S3 puts the tags which a copy takes along into this condition key is for AWS to confirm.
  test('lets an object be copied only if it is allowed, and only without our tags', async () => {
    const copies = async (decision, ...carried) =>
      (await may(reader, 'GetObject', 'in/a', taggedAs(decision))) &&
      (await may(reader, 'PutObject', 'in/b', setting('owner', ...carried)));
    expect(await copies('allow', TAG_KEYS.decision, TAG_KEYS.scanId)).toBe(false);
    expect(await copies('block')).toBe(false);
    expect(await copies('allow')).toBe(true);
  });

  test('refuses replicated tags', async () => {
    expect(await may(reader, 'ReplicateTags', 'in/a')).toBe(false);
    expect(await may(reader, 'ReplicateTags', 'open/a')).toBe(true);
  });

  test("does not exempt another service's roles, or let our scanner tag even if it were granted that", async () => {
    for (const name of ['scanner-objects', 'guard']) {
      const other = { ...deployed.otherRoles[name], grants: EVERYTHING };
      expect(await may(other, 'GetObject', 'in/a')).toBe(false);
      expect(await may(other, 'PutObjectTagging', 'in/a', setting(TAG_KEYS.decision))).toBe(false);
    }
    const scanner = { ...deployed.roles['scanner-objects'], grants: EVERYTHING };
    expect(await may(scanner, 'PutObjectTagging', 'in/a', setting(TAG_KEYS.decision))).toBe(false);
  });

  /** By function, of all that can be done to an untagged object. */
  async function rightsOn(key) {
    const harms = ['PutObject', 'DeleteObject', 'DeleteObjectVersion', 'PutObjectAcl'];
    const rights = {};
    for (const [name, role] of Object.entries(deployed.roles))
      for (const action of [...READS, ...TAGGINGS, ...TAG_READS, ...UNTAGGINGS, ...harms])
        if (
          await may(role, action, key, TAGGINGS.includes(action) ? setting(...Object.values(TAG_KEYS)) : {})
        )
          rights[name] = [...(rights[name] ?? []), action];
    return rights;
  }

  test.each(['in/a', 'a b+é/c', 'duty/a', 'open/a'])(
    'lets our roles read and tag %s, and no more',
    async (key) => {
      expect(await rightsOn(key)).toEqual({
        'scanner-objects': READS,
        guard: [...READS, ...TAGGINGS, ...TAG_READS, ...UNTAGGINGS],
        backfill: ['GetObjectVersionTagging'],
      });
    },
  );

  test.each(['private/a', 'inside', 'private/in/a'])('gives none of them a right on %s', async (key) => {
    expect(await rightsOn(key)).toEqual({});
  });

  test('lets the backfill list the guarded prefixes only', async () => {
    const lists = (prefix) => may(deployed.roles.backfill, 'ListBucketVersions', '', { 's3:prefix': prefix });
    expect(await Promise.all(['in/', 'in/2024', 'private/', 'i'].map(lists))).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });

  test('lets the scanner alone decrypt with its key', async () => {
    const request = { action: 'kms:Decrypt', resource: deployed.keyArn };
    const able = [];
    for (const [name, { arn, grants }] of Object.entries(deployed.roles))
      if (await isAllowed(grants, request, { principal: arn, resourcePolicy: deployed.keyPolicy }))
        able.push(name);
    expect(able).toEqual(['scanner-objects']);
  });
});
