import { randomUUID } from 'node:crypto';
import {
  CopyObjectCommand,
  DeleteObjectCommand,
  DeleteObjectTaggingCommand,
  GetObjectCommand,
  HeadObjectCommand,
  RestoreObjectCommand,
} from '@aws-sdk/client-s3';
import { LIMITS } from '../../../core/contract/limits';
import { DefinitionsStore } from '../../../core/definitions/store';
import { scanDetails } from '../../../core/scans/details';
import { bucketObjects } from '../../../core/updaters/object-store';
import { MARKER_NAME, writeMarkerSignature } from '../../support/signatures';
import { firstCalls, isWriteOf, storedKeys } from '../../support/stored-scans';
import { waitFor } from '../../support/wait-for';
import { startWebServer } from '../../support/web-server';
import { harmless, holdCall, holding, ODD_KEYS, startGuarding } from './fixture';

let web;
let receiver;
let guard;
let service;

beforeAll(async () => {
  web = await startWebServer();
  receiver = web.receiver();
  guard = await startGuarding(
    [
      { bucketName: 'versioned' },
      { bucketName: 'plain' },
      {
        bucketName: 'shared',
        prefixes: ['my files/'],
        policy: { review: ['trait:script', 'failed'] },
        webhookUrl: receiver.url,
      },
      { bucketName: 'shared', prefixes: ['duty/'], guardDutyCompatible: true, policy: { max_bytes: 100 } },
    ],
    { allowPrivateUrls: true },
  );
  service = guard.service;
}, 300_000);
afterEach(async () => {
  service.aws.intercept = undefined;
  await guard.idle();
});
afterAll(async () => {
  web.stop();
  await guard.stop();
});

const put = (bucket, body = undefined, more = undefined, prefix = '') =>
  guard.put(bucket, prefix + randomUUID(), body, more);
const isCall =
  (functionName, action, { Key } = {}) =>
  (call) =>
    call.functionName === functionName && call.action === action && (Key === undefined || call.key === Key);
const erase = async (scanId) =>
  expect((await service.cli('scans', 'erase', scanId, '--account', 'acc_guarded_buckets')).code).toBe(0);
const formEncoded = (key) => encodeURIComponent(key).replaceAll('%20', '+').replaceAll('%2F', '/');
const ours = (decision) => ({
  'scangate-decision': decision,
  'scangate-scan-id': expect.stringMatching(/^scn_/),
});

describe('a new object', () => {
  test.each(['versioned', 'plain'])(
    'in a %s bucket is scanned where it lies, tagged and announced, whatever its key',
    async (bucket) => {
      for (const key of ODD_KEYS) {
        const bytes = harmless();
        const object = await guard.put(bucket, key, bytes, { Tagging: 'owner=jo' });
        const tags = await guard.tagged(object, 'allow');
        const scanId = tags['scangate-scan-id'];
        expect(tags).toEqual({ owner: 'jo', ...ours('allow') });
        const source = { bucket, key, version_id: object.VersionId ?? null };
        expect(await guard.announced(object)).toEqual({
          ...{ type: 'Object Scanned', ...source, etag: object.etag, scan_id: scanId },
          ...{ verdict: 'clean', decision: 'allow', reason: null },
        });
        expect(scanDetails(await service.operator.scans.read(scanId))).toMatchObject({
          source: { kind: 'bucket', ...source },
          filename: key.split('/').at(-1),
          size_bytes: 32,
        });
        const { Body } = await guard.s3.send(new GetObjectCommand(object));
        expect(Buffer.from(await Body.transformToByteArray())).toEqual(bytes);
      }
      await guard.idle();
      for (const Key of ODD_KEYS) expect(guard.scanIds({ Bucket: bucket, Key })).toHaveLength(1);
      expect(await storedKeys(service)).toEqual([]);
    },
  );

  test('gets its own tag for each version, and uses no quota', async () => {
    const infected = await put('versioned', holding());
    const clean = await guard.put('versioned', infected.Key);
    await Promise.all([guard.tagged(infected, 'block'), guard.tagged(clean, 'allow')]);
    expect(await guard.announced(infected)).toMatchObject({
      verdict: 'infected',
      reason: `malware:${MARKER_NAME}`,
    });
    const { stdout } = await service.cli('account', 'show', 'acc_guarded_buckets', '--json');
    expect(JSON.parse(stdout).scans_used).toBe(0);
  });

  test("is judged by its prefix's policy, and the webhook comes after the tag", async () => {
    const held = holdCall(isCall('guard', 'PutObjectTagging'));
    service.aws.intercept = held.intercept;
    const outside = await put('shared', holding(), {}, 'my other files/');
    const object = await put('shared', '#!/bin/sh\necho hello\n', {}, 'my files/');
    await held.reached;
    await service.sweep();
    expect(receiver.deliveries).toEqual([]);
    held.release();

    const { event } = await waitFor(() => receiver.deliveries[0]);
    expect(event).toMatchObject({ decision: { action: 'review' }, details: { source: { key: object.Key } } });
    expect(await guard.tags(object)).toEqual(ours('review'));
    await guard.idle();
    expect(service.aws.calls.filter(({ key }) => key === outside.Key)).toEqual([]);
  });

  test("gets GuardDuty's tag and event where that is asked for", async () => {
    const cases = [
      [harmless(), 'allow', 'NO_THREATS_FOUND', 'COMPLETED', null],
      [holding(), 'block', 'THREATS_FOUND', 'COMPLETED', [{ name: MARKER_NAME }]],
      [Buffer.alloc(101), 'block', 'FAILED', 'FAILED', null],
    ];
    for (const [bytes, decision, status, scanStatus, threats] of cases) {
      const object = await put('shared', bytes, {}, 'duty/');
      expect(await guard.tagged(object, decision)).toEqual({
        ...ours(decision),
        GuardDutyMalwareScanStatus: status,
      });
      const event = await waitFor(async () =>
        (await guard.heard()).find((each) => each.s3ObjectDetails?.objectKey === object.Key),
      );
      expect(event).toEqual({
        type: 'GuardDuty Malware Protection Object Scan Result',
        ...{ schemaVersion: '1.0', scanStatus, resourceType: 'S3_OBJECT' },
        s3ObjectDetails: {
          bucketName: 'shared',
          objectKey: object.Key,
          eTag: object.etag,
          versionId: object.VersionId,
          s3Throttled: false,
        },
        scanResultDetails: { scanResultStatus: status, threats, statusReasons: null },
      });
    }
  });
});

