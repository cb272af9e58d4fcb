import { LIMITS } from '../../../core/contract/limits';
import { ensureGuardAccount } from '../../../core/guard/account';
import { expectUsable, press, see, visit } from '../../support/browser';
import { randomBytes } from '../../support/random-bytes';
import { MARKER_NAME, marker, writeMarkerSignature } from '../../support/signatures';
import { editScan } from '../../support/stored-scans';
import { waitFor } from '../../support/wait-for';
import { startWebServer } from '../../support/web-server';
import { cardOf, enter, MARKUP, page, rowsOf, service, useDashboard } from './fixture';

useDashboard({
  signatures: writeMarkerSignature,
  allowPrivateUrls: true,
  props: { webhookDelaysSeconds: [0, 0, 0, 0, 0] },
});

let web;
beforeAll(async () => {
  web = await startWebServer();
});
afterAll(() => web?.stop());

const holding = (name) => Buffer.concat([randomBytes(20), marker(name)]);
const badges = async (scope) =>
  (await scope.locator('.badges .badge').allInnerTexts()).map((text) => text.trim());

async function open({ scan_id }) {
  await page.goto(`${service.baseUrl}/dashboard#/scans/${scan_id}`);
  await see(page.locator('.heading'), scan_id);
  await see(page, 'Submitted');
}

async function setVisibility(state) {
  await page.evaluate(`
    Object.defineProperty(document, 'visibilityState', { value: '${state}', configurable: true });
    document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));`);
}

test('a long URL leaves the verdict in sight, and a failed download is told in plain words', async () => {
  await enter();
  const url = `${web.serve((request) => request.socket.destroy())}/${'long/'.repeat(400)}report.pdf`;
  await page.getByLabel('URL of a file').fill(url);
  await press(page, 'Scan URL');
  await see(cardOf('report.pdf'), 'The server closed the connection early.');
  expect(await page.getByLabel('URL of a file').inputValue()).toBe('');
  expect((await cardOf('report.pdf').locator('.titled').boundingBox()).height).toBeLessThan(250);
  await expectUsable(page, 'long-url');
});

test('a scan shows its name, source, time and metadata at every status', async () => {
  const user = await enter();
  const metadata = { order: MARKUP };
  const url = `${web.serve((_, response) => response.writeHead(404).end())}/gone.pdf`;
  const failed = await user.result(
    (await user.postJson({ url: `${url}?token=hush`, metadata })).body.scan_id,
  );
  const waiting = (await user.postJson({ filename: 'later.zip', metadata })).body;
  for (const [scan, texts] of [
    [waiting, ['later.zip', 'Awaiting upload']],
    [failed, ['gone.pdf', url, 'answered HTTP 404', 'Ended']],
  ]) {
    await open(scan);
    for (const text of [...texts, `"order": "${MARKUP}"`]) await see(page, text);
  }
  await expectUsable(page, 'failed');
  await visit(page, 'Scans');
  for (const text of [url, 'Download failed']) await see(page.getByRole('row', { name: 'gone.pdf' }), text);
  await see(page.getByRole('row', { name: 'later.zip' }), 'Awaiting upload');
});

test('a guarded object shows its bucket, key and version, and its account no quota', async () => {
  const account = await ensureGuardAccount(service.operator);
  await enter({ account });
  // Stands for a guard, which needs an emulator that the other tests do without.
  const { scan_id } = await service.api.scan('Stands in for an object');
  const { result } = await service.operator.scans.read(scan_id);
  const source = { kind: 'bucket', bucket: 'uploads', key: `in/${MARKUP}/video.mp4`, version_id: 'v.123' };
  await editScan(service, scan_id, {
    ...{
      accountId: account.id,
      mode: 'bucket',
      source,
      filename: 'video.mp4',
      sizeBytes: LIMITS.objectBytes,
    },
    ...{ status: 'failed', result: { ...result, failure: 'access_denied' } },
  });
  await visit(page, 'Scans');
  for (const text of [`s3://uploads/${source.key}`, '2,000 MB', 'Access denied']) await see(page, text);
  await page.getByRole('link', { name: 'video.mp4' }).click();
  for (const text of [source.key, 'v.123', 'may not read it']) await see(page, text);
  await expectUsable(page, 'bucket');
  await visit(page, 'Usage');
  await see(page, 'This account is not metered');
});

