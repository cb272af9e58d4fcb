import { launchChromium, openPage, press, see } from '../../support/browser';
import { loginLink } from '../../support/dashboard';
import { startService } from '../../support/service';

export const MARKUP = '<img src=x onerror=alert(1)><script>alert(2)</script>';

// A test waits for a browser and a service in turn, perhaps beside another suite.
jest.setTimeout(300_000);

export let service;
export let page;

/** One service and one browser for the calling file, and for each test a signed-out page that must end without a fault. */
export function useDashboard(serviceOptions = {}) {
  let browser;
  let faults;
  beforeAll(async () => {
    service = await startService(serviceOptions);
    browser = await launchChromium();
  });
  afterAll(async () => {
    await browser?.close();
    await service?.stop();
  });
  beforeEach(async () => {
    faults = [];
    page = await openPage(browser, faults);
  });
  afterEach(async () => {
    await page.context().close();
    expect(faults).toEqual([]);
  });
}

/** Signs in as `caller`, or as a new account. */
export async function enter(caller = undefined, baseUrl = service.baseUrl) {
  const user = caller ?? (await service.newAccount('pro', 'Acme'));
  await page.goto(await loginLink(service, user.account.id, { baseUrl, needsClick: false }));
  await see(page, 'Drop files here');
  return user;
}

export const cardOf = (name) => page.getByRole('article').filter({ hasText: name });

export const rowsOf = (scope, name) => scope.getByRole('list', { name }).getByRole('listitem');

export async function confirm(scope, name) {
  await press(scope, name);
  await press(page.getByRole('dialog'), name);
}

/** The service acts on the next such request, and the browser never hears of it. */
export async function loseNextAnswer(method) {
  let isLost = false;
  await page.route('**/dashboard/**', async (route) => {
    if (isLost || route.request().method() !== method) return route.continue();
    isLost = true;
    await route.fetch();
    await route.abort();
  });
}
