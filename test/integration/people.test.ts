import { keyIdOf } from '../../core/accounts/keys';
import { createKey, revokeKey } from '../../core/accounts/manage-keys';
import { removeMember, setMember } from '../../core/accounts/manage-members';
import { sha256 } from '../../core/accounts/secrets';
import { ROLES } from '../../core/contract/members';
import { PATHS } from '../../core/contract/openapi/operations';
import { KEY_SCOPES } from '../../core/contract/vocabulary';
import { createDashboard } from '../../core/http/dashboard/app';
import { MINUTE_MS } from '../../core/time';
import { callerOf } from '../support/caller';
import { loginLink, signedIn, signedInAs, tokenOf, visitorOf } from '../support/dashboard';
import { recordsAccount } from '../support/scopes';
import { startService } from '../support/service';
import { firstCalls } from '../support/stored-scans';
import { waitFor } from '../support/wait-for';

let service;

beforeAll(async () => {
  // Nothing listens there. test/slow/browser/provider.test.ts has a real one.
  service = await startService({ props: { oidc: { issuer: 'http://127.0.0.1:9', clientId: 'scangate' } } });
});
afterAll(() => service?.stop());

const NO_SCAN = 'scn_01J00000000000000000000000';
/** Each route's scope, and the least role. Those without a scope are the dashboard's own. */
const ROUTES = [
  ['POST v1/scan', 'scan', 'reviewer'],
  ['POST v1/scan/async', 'scan', 'reviewer'],
  ['GET v1/scan/:id', 'scan', 'viewer'],
  ['DELETE v1/scan/:id', 'erase', 'admin'],
  ['GET v1/scan/:id/files/:name', 'download', 'reviewer'],
  ['POST v1/scan/:id/review', 'review', 'reviewer'],
  ['DELETE v1/scan/:id/review', 'review', 'reviewer'],
  ['GET v1/scan/:id/preview', 'review', 'reviewer'],
  ['GET v1/scans', 'list', 'viewer'],
  ['DELETE v1/scans', 'erase', 'admin'],
  ['GET v1/audit', 'audit', 'admin'],
  ['GET v1/usage', 'any', 'viewer'],
  ['POST v1/text', 'scan', undefined],
  ['GET account', undefined, 'viewer'],
  ['GET usage', undefined, 'viewer'],
  ['GET held', undefined, 'viewer'],
  ['POST scans/:id/resend', undefined, 'admin'],
  ['POST webhook-secret', undefined, 'admin'],
  ['GET keys', undefined, 'admin'],
  ['POST keys', undefined, 'admin'],
  ['DELETE keys/:id', undefined, 'admin'],
  ['GET members', undefined, 'admin'],
  ['POST members', undefined, 'admin'],
  ['DELETE members', undefined, 'admin'],
];
const partsOf = (route) => route.replace(':id', NO_SCAN).replace(':name', 'text').split(' ');

describe('who may call what', () => {
  test('the table has every route', () => {
    const documented = Object.entries(PATHS).flatMap(([path, methods]) =>
      Object.keys(methods).map(
        (method) => `${method.toUpperCase()} ${path.slice(1).replace(/\{(\w+)\}/g, ':$1')}`,
      ),
    );
    const served = createDashboard({}, {}).routes.flatMap(({ method, path }) =>
      method === 'ALL' || /^\/dashboard(\/link|\/session)?$/.test(path)
        ? []
        : `${method} ${path.replace('/dashboard/', '')}`,
    );
    expect(ROUTES.flatMap(([route, scope]) => (scope ? route : [])).sort()).toEqual(documented.sort());
    expect(ROUTES.flatMap(([route, , role]) => (role ? route : [])).sort()).toEqual(served.sort());
  });

  test.each(KEY_SCOPES)('a key with the scope %s', async (scope) => {
    const { account } = await service.newAccount();
    const { apiKey } = await createKey(service.operator, account.id, { name: scope, scopes: [scope] });
    for (const [route, needed] of ROUTES) {
      const [method, path] = partsOf(route);
      const { status } = await callerOf(service.baseUrl, apiKey).request(
        `${needed ? '' : '/dashboard'}/${path}`,
        {
          method,
          headers: { 'x-scangate-page': 'none' },
        },
      );
      const refusal = needed ? ![scope, 'any'].includes(needed) && 403 : 401;
      expect([route, [401, 403].includes(status) && status]).toEqual([route, refusal]);
    }
  });

  test.each(ROLES)('a %s', async (role) => {
    const member = await signedInAs(service, (await service.newAccount()).account.id, role);
    for (const [route, , least] of ROUTES.filter((row) => row[2])) {
      const { status } = await member.send(...partsOf(route));
      const isRefused = ROLES.indexOf(role) < ROLES.indexOf(least);
      expect([route, [401, 403].includes(status) && status]).toEqual([route, isRefused && 403]);
    }
  });
});

