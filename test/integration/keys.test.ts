import { ScanCommand } from '@aws-sdk/lib-dynamodb';
import { signingSecrets } from '../../core/accounts/account';
import { authenticate } from '../../core/accounts/authenticate';
import { keyIdOf } from '../../core/accounts/keys';
import { createAccount, rotateWebhookSecret, setDisabled } from '../../core/accounts/manage-accounts';
import { createKey, listKeys, revokeKey } from '../../core/accounts/manage-keys';
import { sha256 } from '../../core/accounts/secrets';
import { GUARD_ACCOUNT_ID } from '../../core/contract/guard';
import { LIMITS } from '../../core/contract/limits';
import { DAY_MS } from '../../core/time';
import { connectFirstAccount } from '../../local/first-account';
import { connectGuardAccount } from '../../local/guard-key';
import { callerOf } from '../support/caller';
import { signedIn } from '../support/dashboard';
import { startService } from '../support/service';
import { firstCalls } from '../support/stored-scans';

let service;
let api;
let id;
beforeAll(async () => {
  service = await startService();
});
afterAll(() => service?.stop());
beforeEach(async () => {
  service.aws.intercept = undefined;
  api = await service.newAccount();
  id = api.account.id;
});

const cli = async (...args) => JSON.parse((await service.cli(...args, '--json')).stdout);
const statusOf = async (apiKey) => (await callerOf(service.baseUrl, apiKey).request('/v1/usage')).status;
const statusesOf = (...apiKeys) => Promise.all(apiKeys.map(statusOf));
const named = (fields = {}, services = service.operator) =>
  createKey(services, id, { name: 'Test', scopes: ['scan'], ...fields });

describe('the command line', () => {
  test('makes keys that overlap, lists them without a secret, and revokes each at once', async () => {
    const made = await cli(
      'key',
      'create',
      id,
      '--name',
      ' Uploads ',
      '--scopes',
      'List, scan,',
      '--expires',
      '2999-01-31',
    );
    const { api_key, account_id, ...shown } = made;
    expect(await statusesOf(api.apiKey, api_key)).toEqual([200, 200]);
    const [first, second] = await cli('key', 'list', id);
    expect(first).toMatchObject({ name: 'default', scopes: ['scan'], expires_at: null });
    expect(second).toEqual(shown);
    expect(second).toMatchObject({
      name: 'Uploads',
      scopes: ['scan', 'list'],
      expires_at: '2999-01-31T00:00:00.000Z',
    });

    await cli('key', 'revoke', id, first.key_id);
    expect(await statusesOf(api.apiKey, api_key)).toEqual([401, 200]);
    expect(await cli('key', 'revoke', id, api_key)).toMatchObject({ key_id: made.key_id });
    expect(await statusOf(api_key)).toBe(401);
    expect(await cli('key', 'list', id)).toEqual([]);
  });

  test('rotate-key replaces the default key alone, and the old id does not name the new key', async () => {
    const { apiKey } = await named();
    const [before] = await cli('key', 'list', id);
    const rotated = await cli('account', 'rotate-key', id);
    expect(await service.cli('key', 'revoke', id, before.key_id)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no such key'),
    });
    expect(await statusesOf(api.apiKey, rotated.api_key, apiKey)).toEqual([401, 200, 200]);
    expect((await authenticate(service.operator, rotated.api_key)).scopes).toEqual(['scan']);
  });
});

test('a key without the scope gets 403 and the way on, uses no quota, and can still read the usage', async () => {
  const reader = callerOf(service.baseUrl, (await named({ scopes: ['list', 'erase'] })).apiKey);
  const { scan_id } = (await api.postJson()).body;
  for (const answer of [
    reader.postJson(),
    reader.postJson({}, { path: '/v1/scan/async' }),
    reader.get(scan_id),
  ]) {
    expect(await answer).toMatchObject({
      status: 403,
      body: { error: expect.stringContaining(`scangate key create ${id} --name NAME --scopes scan`) },
    });
  }
  expect((await reader.usage()).scans_used).toBe(1);
});

