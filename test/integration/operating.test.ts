import { DeleteObjectCommand } from '@aws-sdk/client-s3';
import { SendMessageCommand } from '@aws-sdk/client-sqs';
import { MANIFEST_KEY } from '../../core/wiring/bucket-layout';
import { RESOURCES_OUTPUT_DESCRIPTION } from '../../core/wiring/template-labels';
import { startContentServices } from '../../tools/aws-stub/content-services';
import { startControlPlane } from '../support/aws-control-plane';
import { callerOf } from '../support/caller';
import { runCli, startService } from '../support/service';

let service;
let control;
let content;
let output;

beforeAll(async () => {
  [control, content] = await Promise.all([startControlPlane(), startContentServices()]);
  service = await startService({ props: { imageEngine: 'aws', textEngine: 'aws' } });
  // The synthesized template's own output, as CloudFormation would report it.
  const [OutputKey] = Object.entries(service.template.raw.Outputs).find(
    ([, { Description }]) => Description === RESOURCES_OUTPUT_DESCRIPTION,
  );
  output = {
    OutputKey,
    Description: RESOURCES_OUTPUT_DESCRIPTION,
    OutputValue: service.template.output(RESOURCES_OUTPUT_DESCRIPTION),
  };
  control.stacks.Scangate = [{ OutputKey: 'ServiceBaseUrl', OutputValue: service.baseUrl }, output];
});

afterAll(() => Promise.all([service, control, content].map((server) => server.stop())));

/** The command line as an operator runs it: with AWS credentials, and knowing only a stack's name. */
const onStack = (stack, ...args) =>
  runCli([...args, '--stack', stack], {
    env: {
      ...process.env,
      ...content.env,
      AWS_ENDPOINT_URL: service.access.endpoint,
      AWS_ENDPOINT_URL_CLOUDFORMATION: control.url,
      AWS_ENDPOINT_URL_LAMBDA: control.url,
      AWS_ACCESS_KEY_ID: service.access.credentials.accessKeyId,
      AWS_SECRET_ACCESS_KEY: service.access.credentials.secretAccessKey,
    },
  });

describe('--stack', () => {
  const CREATE = ['account', 'create', '--name', 'first', '--plan', 'starter', '--json'];

  test("makes a key that works at the address that it prints, from the stack's output alone", async () => {
    const { base_url, api_key } = JSON.parse(
      (await onStack('Scangate', ...CREATE, '--region', 'us-west-2')).stdout,
    );
    expect(await callerOf(base_url, api_key).usage()).toMatchObject({ plan: 'starter' });
    expect(control.regions.at(-1)).toBe('us-west-2');
  });

  test('says what is wrong with a stack that is missing, or holds no service', async () => {
    control.stacks.Other = [{ OutputKey: 'Bucket', OutputValue: 'b' }];
    expect(await Promise.all([onStack('Typo', ...CREATE), onStack('Other', ...CREATE)])).toMatchObject([
      { code: 1, stderr: expect.stringContaining('Typo does not exist). Check --stack, --region') },
      { code: 1, stderr: 'The stack Other holds no deployed ScanService.\n' },
    ]);
  });

  test('asks which of two services is meant, and takes the answer', async () => {
    control.stacks.Shop = [output, { ...output, OutputKey: 'SecondResources1', OutputValue: '{}' }];
    expect(
      await Promise.all([onStack('Shop', ...CREATE), onStack(`Shop/${output.OutputKey}`, ...CREATE)]),
    ).toMatchObject([
      { code: 1, stderr: expect.stringContaining(`one of Shop/${output.OutputKey}, Shop/SecondResources1.`) },
      { code: 0 },
    ]);
  });
});

describe('doctor', () => {
  async function doctor(run = onStack('Scangate', 'doctor', '--json')) {
    const { code, stdout } = await run;
    return {
      code,
      ...Object.fromEntries(
        JSON.parse(stdout).map(({ check, status, detail }) => [check, `${status}: ${detail}`]),
      ),
    };
  }
  const like = expect.stringMatching;

  test('passes a healthy service, and leaves no key that works', async () => {
    expect(await doctor()).toEqual({
      code: 0,
      definitions: like(/^warning: In use: test signature only/),
      concurrency: like(/^ok: .* 1000 /),
      rekognition: like(/^ok/),
      comprehend: like(/^ok/),
      'text model': like(/^skipped: It is off/),
      'dead letters': like(/^ok/),
      'direct upload': like(/^ok: EICAR was found/),
      'presigned upload': like(/^ok: EICAR was found/),
    });
    expect(
      service.aws.calls.filter(({ action, key }) => action === 'GetObject' && key.startsWith('uploads/')),
    ).toHaveLength(1);
    expect(content.calls.map(({ outcome }) => outcome)).toEqual(Array(5).fill('ok'));
    const accounts = await service.operator.accounts.list();
    expect(accounts.filter(({ name }) => name.includes('doctor'))).toMatchObject([{ disabled: true }]);
  });

  test('on the local service, skips the quota, and prints a table', async () => {
    const { code, stdout } = await service.cli('doctor');
    expect(stdout).toMatch(/^concurrency +skipped /m);
    expect(stdout).toMatch(/^presigned upload +ok /m);
    // No Rekognition answers at the emulators' address.
    expect(code).toBe(1);
  });

  test('warns of a quota that the queues can fill and of a call that the region lacks, and uses the scanner again, not the cache', async () => {
    control.concurrency = 144;
    content.refuse('SubscriptionRequiredException', { operation: 'DetectToxicContent' });
    const downloads = () =>
      service.aws.calls.filter(({ action, key }) => action === 'GetObject' && /^(files|uploads)\//.test(key));
    const before = downloads().length;
    expect(await doctor()).toMatchObject({
      code: 0,
      concurrency: like(/^warning: .* The queues can take 144, .* Service Quotas/),
      comprehend: like(/^warning: Not offered here: toxicity/),
    });
    expect(downloads().length).toBe(before + 2);
    expect(
      (await service.operator.accounts.list()).filter(({ name }) => name.includes('doctor')),
    ).toHaveLength(1);
  });

  test('names each fault of a broken service, and what to do about it', async () => {
    const { clients, resources } = service.operator;
    const QueueUrl = resources.DEAD_LETTER_QUEUE_URL;
    await clients.sqs.send(new SendMessageCommand({ QueueUrl, MessageBody: '{}' }));
    await clients.s3.send(
      new DeleteObjectCommand({ Bucket: resources.DEFINITIONS_BUCKET, Key: MANIFEST_KEY }),
    );
    content.deny({ operation: 'DetectPiiEntities' });
    content.refuse('SubscriptionRequiredException', { operation: 'DetectModerationLabels' });
    expect(await doctor()).toMatchObject({
      code: 1,
      definitions: like(/^problem: .*missing.*scangate definitions update/),
      rekognition: like(/^problem: .*Set imageEngine to builtin/),
      comprehend: like(/^problem: Your AWS credentials/),
      'dead letters': like(/^problem: 1 in /),
      'direct upload': like(/^problem: scn_\w+ failed as engine_unavailable/),
      'presigned upload': like(/^problem: scn_\w+ failed as engine_unavailable/),
    });
  });
});
