// Follows docs/deploy.md as a new user does. Each test builds on those before it.

import { connectOperator } from '../../cli/operator';
import { createAccount } from '../../core/accounts/manage-accounts';
import { startContentServices } from '../../tools/aws-stub/content-services';
import { blackBoxRules } from '../conformance/rules/black-box';
import { sizeRules } from '../conformance/rules/sizes';
import { stagedRules } from '../conformance/rules/staged';
import { freshBytes } from '../conformance/support/expectations';
import { freshPicture } from '../conformance/support/pictures';
import { checkedCaller } from '../conformance/support/target';
import { formOf } from '../support/caller';
import { tokenOf, visitorOf } from '../support/dashboard';
import { startCachedHub } from '../support/model-source';
import { MARKER_NAME, marker } from '../support/signatures';
import { GERMAN_THREAT } from '../support/text-model';
import { waitFor } from '../support/wait-for';
import { statusOf, useDeployment } from './deployment';

const deployment = useDeployment();
const { scangate } = deployment;
const api = {};
let account;
let content;

beforeAll(async () => {
  content = await startContentServices();
  Object.assign(process.env, content.env);
});
afterAll(() => content.stop());

describe('a first deploy', () => {
  test('cdk bootstrap and cdk deploy', async () => {
    await deployment.bootstrap();
    await deployment.deploy();
    expect(await statusOf(deployment.stackName)).toBe('CREATE_COMPLETE');
  });

  test("the deploy's end starts the first download of definitions", async () => {
    const lastProblem = async () =>
      JSON.parse((await scangate('definitions', 'status').catch((error) => error)).stdout)
        .last_update_problem;
    expect(await waitFor(lastProblem)).toMatch(/offline/);
  });

  test('account create and key create', async () => {
    account = await scangate('account', 'create', '--name', 'first', '--plan', 'pro');
    const scopes = ['--name', 'all', '--scopes', 'scan,list,erase,download'];
    const { api_key } = await scangate('key', 'create', account.account_id, ...scopes);
    Object.assign(api, await checkedCaller(account.base_url, api_key));
    expect(await api.withKey(account.api_key).usage()).toMatchObject({ plan: 'pro', scans_used: 0 });
  });

  test('definitions import', async () => {
    await scangate('definitions', 'import', deployment.signaturesDir);
    expect((await api.scan(marker(), { scan_types: ['virus'] })).virus.signature).toBe(MARKER_NAME);
  });

  test('doctor', async () => {
    expect(await deployment.doctor()).toEqual({
      // Neither ClamAV's mirror nor the model's hub was in reach.
      ...{ definitions: 'warning', 'text model': 'warning' },
      ...{ concurrency: 'ok', rekognition: 'ok', comprehend: 'ok', 'dead letters': 'ok' },
      ...{ 'direct upload': 'ok', 'presigned upload': 'ok' },
    });
  });
});

describe('the default engines, calling back to stubs', () => {
  beforeAll(() => deployment.addVariables(['scanner-direct', 'text'], content.env));
  afterEach(() => content.reset());

  test('the stack fetches the text model, which judges what Comprehend cannot', async () => {
    const hub = await startCachedHub();
    await deployment.addVariables(['model'], { HF_ENDPOINT: hub.url });
    await scangate('model', 'fetch').finally(hub.stop);
    expect((await deployment.doctor())['text model']).toBe('ok');
    content.answers.language = () => 'de';
    expect(await api.scan(GERMAN_THREAT)).toMatchObject({ verdict: 'toxic' });
  });

  test('Rekognition judges a picture', async () => {
    content.answers.moderation = () => ({ 'Blood & Gore': 92 });
    expect((await api.scan(await freshPicture())).nsfw).toMatchObject({ categories: ['graphic_violence'] });
  });

  test('Comprehend judges a file and a message', async () => {
    const text = 'Please give this to Jane Doe when she is back.';
    for (const result of [await api.scan(text), (await api.postJson({ text }, { path: '/v1/text' })).body])
      expect(result.text.pii.entities).toMatchObject([{ type: 'NAME' }]);
  });
});

describe('the built-in engines', () => {
  const props = { imageEngine: 'builtin', textEngine: 'builtin', textModel: false };
  beforeAll(() => deployment.deploy({ scangate: props }));

  blackBoxRules(api);
  describe('the largest files', () => sizeRules(api));

  test('the dashboard serves its page, signs in by a link, and scans', async () => {
    const page = await fetch(`${api.baseUrl}/dashboard/`);
    expect([page.status, page.headers.get('content-type')]).toEqual([
      200,
      expect.stringMatching(/^text\/html/),
    ]);

    const { url } = await scangate('account', 'login-link', account.account_id);
    const { headers } = await visitorOf(api.baseUrl).send('POST', 'session', { token: tokenOf(url) });
    const visitor = visitorOf(api.baseUrl, headers.get('set-cookie').split(';')[0]);
    const { body } = await visitor.send('POST', 'v1/scan', formOf(freshBytes()));
    expect(await api.result(body.scan_id)).toMatchObject({ verdict: 'clean' });
  });

  describe('URL scans and webhooks, calling back', () => {
    beforeAll(async () => {
      await deployment.addVariables(['api', 'fetcher', 'webhook'], { ALLOW_PRIVATE_URLS: 'true' });
      const operator = await connectOperator({ stack: deployment.stackName });
      const newAccount = (plan) => createAccount(operator, { name: 'Test', plan });
      api.service = { operator, connection: account, newAccount };
    });

    stagedRules(api);
  });
});
