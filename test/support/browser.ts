import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const AXE = readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8');

const PHONE = { width: 360, height: 740 };

/** axe is slow, and the first and last look have both layouts and both sets of colours. */
const LOOKS = {
  'large-text': { colorScheme: 'dark', viewport: PHONE, fontSize: '200%', runsAxe: true },
  phone: { colorScheme: 'light', viewport: PHONE },
  dark: { colorScheme: 'dark', viewport: { width: 1200, height: 800 } },
  light: { colorScheme: 'light', viewport: { width: 1200, height: 800 }, runsAxe: true },
};

export function launchChromium() {
  const onPath = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) =>
    process.env.PATH.split(delimiter).map((folder) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM_PATH ?? onPath.find(existsSync);
  if (!executablePath) throw new Error('These tests need Chromium: install it, or set CHROMIUM_PATH.');
  return chromium.launch({
    executablePath,
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      // Whatever it still tries to reach by name fails inside the browser.
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
    ],
  });
}

/** A page with cookies of its own. `faults` collects script errors, policy violations and requests to other hosts. */
export async function openPage(browser, faults) {
  const context = await browser.newContext({
    ...LOOKS.light,
    ignoreHTTPSErrors: true,
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
  );
  page.on('request', (request) => {
    if (!['127.0.0.1', 'localhost'].includes(new URL(request.url()).hostname)) faults.push(request.url());
  });
  return page;
}

export const see = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();

export const press = (scope, name) => scope.getByRole('button', { name }).click();

export const visit = (page, name) =>
  page.getByRole('navigation').getByRole('link', { name, exact: true }).click();

export const chooseFiles = (page, files) =>
  page.locator('input[type=file]').setInputFiles(
    Object.entries(files).map(([name, bytes]) => ({
      name,
      mimeType: 'application/octet-stream',
      buffer: Buffer.from(bytes),
    })),
  );

const CUT_OFF = `[...document.querySelectorAll('nav a, button, .badge')]
  .filter((one) => one.scrollWidth > one.clientWidth + 1 || one.getBoundingClientRect().right > innerWidth)
  .map((one) => one.textContent)`;

/** In each look, the page has no axe violation, cuts off no control and does not scroll sideways. SCANGATE_SCREENSHOTS names a folder for pictures. */
export async function expectUsable(page, name) {
  await page.evaluate(AXE);
  for (const [look, { colorScheme, viewport, fontSize = '', runsAxe }] of Object.entries(LOOKS)) {
    await page.evaluate(`document.documentElement.style.fontSize = '${fontSize}'`);
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    const folder = process.env.SCANGATE_SCREENSHOTS;
    if (folder) {
      mkdirSync(folder, { recursive: true });
      await page.screenshot({ path: join(folder, `${name}-${look}.png`), fullPage: true });
    }
    const violations = runsAxe
      ? await page.evaluate("axe.run({ resultTypes: ['violations'] }).then(({ violations }) => violations)")
      : [];
    const overflow = await page.evaluate('document.documentElement.scrollWidth - innerWidth');
    expect({
      look,
      overflow: Math.max(overflow, 0),
      cutOff: await page.evaluate(CUT_OFF),
      violations: violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    }).toEqual({ look, overflow: 0, cutOff: [], violations: [] });
  }
}
