import { createHash } from 'node:crypto';
import { ScanCommand } from '@aws-sdk/lib-dynamodb';
import { Webhook } from 'standardwebhooks';
import { setDisabled } from '../../core/accounts/manage-accounts';
import { SESSION_MS, signIn } from '../../core/accounts/sign-in';
import { ENDED_SESSION_MS } from '../../core/accounts/sign-in-store';
import { PAGE_HEADER } from '../../core/contract/dashboard';
import { TEST_DEFINITIONS_WARNING } from '../../core/contract/headers';
import { HOUR_MS, isoDate } from '../../core/time';
import { formOf } from '../support/caller';
import { loginLink, signedIn, signInServices, tokenOf, visitorOf } from '../support/dashboard';
import { eicar } from '../support/eicar';
import { startService } from '../support/service';
import { firstCalls } from '../support/stored-scans';
import { waitFor } from '../support/wait-for';
import { startWebServer } from '../support/web-server';

const SOME_SCAN = `scn_${'0'.repeat(26)}`;
const READS = ['account', 'keys', 'usage', 'v1/scans', 'v1/usage', `v1/scan/${SOME_SCAN}`];
const WRITES = ['webhook-secret', `scans/${SOME_SCAN}/resend`, 'v1/scan', 'v1/scan/async'];
const ROUTES = [
  ...READS.map((path) => ['GET', path]),
  ...['keys', ...WRITES].map((path) => ['POST', path]),
  ...['keys/key_0', `v1/scan/${SOME_SCAN}`, 'v1/scans?subject=a'].map((path) => ['DELETE', path]),
];

let service;
let web;
let stranger;
beforeAll(async () => {
  [service, web] = await Promise.all([startService({ allowPrivateUrls: true }), startWebServer()]);
  stranger = visitorOf(service.baseUrl);
});
afterAll(async () => {
  web?.stop();
  await service?.stop();
});
afterEach(() => {
  service.aws.intercept = undefined;
});

async function newUser(plan = 'pro', baseUrl = service.baseUrl) {
  const api = await service.newAccount(plan);
  return { api, id: api.account.id, page: await signedIn(service, api.account.id, baseUrl) };
}
const newToken = async (options = {}) =>
  tokenOf(await loginLink(service, service.connection.account_id, options));
const redeem = (token, headers = {}) => stranger.send('POST', 'session', { token }, headers);

async function expectSignedOut(visitor, headers = {}) {
  for (const [method, path] of ROUTES)
    expect([path, (await visitor.send(method, path, undefined, headers)).status]).toEqual([path, 401]);
}

describe('the page', () => {
  test.each(['/dashboard', '/dashboard/', '/api/dashboard', '/api/dashboard/'])(
    'at %s allows its own script and styles, and nothing else',
    async (path) => {
      const response = await fetch(service.baseUrl + path);
      const html = await response.text();
      const hashOf = (tag) =>
        createHash('sha256')
          .update(new RegExp(`<${tag}>(.*?)</${tag}>`, 's').exec(html)[1])
          .digest('base64');
      expect(response.headers.get('content-security-policy').split('; ')).toEqual(
        expect.arrayContaining([
          "default-src 'none'",
          `script-src 'sha256-${hashOf('script')}'`,
          `style-src 'sha256-${hashOf('style')}'`,
          `connect-src 'self' ${service.baseUrl}`,
          "frame-ancestors 'none'",
        ]),
      );
      expect(Object.fromEntries(response.headers)).toMatchObject({
        'cache-control': 'no-store',
        'referrer-policy': 'no-referrer',
        'x-content-type-options': 'nosniff',
      });
    },
  );

  test('answers an unknown route with 404, and a wrong method with 405', async () => {
    expect(await stranger.get('nothing')).toMatchObject({ status: 404, body: { error: 'Not found' } });
    for (const path of ['link', 'session', ...WRITES]) expect((await stranger.get(path)).status).toBe(405);
  });
});

