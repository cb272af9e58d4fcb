import pMap from 'p-map';
import { zip } from '../../support/archives';
import { chooseFiles, expectUsable, press, see, visit } from '../../support/browser';
import { hashOf } from '../../support/caller';
import { eicar } from '../../support/eicar';
import { waitFor } from '../../support/wait-for';
import { cardOf, enter, MARKUP, page, service, useDashboard } from './fixture';

const SEARCH = 'File name, hash or scan id';
const LIST = '**/v1/scans?*';

useDashboard();

const names = () => page.locator('tbody a').allTextContents();
const expectNames = (expected) =>
  waitFor(async () => `${await names()}` === `${expected}`).catch(async () =>
    expect(await names()).toEqual(expected),
  );
const follow = (name) => page.getByRole('link', { name, exact: true }).click();

async function search(label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await page.keyboard.press('Enter');
}

test('every scan is reached by pages, and Infected finds the old and the mixed ones', async () => {
  const user = await enter();
  await user.scan(eicar(), { filename: 'old.com' });
  const insult = 'You are a stupid fucking idiot and I hate you.';
  expect(
    (await user.scan(zip({ 'a.com': eicar(), 'b.txt': insult }), { filename: 'mixed.zip' })).verdict,
  ).toBe('mixed');
  await pMap(Array(103).keys(), (at) => user.postJson({ filename: `${at}.txt` }), { concurrency: 4 });

  await visit(page, 'Scans');
  const pages = [];
  for (const link of ['Older', 'Older', 'Newer']) {
    pages.push(
      await waitFor(async () => {
        const shown = await names();
        return shown.length > 0 && shown[0] !== pages.at(-1)?.[0] && shown;
      }),
    );
    await follow(link);
  }
  expect([...pages.map(({ length }) => length), new Set(pages.flat()).size]).toEqual([50, 50, 5, 105]);
  await expectNames(pages[1]);
  await page.reload();
  await expectNames(pages[1]);

  await press(page, 'Infected');
  await expectNames(['mixed.zip', 'old.com']);
  await follow('old.com');
  await see(page, 'Eicar-Test-Signature');
  for (const comeBack of [() => page.goBack(), () => page.reload()]) {
    await comeBack();
    await expectNames(['mixed.zip', 'old.com']);
    expect(await page.getByRole('button', { pressed: true }).innerText()).toBe('Infected');
  }
});

test('scans are found by name, hash, subject, decision and day, and the address keeps the filters', async () => {
  const user = await enter();
  const subject = 'jo & co/#1?+%';
  const first = await user.scan('First words', { filename: 'Résumé 100%.txt', subject });
  const last = await user.scan(eicar(), { filename: 'a\u202efdp.com', policy: 'default' });
  const both = ['a\ufffdfdp.com', 'Résumé 100%.txt'];
  const dayOf = ({ details }) => new Date(details.created_at).toLocaleDateString('en-CA');
  const cases = [
    [() => search(SEARCH, ' résumé 100% '), [both[1]]],
    [() => search(SEARCH, `"${hashOf(eicar()).toUpperCase()}",`), [both[0]]],
    [() => search('Subject', subject), [both[1]]],
    [() => page.getByLabel('Decision').selectOption('Blocked'), [both[0]]],
    [() => search('To', dayOf(last)), both],
    [() => search('From', dayOf(first)), both],
    [() => search('To', '2020-01-01'), []],
    [() => search('From', '2999-01-01'), []],
  ] as const;
  for (const [filter, expected] of cases) {
    await visit(page, 'Scans');
    await expectNames(both);
    await filter();
    await page.waitForURL(/\?/);
    await page.reload();
    await (expected.length > 0 ? expectNames(expected) : see(page, 'No scan meets these filters'));
  }
  await expectUsable(page, 'no-match');

  await page.goto(`${service.baseUrl}/dashboard#/scans?result=constructor&from=soon`);
  await expectNames(both);
  await page.goto(`${service.baseUrl}/dashboard#/scans?cursor=cut`);
  await see(page, 'This link to a page of the list');
  await follow('Newest');
  await expectNames(both);
});

