import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { removeMember, setMember } from '../../../core/accounts/manage-members';
import { chooseFiles, expectUsable, press, see } from '../../support/browser';
import { lastingPort } from '../../support/ports';
import { cardOf, page, service, useDashboard } from './fixture';

const options = { oidcClientSecret: 'a+secret/with=signs' };
let provider;
let count = 0;

beforeAll(async () => {
  options.port = await lastingPort();
  const redirectUri = `http://127.0.0.1:${options.port}/dashboard`;
  provider = fork(join(__dirname, '../../support/provider.mjs'), [redirectUri, options.oidcClientSecret], {
    silent: true,
  });
  const [issuer] = await once(provider, 'message');
  options.props = { oidc: { issuer, clientId: 'scangate' } };
});
useDashboard(options);
afterAll(() => provider?.kill());

async function newMember(role = 'reviewer', email = `member${count++}@example.com`, name = 'Acme') {
  const { account } = await service.newAccount('pro', name);
  await setMember(service.operator, account.id, email, role);
  return { email, accountId: account.id };
}

async function logIn(address, tab = page) {
  await tab.getByLabel('Address').fill(address);
  await press(tab, 'Log in');
}

async function signIn(address) {
  await page.goto(`${service.baseUrl}/dashboard`);
  await press(page, "Sign in with your team's login");
  await logIn(address);
}

const isSignedIn = async () => (await page.request.get(`${service.baseUrl}/dashboard/account`)).ok();

test('a member signs in, sees what the role allows, and is signed out once removed', async () => {
  const { email, accountId } = await newMember('viewer');
  await page.goto(`${service.baseUrl}/dashboard`);
  await see(page, "Sign in with your team's login");
  await expectUsable(page, 'provider');
  await signIn(email.toUpperCase());
  await see(page, 'No scans yet');
  expect(page.url()).toBe(`${service.baseUrl}/dashboard`);
  expect(
    (await page.getByRole('navigation').getByRole('link').allInnerTexts()).map((text) => text.trim()),
  ).toEqual(['Review', 'Scans', 'Usage']);
  expect((await service.operator.audit.list(accountId, 1)).events).toMatchObject([
    { actor: email, action: 'signed_in' },
  ]);

  await removeMember(service.operator, accountId, email);
  await see(page, 'You have been removed from this account');
  await press(page, "Sign in with your team's login");
  await see(page, 'not that of a member');
  expect(await isSignedIn()).toBe(false);
});

test('a stranger and an unverified address are refused, and can try another', async () => {
  await newMember('admin', 'unverified@example.com');
  await signIn('stranger@example.com');
  await see(page, 'not that of a member');
  await expectUsable(page, 'stranger');
  await press(page, "Sign in with your team's login");
  await logIn('unverified@example.com');
  await see(page, 'has not verified your e-mail address');
  expect(await isSignedIn()).toBe(false);
});

test('a wrong state and a reused code sign nobody in', async () => {
  const { email } = await newMember();
  let query;
  await page.route('**/provider-session', (route) => {
    query = route.request().postDataJSON().query;
    return route.continue({ postData: { query: query.replace('state=', 'state=x') } });
  });
  await signIn(email);
  await see(page, 'did not begin in this browser');
  expect(await isSignedIn()).toBe(false);

  await page.unroute('**/provider-session');
  const cookies = (await page.context().cookies()).filter(({ name }) => name === 'scangate_sign_in');
  await page.goto(`${service.baseUrl}/dashboard${query}`);
  await see(page, 'Drop files here');
  // Even with the attempt's cookie, the provider takes a code only once.
  await page.context().clearCookies();
  await page.context().addCookies(cookies);
  await page.goto(`${service.baseUrl}/dashboard${query}`);
  await see(page, 'did not confirm who you are');
  expect(await isSignedIn()).toBe(false);
});

test('a member of two accounts enters the older one, and can switch', async () => {
  const { email } = await newMember();
  await newMember('viewer', email, 'Second');
  await signIn(email);
  await see(page, 'Drop files here');
  await expectUsable(page, 'two-accounts');
  await page.getByLabel('Account').selectOption('Second');
  await see(page, 'No scans yet');
});

test("files that a session's end has stopped go on after a sign-in in another tab", async () => {
  const { email } = await newMember();
  await signIn(email);
  await see(page, 'Drop files here');
  await page.context().clearCookies();
  await chooseFiles(page, { 'waiting.txt': 'Good day' });
  await see(page, '1 file not sent');
  const [tab] = await Promise.all([
    page.context().waitForEvent('page'),
    press(page, "Sign in with your team's login"),
  ]);
  await logIn(email, tab);
  await see(tab, 'Drop files here');
  await page.evaluate("dispatchEvent(new Event('focus'))");
  await press(page, 'Send to this account');
  await see(cardOf('waiting.txt'), 'No threat was found');
});