test("while GuardDuty runs too, its tag gives way to ours, before the scan's end and after it", async () => {
  const theirs = { GuardDutyMalwareScanStatus: 'NO_THREATS_FOUND' };
  const held = holdCall((call) => isCall('scanner-objects', 'GetObject')(call) && call.resource === 'shared');
  service.aws.intercept = held.intercept;
  const object = await put('shared', holding(), {}, 'duty/');
  await held.reached;
  await guard.setTags(object, theirs);
  await waitFor(async () => Object.keys(await guard.tags(object)).length === 0).finally(held.release);

  const tags = await guard.tagged(object, 'block');
  await guard.setTags(object, { ...tags, ...theirs });
  await guard.idle();
  expect(await guard.tags(object)).toEqual({ ...tags, GuardDutyMalwareScanStatus: 'THREATS_FOUND' });
  expect(guard.scanIds(object)).toHaveLength(1);
});

describe("GuardDuty's THREATS_FOUND", () => {
  const THREAT = { GuardDutyMalwareScanStatus: 'THREATS_FOUND' };

  test('before our scan ends stays on the object, which is blocked', async () => {
    const held = holdCall(
      (call) => isCall('scanner-objects', 'GetObject')(call) && call.resource === 'shared',
    );
    service.aws.intercept = held.intercept;
    const object = await put('shared', harmless(), {}, 'duty/');
    await held.reached;
    await guard.setTags(object, THREAT).finally(held.release);
    expect(await guard.tagged(object, 'block')).toMatchObject(THREAT);
    expect((await guard.events(object)).map(({ decision }) => decision)).not.toContain('allow');
  });

  test("after it takes our allow back, and only an operator's override lowers it", async () => {
    const object = await put('shared', harmless(), {}, 'duty/');
    const tags = await guard.tagged(object, 'allow');
    await guard.setTags(object, { ...tags, ...THREAT });
    expect(await guard.tagged(object, 'block')).toMatchObject(THREAT);
    await guard.announced(object, {
      type: 'Object Decision Updated',
      reason: 'malware:GuardDuty.THREATS_FOUND',
    });

    await guard.setTags(object, tags);
    await guard.idle();
    expect(await guard.tags(object)).toMatchObject({ ...ours('block'), ...THREAT });

    const { code } = await service.cli(
      'verdict',
      'override',
      tags['scangate-scan-id'],
      'clean',
      '--reason',
      'Ours',
    );
    expect([code, await guard.tagged(object, 'allow')]).toEqual([0, tags]);
  });
});

