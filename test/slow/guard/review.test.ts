import { HeadObjectCommand } from '@aws-sdk/client-s3';
import { GUARD_ACCOUNT_ID } from '../../../core/contract/guard';
import { zip } from '../../support/archives';
import { signedIn } from '../../support/dashboard';
import { keyWithAllScopes, recordsCaller } from '../../support/scopes';
import { startGuarding } from './fixture';

let guard;
let api;

beforeAll(async () => {
  const policy = { review: ['trait:archive'] };
  guard = await startGuarding([{ bucketName: 'held', policy, promote: { bucket: 'promoted' } }]);
  api = recordsCaller(guard.service.baseUrl, await keyWithAllScopes(guard.service, GUARD_ACCOUNT_ID));
});
afterAll(() => guard?.stop());

async function add(key) {
  const object = await guard.put('held', key, await zip({ 'a.txt': `Words of ${key}` }));
  return { object, scanId: (await guard.announced(object, { decision: 'review' })).scan_id };
}
const isPromoted = ({ Key }) =>
  guard.s3.send(new HeadObjectCommand({ Bucket: 'promoted', Key })).then(
    () => true,
    () => false,
  );
const review = (scanId, action) => api.postJson({ action }, { path: `/v1/scan/${scanId}/review` });

test('a held object is previewed, and a review retags and promotes it, or takes that back', async () => {
  const { object, scanId } = await add('by a session');
  const session = await signedIn(guard.service, GUARD_ACCOUNT_ID);
  expect((await session.get(`v1/scan/${scanId}/preview`)).body.parts[0].text[0].text).toContain(
    'Words of by a session',
  );
  await session.send('POST', `v1/scan/${scanId}/review`, { action: 'allow' });
  await guard.announced(object, { type: 'Object Decision Updated', decision: 'allow' });
  expect([(await guard.tags(object))['scangate-decision'], await isPromoted(object)]).toEqual([
    'allow',
    true,
  ]);

  await session.send('DELETE', `v1/scan/${scanId}/review`);
  await guard.announced(object, { type: 'Object Decision Updated', decision: 'review' });
  expect(await isPromoted(object)).toBe(false);
  await review(scanId, 'block');
});

test('a review outlives a scan of everything, and the queue has each object once', async () => {
  const [allowed, blocked, waiting] = [await add('allowed'), await add('blocked'), await add('waiting')];
  expect((await api.request(`/v1/scan/${allowed.scanId}/preview`)).status).toBe(200);
  await Promise.all([review(allowed.scanId, 'allow'), review(blocked.scanId, 'block')]);
  expect((await guard.service.cli('bucket', 'scan', 'held', '--all')).code).toBe(0);
  await guard.idle();

  const tags = await Promise.all([allowed, blocked, waiting].map(({ object }) => guard.tags(object)));
  const [newAllowed, , newWaiting] = tags.map((each) => each['scangate-scan-id']);
  expect(tags.map((each) => each['scangate-decision'])).toEqual(['allow', 'block', 'review']);
  expect(newAllowed).not.toBe(allowed.scanId);
  expect((await api.get(newAllowed)).body.details.history.map(({ event }) => event)).toEqual([
    'completed',
    'reviewed',
  ]);
  expect(await api.ids({ decision: 'review' })).toEqual([newWaiting]);
  expect((await review(waiting.scanId, 'allow')).headers.get('x-scangate-error')).toBe('scan_replaced');
});
