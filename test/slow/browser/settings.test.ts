import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { createKey, listKeys } from '../../../core/accounts/manage-keys';
import { DAY_MS } from '../../../core/time';
import { expectUsable, press, see, visit } from '../../support/browser';
import { callerOf, hashOf } from '../../support/caller';
import { confirm, enter, loseNextAnswer, MARKUP, page, service, useDashboard } from './fixture';

useDashboard();

const statusOf = async (apiKey) => (await callerOf(service.baseUrl, apiKey).request('/v1/usage')).status;
const rowOf = (name) => page.getByRole('row').filter({ hasText: name });

async function openSettings(caller = undefined) {
  const user = await enter(caller);
  await visit(page, 'Settings');
  await rowOf('default').waitFor();
  return user;
}

async function makeKey(name) {
  await page.getByLabel('Name').fill(name);
  await press(page, 'Make key');
}

const shownKey = () => page.getByText(/^sg_live_\w{28}$/);

test('a key is replaced in two steps, is shown once, and its curl line works', async () => {
  const user = await openSettings();
  await press(rowOf('default'), 'Revoke');
  await see(page, 'No other key can scan');
  await expectUsable(page, 'confirm');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });

  await page.getByRole('checkbox', { name: /^list/ }).check();
  await page.getByLabel('Expires').selectOption('In 30 days');
  await makeKey('Uploads');
  const apiKey = await shownKey().innerText();
  await see(rowOf('Uploads'), 'scan, list');
  const { y, height } = await shownKey().boundingBox();
  expect(y + height).toBeLessThan(page.viewportSize().height);
  const [, made] = await listKeys(service.operator, user.account.id);
  expect(Math.round((made.expiresAt - made.createdAt) / DAY_MS)).toBe(30);
  expect([await statusOf(user.apiKey), await statusOf(apiKey)]).toEqual([200, 200]);
  await press(page, 'Copy curl line');
  await see(page, 'Copied');
  await expectUsable(page, 'settings');
  const line = await page.evaluate('navigator.clipboard.readText()');
  const { stdout } = await promisify(execFile)('sh', ['-c', line]);
  expect(JSON.parse(stdout)).toMatchObject({ verdict: 'clean', file_hash: hashOf('hello\n') });

  await confirm(rowOf('default'), 'Revoke');
  await see(page, '“default” no longer works');
  expect([await statusOf(user.apiKey), await statusOf(apiKey)]).toEqual([401, 200]);
  await confirm(page, 'Rotate secret');
  await see(page, 'Copy the new webhook secret');
  await see(page, (await service.operator.accounts.read(user.account.id)).webhookSecret);

  for (const _secret of ['key', 'webhook'])
    await page.getByRole('button', { name: 'Hide it' }).first().click();
  await visit(page, 'Usage');
  await see(page, 'Scans per day');
  await visit(page, 'Settings');
  await see(page, '$SCANGATE_API_KEY');
  expect(await page.content()).not.toMatch(/sg_live_\w{28}|whsec_/);
});

test('a lost answer is never called a failure, and costs no working key', async () => {
  const user = await openSettings();
  await loseNextAnswer('POST');
  await makeKey('Unseen');
  await see(page, 'Your other keys work as before');
  await rowOf('Unseen').waitFor();
  expect(await statusOf(user.apiKey)).toBe(200);
  await expectUsable(page, 'lost-answer');

  await loseNextAnswer('DELETE');
  await confirm(rowOf('Unseen'), 'Revoke');
  await see(page, 'The key may already be refused');
  await press(page.getByRole('dialog'), 'Revoke');
  await see(page, '“Unseen” no longer works');
  expect(await rowOf('Unseen').count()).toBe(0);

  await loseNextAnswer('POST');
  await confirm(page, 'Rotate secret');
  await see(page, 'stops signing in 24 hours');
  expect(await page.locator('#app').innerText()).not.toContain('that did not work');
});

test('a refusal names its cause and keeps what was typed; names stay text; an expired key is marked', async () => {
  const user = await service.newAccount();
  const yesterday = { ...service.operator, clock: () => Date.now() - DAY_MS };
  await createKey(yesterday, user.account.id, { name: MARKUP, scopes: ['erase'], expiresAt: Date.now() });
  await createKey(service.operator, user.account.id, { name: 'W'.repeat(64), scopes: ['scan'] });
  await openSettings(user);
  await see(rowOf(MARKUP), 'Expired');
  await page.getByRole('checkbox', { name: /^scan/ }).uncheck();
  await makeKey('Nothing');
  await see(page, 'A key needs at least one scope');
  expect(await page.getByLabel('Name').inputValue()).toBe('Nothing');
  await expectUsable(page, 'key-refused');
});
