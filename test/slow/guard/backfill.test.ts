import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { DeleteObjectCommand } from '@aws-sdk/client-s3';
import { backfillsOf } from '../../../cli/bucket/guards';
import { shellQuoted } from '../../../cli/terminal';
import { CLI } from '../../support/service';
import { MARKER_NAME } from '../../support/signatures';
import { waitFor } from '../../support/wait-for';
import { holdCall, holding, ODD_KEYS, startGuarding } from './fixture';

/** More than a backfill has under way at once, with a `scannerConcurrency` of 2. */
const MANY = 60;
const MAX_PENDING = 20;

let guard;
let service;
const there = { odd: [], many: [], plain: [] };

beforeAll(async () => {
  guard = await startGuarding(
    [
      { bucketName: 'versioned', prefixes: ['odd/', 'many/'] },
      { bucketName: 'plain' },
      { bucketName: 'cold' },
    ],
    {
      props: { scannerConcurrency: 2 },
      async fill(put) {
        there.infected = await put('versioned', `odd/${ODD_KEYS[4]}`, holding(), {
          Tagging: 'scangate-decision=allow',
        });
        for (const key of ODD_KEYS) there.odd.push(await put('versioned', `odd/${key}`));
        for (let index = 0; index < MANY; index++) there.many.push(await put('versioned', `many/${index}`));
        for (const key of ODD_KEYS) there.plain.push(await put('plain', key));
        for (const prefix of ['script', 'asked', 'refused']) {
          await put('cold', `${prefix}/standard`);
          there[prefix] = await put('cold', `${prefix}/cold`, holding(), { StorageClass: 'GLACIER_IR' });
        }
        there.outside = await put('versioned', 'outside', holding());
      },
    },
  );
  service = guard.service;
}, 300_000);
afterEach(() => {
  service.aws.intercept = undefined;
});
afterAll(() => guard.stop());

const scan = async (...args) => JSON.parse((await service.cli('bucket', 'scan', ...args, '--json')).stdout);
const backfill = (bucket = 'versioned') => backfillsOf(service.operator).read(bucket);
const isDownload = (call) => call.action === 'GetObject' && call.resource === 'versioned';

test('it scans every version under the prefix, also below a delete marker, and names the blocked ones', async () => {
  await guard.s3.send(new DeleteObjectCommand({ Bucket: 'versioned', Key: there.odd[0].Key }));
  const { code, stdout, stderr } = await service.cli('bucket', 'scan', 's3://versioned/', '--prefix', 'od');
  expect(code).toBe(0);
  expect(stderr).toContain('6 of 6 versions (0 MB), 1 blocked. Estimated cost: under $0.01.');
  expect(stdout.trim().split('\n')).toEqual([
    'Done: 6 scanned, 0 had a result, 0 deleted or overwritten meanwhile.',
    '5 allow, 0 review, 1 block.',
    `block  ${there.infected.Key}  version ${there.infected.VersionId}  malware:${MARKER_NAME}`,
  ]);
  expect((await guard.tags(there.infected))['scangate-decision']).toBe('block');
  for (const object of there.odd) expect((await guard.tags(object))['scangate-decision']).toBe('allow');
  for (const object of [there.outside, there.many[0]]) expect(await guard.tags(object)).toEqual({});
});

test('a second run scans only what has no result, and mends tags that changed unnoticed', async () => {
  await guard.idle();
  await guard.unnoticed('versioned', () => guard.setTags(there.infected, { 'scangate-decision': 'allow' }));
  const added = await guard.putUnnoticed('versioned', 'odd/added');
  expect(await scan('versioned', '--prefix', 'odd/')).toMatchObject({
    ...{ status: 'done', versions: 7, scanned: 1, already_scanned: 6, allow: 6, block: 1 },
    blocked: [{ key: there.infected.Key, version_id: there.infected.VersionId }],
  });
  expect((await guard.tags(there.infected))['scangate-decision']).toBe('block');
  expect((await guard.tags(added))['scangate-decision']).toBe('allow');
});

test('what was denied is tried again, and with --all everything is', async () => {
  const isDenied = (call) => call.action === 'GetObject' && call.key === ODD_KEYS[0];
  service.aws.intercept = (call) => (isDenied(call) ? { kind: 'deny' } : undefined);
  expect(await scan('plain')).toMatchObject({
    scanned: 5,
    blocked: [{ key: ODD_KEYS[0], reason: 'access_denied' }],
  });
  service.aws.intercept = undefined;
  expect(await scan('plain')).toMatchObject({ scanned: 1, already_scanned: 4, allow: 5, blocked: [] });
  expect(await scan('plain', '--all')).toMatchObject({ scanned: 5, already_scanned: 0, allow: 5 });
  await guard.idle();
  for (const object of there.plain)
    expect(await guard.tags(object)).toEqual({
      'scangate-decision': 'allow',
      'scangate-scan-id': guard.scanIds(object).at(-1),
    });
});