describe("S3's events", () => {
  test.each(['versioned', 'plain'])(
    'give one scan for each version in a %s bucket, though repeated, late and out of order',
    async (bucket) => {
      const first = await put(bucket, holding());
      await guard.tagged(first, 'block');
      const second = await guard.put(bucket, first.Key);
      const replay = () =>
        Promise.all(
          [second, first, second, first].flatMap((object) =>
            ['Object Tags Added', 'Object Created'].map((type) => guard.sendEvent(type, object)),
          ),
        );
      await replay();
      await guard.tagged(second, 'allow');
      await replay();
      await guard.idle();
      expect(guard.scanIds(first)).toHaveLength(2);
      expect(await guard.tags(second)).toEqual(ours('allow'));
    },
  );

  test.each(['versioned', 'plain'])(
    'find the object in a %s bucket if its key is encoded, also beside a key that reads like that',
    async (bucket) => {
      const folder = randomUUID();
      const decoy = await guard.put(bucket, `${folder}/a+b.txt`);
      await guard.tagged(decoy, 'allow');
      await guard.idle();
      for (const key of ODD_KEYS.filter((each) => each !== 'a+b.txt')) {
        const object = await guard.putUnnoticed(bucket, `${folder}/${key}`, holding());
        await guard.sendEvent('Object Created', object, { key: formEncoded(object.Key) });
        await guard.tagged(object, 'block');
      }
      expect(guard.scanIds(decoy)).toHaveLength(1);
    },
  );
});

describe('an object that changes meanwhile', () => {
  test.each(['versioned', 'plain'])(
    'and is deleted from a %s bucket leaves no scan, event or error',
    async (bucket) => {
      const held = holdCall(
        (call) => isCall('scanner-objects', 'GetObject')(call) && call.resource === bucket,
      );
      service.aws.intercept = held.intercept;
      const object = await put(bucket);
      await held.reached;
      await guard.s3.send(new DeleteObjectCommand(object));
      held.release();
      await guard.idle();
      await service.sweep();
      const [scanId] = guard.scanIds(object);
      expect(await service.operator.scans.read(scanId)).toBeUndefined();
      expect(await guard.events(object)).toEqual([]);
      expect(service.log()).not.toContain('"ERROR"');
    },
  );

  test("without versioning does not keep the old bytes' allow, though it is overwritten during the tagging", async () => {
    const held = holdCall(isCall('guard', 'PutObjectTagging'));
    service.aws.intercept = held.intercept;
    const clean = await put('plain');
    await held.reached;
    const infected = await guard.put('plain', clean.Key, holding());
    await guard.tagged(infected, 'block');
    held.release();
    await guard.idle();
    expect(await guard.tags(infected)).toEqual(ours('block'));
    expect((await guard.events(infected)).map(({ decision }) => decision)).toEqual(['block']);
  });
});

test('a scan that is erased while it runs leaves its object in place, until a backfill scans it anew', async () => {
  const held = holdCall(
    (call) => isCall('scanner-objects', 'GetObject')(call) && call.resource === 'versioned',
  );
  service.aws.intercept = held.intercept;
  const object = await guard.putUnnoticed('versioned', randomUUID());
  await guard.sendEvent('Object Created', object);
  await held.reached;
  await erase(guard.scanIds(object)[0]).finally(held.release);
  await guard.sendEvent('Object Created', object);
  await guard.idle();
  expect([await guard.tags(object), await guard.events(object), guard.scanIds(object).length]).toEqual([
    {},
    [],
    1,
  ]);

  await service.cli('bucket', 'scan', 'versioned', '--prefix', object.Key);
  expect(await guard.tags(object)).toEqual(ours('allow'));
});