describe('a member', () => {
  test('has a lower role, or none, from the next request on, and no old session after coming back', async () => {
    const { id } = (await service.newAccount()).account;
    const member = await signedInAs(service, id, 'admin', 'jo@example.com');
    const unused = tokenOf(await loginLink(service, id, { email: 'jo@example.com' }));
    expect((await member.get('keys')).status).toBe(200);
    await setMember(service.operator, id, 'jo@example.com', 'viewer');
    expect([(await member.get('keys')).status, (await member.get('account')).body.role]).toEqual([
      403,
      'viewer',
    ]);
    await removeMember(service.operator, id, 'jo@example.com');
    await setMember(service.operator, id, 'jo@example.com', 'admin');
    expect((await member.get('account')).body.problem).toBe('removed');
    expect((await visitorOf(service.baseUrl).send('POST', 'session', { token: unused })).body.problem).toBe(
      'removed',
    );
  });

  test('is managed by the command line and by an admin, however the address is typed', async () => {
    const { id } = (await service.newAccount()).account;
    const admin = await signedIn(service, id);
    await service.cli('member', 'add', id, ' Jo Doe <Jo@Example.com> ', '--role', 'viewer');
    await admin.send('POST', 'members', { email: 'jo@example.COM', role: 'reviewer' });
    await admin.send('POST', 'members', { email: 'sam@example.com', role: 'viewer' });
    await admin.send('DELETE', 'members?email=SAM@example.com');
    expect(JSON.parse((await service.cli('member', 'list', id, '--json')).stdout)).toMatchObject([
      { email: 'jo@example.com', role: 'reviewer' },
    ]);
    for (const email of ['jo', 'a@example.com, b@example.com', 'jo\u202e@example.com'])
      expect((await admin.send('POST', 'members', { email, role: 'viewer' })).status).toBe(400);
    expect((await service.cli('account', 'login-link', id, '--member', 'sam@example.com')).stderr).toContain(
      'no member',
    );
    expect((await service.cli('member', 'remove', id, 'jo@example.com')).code).toBe(0);
  });

  test('is told when the provider cannot be reached', async () => {
    const { body } = await visitorOf(service.baseUrl).send('POST', 'provider', {
      redirect_uri: `${service.baseUrl}/dashboard`,
    });
    expect(body).toMatchObject({ problem: 'provider_unavailable', has_provider: true });
  });
});

describe('the audit log', () => {
  test('says who did what, in pages, and holds nothing of an uploader', async () => {
    const api = await recordsAccount(service);
    const { id } = api.account;
    const [keyId, member] = [
      keyIdOf(sha256(api.apiKey)),
      await signedInAs(service, id, 'admin', 'jo@example.com'),
    ];
    const { scan_id } = await api.scan('to private@example.com', {
      policy: { review: ['pii'] },
      filename: 'private.txt',
      subject: 'private',
    });
    await member.get(`v1/scan/${scan_id}/preview`);
    await member.send('POST', `v1/scan/${scan_id}/review`, { action: 'allow', note: 'private' });
    await member.send('POST', 'webhook-secret');
    await service.cli('account', 'set-plan', id, 'growth');
    await revokeKey(service.operator, id, keyIdOf(sha256(api.scanOnly.apiKey)));
    await api.erase(scan_id);
    await api.erase(scan_id);
    await api.eraseSubject('private');

    const events = [];
    for (let cursor = ''; cursor !== null; ) {
      const { body } = await api.request(`/v1/audit?limit=4&cursor=${cursor}`);
      events.unshift(...body.events.reverse());
      cursor = body.next_cursor;
    }
    expect(events.map(({ actor, action, target }) => [actor, action, target])).toEqual([
      ['operator', 'key_created', keyId],
      ['operator', 'member_added', 'jo@example.com'],
      ['jo@example.com', 'signed_in', id],
      ['jo@example.com', 'previewed', scan_id],
      ['jo@example.com', 'review_allowed', scan_id],
      ['jo@example.com', 'secret_rotated', id],
      ['operator', 'plan_changed', id],
      ['operator', 'key_revoked', expect.stringMatching(/^key_/)],
      [keyId, 'scan_erased', scan_id],
      [keyId, 'subject_erased', id],
    ]);
    expect(JSON.stringify(events)).not.toContain('private');
    expect((await api.request('/v1/audit?cursor=x')).status).toBe(400);
    expect((await api.request('/v1/audit', { method: 'DELETE' })).status).toBe(405);
  });

  test('stops a change that it cannot record', async () => {
    const api = await recordsAccount(service);
    const { scan_id } = await api.scan('Good day');
    service.aws.intercept = firstCalls(1, ({ pk }) => pk?.startsWith('audit#'), { kind: 'deny' });
    expect([(await api.erase(scan_id)).status, (await api.get(scan_id)).status]).toEqual([500, 200]);
  });

  test('shows a change that broke off as unconfirmed, once no request can still be running', async () => {
    const { id } = (await service.newAccount()).account;
    const logAt = (time) => Object.assign(service.operator.audit.as('operator'), { clock: () => time });
    await logAt(Date.now())
      .record(id, 'plan_changed', id, () => Promise.reject(new Error('Lost')))
      .catch(() => {});
    expect((await logAt(Date.now()).list(id, 10)).events).toEqual([]);
    expect((await logAt(Date.now() + 2 * MINUTE_MS).list(id, 10)).events).toMatchObject([
      { unconfirmed: true },
    ]);
  });
});

test("every response has an id of its own, which is in that request's log lines", async () => {
  const answers = await Promise.all([
    service.api.request('/v1/usage'),
    service.api.request('/nowhere'),
    visitorOf(service.baseUrl).get('account'),
    service.api.postFile(Buffer.alloc(7_000_000)),
  ]);
  const ids = answers.map(({ headers }) => headers.get('x-request-id'));
  expect(new Set(ids.filter(Boolean)).size).toBe(4);
  // The gateway has refused the last by itself.
  for (const [index, { status }] of answers.slice(0, 3).entries()) {
    const line = await waitFor(() =>
      service
        .log()
        .split('\n')
        .find((each) => each.includes(ids[index])),
    );
    expect(line).toContain(`"status":${status}`);
  }
});