test('OpenAPI gives each operation the scope that the service asks for', async () => {
  const { paths } = (await api.request('/openapi.json')).body;
  for (const scope of ['scan', 'list', 'erase']) {
    const caller = callerOf(service.baseUrl, (await named({ scopes: [scope] })).apiKey);
    for (const [path, operations] of Object.entries(paths)) {
      for (const [method, { security, responses }] of Object.entries(operations)) {
        const needed = security?.[0].apiKey[0];
        const { status } = await caller.request(path.replace('{id}', 'none'), {
          method: method.toUpperCase(),
        });
        expect([method, path, status === 403, 403 in responses]).toEqual([
          ...[method, path],
          needed !== undefined && needed !== scope,
          needed !== undefined,
        ]);
      }
    }
  }
});

test('a key stops at its expiry, and while its account is disabled', async () => {
  const expiresAt = Date.now() + DAY_MS;
  const { apiKey } = await named({ expiresAt });
  const at = (time) => authenticate({ ...service.operator, clock: () => time }, apiKey);
  await expect(at(expiresAt - 1)).resolves.toMatchObject({ account: { id } });
  await expect(at(expiresAt)).rejects.toMatchObject({ status: 401, code: 'key_expired' });
  await setDisabled(service.operator, id, true);
  expect(await statusOf(apiKey)).toBe(401);
  await setDisabled(service.operator, id, false);
  expect(await statusOf(apiKey)).toBe(200);
});

test('of keys that are made at once ten are kept, and an expired one gives up its place', async () => {
  await named(
    { name: 'Old', expiresAt: Date.now() },
    { ...service.operator, clock: () => Date.now() - DAY_MS },
  );
  const outcomes = await Promise.allSettled(Array.from({ length: 12 }, () => named()));
  const made = outcomes.flatMap(({ value }) => value?.apiKey ?? []);
  expect(await statusesOf(...made)).toEqual(Array(10).fill(200));
  expect(outcomes.flatMap(({ reason }) => reason?.message ?? [])).toEqual(
    Array(2).fill('An account can have 10 named keys. Revoke one first'),
  );
  expect((await listKeys(service.operator, id)).map(({ name }) => name)).toEqual([
    'default',
    ...Array(10).fill('Test'),
  ]);
});

test.each([
  [{ name: ' ' }, '1 to 64 characters'],
  [{ name: 'x'.repeat(65) }, '1 to 64 characters'],
  [{ name: 'Default' }, 'Choose another'],
  [{ scopes: [] }, 'at least one scope'],
  [{ expiresAt: 1 }, 'in the future'],
])('a key of %j is refused', (fields, cause) => expect(named(fields)).rejects.toThrow(cause));

test('of callers that make one account at once, one gets its key, and all get the account', async () => {
  const fields = { id: 'acc_fixed', name: 'Fixed', plan: 'pro' };
  const results = await Promise.all(Array.from({ length: 6 }, () => createAccount(service.operator, fields)));
  results.push(await createAccount(service.operator, fields));
  expect(await statusesOf(...results.flatMap(({ apiKey }) => apiKey ?? []))).toEqual([200]);
  for (const { account } of results) expect(account).toEqual(results[0].account);
});

describe('the dashboard', () => {
  test('makes and revokes keys, which are stored only as hashes, and its session outlives them', async () => {
    const page = await signedIn(service, id);
    const isKeyring = (call) => call.action === 'PutItem' && call.pk.startsWith('keyring#');
    service.aws.intercept = firstCalls(1, isKeyring, { kind: 'hang-up', after: true });
    const { api_key } = (await page.send('POST', 'keys', { name: 'All', scopes: ['erase', 'scan', 'list'] }))
      .body;
    expect(await statusOf(api_key)).toBe(200);
    const { body: keys } = await page.get('keys');
    expect(keys).toMatchObject([
      { name: 'default' },
      { scopes: ['scan', 'list', 'erase'], made_in: 'dashboard' },
    ]);
    const { clients, resources } = service.operator;
    const { Items } = await clients.dynamo.send(new ScanCommand({ TableName: resources.ACCOUNTS_TABLE }));
    expect(JSON.stringify([Items, keys]) + service.log()).not.toContain(api_key);

    for (const { key_id } of keys) expect((await page.send('DELETE', `keys/${key_id}`)).status).toBe(200);
    expect(await statusesOf(api.apiKey, api_key)).toEqual([401, 401]);
    expect(await page.get('keys')).toMatchObject({ status: 200, body: [] });
  });

  test("cannot revoke another account's key", async () => {
    const { apiKey } = await named();
    const stranger = await signedIn(service, (await service.newAccount()).account.id);
    for (const { key_id } of (await (await signedIn(service, id)).get('keys')).body)
      expect((await stranger.send('DELETE', `keys/${key_id}`)).status).toBe(404);
    expect(await statusesOf(api.apiKey, apiKey)).toEqual([200, 200]);
  });

  test.each([
    undefined,
    { name: 'A' },
    { name: 'A', scopes: ['admin'] },
    { name: 'A', scopes: ['scan'], expires_in_days: 0 },
  ])('answers a key of %j with 400', async (body) =>
    expect((await (await signedIn(service, id)).send('POST', 'keys', body)).status).toBe(400),
  );
});