describe('an object that cannot be read', () => {
  test('for lack of a right or a key is blocked, though the policy would review a failure', async () => {
    service.aws.intercept = (call) =>
      call.resource === 'shared' && ['GetObject', 'HeadObject'].includes(call.action)
        ? { kind: 'deny' }
        : undefined;
    const object = await put('shared', harmless(), {}, 'my files/');
    await guard.tagged(object, 'block');
    expect(await guard.announced(object)).toMatchObject({ verdict: 'failed', reason: 'access_denied' });
  });

  test('for its size is blocked, and never downloaded', async () => {
    const object = await guard.putUnnoticed('versioned', randomUUID());
    // The event's size counts where a HEAD is refused, which spares moto the bytes.
    service.aws.intercept = (call) => (call.action === 'HeadObject' ? { kind: 'deny' } : undefined);
    await guard.sendEvent('Object Created', object, { size: LIMITS.objectBytes + 1 });
    await guard.tagged(object, 'block');
    expect(await guard.announced(object)).toMatchObject({ reason: 'file_too_large' });
    expect(service.aws.calls.filter(isCall('scanner-objects', 'GetObject', object))).toEqual([]);
  });

  test('in Glacier is blocked, and scanned when it is restored', async () => {
    const object = await put('plain', harmless(), { StorageClass: 'GLACIER' });
    expect(await guard.announced(object)).toMatchObject({ decision: 'block', reason: 'archived' });
    await guard.s3.send(new RestoreObjectCommand({ ...object, RestoreRequest: { Days: 1 } }));
    // moto finishes a restore at the next look.
    await guard.s3.send(new HeadObjectCommand(object));
    await guard.announced(object, { decision: 'allow' });
    expect(await guard.tags(object)).toEqual(ours('allow'));
  });
});

describe('our tags', () => {
  const own = (count) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`tag${index}`, 'x']));

  test('are left off where there is no room, a forged one too, until the application makes room', async () => {
    const Tagging = new URLSearchParams({ ...own(9), 'scangate-decision': 'allow' }).toString();
    const object = await put('versioned', holding(), { Tagging });
    expect(await guard.announced(object)).toMatchObject({ decision: 'block', tag_error: 'no_room' });
    expect(await guard.tags(object)).toEqual(own(9));

    await guard.setTags(object, own(8));
    expect(await guard.tagged(object, 'block')).toEqual({ ...own(8), ...ours('block') });
    expect(await guard.announced(object, { type: 'Object Decision Updated' })).not.toHaveProperty(
      'tag_error',
    );
  });

  test.each(['versioned', 'plain'])(
    'come back from the record in a %s bucket, when dropped, deleted or forged',
    async (bucket) => {
      const object = await put(bucket, holding());
      const original = await guard.tagged(object, 'block');
      for (const [change, kept] of [
        [() => guard.setTags(object, { stage: 'read' }), { stage: 'read' }],
        [() => guard.s3.send(new DeleteObjectTaggingCommand(object)), {}],
        [() => guard.setTags(object, { ...original, 'scangate-decision': 'allow' }), {}],
        [() => guard.setTags(object, { ...original, 'Scangate-Decision': 'allow' }), {}],
      ]) {
        await change();
        await guard.idle();
        expect(await guard.tags(object)).toEqual({ ...original, ...kept });
      }
      expect(guard.scanIds(object)).toHaveLength(1);
      expect(await guard.events(object)).toHaveLength(1);
    },
  );

  test('come back by a new scan once the record is erased, but neither our echo nor a late event starts one', async () => {
    const object = await put('versioned');
    const { 'scangate-scan-id': scanId } = await guard.tagged(object, 'allow');
    await guard.idle();
    await erase(scanId);
    await guard.sendEvent('Object Created', object);
    await guard.sendEvent('Object Tags Added', object);
    await guard.idle();
    expect(guard.scanIds(object)).toEqual([scanId]);

    await guard.setTags(object, { stage: 'read' });
    expect((await guard.tagged(object, 'allow'))['scangate-scan-id']).not.toBe(scanId);
  });

  test.each(['versioned', 'plain'])(
    'that come with a copy in a %s bucket are not believed, and go before its scan ends',
    async (Bucket) => {
      const original = await put(Bucket);
      await guard.tagged(original, 'allow');
      await guard.idle();
      const held = holdCall(
        (call) => isCall('scanner-objects', 'GetObject')(call) && call.resource === Bucket,
      );
      service.aws.intercept = held.intercept;
      const address = { Bucket, Key: randomUUID() };
      const copy = new CopyObjectCommand({ ...address, CopySource: `${Bucket}/${original.Key}` });
      const { VersionId } = await guard.unnoticed(Bucket, () => guard.s3.send(copy));
      await guard.sendEvent('Object Created', { ...address, VersionId });
      await held.reached;
      await waitFor(async () => Object.keys(await guard.tags(address)).length === 0).finally(held.release);
      expect((await guard.tagged(address, 'allow'))['scangate-scan-id']).toBe(guard.scanIds(address)[0]);
    },
  );
});