describe.each(['', '/api'])('a stray address under "%s"', (prefix) => {
  const BROWSER = 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8';
  const JAVA = 'text/html, image/gif, image/jpeg, *; q=.2, */*; q=.2';
  const TOKEN = 'ab'.repeat(24);
  const open = (path, accept) =>
    fetch(service.baseUrl + prefix + path, { headers: { accept }, redirect: 'manual' });

  test.each([
    ['', ''],
    ['/', ''],
    ['/Dashboard', ''],
    ['/dashboard).', ''],
    ['//dashboard', ''],
    ['/dashboard/usage', ''],
    ['/a/b/c/', ''],
    ['/https:/example.com', ''],
    [`/dashboard%23/sign-in/${TOKEN}`, `#/sign-in/${TOKEN}`],
    [`/dashboard%2523%252Fsign-in%252F${TOKEN}.`, `#/sign-in/${TOKEN}`],
    [`/dashboard/sign-in/${TOKEN}`, `#/sign-in/${TOKEN}`],
  ])('"%s" sends a browser to the dashboard', async (path, fragment) => {
    const { status, headers, url } = await open(path, BROWSER);
    expect([status, new URL(headers.get('location'), url).href]).toEqual([
      302,
      `${service.baseUrl}${prefix}/dashboard${fragment}`,
    ]);
  });

  test('is JSON for a program, and the API is JSON for a browser too', async () => {
    for (const accept of ['*/*', 'application/json', JAVA]) {
      for (const path of ['/', '/dashboard.', '/dashboard/nothing']) {
        const response = await open(path, accept);
        expect([response.status, await response.text()]).toEqual([404, '{"error":"Not found"}']);
      }
    }
    expect(await (await open('/v1/usage', BROWSER)).json()).toEqual({ error: 'Invalid or missing API key' });
    expect(await (await open('/v1/nothing', BROWSER)).json()).toEqual({ error: 'Not found' });
    expect(await (await open('/openapi.json', BROWSER)).json()).toHaveProperty('openapi');
  });
});

