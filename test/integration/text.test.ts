import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isAllowed, Scangate } from '../../client';
import { createKey } from '../../core/accounts/manage-keys';
import { createS3Client } from '../../core/aws/clients';
import { NamedLease } from '../../core/aws/named-lease';
import { TEXT_MODEL } from '../../core/text-model/make-set';
import { publishModel } from '../../core/text-model/publish';
import { ModelStore } from '../../core/text-model/store';
import { bucketObjects } from '../../core/updaters/object-store';
import { startContentServices } from '../../tools/aws-stub/content-services';
import { startControlPlane } from '../support/aws-control-plane';
import { callerOf } from '../support/caller';
import { ABUSE, prose } from '../support/content-samples';
import { eicar } from '../support/eicar';
import { memoryTable } from '../support/memory-table';
import { startService } from '../support/service';
import {
  GERMAN_GREETING,
  GERMAN_THREAT,
  sendFile,
  standInForModel,
  startHub,
  stubTransformer,
  tinyRecipe,
} from '../support/text-model';

const TEXT = { path: '/v1/text?include=details' };
const scratch = mkdtempSync(join(tmpdir(), 'scangate-text-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const textDetails = (scan) => scan.details.analyses.text;

describe('with a model expected', () => {
  let service;
  let hub;
  let stacks;
  let undo;
  const check = async (text, fields = {}) => (await service.api.postJson({ text, ...fields }, TEXT)).body;
  const doctor = async () =>
    JSON.parse((await service.cli('doctor', '--json')).stdout).find(({ check }) => check === 'text model');

  beforeAll(async () => {
    hub = await startHub();
    stacks = Object.assign(await startControlPlane(), { stacks: { Scangate: [] } });
    // As in a deployment, the set comes from the bucket. The runtime's folder is empty.
    const variables = {
      MODEL_DIR: undefined,
      ONNX_RUNTIME_DIR: scratch,
      HF_ENDPOINT: hub.url,
      STACK_ID: 'Scangate',
    };
    service = await startService({ expectsTextModel: true, environment: () => variables });
    service.aws.stacksUpstream = stacks.url;
  });
  afterEach(() => {
    undo?.();
    service.aws.intercept = undefined;
  });
  afterAll(() => Promise.all([service.stop(), hub.stop(), stacks.stop()]));

  test('until it is there, toxicity is a gap in any language, and no result is cached', async () => {
    const gaps = [{ analysis: 'text', reason: 'engine_unavailable', path: [], affects: ['toxic'] }];
    expect(await check(ABUSE)).toMatchObject({ verdict: 'toxic', model: null, gaps });
    expect(await check(prose(200))).toEqual({ error: 'Scan engine unavailable' });
    for (const text of [prose(200), GERMAN_THREAT]) {
      expect(await check(text, { policy: {} })).toMatchObject({ gaps, decision: { action: 'review' } });
      expect((await check(text, { policy: { ignore: ['toxic'] } })).decision.action).toBe('allow');
      expect(await service.api.scan(text, { policy: {} })).toMatchObject({
        decision: { action: 'review' },
        details: { gaps, analyses: { text: { complete: false } } },
      });
    }
    expect(await doctor()).toMatchObject({
      status: 'warning',
      detail: expect.stringMatching(/not been fetched/),
    });

    undo = standInForModel(service);
    const scan = await service.api.scan(GERMAN_THREAT);
    expect(scan).toMatchObject({ verdict: 'toxic', details: { cached: false } });
    expect(textDetails(scan)).toMatchObject({ complete: true, language: 'de', model: TEXT_MODEL.set.id });
    expect((await service.api.scan(GERMAN_THREAT)).details.cached).toBe(true);
  });

  test('it judges texts and presigned uploads too', async () => {
    undo = standInForModel(service);
    expect(await check(GERMAN_THREAT)).toMatchObject({
      verdict: 'toxic',
      gaps: [],
      model: TEXT_MODEL.set.id,
    });
    expect(await check(GERMAN_GREETING)).toMatchObject({ verdict: 'clean', gaps: [] });
    const scanId = await service.api.upload(`${GERMAN_THREAT} Bald.`);
    expect(await service.api.result(scanId)).toMatchObject({ verdict: 'toxic' });
  });

  test('a scan tries it again after a call that failed', async () => {
    const transformer = jest.fn(stubTransformer).mockRejectedValueOnce(new Error('gone'));
    undo = standInForModel(service, transformer);
    expect(await service.api.scan(`${GERMAN_THREAT} Heute.`)).toMatchObject({
      verdict: 'toxic',
      details: { gaps: [] },
    });
  });

  test('a malware scan never calls it, and a scan outlives its outage', async () => {
    const invocations = () => service.aws.calls.filter((call) => call.service === 'lambda').length;
    const before = invocations();
    service.aws.intercept = (call) => call.service === 'lambda' && { kind: 'fail' };
    expect(await service.api.scan(eicar(), { scan_types: ['virus'] })).toMatchObject({ verdict: 'infected' });
    expect(invocations()).toBe(before);
    expect(await service.api.scan(`${ABUSE} Really.`)).toMatchObject({ verdict: 'toxic' });
    expect(invocations()).toBeGreaterThan(before);
  });

  test('nothing of a text is stored or logged, and it meets no bucket, queue or scan record', async () => {
    const word = 'Zwetschgendatschi';
    undo = standInForModel(service);
    service.aws.calls.length = 0;
    await check(`${word} for jo@example.com`, { redact: true, policy: {} });
    const writes = service.aws.calls.filter(
      ({ functionName, action }) => functionName === 'api' && action !== 'GetItem',
    );
    expect(writes.map(({ action, pk }) => [action, pk?.split('#')[0]])).toEqual([
      ['InvokeFunction', undefined],
      ['UpdateItem', 'usage'],
      ['UpdateItem', 'usage'],
    ]);
    undo();
    await check(word);
    await service.api.postJson(`{"text": ${word}}`, TEXT);
    await service.pool.invoke('text', { passages: { word } }).catch(() => {});
    const holding = readdirSync(service.dataDir, { recursive: true })
      .map((name) => join(service.dataDir, name))
      .filter(
        (path) => statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(word),
      );
    expect([holding, service.log()]).toEqual([[], expect.stringContaining('The model is not in use')]);
  });

  test.each([
    ['Lambda throttles', (call) => call.service === 'lambda' && { kind: 'throttle' }],
    ['the counter cannot be written', ({ action }) => action === 'UpdateItem' && { kind: 'fail' }],
    [
      "the counter's replies are lost",
      ({ action }) => action === 'UpdateItem' && { kind: 'fail', after: true },
    ],
  ])('when %s, the answer is 503 and uses no quota', async (_name, intercept) => {
    undo = standInForModel(service);
    const api = await service.newAccount();
    service.aws.intercept = intercept;
    const { status, headers } = await api.postJson({ text: 'Hello' }, TEXT);
    expect([status, headers.get('retry-after'), (await api.usage()).scans_used]).toEqual([503, '2', 0]);
  });

  test('when the text function crashes, the answer is 502 and uses no quota', async () => {
    const api = await service.newAccount();
    const { invoke } = service.pool;
    undo = () => Object.assign(service.pool, { invoke });
    service.pool.invoke = async (name, event) => {
      if (name === 'text') throw new Error('Runtime exited');
      return invoke(name, event);
    };
    const { status, body } = await api.postJson({ text: 'Hello' }, TEXT);
    expect([status, body, (await api.usage()).scans_used]).toEqual([
      502,
      { error: 'Scan engine unavailable' },
      0,
    ]);
  });

  test("a burst gets exactly the free plan's ten answers, and the key needs the scope scan", async () => {
    undo = standInForModel(service);
    const api = await service.newAccount('free');
    const answers = await Promise.all(
      Array.from({ length: 14 }, () => api.postJson({ text: 'Hello' }, TEXT)),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([
      ...Array(10).fill(200),
      ...Array(4).fill(429),
    ]);
    expect((await api.usage()).scans_used).toBe(10);

    const { apiKey } = await createKey(service.operator, api.account.id, {
      name: 'reports',
      scopes: ['list'],
    });
    expect((await callerOf(service.baseUrl, apiKey).postJson({ text: 'Hello' }, TEXT)).status).toBe(403);
    expect((await callerOf(service.baseUrl, undefined).postJson({ text: 'Hello' }, TEXT)).status).toBe(401);
  });

  test('the client checks a text', async () => {
    undo = standInForModel(service);
    const client = new Scangate({ baseUrl: service.baseUrl, apiKey: service.api.apiKey });
    const checked = await client.checkText('Write to jo@example.com', {
      policy: { block: ['pii'] },
      redact: true,
    });
    expect(checked).toMatchObject({ verdict: 'clean', redacted: 'Write to [EMAIL]', gaps: [] });
    expect([isAllowed(checked), isAllowed(await client.checkText('Good morning', { policy: {} }))]).toEqual([
      false,
      true,
    ]);
    await expect(client.checkText('a'.repeat(102_401))).rejects.toMatchObject({
      name: 'ApiError',
      status: 413,
    });
  });

  test('the updater names a hub that refuses, publishes the manifest last and once, and the function fetches the set', async () => {
    stacks.status = 'CREATE_IN_PROGRESS';
    expect(await service.pool.invoke('model', {})).toMatchObject({ isDeferred: true });
    stacks.status = 'CREATE_COMPLETE';
    expect(await service.pool.invoke('model', {})).toMatchObject({
      problem: expect.stringContaining('status 404'),
    });

    // The pinned files have 457 MB, so the same code runs here on a tiny model, under the updater's name.
    const { AWS_ENDPOINT_URL: endpoint } = service.pool.specs.get('model').environment;
    const s3 = createS3Client({ ...service.access, endpoint, userAgentAppId: 'model' });
    const store = new ModelStore(bucketObjects(s3, service.resources.DEFINITIONS_BUCKET), TEXT_MODEL.set.id);
    const publish = () =>
      publishModel({
        recipe: tinyRecipe(TEXT_MODEL.set.id),
        store,
        workDir: join(scratch, 'work'),
        hubEndpoint: hub.url,
        lease: new NamedLease(memoryTable(), 'model'),
        isDeploying: async () => false,
      });
    const written = () =>
      service.aws.calls.flatMap(({ action, key }) =>
        action === 'PutObject' && key.startsWith('models/') ? key : [],
      );

    hub.send = (content, _request, response) => response.end(Buffer.alloc(content.length));
    expect([(await publish()).problem, written()]).toEqual([expect.stringContaining('SHA-256'), []]);
    hub.send = sendFile;
    expect([await publish(), await publish()]).toEqual(Array(2).fill({ id: TEXT_MODEL.set.id }));
    s3.destroy();
    expect(written()).toEqual([
      expect.stringMatching(/\/[0-9a-f]{64}$/),
      `models/${TEXT_MODEL.set.id}/manifest.json`,
    ]);
    expect(readdirSync(scratch)).toEqual([]);

    expect(await doctor()).toMatchObject({
      status: 'warning',
      detail: expect.stringMatching(/^It did not load/),
    });
    const [{ tmpDir }] = service.pool.processes('text');
    expect(readdirSync(join(tmpDir, 'model'))).toEqual(['packed.bin']);
    expect(await check(ABUSE)).toMatchObject({ verdict: 'toxic', model: null });
  });
});

describe('with Comprehend, and no model', () => {
  let aws;
  let service;
  beforeAll(async () => {
    aws = await startContentServices();
    service = await startService({ props: { textEngine: 'aws' } });
    service.aws.contentUpstream = aws.url;
  });
  beforeEach(() => aws.reset());
  afterAll(() => Promise.all([service.stop(), aws.stop()]));

  test('its findings are the answer', async () => {
    expect((await service.api.postJson({ text: ABUSE }, TEXT)).body).toMatchObject({
      verdict: 'toxic',
      engine: 'comprehend',
      text: { toxic: { labels: ['INSULT'], maxScore: 0.93 } },
    });
    expect(aws.calls).toHaveLength(4);
  });

  test.each([
    ['fail', 502],
    ['deny', 502],
    ['throttle', 503],
  ])('a call that meets %s is never clean or half redacted, and uses no quota', async (fault, expected) => {
    const api = await service.newAccount();
    aws[fault]({ operation: 'DetectPiiEntities' });
    const { status, body } = await api.postJson({ text: prose(500), redact: true }, TEXT);
    expect([status, Object.keys(body), (await api.usage()).scans_used]).toEqual([expected, ['error'], 0]);
  });

  describe('past its budget', () => {
    const text = Array.from({ length: 30 }, (_, n) => `${prose(900)} Jane Doe signed page ${n}.\n`).join('');
    const unsearched = { analysis: 'text', reason: 'budget', path: [], affects: ['pii:NAME'] };
    const check = async (fields) => (await service.api.postJson({ text, ...fields }, TEXT)).body;

    test('text is a gap only for a type that is asked for by name, and a cached result promises no more', async () => {
      const scan = (policy) => service.api.scan(text, { policy });
      expect((await scan({ block: ['pii:SSN'] })).details.gaps).toEqual([]);
      const named = await scan({ review: ['pii:NAME'] });
      expect(named.details).toMatchObject({
        cached: false,
        gaps: [unsearched],
        analyses: { text: { complete: false } },
      });
      expect((await scan({ block: ['pii:SSN'] })).details).toMatchObject({ cached: true, gaps: [] });
      expect((await check({ policy: { block: ['pii:AGE'] } })).decision.action).toBe('review');
    });

    test('text that was not searched for a name is left out, never passed through', async () => {
      const { redacted, gaps } = await check({ redact: ['pii:NAME'] });
      expect(gaps).toEqual([unsearched]);
      expect(redacted).toMatch(/\[NAME\].*\[UNCHECKED\]/s);
      expect(redacted).not.toContain('Jane');
    });
  });

  test('an account without quota buys nothing', async () => {
    const api = await service.newAccount('free');
    for (let used = 0; used < 10; used++) await api.postJson();
    expect([(await api.postJson({ text: ABUSE }, TEXT)).status, aws.calls]).toEqual([429, []]);
  });
});
