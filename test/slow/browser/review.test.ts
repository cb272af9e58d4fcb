import { expectUsable, press, see } from '../../support/browser';
import { canvas, pdf } from '../../support/content-samples';
import { recordsAccount } from '../../support/scopes';
import { editScan } from '../../support/stored-scans';
import { enter, MARKUP, page, rowsOf, service, useDashboard } from './fixture';

useDashboard();

const POLICY = { review: ['pii', 'nsfw'] };
let api;

async function hold(files) {
  api = await recordsAccount(service);
  const ids = [];
  for (const [filename, bytes] of Object.entries(files))
    ids.push((await api.scan(bytes, { policy: POLICY, filename })).scan_id);
  return ids;
}

async function openQueue() {
  await enter(api);
  await page
    .getByRole('navigation')
    .getByRole('link', { name: /^Review/ })
    .click();
  await rowsOf(page, 'Held files').first().waitFor();
}

const decisionOf = async (scanId) => (await api.get(scanId)).body.decision;

/** Tabs on until this has the focus. */
async function tabTo(target) {
  for (
    let presses = 0;
    !(await target.evaluate((element) => element === document.activeElement));
    presses++
  ) {
    if (presses === 30) throw new Error('The keyboard does not reach it');
    await page.keyboard.press('Tab');
  }
}

test('the queue is worked off by keyboard alone, oldest first, with a preview of each file', async () => {
  const [first, second] = await hold({
    'first.pdf': pdf('Write to jo@example.com'),
    [`${MARKUP}.txt`]: `${MARKUP} sam@example.com`,
  });
  await openQueue();
  await see(page.getByRole('navigation'), '2');
  expect(await rowsOf(page, 'Held files').first().innerText()).toContain(
    'first.pdf contains an e-mail address',
  );
  await expectUsable(page, 'queue');

  await tabTo(page.getByRole('link', { name: 'first.pdf' }));
  await page.keyboard.press('Enter');
  await page.getByRole('img', { name: 'Preview 1' }).waitFor();
  expect(await page.locator('mark').innerText()).toBe('jo@example.com');
  await expectUsable(page, 'review');
  await tabTo(page.getByLabel('Note'));
  await page.keyboard.type('Her own\n');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');

  await see(page, 'You allowed the last file');
  await see(page.getByRole('region', { name: 'Preview' }), 'sam@example.com');
  await tabTo(page.getByRole('button', { name: 'Block' }));
  await page.keyboard.press('Enter');
  await see(page, 'Nothing to review');
  expect(await decisionOf(first)).toMatchObject({
    action: 'allow',
    review: { by: 'administrator', note: 'Her own' },
  });
  expect((await decisionOf(second)).action).toBe('block');

  await page.getByRole('status').getByRole('link').click();
  await press(page, 'Undo review');
  await page.getByRole('button', { name: 'Block' }).waitFor();
});

test('several are decided at once, and a second reviewer is told who was first', async () => {
  const ids = await hold({ a: 'a@example.com', b: 'b@example.com', c: 'c@example.com' });
  await openQueue();
  await page.getByLabel('Choose all').check();
  await api.postJson({ action: 'block', reviewer: 'Sam' }, { path: `/v1/scan/${ids[1]}/review` });
  await expectUsable(page, 'queue-chosen');
  await press(page, 'Allow 3 files');
  await see(page, 'You allowed 2 of 3 files');
  await see(page, 'records (Sam) has blocked this file already');
  expect((await Promise.all(ids.map(decisionOf))).map(({ action }) => action)).toEqual([
    'allow',
    'block',
    'allow',
  ]);
});

test('a flagged picture is blurred until asked for, and a file that is gone can still be decided', async () => {
  const [picture, gone] = await hold({
    'photo.png': await canvas(300, 200).png().toBuffer(),
    'gone.txt': 'a@example.com',
  });
  const { result } = await service.operator.scans.read(picture);
  const nsfw = {
    ...result.analyses.nsfw,
    findings: [{ kind: 'nsfw', name: 'suggestive', path: [], count: 1 }],
  };
  await editScan(service, picture, { result: { ...result, analyses: { ...result.analyses, nsfw } } });
  await service.operator.files.deleteFile(gone);
  await openQueue();
  await page.getByRole('link', { name: 'photo.png' }).click();
  const filter = () =>
    page.getByRole('img', { name: 'Preview 1' }).evaluate((image) => getComputedStyle(image).filter);
  expect(await filter()).toMatch(/^blur/);
  await press(page, 'Show the flagged picture');
  expect(await filter()).toBe('none');

  await page.getByRole('link', { name: 'Next file' }).click();
  await see(page, 'no longer kept, so it cannot be shown');
  await press(page, 'Block');
  await see(page, 'You blocked the last file');
});