test('empty answers with a cursor are followed for a while, and never called the end', async () => {
  const user = await enter();
  await user.scan('Some words', { filename: 'old.txt' });
  // Stands for an account so large that the first twelve answers reach no match.
  let requests = 0;
  await page.route(LIST, (route) =>
    ++requests <= 12
      ? route.fulfill({ json: { scans: [], next_cursor: `page-${requests}` } })
      : route.continue({
          url: route
            .request()
            .url()
            .replace(/&?cursor=page-12/, ''),
        }),
  );
  await page.goto(`${service.baseUrl}/dashboard#/scans?search=old`);
  await see(page, 'Older scans have not been searched yet');
  expect(requests).toBe(10);
  await follow('Search older scans');
  await expectNames(['old.txt']);
});

test("a subject's scans are erased only when confirmed, whatever the other filters hide", async () => {
  await page.clock.install();
  const user = await enter();
  const subject = `${MARKUP}&subject=other`;
  const scans = [
    await user.scan('Some words', { subject, filename: 'a.txt' }),
    await user.scan(eicar(), { subject }),
    await user.scan('Other words', { subject: 'other' }),
  ];
  const statuses = async () =>
    `${await Promise.all(scans.map(async ({ scan_id }) => (await user.get(scan_id)).status))}`;
  await page.goto(`${service.baseUrl}/dashboard#/scans/${scans[0].scan_id}`);
  await page.getByRole('link', { name: subject }).click();
  await press(page, 'Clean');
  await expectNames(['a.txt']);
  await press(page, 'Erase subject');
  await see(page.getByRole('dialog'), subject);
  await expectUsable(page, 'erase-subject');
  await press(page.getByRole('dialog'), 'Cancel');
  expect(await statuses()).toBe('200,200,200');

  await press(page, 'Erase subject');
  await press(page.getByRole('dialog'), 'Erase subject');
  await see(page, 'had 2 scans');
  await waitFor(async () => {
    await service.sweep();
    return (await statuses()) === '404,404,200';
  });
  await page.clock.fastForward('01:00');
  await see(page, 'No scan meets these filters');
});

test("users' text stays text, and another account's scan is not found", async () => {
  const user = await enter(await service.newAccount('pro', MARKUP + 'W'.repeat(140)));
  await chooseFiles(page, { [MARKUP]: 'Some words' });
  await see(cardOf(MARKUP), 'Clean');
  const metadata = `{"note":${JSON.stringify(MARKUP)},"id":9007199254740993}`;
  const own = await user.scan('Other words', { metadata, filename: MARKUP });
  const find = async (text) => {
    await visit(page, 'Scans');
    await page.getByLabel(SEARCH).fill(text);
    await page.keyboard.press('Enter');
  };
  await find(` "${own.scan_id.toLowerCase()}" `);
  await see(page.getByRole('main'), MARKUP);
  await page.getByText("The API's answer").click();
  await see(page, '"id": 9007199254740993');
  expect(await page.locator('#app img, #app script').count()).toBe(0);
  await expectUsable(page, 'markup');
  const { scan_id } = await service.api.scan('Private words');
  await find(scan_id);
  await see(page, 'No scan meets these filters');
  await page.goto(`${service.baseUrl}/dashboard#/scans/${scan_id}`);
  await see(page, 'Scan not found');
});

test('a new page does not take the focus from a field that is already in use', async () => {
  await enter();
  // Focuses the field the moment that it exists, which is before the page is first painted.
  await page.evaluate(`new MutationObserver((_, observer) => {
    const field = document.querySelector('[type=search]');
    field?.focus();
    if (field) observer.disconnect();
  }).observe(document.body, { childList: true, subtree: true })`);
  await visit(page, 'Scans');
  await see(page, 'No scans yet');
  expect(await page.evaluate('document.activeElement.ariaLabel')).toBe(SEARCH);
});

test('a page has loading, error and empty states', async () => {
  await enter();
  const held = new Promise((resolve) => page.route(LIST, resolve, { times: 1 }));
  await visit(page, 'Scans');
  await page.getByRole('status', { name: 'Loading' }).waitFor();
  await expectUsable(page, 'loading');
  await (await held).abort();
  await see(page, 'could not be reached');
  await expectUsable(page, 'error');
  await press(page, 'Try again');
  await see(page, 'No scans yet');
  await visit(page, 'Usage');
  await see(page, 'No statements yet');
  await expectUsable(page, 'empty');
});
