// What the page says when an answer is late, lost or out of date.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { keyIdOf } from '../../../core/accounts/keys';
import { rotateWebhookSecret, setPlan } from '../../../core/accounts/manage-accounts';
import { createKey, revokeKey } from '../../../core/accounts/manage-keys';
import { overrideVerdict } from '../../../core/results/override-verdict';
import { chooseFiles, expectUsable, press, see, visit } from '../../support/browser';
import { hashOf } from '../../support/caller';
import { ABUSE } from '../../support/content-samples';
import { loginLink, recordUsage } from '../../support/dashboard';
import { eicar } from '../../support/eicar';
import { compoundFile } from '../../support/locked-documents';
import { editScan } from '../../support/stored-scans';
import { cardOf, confirm, enter, loseNextAnswer, page, service, useDashboard } from './fixture';

useDashboard();

const rowOf = (name) => page.getByRole('row').filter({ hasText: name });

/** Holds back the answers to these requests until the returned function is called. */
async function delayAnswers(url) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(url, async (route) => {
    if (route.request().method() === 'GET') return route.continue();
    const response = await route.fetch();
    await released;
    await route.fulfill({ response });
  });
  return release;
}

describe('an action', () => {
  test('whose answer is lost is not called a failure, and says so on other pages too', async () => {
    const user = await enter();
    const { scan_id } = await user.scan('Good day', { webhook_url: 'https://hooks.invalid/scans' });
    await page.goto(`${service.baseUrl}/dashboard#/scans/${scan_id}`);
    await loseNextAnswer('POST');
    await press(page, /^Resend/);
    await see(page, 'Resend: that may have worked');
    await visit(page, 'Usage');
    await see(page, 'Scans per day');
    await see(page, 'Resend: that may have worked');
    await press(page, 'Dismiss');
    expect(await page.getByText('may have worked').count()).toBe(0);
  });

  test('that ends after its dialog and page have gone still shows its secret', async () => {
    const user = await enter();
    await visit(page, 'Settings');
    const answer = await delayAnswers('**/webhook-secret');
    await confirm(page, 'Rotate secret');
    await press(page.getByRole('dialog'), /^Close/);
    await visit(page, 'Usage');
    answer();
    await see(page, 'Rotate secret: done');
    await page.getByRole('link', { name: 'Show it' }).click();
    await see(page, (await service.operator.accounts.read(user.account.id)).webhookSecret);
  });

  test('that is refused says so, and leaves the secret on the page', async () => {
    const user = await enter();
    for (let count = 0; count < 19; count++) await rotateWebhookSecret(service.operator, user.account.id);
    await visit(page, 'Settings');
    await confirm(page, 'Rotate secret');
    await see(page, 'Copy the new webhook secret');
    await confirm(page, 'Rotate secret');
    await see(page, 'Rotate secret: that did not work');
    await press(page.getByRole('dialog'), 'Cancel');
    await see(page, (await service.operator.accounts.read(user.account.id)).webhookSecret);
  });
});

test("Settings follows keys that change elsewhere, and shows a name's reordering mark", async () => {
  const user = await enter();
  const make = (name, expiresAt) =>
    createKey(service.operator, user.account.id, { name, scopes: ['scan'], expiresAt });
  const { key } = await make('spare\u202eyek');
  await make('brief', Date.now() + 3000);
  await visit(page, 'Settings');
  await rowOf('spare\ufffdyek').waitFor();
  await revokeKey(service.operator, user.account.id, keyIdOf(key.hash));
  await rowOf('spare').waitFor({ state: 'hidden' });
  await see(rowOf('brief'), 'Expired');
  await press(rowOf('default'), 'Revoke');
  await see(page, 'No other key can scan');
});

test('an admin adds and removes a member', async () => {
  await enter();
  await visit(page, 'Settings');
  await page.getByLabel('E-mail address').fill('Jo@Example.com');
  await press(page, 'Save member');
  await see(rowOf('jo@example.com'), 'reviewer');
  await expectUsable(page, 'members');
  await confirm(rowOf('jo@example.com'), 'Remove');
  await rowOf('jo@example.com').waitFor({ state: 'hidden' });
});

test('a refused card keeps its reason after an upgrade, and the largest plan is offered none larger', async () => {
  const user = await service.newAccount('free');
  for (let count = 0; count < 10; count++) await user.postJson();
  await enter(user);
  await chooseFiles(page, { 'refused.txt': 'Good day' });
  await see(cardOf('refused.txt'), "The free plan's scans for the month were used up");
  await setPlan(service.operator, user.account.id, { plan: 'pro' });
  const { periodId } = await service.operator.scans.read((await user.postJson()).body.scan_id);
  await recordUsage(service, user.account.id, periodId, { [new Date().toISOString().slice(0, 10)]: 10_000 });
  await visit(page, 'Usage');
  await visit(page, 'Scan');
  await see(page, 'billed as overage');
  await see(cardOf('refused.txt'), "The free plan's scans for the month were used up");
  expect(await page.getByRole('main').innerText()).not.toMatch(/larger plan|free plan allows/);
});

