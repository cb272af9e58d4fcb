import { once } from 'node:events';
import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { request as httpRequest } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { LIMITS } from '../../../core/contract/limits';
import { chooseFiles, expectUsable, press, see, visit } from '../../support/browser';
import { hashOf } from '../../support/caller';
import { randomBytes } from '../../support/random-bytes';
import { makeCertificate } from '../../support/web-server';
import { cardOf, enter, page, service, useDashboard } from './fixture';

const LARGE = randomBytes(LIMITS.directUploadBytes + 1);

useDashboard({ props: { policies: { personal: { review: ['pii'] } } } });

async function drop(...files) {
  const cdp = await page.context().newCDPSession(page);
  const { x, y } = await page.getByText('Drop files here').boundingBox();
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await cdp.send('Input.dispatchDragEvent', {
      type,
      x,
      y,
      data: { items: [], files, dragOperationsMask: 1 },
    });
}

async function limitUploads(bytesPerSecond) {
  const cdp = await page.context().newCDPSession(page);
  await cdp.send('Network.enable');
  const limit = (uploadThroughput) =>
    cdp.send('Network.emulateNetworkConditions', {
      offline: false,
      latency: 0,
      downloadThroughput: -1,
      uploadThroughput,
    });
  await limit(bytesPerSecond);
  return () => limit(-1);
}

const SUBMISSIONS = '**/v1/scan/async';
const isUpload = (url) => url.searchParams.has('X-Amz-Signature');
const used = async (user) => (await user.usage()).scans_used;

test.each([
  ['at the root', (base) => base],
  ['under a stage', (base) => `${base}/api`],
  ['from another origin than the bucket', (base) => base.replace('127.0.0.1', 'localhost')],
])('a large file goes by presigned upload %s, with its progress shown', async (_, place) => {
  await enter(undefined, place(service.baseUrl));
  await limitUploads(2e6);
  const put = page.waitForRequest((request) => request.method() === 'PUT');
  await chooseFiles(page, { 'large.bin': LARGE });
  await see(page, /Uploading [1-9]\d?%/);
  await put;
  await see(cardOf('large.bin'), 'Clean');
  await page.getByRole('link', { name: 'Details' }).click();
  await see(page, hashOf(LARGE));
});

test("it works under a custom domain's base path, and says what large uploads need there", async () => {
  const certificate = await makeCertificate();
  const domain = createServer({ key: certificate.key, cert: certificate.cert }, (request, response) => {
    if (!request.url.startsWith('/files/scan/')) return response.writeHead(403).end();
    const options = { method: request.method, headers: { ...request.headers, 'x-forwarded-proto': 'https' } };
    const onward = httpRequest(service.baseUrl + request.url.slice('/files/scan'.length), options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward);
  });
  await once(domain.listen(0, '127.0.0.1'), 'listening');
  try {
    const baseUrl = `https://127.0.0.1:${domain.address().port}/files/scan`;
    await enter(undefined, baseUrl);
    expect(await page.context().cookies()).toMatchObject([{ path: '/files/scan/dashboard', secure: true }]);
    await page.goto(`${baseUrl}/dashboard/`);
    await chooseFiles(page, { 'small.txt': 'Some words', 'large.bin': LARGE });
    await see(cardOf('small.txt'), 'Clean');
    await see(cardOf('large.bin'), `allow uploads from ${new URL(baseUrl).origin}`);
    await visit(page, 'Settings');
    await see(page, `${baseUrl}/v1/scan`);
  } finally {
    domain.close();
    domain.closeAllConnections();
    certificate.remove();
  }
});

test('dropped files are scanned; a folder or an oversized file is refused at no cost', async () => {
  const user = await enter();
  const [folder, huge, empty] = ['holiday', 'huge.iso', 'empty.txt'].map((name) =>
    join(service.dataDir, name),
  );
  mkdirSync(folder);
  for (const path of [huge, empty]) writeFileSync(path, '');
  truncateSync(huge, LIMITS.fileBytes + 1);
  await drop(folder, huge, empty);
  await see(cardOf('holiday'), 'This is a folder');
  await see(cardOf('huge.iso'), 'over the limit of 200 MB');
  await see(cardOf('empty.txt'), 'Clean');
  await expectUsable(page, 'refused');
  expect((await user.usage()).scans_used).toBe(1);
});

test('choices are kept and shown after Back and a reload, and apply to the next file', async () => {
  const user = await enter();
  await page.getByLabel('Policy').selectOption('default');
  await page.getByText('Options').click();
  await page.getByLabel('Checks').selectOption('Malware only');
  await page.getByLabel('Webhook URL').fill('https://hooks.example/scans?token=1');
  await visit(page, 'Usage');
  for (const comeBack of [() => page.goBack(), () => page.reload()]) {
    await comeBack();
    await see(page, 'Options: malware only, webhook to hooks.example');
    expect(await page.getByLabel('Policy').inputValue()).toBe('default');
    expect(await page.getByLabel('Webhook URL').isVisible()).toBe(true);
  }
  await expectUsable(page, 'options');
  await page.getByLabel('Webhook URL').clear();
  await chooseFiles(page, { 'a.txt': 'Some words' });
  for (const text of ['Allowed', 'Checked for malware.']) await see(cardOf('a.txt'), text);

  await press(page, 'Sign out');
  await see(page, 'You are signed out');
  await enter(user);
  await see(page, 'Options: malware and content, no webhook');
});

