import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setDisabled } from '../../../core/accounts/manage-accounts';
import { expectUsable, press, see } from '../../support/browser';
import { loginLink, signInServices, tokenOf } from '../../support/dashboard';
import { CLI } from '../../support/service';
import { waitFor } from '../../support/wait-for';
import { enter, page, service, useDashboard } from './fixture';

useDashboard();

test("the operator's link waits for a click, works by keyboard, and works once", async () => {
  await page.goto(`${service.baseUrl}/dashboard`);
  await see(page, 'You are signed out');
  await expectUsable(page, 'signed-out');

  const { url } = JSON.parse((await service.cli('account', 'login-link', '--json')).stdout);
  await page.goto(url);
  await page.reload();
  await see(page, 'It signs you in to Local');
  await expectUsable(page, 'sign-in');
  expect(await page.context().cookies()).toEqual([]);
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await see(page, 'Real malware is not detected');
  expect([page.url(), await page.evaluate('document.cookie')]).toEqual([
    `${service.baseUrl}/dashboard#/`,
    '',
  ]);

  expect(await page.evaluate('document.activeElement.tagName')).toBe('H1');
  await page.keyboard.press('Tab');
  expect(await page.evaluate('document.activeElement.tagName')).toBe('SELECT');
  // Listening takes a message to the browser, which a key pressed at the same moment can overtake.
  const chooser = page.waitForEvent('filechooser');
  for (const _ of ['A safe copy', 'Its text', 'the files']) await page.keyboard.press('Tab');
  await Promise.all([chooser, page.keyboard.press('Space')]);

  await press(page, 'Sign out');
  await see(page, 'You are signed out');
  expect(await page.context().cookies()).toEqual([]);
  await page.goto(url);
  await see(page, 'This link has been used');
});

test('the link that the local service prints opens the dashboard signed in', async () => {
  const flags = ['--offline', '--port', '0', '--data-dir', join(service.dataDir, 'second')];
  const child = spawn(process.execPath, [CLI, 'serve', ...flags], { env: process.env });
  const exited = once(child, 'exit');
  let output = '';
  child.stdout.on('data', (chunk) => {
    output += chunk;
  });
  try {
    const [, link] = await waitFor(() => /Dashboard.*: (\S+)\n/.exec(output));
    await page.goto(link);
    await see(page, 'Drop files here');
  } finally {
    child.kill();
    await exited;
  }
});

/** Not by a click: a request in the background can find the session ended first, and take the link away. */
const moveTo = (name) => page.evaluate(`location.hash = '#/${name}'`);

const suggestedCommands = async () => (await page.locator('pre').innerText()).split('\n');

/** Runs what the page suggests, and opens the link that it prints. */
async function followSuggestion(accountName) {
  let output;
  for (const command of await suggestedCommands())
    output = await service.cli(...command.replace('npx scangate ', '').split(' '), '--json');
  await page.goto(JSON.parse(output.stdout).url);
  await see(page, `It signs you in to ${accountName}`);
  await press(page, 'Sign in');
  await see(page, 'Drop files here');
}

test('a disabled account is told so, in its session and by its link, and shown the way back in', async () => {
  const { account } = await enter();
  const link = await loginLink(service, account.id);
  await setDisabled(service.operator, account.id, true);
  await moveTo('scans');
  await see(page, 'This account is disabled');
  await page.goto('about:blank');
  await page.goto(link);
  await see(page, 'This account is disabled');
  await expectUsable(page, 'disabled');
  await followSuggestion('Acme');
});

test('a link that expires while it is open says so, and the suggested command is for its account', async () => {
  const { account } = await service.newAccount('pro', 'Globex');
  const link = await loginLink(service, account.id);
  await page.goto(link);
  await see(page, 'It signs you in to Globex');
  const { signIns } = signInServices(service);
  await signIns.addLink(tokenOf(link), {
    ...(await signIns.readLink(tokenOf(link))),
    validUntil: Date.now(),
  });
  await press(page, 'Sign in');
  await see(page, 'This link has expired');
  await expectUsable(page, 'expired');
  await followSuggestion('Globex');
});

test('the suggested command is for the account that was signed in, even once its cookie is gone', async () => {
  await enter();
  await page.context().clearCookies();
  await page.reload();
  await see(page, 'You are signed out');
  await followSuggestion('Acme');
});

test('a tab whose browser has moved to another account says so, and can follow', async () => {
  const { account } = await enter();
  const other = await service.newAccount('pro', 'Globex');
  const tab = await page.context().newPage();
  await tab.goto(await loginLink(service, other.account.id, { needsClick: false }));
  await see(tab, 'Drop files here');
  await tab.close();
  await moveTo('settings');
  await page.getByRole('button', { name: 'Open that account' }).waitFor();
  await see(page, 'signed in to another account');
  expect(await suggestedCommands()).toEqual([`npx scangate account login-link ${account.id}`]);
  await press(page, 'Open that account');
  await see(page, other.account.id);
});

test.each(['', '/api'])('the bare address "%s" shows a page, which guesses no account', async (prefix) => {
  await page.goto(service.baseUrl + prefix);
  await see(page, 'You are signed out');
  expect(page.url()).toBe(`${service.baseUrl}${prefix}/dashboard`);
  expect((await suggestedCommands()).at(-1)).toBe('npx scangate account login-link ACCOUNT_ID');
});

test('a mangled link still signs in, and one that is cut short says so', async () => {
  const link = await loginLink(service, service.connection.account_id, { baseUrl: `${service.baseUrl}/api` });
  for (const mangled of [
    `${link}).`,
    `${link}%20Regards`,
    link.replace('#', '%23'),
    link.replace('#', '/#'),
    link.replace('#', ''),
    link.replace('dashboard', ''),
    link.replace('#/sign-in/', '#%2Fsign-in%2F'),
  ]) {
    await page.goto('about:blank');
    await page.goto(mangled);
    await see(page, 'It signs you in to Local');
  }
  await page.goto(link.slice(0, -9));
  await see(page, 'This link is incomplete');
});
