// Paths that need a right of their own. The permission check refuses a grant that no test has used.

import { join } from 'node:path';
import { DeleteObjectCommand, HeadObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { HOUR_MS } from '../../core/time';
import { MANIFEST_KEY, SETS_PREFIX } from '../../core/wiring/bucket-layout';
import { startContentServices } from '../../tools/aws-stub/content-services';
import { startControlPlane } from '../support/aws-control-plane';
import { formOf } from '../support/caller';
import { prose, svg } from '../support/content-samples';
import { signedIn } from '../support/dashboard';
import { randomBytes } from '../support/random-bytes';
import { startService } from '../support/service';
import { writeMarkerSignature } from '../support/signatures';

const VIRUS = { scan_types: ['virus'] };

let content;
let stacks;
let service;
let api;

beforeAll(async () => {
  content = await startContentServices();
  stacks = Object.assign(await startControlPlane(), { stacks: { Scangate: [] } });
  service = await startService({
    props: { imageEngine: 'aws', textEngine: 'aws' },
    environment: () => ({ STACK_ID: 'Scangate' }),
  });
  service.aws.stacksUpstream = stacks.url;
  service.aws.contentUpstream = content.url;
  api = await service.newAccount();
});
afterEach(() => {
  service.aws.intercept = undefined;
});
afterAll(() => Promise.all([service, content, stacks].map((server) => server.stop())));

const inDefinitions = (Command, Key, more = {}) =>
  service.clients.s3.send(new Command({ Bucket: service.resources.DEFINITIONS_BUCKET, Key, ...more }));

const identityOf = ({ file_hash }) => ({
  accountId: api.account.id,
  hash: file_hash.slice('sha256:'.length),
});

async function rescan(scan) {
  const identity = identityOf(scan);
  await service.operator.cache.change(identity, (file) => ({
    ...file,
    retained: { ...file.retained, rescan: { checkAt: Date.now() + HOUR_MS, checks: 0 } },
  }));
  const Records = [{ messageId: 'rescan', body: JSON.stringify(identity) }];
  expect(await service.pool.invoke('scanner-rescan', { Records })).toEqual({ batchItemFailures: [] });
  return (await service.operator.cache.read(identity)).retained;
}

describe.each([
  ['direct', async (bytes, fields) => (await api.postFile(bytes, fields)).headers.get('x-scan-id')],
  ['bulk', (bytes, fields) => api.upload(bytes, fields)],
])('the %s scanner', (queue, submit) => {
  test('asks Rekognition and Comprehend about a file that is both image and text', async () => {
    content.reset();
    const scan = await api.result(await submit(svg(`<text>${queue} ${prose(300)}</text>`)));
    expect(scan.verdict).toBe('clean');
    expect(new Set(content.calls.map(({ operation }) => operation)).size).toBe(5);
  });

  test('never calls clean a file that has vanished from the bucket', async () => {
    service.aws.intercept = async ({ action, key }) => {
      if (action === 'GetObject' && /^(files|uploads)\//.test(key))
        await service.clients.s3.send(
          new DeleteObjectCommand({ Bucket: service.operator.files.bucket, Key: key }),
        );
    };
    const scan = await api.result(await submit(randomBytes(20), VIRUS));
    expect(scan).toMatchObject({ status: 'failed', details: { reason: 'internal_error' } });
  });
});

test('a rescan forgets a retained file that has vanished', async () => {
  const scan = await api.scan(randomBytes(20), VIRUS);
  await service.operator.files.deleteFile(scan.scan_id);
  expect(await rescan(scan)).toBeUndefined();
});

describe('in the dashboard', () => {
  test('a repeat under one Idempotency-Key gets the same scan', async () => {
    const page = await signedIn(service, api.account.id);
    const submit = async () =>
      (await page.send('POST', 'v1/scan', {}, { 'idempotency-key': 'one' })).body.scan_id;
    const first = await submit();
    expect(first).toMatch(/^scn_/);
    expect(await submit()).toBe(first);
  });

  test('an upload that loses the last free scan to another request leaves no record', async () => {
    const free = await service.newAccount('free');
    const page = await signedIn(service, free.account.id);
    for (let used = 0; used < 9; used++) await free.postJson();
    let scanId;
    service.aws.intercept = async ({ functionName, action, input }) => {
      if (functionName !== 'dashboard' || action !== 'UpdateItem' || scanId) return;
      scanId = input.ExpressionAttributeValues[':id'].S;
      await free.postJson();
    };
    expect((await page.send('POST', 'v1/scan', formOf(randomBytes(20)))).status).toBe(429);
    expect(await service.operator.scans.read(scanId)).toBeUndefined();
  });
});

test('the updater deletes a stored file that no set names, once it is an hour old', async () => {
  const key = `${SETS_PREFIX}orphan`;
  await inDefinitions(PutObjectCommand, key, { Body: 'x' });
  const { environment } = service.pool.specs.get('definitions');
  environment.NODE_OPTIONS = `--import=data:text/javascript,Date.now=(now=>()=>now()+${2 * HOUR_MS})(Date.now)`;
  await service.pool.invoke('definitions', {});
  environment.NODE_OPTIONS = undefined;
  service.pool.processes('definitions')[0].kill();
  await expect(inDefinitions(HeadObjectCommand, key)).rejects.toHaveProperty('name', 'NotFound');
});

describe('with no definitions, as in a new deployment', () => {
  const bytes = randomBytes(20);
  let known;
  beforeAll(async () => {
    known = await api.scan(bytes, VIRUS);
    await inDefinitions(DeleteObjectCommand, MANIFEST_KEY);
  });

  test('no way in gives a verdict, not even for a known file', async () => {
    const page = await signedIn(service, api.account.id);
    const { body } = await page.send('POST', 'v1/scan/async', formOf(bytes, VIRUS));
    const scans = [
      api.scan(bytes, VIRUS),
      api.result(body.scan_id),
      api.upload(bytes, VIRUS).then(api.result),
    ];
    for (const scan of await Promise.all(scans))
      expect(scan).toMatchObject({ verdict: 'failed', details: { reason: 'engine_unavailable' } });
  });

  test('the sweeper still runs, and a rescan stays owed', async () => {
    await service.sweep();
    expect((await rescan(known)).rescan).toBeDefined();
  });

  test('the updater stores nothing while a deploy may still roll back', async () => {
    stacks.status = 'CREATE_IN_PROGRESS';
    service.aws.calls.length = 0;
    expect(await service.pool.invoke('definitions', {})).toMatchObject({ isDeferred: true });
    expect(service.aws.calls.filter(({ action }) => action === 'PutObject')).toEqual([]);
    stacks.status = 'CREATE_COMPLETE';
  });

  test('an import publishes a first set', async () => {
    const folder = join(service.dataDir, 'signatures');
    const marked = writeMarkerSignature(folder);
    expect(await service.cli('definitions', 'import', folder)).toMatchObject({ code: 0 });
    expect((await api.scan(marked, VIRUS)).verdict).toBe('infected');
  });
});
