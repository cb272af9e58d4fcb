// Follows docs/upgrading.md from the last release, and then removes the stack. Each test builds on those before it.
import { connectOperator } from '../../cli/operator';
import { packageRoot } from '../../layers/locations';
import { freshBytes } from '../conformance/support/expectations';
import { inRelease, LAST_RELEASE } from '../slow/upgrade/release';
import { zip } from '../support/archives';
import { callerOf } from '../support/caller';
import { recordsCaller } from '../support/scopes';
import { MARKER_NAME, marker } from '../support/signatures';
import { statusOf, useDeployment } from './deployment';

const deployment = useDeployment({ checkout: inRelease(LAST_RELEASE) });
const { scangate, stackName } = deployment;
const CONTEXT = { scangate: { imageEngine: 'builtin', textEngine: 'builtin' } };

const LASTING_TYPES = ['DynamoDB::Table', 'S3::Bucket', 'SQS::Queue', 'ApiGateway::RestApi'];
const lastingIds = async () =>
  Object.assign(
    {},
    ...(await Promise.all(LASTING_TYPES.map((type) => deployment.physicalIds(`AWS::${type}`)))),
  );

let api;
let lister;
let before;

/** What the spec's routes say of these scans, to the letter. */
const answersFor = (scanIds) =>
  Promise.all(scanIds.map(async (id) => (await api.request(`/v1/scan/${id}`)).text));

test(`${LAST_RELEASE} is deployed, and stores scans and keys`, async () => {
  await deployment.bootstrap();
  await deployment.deploy(CONTEXT);
  const account = await scangate('account', 'create', '--name', 'first', '--plan', 'pro');
  const named = await scangate('key', 'create', account.account_id, '--name', 'reports', '--scopes', 'list');
  await scangate('definitions', 'import', deployment.signaturesDir);
  api = callerOf(account.base_url, account.api_key);
  lister = recordsCaller(account.base_url, named.api_key);

  const scans = [
    await api.scan('Write to sam@example.com about the garden.', { metadata: { order: 7 } }),
    await api.scan(zip({ inside: marker() }), { policy: 'default' }),
    await api.result(await api.upload(freshBytes())),
  ];
  expect(scans.map(({ verdict }) => verdict)).toEqual(['clean', 'infected', 'clean']);
  const scanIds = scans.map(({ scan_id }) => scan_id);
  const awaiting = (await api.postJson()).body;
  before = { scanIds, awaiting, answers: await answersFor(scanIds), ids: await lastingIds() };
});

test('a deploy over it replaces nothing that holds data or an address', async () => {
  deployment.checkout = packageRoot;
  await deployment.deploy(CONTEXT);
  expect(await statusOf(stackName)).toBe('UPDATE_COMPLETE');
  expect(await lastingIds()).toMatchObject(before.ids);
  expect(await deployment.doctor()).toMatchObject({ 'direct upload': 'ok', 'presigned upload': 'ok' });
});

test('the old keys read and list the old scans, which are still counted', async () => {
  expect(await answersFor(before.scanIds)).toEqual(before.answers);
  expect(await lister.ids()).toEqual(expect.arrayContaining(before.scanIds));
  expect((await api.usage()).scans_used).toBe(4);
});

test('an upload_url from before the deploy still works, with the definitions from before', async () => {
  const { upload_url, scan_id } = before.awaiting;
  await fetch(upload_url, { method: 'PUT', body: Buffer.concat([freshBytes(), marker()]) });
  expect((await api.result(scan_id)).virus.signature).toBe(MARKER_NAME);
});

test('cdk destroy leaves the tables and buckets, with their data', async () => {
  const operator = await connectOperator({ stack: stackName });
  await deployment.destroy();
  expect(await statusOf(stackName)).toBeUndefined();
  expect(await deployment.storage()).toHaveLength(4);
  expect(await operator.scans.read(before.scanIds[0])).toMatchObject({ id: before.scanIds[0] });
  expect(await operator.accounts.list()).toContainEqual(expect.objectContaining({ name: 'first' }));
  expect((await operator.definitions.readManifest()).files).toContainEqual(
    expect.objectContaining({ name: `${MARKER_NAME}.ndb` }),
  );
});
