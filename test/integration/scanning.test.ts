import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { GetObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import { createS3Client } from '../../core/aws/clients';
import { LIMITS } from '../../core/contract/limits';
import { zip } from '../support/archives';
import { hashOf } from '../support/caller';
import { eicar } from '../support/eicar';
import { randomBytes } from '../support/random-bytes';
import { startService } from '../support/service';
import { MARKER_NAME, marker, writeMarkerSignature } from '../support/signatures';
import { editScan, firstCalls, isWriteOf, makeOverdue, storedKeys } from '../support/stored-scans';
import { waitFor } from '../support/wait-for';
import { startWebServer } from '../support/web-server';

let service;
let api;
let web;

beforeAll(async () => {
  web = await startWebServer();
  service = await startService({
    signatures: writeMarkerSignature,
    allowPrivateUrls: true,
    props: { keepWarm: true },
  });
  api = service.api;
});
afterEach(() => {
  service.aws.intercept = undefined;
});
afterAll(async () => {
  web.stop();
  await service.stop();
});

const put = (url, body, headers = {}) => fetch(url, { method: 'PUT', body, headers });
const callsSince = (start) => service.aws.calls.slice(start);

describe('direct uploads', () => {
  test('different files reach one warm scanner, which loads the definitions once', async () => {
    expect((await api.scan(randomBytes(100))).verdict).toBe('clean');
    expect((await api.scan(zip({ 'a.com': eicar() }))).verdict).toBe('infected');
    expect(service.log().match(/Definitions loaded/g)).toHaveLength(1);
  });

  test('a repeat is a scan of its own that touches no queue and no engine', async () => {
    const bytes = Buffer.concat([randomBytes(50), marker()]);
    const first = await api.scan(bytes, { metadata: { n: 1 } });
    const start = service.aws.calls.length;
    const { body } = await api.postFile(bytes, { metadata: { n: 2 } });

    expect(body).toMatchObject({
      verdict: 'infected',
      virus: { signature: MARKER_NAME },
      metadata: { n: 2 },
      details: { cached: true },
    });
    expect(body.scan_id).not.toBe(first.scan_id);
    expect(
      callsSince(start).filter((call) => call.service === 'sqs' || call.functionName.startsWith('scanner')),
    ).toEqual([]);
  });

  test("one account's results are not another's cache", async () => {
    const bytes = randomBytes(50);
    await api.scan(bytes);
    expect((await (await service.newAccount()).scan(bytes)).details.cached).toBe(false);
  });

  test('a scan without malware detection is no cached answer for one with it', async () => {
    const bytes = Buffer.concat([randomBytes(50), marker()]);
    const unchecked = await api.scan(bytes, { scan_types: ['nsfw'] });
    expect(unchecked.details.analyses.virus).toMatchObject({ status: 'skipped', reason: 'not_selected' });
    expect((await api.scan(bytes)).verdict).toBe('infected');
  });

  test('a file that cannot be inspected fails with its reason, and is not cached', async () => {
    const cutShort = zip({ 'a.txt': randomBytes(500) }).subarray(0, -10);
    for (let round = 0; round < 2; round++) {
      const { status, headers, body } = await api.postFile(cutShort);
      expect([status, headers.get('x-scan-reason')]).toEqual([200, 'corrupt_archive']);
      expect(body).toMatchObject({ status: 'complete', verdict: 'failed', details: { cached: false } });
    }
  });

  test('a refused request leaves no record, no file and no count', async () => {
    const start = service.aws.calls.length;
    expect((await api.postFile(randomBytes(10), { scan_types: ['text'] })).status).toBe(400);
    expect(
      callsSince(start).filter((call) => call.functionName === 'api' && call.action !== 'GetItem'),
    ).toEqual([]);
  });
});

describe('presigned uploads', () => {
  test('a marker at the very end of a 200 MB file is found', async () => {
    const bytes = Buffer.alloc(LIMITS.fileBytes);
    marker().copy(bytes, bytes.length - marker().length);
    const result = await api.result(await api.upload(bytes), 110_000);
    expect(result).toMatchObject({
      verdict: 'infected',
      file_hash: hashOf(bytes),
      details: { size_bytes: bytes.length },
    });
  });

  test('one byte more fails without being downloaded', async () => {
    const scanId = await api.upload(Buffer.alloc(LIMITS.fileBytes + 1));
    expect(await api.result(scanId)).toMatchObject({
      status: 'failed',
      details: { reason: 'file_too_large' },
    });
    expect(
      service.aws.calls.filter(({ key, action }) => key?.endsWith(scanId) && action === 'GetObject'),
    ).toEqual([]);
    await waitFor(async () => !(await storedKeys(service)).some((key) => key.endsWith(scanId)));
  });

  test('a second PUT changes nothing, and is thrown away', async () => {
    const { scan_id: scanId, upload_url: url } = (await api.postJson()).body;
    const bytes = randomBytes(100);
    await put(url, bytes);
    const first = await api.result(scanId);
    await put(url, eicar());

    await waitFor(async () => !(await storedKeys(service)).includes(`uploads/${scanId}`));
    expect(first).toMatchObject({ verdict: 'clean', file_hash: hashOf(bytes) });
    expect(await api.result(scanId)).toEqual(first);
  });

  test('when two PUTs race, the verdict and the hash describe the same one', async () => {
    const { scan_id: scanId, upload_url: url } = (await api.postJson()).body;
    const bytes = randomBytes(100);
    await Promise.all([put(url, bytes), put(url, eicar())]);
    const { verdict, file_hash } = await api.result(scanId);
    expect([
      ['clean', hashOf(bytes)],
      ['infected', hashOf(eicar())],
    ]).toContainEqual([verdict, file_hash]);
  });

  /** Uploads the bytes, and does `disturb` ahead of the scanner's first such call about them. */
  async function scanDisturbed(bytes, action, disturb) {
    const { scan_id: scanId, upload_url: url } = (await api.postJson()).body;
    service.aws.intercept = (call) => {
      if (call.action !== action || !call.key?.endsWith(scanId)) return undefined;
      service.aws.intercept = undefined;
      return disturb(url);
    };
    await put(url, bytes);
    const result = await api.result(scanId);
    expect(service.aws.intercept).toBeUndefined();
    const { s3, bucket } = service.operator.files;
    const { Body } = await s3.send(new GetObjectCommand({ Bucket: bucket, Key: `files/${scanId}` }));
    expect(hashOf(await Body.transformToByteArray())).toBe(result.file_hash);
    return result;
  }
  const replaceWith = (bytes) => async (url) => {
    await put(url, bytes);
  };

  test('an upload that is replaced after it was measured is measured again', async () => {
    const later = Buffer.alloc(LIMITS.directUploadBytes, randomBytes(8));
    const start = service.aws.calls.length;
    const result = await scanDisturbed(randomBytes(10), 'GetObject', replaceWith(later));
    expect(result.file_hash).toBe(hashOf(later));
    expect(callsSince(start).filter(({ status }) => status === 412)).toHaveLength(1);
  });

  test.each([
    ['a PUT during the scan', replaceWith(eicar())],
    ['a failure to store them', () => ({ kind: 'fail' })],
  ])('the bytes that were scanned are the ones kept, despite %s', async (_, disturb) => {
    const bytes = randomBytes(100);
    expect(await scanDisturbed(bytes, 'PutObject', disturb)).toMatchObject({
      verdict: 'clean',
      file_hash: hashOf(bytes),
    });
  });

  test('a finding stands when the upload can never be stored', async () => {
    service.aws.intercept = ({ action }) => (action === 'PutObject' ? { kind: 'deny' } : undefined);
    const scanId = await api.upload(Buffer.concat([randomBytes(50), marker()]));
    expect((await api.result(scanId)).verdict).toBe('infected');
    expect((await service.operator.scans.read(scanId)).attempts).toBe(3);
    await waitFor(async () => !(await storedKeys(service)).some((key) => key.endsWith(scanId)));
  });

  test('the status is pending from the upload on, before a scanner has heard of it', async () => {
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    service.aws.intercept = (call) => (call.functionName === 'intake' ? held : undefined);
    const scanId = await api.upload(randomBytes(10));
    expect((await api.get(scanId)).body.status).toBe('pending');
    release();
    expect((await api.result(scanId)).verdict).toBe('clean');
  });

  test('a PUT takes any content type', async () => {
    const { scan_id: scanId, upload_url: url } = (await api.postJson()).body;
    expect((await put(url, 'a=b', { 'content-type': 'application/x-www-form-urlencoded' })).status).toBe(200);
    expect((await api.result(scanId)).file_hash).toBe(hashOf('a=b'));
  });

  test('a tampered or expired address is refused', async () => {
    const { scan_id: scanId, upload_url: url } = (await api.postJson()).body;
    const command = new PutObjectCommand({
      Bucket: service.resources.FILES_BUCKET,
      Key: `uploads/${scanId}`,
    });
    const signer = createS3Client({ ...service.access, endpoint: service.baseUrl });
    const expired = await getSignedUrl(signer, command, {
      expiresIn: 900,
      signingDate: new Date(Date.now() - 902_000),
    });
    const addresses = [
      url.replace('/uploads/', '/files/'),
      url.replace('Expires=900', 'Expires=901'),
      url.split('?')[0],
      expired,
    ];

    for (const address of addresses) expect((await put(address, 'x')).status).toBe(403);
    expect((await fetch(url)).status).toBe(403);
    expect((await api.get(scanId)).body.status).toBe('awaiting_upload');
  });

  test("S3's test event and a repeated event give one result and one webhook, and fail nothing", async () => {
    const receiver = web.receiver();
    const scanId = await api.upload(randomBytes(10), { webhook_url: receiver.url });
    const event = { Records: [{ s3: { object: { key: `uploads/${scanId}` } } }] };
    const Records = [{ Service: 'Amazon S3', Event: 's3:TestEvent' }, event, event].map((body, index) => ({
      messageId: String(index),
      body: JSON.stringify(body),
    }));

    expect(await service.pool.invoke('intake', { Records })).toEqual({ batchItemFailures: [] });
    await waitFor(async () => (await api.get(scanId)).body.details.webhook.status === 'delivered');
    expect(receiver.deliveries).toHaveLength(1);
    expect((await service.operator.scans.read(scanId)).attempts).toBe(1);
  });
});

describe('the sweeper', () => {
  const submit = async (bytes) => (await api.postFile(bytes, {}, { path: '/v1/scan/async' })).body.scan_id;
  const loseMessages = () => {
    service.aws.intercept = (call) =>
      call.functionName === 'api' && call.service === 'sqs' ? { kind: 'swallow' } : undefined;
  };

  test('queues a scan whose message was lost', async () => {
    loseMessages();
    const scanId = await submit(randomBytes(10));
    await makeOverdue(service, scanId);
    await service.sweep();
    expect((await api.result(scanId)).verdict).toBe('clean');
  });

  test('queues an upload whose event was lost', async () => {
    service.aws.intercept = (call) => (call.functionName === 'intake' ? { kind: 'deny' } : undefined);
    const scanId = await api.upload(eicar());
    await waitFor(() =>
      service.aws.calls.some(({ functionName, pk }) => functionName === 'intake' && pk?.endsWith(scanId)),
    );
    service.aws.intercept = undefined;
    await makeOverdue(service, scanId);
    await service.sweep();
    expect((await api.result(scanId)).verdict).toBe('infected');
  });

  test('has a scan done again whose scanner was killed, and no child of that scanner is left', async () => {
    let killed;
    service.aws.intercept = (call) => {
      if (killed || call.functionName !== 'scanner-direct' || !isWriteOf(call, 'complete')) return undefined;
      [killed] = service.pool.processes('scanner-direct');
      process.kill(killed.pid, 'SIGKILL');
      return { kind: 'hang-up' };
    };
    const scanId = await submit(randomBytes(10));
    await (await waitFor(() => killed)).ended;
    await makeOverdue(service, scanId, { lease: { token: 'dead', until: Date.now() - 1 } });
    await service.sweep();

    expect((await api.result(scanId)).verdict).toBe('clean');
    const processes = execFileSync('ps', ['-A', '-o', 'pgid=,stat='], { encoding: 'utf8' })
      .trim()
      .split('\n');
    expect(
      processes.filter((line) => Number.parseInt(line, 10) === killed.pid && !line.includes('Z')),
    ).toEqual([]);
  });

  test('ends a scan that has killed every scanner that took it', async () => {
    loseMessages();
    const scanId = await submit(randomBytes(10));
    await makeOverdue(service, scanId, {
      status: 'scanning',
      attempts: 3,
      lease: { token: 'dead', until: 1 },
    });
    await service.sweep();
    const { body, headers } = await api.get(scanId);
    expect([body.status, headers.get('x-scan-reason')]).toEqual(['failed', 'internal_error']);
  });

  test('ends a scan whose upload never came, after an hour and no sooner', async () => {
    const receiver = web.receiver();
    const scanId = (await api.postJson({ webhook_url: receiver.url })).body.scan_id;
    for (const [minutes, status] of [
      [59, 'awaiting_upload'],
      [60, 'failed'],
    ]) {
      await makeOverdue(service, scanId, { createdAt: Date.now() - minutes * 60_000 });
      await service.sweep();
      expect((await api.get(scanId)).body.status).toBe(status);
    }
    expect((await api.get(scanId)).body.details.reason).toBe('upload_expired');
    const { event } = await waitFor(() => receiver.deliveries[0]);
    expect(event).toMatchObject({
      event: 'scan.complete',
      verdict: 'failed',
      file_hash: null,
      virus: { clean: false, signature: null },
    });
  });

  test('deletes a file when its time is up, and the result stays', async () => {
    const { scan_id: scanId, completed_at } = await api.scan(randomBytes(10));
    const { discardAt } = await service.operator.scans.read(scanId);
    expect(Math.round((discardAt - Date.parse(completed_at)) / 3_600_000)).toBe(24);
    expect(await storedKeys(service)).toContain(`files/${scanId}`);

    await editScan(service, scanId, { discardAt: Date.now() - 1 });
    await service.sweep();
    expect(await storedKeys(service)).not.toContain(`files/${scanId}`);
    expect((await api.get(scanId)).body.verdict).toBe('clean');
  });
});

describe('faults', () => {
  test('an expired result is not found, though the table still holds it', async () => {
    const { scan_id: scanId } = await api.scan(randomBytes(10));
    await editScan(service, scanId, { expiresAt: Date.now() - 1 });
    expect((await api.get(scanId)).body).toEqual({ error: 'Scan not found' });
  });

  test.each(['direct', 'bulk'])(
    'a throttled download uses up no attempt of the %s scanner',
    async (queue) => {
      service.aws.intercept = firstCalls(
        5,
        (call) => call.action === 'GetObject' && /^(files|uploads)\//.test(call.key),
        { kind: 'throttle' },
      );
      const { scan_id: scanId, verdict } = await (queue === 'direct'
        ? api.scan(randomBytes(10))
        : api.result(await api.upload(randomBytes(10))));
      expect(verdict).toBe('clean');
      expect(await service.operator.scans.read(scanId)).toMatchObject({ attempts: 1, deferrals: 1 });
    },
  );

  test.each(['files/', 'manifest.json'])('reads of %s that break off use up no attempt', async (prefix) => {
    const file = Buffer.concat([randomBytes(100_000), marker()]);
    service.aws.intercept = firstCalls(
      3,
      (call) =>
        call.functionName === 'scanner-direct' && call.action === 'GetObject' && call.key.startsWith(prefix),
      { kind: 'cut' },
    );
    const { scan_id: scanId, ...result } = await api.scan(file);
    expect(result).toMatchObject({ verdict: 'infected', file_hash: hashOf(file) });
    expect(await service.operator.scans.read(scanId)).toMatchObject({ attempts: 1, deferrals: 3 });
  });

  test('a file that can never be read ends as an internal error, not as clean', async () => {
    service.aws.intercept = (call) =>
      call.action === 'GetObject' && call.key.startsWith('files/') ? { kind: 'deny' } : undefined;
    expect(await api.scan(randomBytes(10))).toMatchObject({
      status: 'failed',
      details: { reason: 'internal_error' },
    });
  });

  test('with stale definitions even a known file gets 502, and the scan can be followed up', async () => {
    const manifest = { Bucket: service.resources.DEFINITIONS_BUCKET, Key: 'manifest.json' };
    const known = randomBytes(10);
    await api.scan(known);
    const stale = {
      ...service.manifest,
      official: true,
      date: new Date(Date.now() - 8 * 86_400_000).toISOString(),
    };
    await service.clients.s3.send(new PutObjectCommand({ ...manifest, Body: JSON.stringify(stale) }));
    try {
      const { status, body, headers } = await api.postFile(known);
      expect([status, body, headers.get('x-scan-reason')]).toEqual([
        502,
        { error: 'Scan engine unavailable' },
        'engine_unavailable',
      ]);
      expect((await api.get(headers.get('x-scan-id'))).body).toMatchObject({
        status: 'complete',
        verdict: 'failed',
      });
    } finally {
      await service.clients.s3.send(
        new PutObjectCommand({ ...manifest, Body: JSON.stringify(service.manifest) }),
      );
    }
  });

  test('after all of these no scratch file is left, and no log holds a key, an address or content', async () => {
    const receiver = web.receiver();
    await api.scan(Buffer.from('confidential-content'), {
      webhook_url: `${receiver.url}?token=secret-token`,
      metadata: { a: 'private-note' },
    });
    await waitFor(() => receiver.deliveries[0]);

    const scanners = ['scanner-direct', 'scanner-bulk'].flatMap((name) => service.pool.processes(name));
    expect(scanners).toHaveLength(2);
    await waitFor(() => scanners.every(({ tmpDir }) => readdirSync(join(tmpDir, 'scans')).length === 0));
    for (const secret of [
      api.apiKey,
      service.connection.webhook_secret,
      web.origin,
      'secret-token',
      'confidential',
      'private-note',
    ]) {
      expect(service.log()).not.toContain(secret);
    }
  });
});