test('every replaced secret signs for 24 hours, and a rotation that would drop one is refused', async () => {
  const secrets = [api.account.webhookSecret];
  while (secrets.length <= LIMITS.secretRotations)
    secrets.unshift(await rotateWebhookSecret(service.operator, id));
  await expect(rotateWebhookSecret(service.operator, id)).rejects.toThrow(
    /20 times in 24 hours.* after 2\d{3}-/,
  );
  expect(signingSecrets(await service.operator.accounts.read(id), Date.now())).toEqual(secrets);
  await rotateWebhookSecret({ ...service.operator, clock: () => Date.now() + DAY_MS }, id);
  expect((await service.operator.accounts.read(id)).retiringSecrets).toHaveLength(1);
});

describe('connection.json', () => {
  const connection = () => service.folder.read('connection.json');
  const ownKeyId = () => keyIdOf(sha256(connection().api_key));
  let page;
  beforeEach(async () => {
    id = service.connection.account_id;
    page = await signedIn(service, id);
  });

  test("follows its account's secret, and no other account's", async () => {
    const { secret } = (await page.send('POST', 'webhook-secret')).body;
    await (await signedIn(service, api.account.id)).send('POST', 'webhook-secret');
    await cli('account', 'rotate-secret', api.account.id);
    expect(connection()).toEqual({ ...service.connection, webhook_secret: secret });
    const { webhook_secret } = await cli('account', 'rotate-secret', id);
    expect(connection()).toEqual({ ...service.connection, webhook_secret });
  });

  test('keeps a key that works, however its key is replaced', async () => {
    const { api_key } = await cli('account', 'rotate-key', id);
    expect(connection().api_key).toBe(api_key);
    for (const revoke of [
      () => page.send('DELETE', `keys/${ownKeyId()}`),
      () => cli('key', 'revoke', id, ownKeyId()),
      async () => {
        await revokeKey(service.operator, id, ownKeyId());
        await connectFirstAccount(service.operator, service.folder, service.baseUrl, () => {});
      },
    ]) {
      const before = connection();
      await revoke();
      expect(await statusesOf(before.api_key, connection().api_key)).toEqual([401, 200]);
      expect(connection().account_id).toBe(id);
      expect(await listKeys(service.operator, id)).toMatchObject([
        { name: 'connection.json', scopes: ['scan', 'download'] },
      ]);
    }
  });

  test('keeps a working key for guarded buckets too', async () => {
    const { guard_api_key } = await connectGuardAccount(service.operator, service.folder, connection());
    await cli('key', 'revoke', GUARD_ACCOUNT_ID, keyIdOf(sha256(guard_api_key)));
    expect(await statusesOf(guard_api_key, connection().guard_api_key)).toEqual([401, 200]);
  });

  test('keeps one when the account has no place for another named key', async () => {
    await revokeKey(service.operator, id, ownKeyId());
    await cli('account', 'rotate-key', id);
    for (let made = 0; made < LIMITS.namedKeys; made++) await named();
    const before = connection();
    await page.send('DELETE', `keys/${ownKeyId()}`);
    expect(await statusesOf(before.api_key, connection().api_key)).toEqual([401, 200]);
  });
});