describe('uploads', () => {
  test("are named at a session's end, and go on after a sign-in link", async () => {
    const user = await enter();
    await page.context().clearCookies();
    await chooseFiles(
      page,
      Object.fromEntries([1, 2, 3, 4, 5].map((number) => [`file${number}.txt`, `Day ${number}`])),
    );
    await see(page, '5 files not sent');
    await see(page, 'file5.txt');
    await expectUsable(page, 'unsent');
    await page.goto(await loginLink(service, user.account.id, { needsClick: false }));
    await press(page, 'Send to this account');
    await see(page.getByRole('region', { name: 'Summary' }), 'Clean: 5');
    expect((await user.usage()).scans_used).toBe(5);
  });

  test('have a summary first, which comes into view on a phone, and each card names its policy', async () => {
    await enter();
    await page.setViewportSize({ width: 360, height: 560 });
    await page.getByLabel('Policy').selectOption('default');
    const clean = Array.from({ length: 8 }, (_, number) => [`clean${number}.txt`, `Day ${number}`]);
    await chooseFiles(page, { ...Object.fromEntries(clean), 'last.com': eicar() });
    const summary = page.getByRole('region', { name: 'Summary' });
    await see(summary, 'Infected: 1');
    await summary.getByRole('link', { name: 'last.com' }).waitFor();
    expect((await summary.boundingBox()).y).toBeLessThan(560);
    await see(cardOf('clean0.txt'), 'Policy: default');
    await expectUsable(page, 'batch');
  });

  test('mark a secret, and name types in plain words', async () => {
    await enter();
    await chooseFiles(page, {
      'env.txt': 'DB_PASSWORD=Tr0ub4dor-9x\nCard 4111 1111 1111 1111',
      'locked.docx': compoundFile({ Other: Buffer.from('x') }),
    });
    await see(cardOf('env.txt'), 'Has secrets');
    await see(cardOf('env.txt'), 'Payment card number');
    await see(cardOf('locked.docx'), 'Locked or older Office file');
  });

  test("retry with the URL that is in the field, and show no URL's password", async () => {
    await enter();
    await page.getByLabel('URL of a file').fill('http://jo:hunter2@files.invalid/old.txt?token=hunter2');
    await press(page, 'Scan URL');
    await see(cardOf('files.invalid/old.txt'), 'Not scanned');
    expect(await cardOf('old.txt').innerText()).not.toContain('hunter2');
    await page.getByLabel('URL of a file').fill('https://files.invalid/new.txt');
    await press(page, 'Retry');
    await cardOf('new.txt').getByRole('link', { name: 'Details' }).waitFor();
  });

  test('blame a deleted file, and not the network', async () => {
    await enter();
    const folder = mkdtempSync(join(tmpdir(), 'scangate-deleted-'));
    writeFileSync(join(folder, 'deleted.txt'), 'Good day');
    await page.route('**/v1/scan/async', (route) => route.abort());
    await page.locator('input[type=file]').setInputFiles(join(folder, 'deleted.txt'));
    await see(page, 'The upload was interrupted');
    await page.unroute('**/v1/scan/async');
    rmSync(folder, { recursive: true });
    await press(page, 'Retry');
    await see(page, 'moved, changed or deleted');
  });
});

describe('the list', () => {
  async function search(text) {
    await page.getByRole('searchbox').fill(text);
    await page.keyboard.press('Enter');
  }

  test('applies a picked date, and finds names that look like an id or a hash', async () => {
    const user = await enter();
    const names = ['01j9zzzzzzzzzzzzzzzzzzzzzz', hashOf('other').slice('sha256:'.length)];
    for (const filename of names) await user.scan(filename, { filename });
    await visit(page, 'Scans');
    for (const [index, name] of names.entries()) {
      await search(name);
      await rowOf(names[1 - index]).waitFor({ state: 'hidden' });
      await rowOf(name).waitFor();
    }
    await page.getByLabel('To', { exact: true }).fill('2020-01-01');
    await see(page, 'No scan meets these filters');
  });

  test('shows long names whole, and Back finds the place again', async () => {
    const user = await enter();
    const nameOf = (number) => `${'a long name '.repeat(5)}${number} ${'and more '.repeat(5)}.txt`;
    for (let number = 10; number < 30; number++) await user.postJson({ filename: nameOf(number) });
    await visit(page, 'Scans');
    const link = page.getByRole('link', { name: nameOf(10) });
    await link.scrollIntoViewIfNeeded();
    expect(await link.locator('bdi').evaluate((name) => name.getClientRects().length)).toBeGreaterThan(1);
    const place = await page.evaluate('scrollY');
    await link.click();
    await see(page, 'Scan result');
    await page.goBack();
    await link.waitFor();
    expect([
      await page.evaluate('scrollY'),
      await link.evaluate((each) => each === document.activeElement),
    ]).toEqual([place, true]);
  });

  test('says how many scans a subject has, before and after its erasure', async () => {
    const user = await enter();
    for (const text of ['one', 'two']) await user.scan(text, { subject: 'user-7' });
    await page.goto(`${service.baseUrl}/dashboard#/scans?subject=user-8`);
    await see(page, 'user-8 has no scans');
    expect(await page.getByRole('button', { name: 'Erase subject' }).count()).toBe(0);
    await page.goto(`${service.baseUrl}/dashboard#/scans?subject=user-7`);
    await see(page, 'user-7 has 2 scans');
    await confirm(page, 'Erase subject');
    await see(page, 'user-7 had 2 scans, and has none now');
  });

  test('marks a scan that is both overridden and revised', async () => {
    const user = await enter();
    const { scan_id: scanId } = await user.scan(ABUSE, { filename: 'both.txt' });
    const { scan } = await overrideVerdict(service.operator, { scanId, verdict: 'clean', reason: 'A quote' });
    await editScan(service, scanId, {
      history: [...scan.history, { at: Date.now(), event: 'rescanned', verdict: 'infected' }],
    });
    await visit(page, 'Scans');
    await see(rowOf('both.txt'), 'Overridden');
    await see(rowOf('both.txt'), 'Revised');
  });
});