test('each webhook event has its own state and resend, and a failed one is marked in the list', async () => {
  const user = await enter();
  const { url, deliveries } = web.receiver((attempt, response) => (attempt <= 6 ? response.destroy() : 204));
  const scan = await user.scan(holding(MARKER_NAME), {
    webhook_url: `${url}?token=hush`,
    filename: 'hooked.bin',
  });
  await user.scan('Some words', { filename: 'plain.txt' });
  await waitFor(async () => (await user.get(scan.scan_id)).body.details.webhook.status === 'failed');
  await service.cli('verdict', 'override', scan.scan_id, 'clean', '--reason', 'Ours');
  await waitFor(async () => (await user.get(scan.scan_id)).body.details.webhook.status === 'delivered');

  await visit(page, 'Scans');
  await see(page.getByRole('row', { name: 'hooked.bin' }), 'Webhook failed');
  await page.getByLabel('Webhook').selectOption('Failed');
  await page.getByText('plain.txt').waitFor({ state: 'hidden' });
  await page.getByRole('link', { name: 'hooked.bin' }).click();
  const [first, changed] = ['First result', 'Changed result'].map((hasText) =>
    rowsOf(page, 'Events').filter({ hasText }),
  );
  await see(page, url);
  await see(first, /^The server closed the connection early$/);
  await see(first, 'Failed');
  await see(changed, 'Delivered');
  expect(await page.content()).not.toContain('hush');
  await expectUsable(page, 'webhook');

  await press(first, 'Resend');
  await see(first, 'Delivered');
  expect(deliveries.slice(6).map(({ event }) => event.event)).toEqual([
    'scan.verdict_updated',
    'scan.complete',
  ]);
  expect(await badges(page)).toEqual(['Clean', 'Overridden']);
});

test('a pending event shows its next attempt', async () => {
  const user = await enter();
  const held = [];
  const { url } = web.receiver((_, response) => void held.push(response));
  await open(await user.scan('Some words', { webhook_url: url }));
  for (const text of ['Pending', /Next attempt: \w+ \d+, \d{4}/]) await see(rowsOf(page, 'Events'), text);
  (await waitFor(() => held[0])).end();
  await see(rowsOf(page, 'Events'), 'Delivered');
});

test('an open page follows a rescan, and says what changed, when and why', async () => {
  const user = await enter();
  const scan = await user.scan(holding('Late.A'), { filename: 'late.bin' });
  await open(scan);
  expect(await badges(page)).toEqual(['Clean']);
  writeMarkerSignature(service.definitionsDir, 'Late.A');
  await see(
    page.getByRole('alert').filter({ hasText: /Revised by a rescan on \w+ \d+/ }),
    'from Clean to Infected',
  );
  for (const text of ['newer malware definitions', 'Late.A']) await see(page, text);
  await expectUsable(page, 'revised');
  await visit(page, 'Scans');
  await see(page.getByRole('table'), 'late.bin');
  expect(await badges(page)).toEqual(['Infected', 'Revised']);
});

test('a page asks once a minute in the end, and never while its tab is hidden', async () => {
  await page.clock.install();
  const user = await enter();
  await open(await user.scan('Some words'));
  let requests = 0;
  page.on('request', (request) => (requests += Number(request.url().includes('/v1/scan/'))));
  async function requestsIn(...steps) {
    const before = requests;
    for (const step of steps) {
      await page.clock.fastForward(step);
      // A request of the test's own comes back after any that the step has started.
      for (const _ of [1, 2]) await page.evaluate(`fetch('dashboard/v1/usage').then(({ ok }) => ok)`);
    }
    return requests - before;
  }
  expect(await requestsIn('10:00')).toBe(1);
  expect(await requestsIn('00:20', '00:20')).toBe(0);
  expect(await requestsIn('00:25')).toBe(1);
  await setVisibility('hidden');
  expect(await requestsIn('10:00', '10:00')).toBe(0);
  await Promise.all([page.waitForRequest(/v1\/scan\//), setVisibility('visible')]);
});

test('an override is shown with its reason and time, and its command undoes it', async () => {
  const user = await enter();
  const bytes = holding(MARKER_NAME);
  const scan = await user.scan(bytes);
  await service.cli('verdict', 'override', scan.scan_id, 'clean', '--reason', MARKUP);
  await open(await user.scan(bytes));
  for (const text of ['An earlier override of the same file applies', MARKUP]) await see(page, text);
  await open(scan);
  const notice = page.getByRole('alert').filter({ hasText: /Overridden by an operator on \w+ \d+/ });
  for (const text of ['from Infected to Clean', MARKUP]) await see(notice, text);
  await see(page.locator('.check').first(), MARKER_NAME);
  expect(await page.getByRole('main').innerText()).not.toMatch(/No signature matched|No threat/);
  await page.getByText('Undo the override').click();
  await expectUsable(page, 'override');

  const command = (await notice.locator('pre').innerText()).replaceAll('"', '').split(' ');
  expect(await service.cli(...command.slice(2))).toMatchObject({ code: 0 });
  await see(page.getByRole('alert').filter({ hasText: 'Override removed on' }), 'from Clean to Infected');
  expect(await notice.count()).toBe(0);
  expect(await page.getByRole('region', { name: 'History' }).locator('tbody tr').count()).toBe(3);
});

test('a scan is erased only when confirmed', async () => {
  const user = await enter();
  const scan = await user.scan('Some words', { filename: 'private.txt' });
  await open(scan);
  await press(page, 'Erase scan');
  await expectUsable(page, 'erase');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  expect((await user.get(scan.scan_id)).status).toBe(200);

  await press(page, 'Erase scan');
  await press(page.getByRole('dialog'), 'Erase scan');
  await see(page, 'This scan has been erased');
  expect((await user.get(scan.scan_id)).status).toBe(404);
  await page.getByRole('link', { name: 'Back to the list' }).click();
  await see(page, 'No scans yet');
});