test('it paces itself, yields to a new upload, and outlives both the command and its function', async () => {
  const held = holdCall(isDownload);
  service.aws.intercept = held.intercept;
  const args = ['bucket', 'scan', 'versioned', '--prefix', 'many/'];
  const command = spawn(process.execPath, [CLI, ...args, '--data-dir', service.dataDir], { stdio: 'ignore' });
  await held.reached;
  await waitFor(async () => (await backfill()).pending.length === MAX_PENDING);
  command.kill('SIGKILL');
  await once(command, 'exit');

  await guard.tagged(await guard.put('versioned', 'odd/new-1'), 'allow');

  // The local run has one scanner for new objects. While that is held too, another upload waits in the queue.
  const busy = holdCall(isDownload);
  service.aws.intercept = busy.intercept;
  for (const key of ['odd/new-2', 'odd/new-3']) await guard.put('versioned', key);
  await waitFor(async () => (await backfill()).isYielding);
  held.release();
  await waitFor(async () => (await backfill()).pending.length === 0);
  expect((await service.cli('bucket', 'status', 'versioned')).stdout).toContain('New uploads go first.');
  expect((await service.cli('bucket', 'scan', 'versioned')).stderr).toContain(
    'with other options is running',
  );
  expect(there.many.filter((object) => guard.scanIds(object).length > 0)).toHaveLength(MAX_PENDING);

  // Killed with scans stored that its cursor does not know of.
  const unsaved = holdCall(({ record }) => record?.pending && record.cursor.key !== cursorKey);
  const cursorKey = (await backfill()).cursor.key;
  service.aws.intercept = unsaved.intercept;
  busy.release();
  await unsaved.reached;
  for (const process of service.pool.processes('backfill')) process.kill();
  unsaved.release({ kind: 'hang-up' });
  const store = backfillsOf(service.operator);
  await store.change('versioned', await backfill(), (current) => ({ ...current, lease: undefined }));

  expect(await scan(...args.slice(2))).toMatchObject({
    status: 'done',
    versions: MANY,
    scanned: MANY,
    allow: MANY,
  });
  for (const object of there.many) {
    expect(guard.scanIds(object)).toHaveLength(1);
    expect((await guard.tags(object))['scangate-decision']).toBe('allow');
  }
}, 300_000);

test('a listing that is denied is shown and tried again, and the scan can be stopped', async () => {
  service.aws.intercept = (call) => (call.action === 'ListObjectVersions' ? { kind: 'deny' } : undefined);
  const running = service.cli('bucket', 'scan', 'plain');
  await waitFor(async () => (await backfill('plain')).problem);
  const status = JSON.parse((await service.cli('bucket', 'status', 'plain', '--json')).stdout);
  expect(status).toMatchObject({
    account_id: 'acc_guarded_buckets',
    guards: [{ prefixes: [''], policy: 'default', block_reads: false }],
    backfill: { status: 'running', problem: expect.stringContaining('AccessDenied') },
  });
  expect((await service.cli('bucket', 'stop', 'plain')).code).toBe(0);
  expect(await running).toMatchObject({ code: 1, stdout: expect.stringContaining('Stopped: 0 scanned') });
});

test.each([
  [['scan', 'other'], 'other is not a guarded bucket. This service guards versioned, plain, cold.'],
  [['scan', 'versioned', '--prefix', 'outside'], 'The guarded prefixes are odd/, many/.'],
  [['stop', 'versioned'], 'No scan of versioned is running.'],
])('bucket %j says what is wrong', async (args, sentence) => {
  expect(await service.cli('bucket', ...args)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(sentence),
  });
});

test('bucket policy prints statements for the guarded prefixes', async () => {
  const { Statement } = JSON.parse((await service.cli('bucket', 'policy', 'versioned')).stdout);
  expect(Statement.map(({ Effect, Resource }) => [Effect, Resource])).toEqual(
    Array(3).fill(['Deny', ['arn:aws:s3:::versioned/odd/*', 'arn:aws:s3:::versioned/many/*']]),
  );
});

describe('a storage class that charges for reading', () => {
  const downloads = (prefix) =>
    service.aws.calls
      .filter(
        ({ action, resource, key }) =>
          action === 'GetObject' && resource === 'cold' && key.startsWith(prefix),
      )
      .map(({ key }) => key);

  /** Runs the command on a terminal, and gives this answer to its question. */
  async function answering(answer, ...args) {
    const command = [process.execPath, CLI, 'bucket', 'scan', 'cold', ...args, '--data-dir', service.dataDir];
    const child = spawn('script', ['-qec', command.map(shellQuoted).join(' '), '/dev/null'], {
      env: process.env,
    });
    let output = '';
    child.stdout.on('data', (chunk) => {
      output += chunk;
      if (String(chunk).includes('[y/N]')) child.stdin.write(`${answer}\n`);
    });
    const [code] = await once(child, 'close');
    return { code, output };
  }

  test('is read only with --yes where nobody can be asked, and needs none once it has a result', async () => {
    const args = ['cold', '--prefix', 'script/'];
    const { code, stdout, stderr } = await service.cli('bucket', 'scan', ...args);
    expect(code).toBe(1);
    expect(stderr).toMatch(/2 of 2 versions .* of which under \$0.01 for retrieval/);
    expect(stdout).toMatch(/^1 not scanned, .* with --yes/m);
    expect([downloads('script/'), await guard.tags(there.script)]).toEqual([['script/standard'], {}]);

    expect(await scan(...args, '--yes')).toMatchObject({
      scanned: 1,
      already_scanned: 1,
      unread: 0,
      block: 1,
    });
    expect(await scan(...args)).toMatchObject({ already_scanned: 2, unread: 0 });
  });

  test('is read after a yes, and nothing is read twice', async () => {
    const { code, output } = await answering('y', '--prefix', 'asked/', '--all');
    expect([code, output]).toEqual([0, expect.stringContaining('Done: 2 scanned, 0 had a result')]);
    expect(downloads('asked/')).toEqual(['asked/standard', 'asked/cold']);
  });

  test('is not read after any other answer', async () => {
    const { code, output } = await answering('', '--prefix', 'refused/');
    expect([code, output]).toEqual([1, expect.stringContaining('Scan them too?')]);
    expect(downloads('refused/')).toEqual(['refused/standard']);
  });
});
