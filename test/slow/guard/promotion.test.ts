import { DeleteObjectCommand, GetObjectCommand } from '@aws-sdk/client-s3';
import sharp from 'sharp';
import { overrideVerdict, restoreVerdict } from '../../../core/results/override-verdict';
import { locatedPhoto } from '../../conformance/rules/outputs';
import { waitFor } from '../../support/wait-for';
import { harmless, holdCall, holding, ODD_KEYS, startGuarding } from './fixture';

const DESTINATION = 'promoted';
let guard;

beforeAll(async () => {
  const policy = { block: ['trait:location'] };
  guard = await startGuarding([
    { bucketName: 'originals', promote: { bucket: DESTINATION, prefix: 'clean/' } },
    { bucketName: 'photos', policy, promote: { bucket: DESTINATION, safeCopy: true } },
    { bucketName: 'plain', promote: { bucket: DESTINATION, prefix: 'plain/' } },
  ]);
});
afterAll(() => guard?.stop());

async function read(Key) {
  const object = await guard.s3
    .send(new GetObjectCommand({ Bucket: DESTINATION, Key }))
    .catch(() => undefined);
  return object && { type: object.ContentType, bytes: Buffer.from(await object.Body.transformToByteArray()) };
}
const bytesAt = async ({ Key }) => (await read(`clean/${Key}`))?.bytes;

async function add(key, bytes = harmless(), bucket = 'originals') {
  const object = await guard.put(bucket, key, bytes, { ContentType: 'text/html' });
  return { ...object, bytes, event: await guard.announced(object) };
}

/** moto sends no event for it. */
async function remove({ Bucket, Key }, { VersionId = undefined, reason = 'DeleteObject' } = {}) {
  const deleted = await guard.s3.send(new DeleteObjectCommand({ Bucket, Key, VersionId }));
  const announce = () =>
    guard.sendEvent(
      'Object Deleted',
      { Bucket, Key, VersionId: VersionId ?? deleted.VersionId },
      {},
      { reason },
    );
  await announce().then(guard.idle);
  return announce;
}

test.each(ODD_KEYS)(
  '%s is there before its event, which names it, and has the type that was detected',
  async (key) => {
    const { event, bytes } = await add(key, Buffer.from(`Words ${key}`));
    expect(event.promoted).toEqual({ bucket: DESTINATION, key: `clean/${key}` });
    expect(await read(`clean/${key}`)).toEqual({ type: 'text/plain', bytes });
  },
);

test('a blocked version is not written, and leaves the allowed one before it', async () => {
  const first = await add('versions');
  const second = await add('versions', holding());
  expect([second.event.promoted, await bytesAt(first)]).toEqual([null, first.bytes]);
  await remove(second, { VersionId: second.VersionId });
  expect(await bytesAt(first)).toEqual(first.bytes);
});

test('an older version never replaces a newer one', async () => {
  const older = await add('order', holding());
  const newer = await add('order');
  await overrideVerdict(guard.service.operator, {
    scanId: older.event.scan_id,
    verdict: 'clean',
    reason: 'Ours',
  });
  expect((await guard.announced(older, { decision: 'allow' })).promoted).toBeNull();
  await restoreVerdict(guard.service.operator, { scanId: older.event.scan_id, reason: 'It was not' });
  await guard.idle();
  expect(await bytesAt(newer)).toEqual(newer.bytes);
});

test('a decision that changes during the copy removes the object', async () => {
  const object = await add('revised', holding());
  const revision = { scanId: object.event.scan_id, verdict: 'clean', reason: 'Ours' };
  const copying = holdCall(({ action }) => action === 'CopyObject');
  guard.service.aws.intercept = copying.intercept;
  await overrideVerdict(guard.service.operator, revision);
  await copying.reached;
  await restoreVerdict(guard.service.operator, revision);
  copying.release();
  await waitFor(() =>
    guard.service.aws.calls.some(({ action, key }) => action === 'DeleteObject' && key === 'clean/revised'),
  );
  await guard.idle();
  expect(await bytesAt(object)).toBeUndefined();
});

test('deleting the source removes it, and that event again does not remove a later version', async () => {
  const first = await add('deleted');
  const announceAgain = await remove(first);
  expect(await bytesAt(first)).toBeUndefined();
  await guard.sendEvent('Object Created', first).then(guard.idle);
  expect(await bytesAt(first)).toBeUndefined();

  const second = await add('deleted');
  await announceAgain().then(guard.idle);
  expect(await bytesAt(second)).toEqual(second.bytes);
  await remove(second, { VersionId: second.VersionId });
  expect(await bytesAt(second)).toBeUndefined();
});

test("expiry removes nothing, and neither does a deletion where the object is somebody else's", async () => {
  const [expired, replaced] = [await add('expired'), await add('replaced')];
  await remove(expired, { reason: 'Lifecycle Expiration' });
  await guard.put(DESTINATION, 'clean/replaced', 'Ours');
  await remove(replaced);
  expect([await bytesAt(expired), `${await bytesAt(replaced)}`]).toEqual([expired.bytes, 'Ours']);
});

test('with safeCopy, the allowed copy of a blocked photo is written, and never an original', async () => {
  const { event } = await add('me.heic', await locatedPhoto(), 'photos');
  const { type, bytes } = await read('me.heic');
  expect([event.decision, type, (await sharp(bytes).metadata()).exif]).toEqual([
    'block',
    'image/jpeg',
    undefined,
  ]);
  const notes = await add('notes.txt', Buffer.from('Notes'), 'photos');
  expect([notes.event.decision, notes.event.promoted, await read('notes.txt')]).toEqual([
    'allow',
    null,
    undefined,
  ]);
});

test('nothing is written from a bucket without versioning', async () => {
  expect([(await add('a', harmless(), 'plain')).event.promoted, await read('plain/a')]).toEqual([
    null,
    undefined,
  ]);
});