test("a refusal is in the page's words, the URL stays, and Retry takes the corrected options", async () => {
  const user = await enter();
  const url = `http://files.example/${'long/'.repeat(400)}report.pdf`;
  await page.getByLabel('URL of a file').fill(url);
  await press(page, 'Scan URL');
  await see(cardOf('report.pdf'), 'The URL must be an HTTPS URL. It was not counted');
  expect(await page.getByLabel('URL of a file').inputValue()).toBe(url);

  await page.getByText('Options').click();
  await page.getByLabel('Webhook URL').fill('hooks');
  await chooseFiles(page, { 'a.txt': 'Some words' });
  await see(cardOf('a.txt'), 'The webhook URL must be a valid HTTPS URL');
  await page.getByLabel('Webhook URL').clear();
  await page.getByLabel('Policy').selectOption('personal');
  for (const [checks, words] of [
    ['Content only', 'A policy needs the malware check'],
    ['Malware only', 'This policy needs the content checks'],
    ['Malware and content', 'Allowed'],
  ]) {
    await page.getByLabel('Checks').selectOption(checks);
    await press(cardOf('a.txt'), 'Retry');
    await see(cardOf('a.txt'), words);
    expect(await page.getByRole('main').innerText()).not.toMatch(/[a-z]_[a-z]/);
  }
  await expectUsable(page, 'refusals');
  expect(await used(user)).toBe(1);
});

test('Retry uses no second scan after an interrupted upload or a lost answer', async () => {
  const user = await enter();
  await page.route(isUpload, (route) => route.abort(), { times: 1 });
  await chooseFiles(page, { 'large.bin': LARGE });
  await see(cardOf('large.bin'), 'It was counted as one scan');

  // The request reaches the service whole, and the connection breaks before the answer.
  const loseAnswer = async (route) => {
    await route.fetch();
    await route.abort();
  };
  await page.route(SUBMISSIONS, loseAnswer, { times: 1 });
  await chooseFiles(page, { 'other.bin': LARGE });
  await see(cardOf('other.bin'), 'it may have been counted');
  await expectUsable(page, 'interrupted');
  expect(await used(user)).toBe(2);

  for (const name of ['large.bin', 'other.bin']) {
    await press(cardOf(name), 'Retry');
    await see(cardOf(name), 'No threat was found');
  }
  expect(await used(user)).toBe(2);
});

test('a stalled upload says so and can be retried, until its address has expired', async () => {
  await page.clock.install();
  const user = await enter();
  await page.route(isUpload, () => {}, { times: 2 });
  const card = cardOf('large.bin');
  const put = () => page.waitForRequest((request) => request.method() === 'PUT');
  const choose = () => chooseFiles(page, { 'large.bin': LARGE });
  for (const [begin, wait] of [
    [choose, '00:20'],
    [() => press(card, 'Retry'), '15:00'],
  ] as const) {
    await Promise.all([put(), begin()]);
    await page.clock.fastForward(wait);
    for (const text of ['The upload has stalled', 'It was counted as one scan']) await see(card, text);
  }
  await expectUsable(page, 'stalled');
  await press(card, 'Retry');
  await see(card, 'Starting again uses another scan');
  expect(await used(user)).toBe(1);
  await press(card, 'Start again');
  await see(card, 'No threat was found');
  expect(await used(user)).toBe(2);
});

test('leaving warns of unsent files, and cancelling them costs nothing', async () => {
  const user = await enter();
  const unlimit = await limitUploads(200_000);
  const names = ['1.bin', '2.bin', '3.bin', '4.bin'];
  await chooseFiles(page, Object.fromEntries(names.map((name) => [name, LARGE.subarray(1)])));
  await see(cardOf('4.bin'), 'Waiting');
  await visit(page, 'Usage');
  await see(page, '4 uploads not finished');
  await press(page, 'Sign out');
  await see(page.getByRole('dialog'), '4 files will not be scanned');
  await press(page.getByRole('dialog'), 'Cancel');
  const [dialog] = await Promise.all([page.waitForEvent('dialog'), page.close({ runBeforeUnload: true })]);
  expect(dialog.type()).toBe('beforeunload');
  await dialog.dismiss();

  await visit(page, 'Scan');
  await press(cardOf('4.bin'), 'Cancel');
  for (const name of names.slice(0, 3)) {
    await see(cardOf(name), /Uploading [1-9]\d?%/);
    await press(cardOf(name), 'Cancel');
  }
  for (const name of names) await see(cardOf(name), 'It was not counted');
  await unlimit();
  await press(cardOf('4.bin'), 'Retry');
  await see(cardOf('4.bin'), 'No threat was found');
  expect(await used(user)).toBe(1);
  await press(page, 'Sign out');
  await see(page, 'You are signed out');
});