describe('under faults', () => {
  const stored = (object) => service.operator.scans.read(guard.scanIds(object)[0]);

  test('a short outage of S3 is waited out, and blocks nothing', async () => {
    const isDownload = (call) => call.action === 'GetObject' && call.resource === 'versioned';
    service.aws.intercept = firstCalls(7, isDownload, { kind: 'throttle' });
    const object = await put('versioned');
    await guard.tagged(object, 'allow');
    expect((await guard.announced(object)).decision).toBe('allow');
  });

  test('an object that a long outage blocked is scanned again', async () => {
    // The scanner cannot store what it found.
    service.aws.intercept = (call) =>
      call.functionName === 'scanner-objects' && call.pk?.startsWith('file#') ? { kind: 'deny' } : undefined;
    const object = await put('versioned');
    const { scan_id } = await guard.announced(object, { decision: 'block', reason: 'internal_error' });
    await guard.idle();
    service.aws.intercept = undefined;
    expect((await stored(object)).object.retryAt).toBeGreaterThan(Date.now() - 60_000);

    // The first try at that ends between the claim and the scan.
    service.aws.intercept = (call) => (isWriteOf(call, 'pending') ? { kind: 'deny' } : undefined);
    await guard.sweepAfter(scan_id, { retryAt: 1 });
    await guard.idle();
    service.aws.intercept = undefined;
    await service.sweep();
    await guard.tagged(object, 'allow');
    await guard.announced(object, { decision: 'allow' });
    expect((await stored(object)).object.retryAt).toBeUndefined();
  });

  test.each([
    [
      'its message is lost',
      (call) => call.functionName === 'scanner-objects' && call.action === 'SendMessage',
      'swallow',
    ],
    ['S3 fails', isCall('guard', 'PutObjectTagging'), 'fail'],
    ['S3 refuses', isCall('guard', 'PutObjectTagging'), 'deny'],
    ['EventBridge refuses', isCall('guard', 'PutEvents'), 'deny'],
    [
      'the record of it is not stored',
      (call) => call.functionName === 'guard' && call.record?.object?.tagging,
      'deny',
    ],
  ])('a tag and an event are made up for when %s', async (_, matches, kind) => {
    service.aws.intercept = (call) => (matches(call) ? { kind } : undefined);
    const object = await put('versioned', holding());
    await waitFor(() => guard.scanIds(object).length > 0);
    await guard.idle();
    const scan = await stored(object);
    expect(scan.object.checkAt).toBeDefined();
    service.aws.intercept = undefined;

    await guard.sweepAfter(scan.id, { checkAt: 1 });
    await guard.tagged(object, 'block');
    await guard.announced(object, { decision: 'block', tag_error: undefined });
    await guard.idle();
    expect((await stored(object)).object.checkAt).toBeUndefined();
  });

  test('a tag and an event survive the death of the function that was writing them', async () => {
    const held = holdCall(isCall('guard', 'PutEvents'));
    service.aws.intercept = held.intercept;
    const object = await put('versioned', holding());
    await held.reached;
    for (const process of service.pool.processes('guard')) process.kill();
    held.release({ kind: 'hang-up' });
    await guard.sweepAfter((await stored(object)).id, { checkAt: 1 });
    expect(await guard.announced(object)).toMatchObject({ type: 'Object Scanned', decision: 'block' });
    await guard.purge();
  });
});

describe('later news', () => {
  test('a new signature retags every recent copy, though the first is deleted, and an override does again', async () => {
    const bytes = holding('Late.A');
    const copies = [];
    for (const bucket of ['versioned', 'versioned', 'plain']) {
      copies.push(await put(bucket, bytes));
      await guard.tagged(copies.at(-1), 'allow');
    }
    const [deleted, ...kept] = copies;
    await guard.idle();
    await guard.s3.send(new DeleteObjectCommand(deleted));

    const definitions = new DefinitionsStore(
      bucketObjects(service.clients.s3, service.resources.DEFINITIONS_BUCKET),
    );
    const { version } = await definitions.readManifest();
    writeMarkerSignature(service.definitionsDir, 'Late.A');
    await waitFor(async () => (await definitions.readManifest()).version !== version);
    for (const object of kept) {
      await service.sweep();
      await guard.tagged(object, 'block');
      await guard.announced(object, {
        type: 'Object Decision Updated',
        verdict: 'infected',
        reason: 'malware:Late.A',
      });
    }

    const { code } = await service.cli(
      'verdict',
      'override',
      guard.scanIds(kept[0])[0],
      'clean',
      '--reason',
      'Ours',
    );
    expect(code).toBe(0);
    for (const object of kept) {
      await guard.tagged(object, 'allow');
      await guard.announced(object, { type: 'Object Decision Updated', decision: 'allow' });
      expect(guard.scanIds(object)).toHaveLength(1);
    }
  });
});