describe('signing in', () => {
  test("the operator's link survives previews, and then works once", async () => {
    const { url, expires_at } = JSON.parse((await service.cli('account', 'login-link', '--json')).stdout);
    expect((await fetch(url)).headers.has('set-cookie')).toBe(false);
    const preview = () => stranger.send('POST', 'link', { token: tokenOf(url) });
    expect((await preview()).body).toEqual({ account_name: 'Local', needs_click: true, expires_at });

    const answers = await Promise.all(Array.from({ length: 8 }, () => redeem(tokenOf(url))));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, ...Array(7).fill(401)]);
    expect(answers.filter(({ headers }) => headers.has('set-cookie'))).toHaveLength(1);
    expect((await preview()).status).toBe(401);
  });

  test('the cookie is hidden from scripts and other sites, and names no path that a prefix would break', async () => {
    const { headers } = await redeem(await newToken(), { 'x-forwarded-proto': 'https' });
    expect(headers.get('set-cookie').split('; ').slice(1).sort()).toEqual([
      'HttpOnly',
      `Max-Age=${(SESSION_MS + ENDED_SESSION_MS) / 1000}`,
      'SameSite=Strict',
      'Secure',
    ]);
  });

  test('a lost reply from the table does not cost the link', async () => {
    const isSpending = (call) => call.action === 'UpdateItem' && call.pk.startsWith('login#');
    service.aws.intercept = firstCalls(1, isSpending, { kind: 'hang-up', after: true });
    expect((await redeem(await newToken())).status).toBe(200);
  });

  test('links and sessions expire while the table still holds them', async () => {
    expect((await redeem(await newToken({ clock: () => Date.now() - HOUR_MS }))).status).toBe(401);
    const sessionAged = async (ms) => {
      const token = await signIn(
        signInServices(service, () => Date.now() - ms),
        await newToken(),
      );
      return visitorOf(service.baseUrl, `scangate_session=${token}`);
    };
    expect((await (await sessionAged(SESSION_MS - HOUR_MS)).get('account')).status).toBe(200);
    await expectSignedOut(await sessionAged(SESSION_MS));
  });

  test('a refusal names its cause, and the account only to the holder of its link or session', async () => {
    const { id, page } = await newUser();
    const link = async (options = {}) => tokenOf(await loginLink(service, id, options));
    const [used, unused, expired] = [await link(), await link(), await link({ lifetimeMs: 0 })];
    await redeem(used);
    const causeOf = async (answer) => {
      const { status, body } = await answer;
      return [status, body.problem, body.account_id];
    };
    expect(await causeOf(redeem(unused.slice(0, -1)))).toEqual([401, 'link_incomplete', undefined]);
    expect(await causeOf(redeem('0'.repeat(48)))).toEqual([401, 'link_unknown', undefined]);
    expect(await causeOf(stranger.get('account'))).toEqual([401, 'no_session', undefined]);
    expect(await causeOf(redeem(used))).toEqual([401, 'link_used', id]);
    expect(await causeOf(redeem(expired))).toEqual([401, 'link_expired', id]);

    await setDisabled(service.operator, id, true);
    for (const answer of [redeem(used), redeem(unused), redeem(expired), page.get('account')])
      expect(await causeOf(answer)).toEqual([401, 'disabled', id]);
    await setDisabled(service.operator, id, false);
    for (const answer of [redeem(unused), page.get('account')])
      expect(await causeOf(answer)).toEqual([401, 'cancelled', id]);
  });

  test('no token reaches the table or the log, and both kinds have a time to live', async () => {
    const token = await newToken();
    const session = /=(\w+)/.exec((await redeem(token)).headers.get('set-cookie'))[1];
    const { clients, resources } = service.operator;
    const { Items } = await clients.dynamo.send(new ScanCommand({ TableName: resources.ACCOUNTS_TABLE }));
    expect(JSON.stringify(Items) + service.log()).not.toMatch(new RegExp(`${token}|${session}`));
    const passes = Items.filter(({ pk }) => /^(login|session)#/.test(pk));
    expect(new Set(passes.map(({ sk }) => sk))).toEqual(new Set(['link', 'session']));
    for (const { sk, expiresAt, validUntil } of passes)
      expect(expiresAt).toBe(Math.ceil((validUntil + (sk === 'session' ? ENDED_SESSION_MS : 0)) / 1000));
  });

  test('an API key is no way in, and a session or link is good for nothing else', async () => {
    const { api, page } = await newUser();
    await expectSignedOut(stranger, { 'x-api-key': api.apiKey });
    await expectSignedOut(visitorOf(service.baseUrl, `scangate_session=${api.apiKey}`));
    await expectSignedOut(visitorOf(service.baseUrl, `scangate_session=${await newToken()}`));
    expect((await redeem(api.apiKey)).status).toBe(401);
    expect((await redeem(page.cookie.split('=')[1])).status).toBe(401);
    expect((await fetch(`${service.baseUrl}/v1/usage`, { headers: { cookie: page.cookie } })).status).toBe(
      401,
    );
  });

  test.each([undefined, null, [], { token: 7 }])('a body of %j is a 400', async (body) => {
    expect((await stranger.send('POST', 'session', body)).status).toBe(400);
  });

  test('signing out, or in again, ends the session on the server', async () => {
    const [leaving, switching] = [await newUser(), await newUser()];
    const { headers } = await leaving.page.send('DELETE', 'session');
    expect(headers.get('set-cookie')).toMatch(/^scangate_session=; Max-Age=0/);
    await expectSignedOut(leaving.page);
    await switching.page.send('POST', 'session', { token: await newToken() });
    await expectSignedOut(switching.page);
  });

  test('disabling ends sessions and links for good, and the key only until the account is enabled', async () => {
    const { api, id, page } = await newUser();
    const token = tokenOf(await loginLink(service, id));
    expect(JSON.parse((await service.cli('account', 'disable', id, '--json')).stdout).disabled).toBe(true);
    await expectSignedOut(page);
    expect((await api.request('/v1/usage')).status).toBe(401);
    await expect(loginLink(service, id)).rejects.toThrow('disabled');

    await service.cli('account', 'enable', id);
    expect((await api.request('/v1/usage')).status).toBe(200);
    await expectSignedOut(page);
    expect((await redeem(token)).status).toBe(401);
    expect((await (await signedIn(service, id)).get('account')).status).toBe(200);
  });

  test("a link can name a custom domain's base path, and its lifetime is bounded", async () => {
    const { stdout } = await service.cli('account', 'login-link', '--base-url', 'https://example.com/scan/');
    expect(stdout).toMatch(/https:\/\/example\.com\/scan\/dashboard#\/sign-in\/[0-9a-f]{48}\n/);
    expect(await service.cli('account', 'login-link', '--minutes', '0')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('from 1 to 10080'),
    });
  });
});

describe('requests from other pages', () => {
  test.each([
    ['a form, which cannot set a header', { [PAGE_HEADER]: undefined }],
    ['another site', { 'sec-fetch-site': 'cross-site' }],
    ['a sibling subdomain', { 'sec-fetch-site': 'same-site' }],
    ['another origin, in an older browser', { origin: 'https://example.com' }],
    ['a sandboxed frame', { origin: 'null' }],
  ])('%s changes nothing', async (_, headers) => {
    const { api, page } = await newUser();
    const body = { token: await newToken() };
    for (const path of [...WRITES, 'keys', 'link', 'session'])
      expect([path, (await page.send('POST', path, body, headers)).status]).toEqual([path, 403]);
    expect((await page.send('DELETE', 'session', undefined, headers)).status).toBe(403);
    expect((await api.usage()).scans_used).toBe(0);
    expect((await page.get('account')).status).toBe(200);
  });

  test('a preflight is granted nothing', async () => {
    const headers = { origin: 'https://example.com', 'access-control-request-headers': PAGE_HEADER };
    const answer = await stranger.send('OPTIONS', 'keys', undefined, headers);
    expect([answer.status, answer.headers.get('access-control-allow-origin')]).toEqual([403, null]);
  });

  test('a tab that still shows another account is signed out', async () => {
    await expectSignedOut((await newUser()).page, { [PAGE_HEADER]: service.connection.account_id });
  });
});

describe.each(['', '/api'])('signed in under "%s"', (prefix) => {
  let user;
  beforeEach(async () => {
    user = await newUser('free', service.baseUrl + prefix);
  });

  test('a scan of any mode is an ordinary one: counted, listed, and readable by key', async () => {
    const { api, page } = user;
    const url = web.serve((_, response) => response.end('Downloaded words'));
    const direct = await page.send('POST', 'v1/scan', formOf(eicar()));
    expect(direct.headers.get('x-scangate-warning')).toBe(TEST_DEFINITIONS_WARNING);
    const cached = await page.send('POST', 'v1/scan/async', formOf(eicar()), { 'idempotency-key': 'one' });
    const presigned = await page.send('POST', 'v1/scan/async', {});
    expect((await page.get(`v1/scan/${presigned.body.scan_id}`)).body.status).toBe('awaiting_upload');
    await fetch(presigned.body.upload_url, { method: 'PUT', body: 'Uploaded words' });
    const fetched = await page.send('POST', 'v1/scan/async', { url });

    const ids = [fetched, presigned, cached, direct].map(({ body }) => body.scan_id);
    for (const id of ids) {
      const byKey = await api.result(id);
      expect((await page.get(`v1/scan/${id}?include=details`)).body).toEqual(byKey);
    }
    const listed = (await page.get('v1/scans')).body.scans;
    expect(listed.map(({ scan_id }) => scan_id)).toEqual(ids);
    expect(listed.map(({ verdict }) => verdict)).toEqual(['clean', 'clean', 'infected', 'infected']);
    const { body: usage } = await page.get('usage');
    expect(usage.current).toMatchObject({ ...(await api.usage()), scans_used: 4 });
    expect(usage.days).toContainEqual({ date: isoDate(Date.now()), scans: 4 });
    expect((await page.get('v1/usage')).body).toEqual(await api.usage());
  });

  test('the account is shown without a secret', async () => {
    const { id, page } = user;
    expect((await page.get('account')).body).toEqual({
      account_id: id,
      name: 'Test',
      email: null,
      role: 'admin',
      other_accounts: [],
      policies: ['default'],
      warning: TEST_DEFINITIONS_WARNING,
    });
  });

  test('a resent webhook keeps its id, and is signed with a rotated secret', async () => {
    const { api, page } = user;
    const { url, deliveries } = web.receiver();
    const { scan_id } = await api.scan('Some words', { webhook_url: url });
    await waitFor(async () => (await api.get(scan_id)).body.details.webhook.status === 'delivered');
    const { secret } = (await page.send('POST', 'webhook-secret')).body;
    expect((await page.send('POST', `scans/${scan_id}/resend`)).status).toBe(200);
    const again = await waitFor(() => deliveries[1]);
    expect(again.headers['webhook-id']).toBe(deliveries[0].headers['webhook-id']);
    expect(new Webhook(secret).verify(again.raw, again.headers)).toMatchObject({ scan_id });
  });
});

test("one account never sees or resends another's scans", async () => {
  const [owner, other] = [await newUser(), await newUser()];
  const { scan_id } = await owner.api.scan('Private words', { webhook_url: web.receiver().url });
  expect((await owner.page.get('v1/scans')).body.scans).toHaveLength(1);
  expect((await other.page.get('v1/scans')).body.scans).toEqual([]);
  expect((await other.page.get('usage')).body.current.scans_used).toBe(0);
  const notFound = { status: 404, body: { error: 'Scan not found' } };
  expect(await other.page.get(`v1/scan/${scan_id}`)).toMatchObject(notFound);
  expect(await other.page.send('POST', `scans/${scan_id}/resend`)).toMatchObject(notFound);
});

test('the free quota holds in the dashboard too, even for scans that arrive at once', async () => {
  const { api, page } = await newUser('free');
  const answers = await Promise.all(
    Array.from({ length: 14 }, () => page.send('POST', 'v1/scan/async', formOf('Words'))),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([...Array(10).fill(200), ...Array(4).fill(429)]);
  expect((await api.usage()).scans_used).toBe(10);
});
