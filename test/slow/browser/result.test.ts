import { readFileSync } from 'node:fs';
import { zipSync } from 'fflate';
import sharp from 'sharp';
import { LIMITS } from '../../../core/contract/limits';
import { sevenZip, zip } from '../../support/archives';
import { chooseFiles, expectUsable, press, see, visit } from '../../support/browser';
import { eml } from '../../support/carriers';
import { djvu, svg } from '../../support/content-samples';
import { eicar } from '../../support/eicar';
import { randomBytes } from '../../support/random-bytes';
import { editScan } from '../../support/stored-scans';
import { cardOf, enter, MARKUP, page, rowsOf, service, useDashboard } from './fixture';

const LARGE = randomBytes(LIMITS.directUploadBytes + 1);
const policies = { attachments: { block: ['trait:script'], review: ['pii'] } };

useDashboard({ props: { policies } });

test('each result says what was found, and why a check was skipped or failed', async () => {
  const user = await enter();
  await chooseFiles(page, {
    'invoice.exe': eicar(),
    'comment.txt': 'You are a stupid fucking idiot and I hate you. Write to me at sam@example.com.',
    'square.png': await sharp({ create: { width: 200, height: 200, channels: 3, background: 'teal' } })
      .png()
      .toBuffer(),
    'broken.zip': zipSync({ 'a.bin': randomBytes(4000) }).subarray(0, 2000),
  });
  const expected = {
    'invoice.exe': ['Infected', 'Eicar-Test-Signature', 'Do not rely on this verdict'],
    'comment.txt': [
      'contains toxic language',
      /Insult|Profanity/,
      'E-mail address × 1',
      'Negative sentiment',
      'does not apply',
    ],
    'square.png': ['Clean', 'Nothing flagged', '1 frame'],
    'broken.zip': ['Do not treat it as clean', 'damaged or incomplete'],
  };
  for (const [name, texts] of Object.entries(expected))
    for (const text of texts) await see(cardOf(name), text);
  await expectUsable(page, 'scan');
  expect((await user.usage()).scans_used).toBe(4);

  await visit(page, 'Scans');
  await see(page.getByRole('row', { name: 'broken.zip' }), 'Corrupt archive');
  await expectUsable(page, 'scans');
  await visit(page, 'Scan');
  await see(cardOf('invoice.exe'), 'Infected');
});

test('findings and gaps name their parts, and what was partly checked is not green', async () => {
  await enter();
  const addresses = Array.from({ length: 120 }, (_, at) => `sam${at}@example.com`).join('\n');
  await chooseFiles(page, {
    'order.eml': eml(
      { 'photos.zip': zip({ 'a.com': eicar() }) },
      { body: `${addresses}\nCard 4111 1111 1111 1111` },
    ),
    'notes.zip': zip({ 'a.txt': 'Good day', 'scan.djvu': djvu() }),
    'locked.zip': await sevenZip('zip', [{ 'pay.txt': 'Figures' }, '-psecret']),
  });
  const [mail, notes, locked] = ['order.eml', 'notes.zip', 'locked.zip'].map(cardOf);
  await see(mail, 'eml · 3 parts');
  await see(mail.locator('.tags'), 'E-mail address × 120');
  expect((await rowsOf(mail, 'Findings').allTextContents()).sort()).toEqual([
    'E-mail address × 120 · Personal dataorder.eml › body.txt',
    'Eicar-Test-Signature × 1 · Malwareorder.eml › photos.zip › a.com',
    'Payment card number × 1 · Personal dataorder.eml › body.txt',
  ]);
  await see(
    rowsOf(locked, 'Gaps').filter({ hasText: 'locked.zip › pay.txt' }),
    /because it is locked with a password/,
  );
  await see(
    rowsOf(notes, 'Gaps').filter({ hasText: 'notes.zip › scan.djvu' }),
    'Not checked for images or text',
  );
  await see(notes, 'Clean, with gaps');
  expect(await notes.locator('.good strong, .badge.good').allTextContents()).toEqual([
    'No signature matched',
  ]);
  expect(await notes.locator('.check.warn strong').allTextContents()).toEqual([
    'Not checked',
    'Partly checked',
  ]);
  await expectUsable(page, 'parts');
});

test('a secret is one finding, beside the personal data', async () => {
  await enter();
  await chooseFiles(page, { 'app.log': `Ask sam@example.com about the key AKIA${'Z7Q4M2XK5RT3WB6N'}.` });
  await see(page, 'Findings');
  expect((await rowsOf(page, 'Findings').allTextContents()).sort()).toEqual([
    'AWS access key × 1 · Secretapp.log',
    'E-mail address × 1 · Personal dataapp.log',
  ]);
});

test("a policy's decision and reasons lead the result, and traits name their parts", async () => {
  await enter();
  await page.getByLabel('Policy').selectOption('attachments');
  await chooseFiles(page, {
    'order.zip': zip({ 'invoice.js': 'alert(1)', 'notes.txt': 'Write to sam@example.com' }),
    'contact.txt': 'Write to sam@example.com today.',
    'hello.txt': 'Good day',
    'large.bin': LARGE,
  });
  const badges = {
    'order.zip': 'Blocked',
    'contact.txt': 'Needs review',
    'hello.txt': 'Allowed',
    'large.bin': 'Allowed',
  };
  for (const [name, label] of Object.entries(badges)) await see(cardOf(name).locator('.titled'), label);
  await expectUsable(page, 'decisions');

  async function expectDecisionFirst(scope) {
    await see(scope, 'Blocked');
    expect(await scope.innerText()).toMatch(/Blocked.*Clean.*Reasons.*Malware/s);
    expect(await rowsOf(scope, 'Reasons').allTextContents()).toEqual([
      expect.stringMatching(/invoice\.js.*\.block: trait:script$/),
      expect.stringMatching(/notes\.txt.*\.review: pii:EMAIL$/),
    ]);
    expect((await rowsOf(scope, 'Traits').allTextContents()).sort()).toEqual([
      'Archive trait:archiveorder.zip',
      'Script trait:scriptorder.zip › invoice.js',
    ]);
  }
  await expectDecisionFirst(cardOf('order.zip'));
  await cardOf('order.zip').getByRole('link', { name: 'Details' }).click();
  await see(page, 'Scan result');
  await expectDecisionFirst(page.getByRole('main'));
  await expectUsable(page, 'decision');
  await visit(page, 'Scan');
  expect(await page.getByLabel('Policy').inputValue()).toBe('attachments');
  await visit(page, 'Scans');
  await see(page.getByRole('row', { name: 'order.zip' }), 'Blocked');
});

test("a policy's reasons and the subject stay text", async () => {
  const user = await enter();
  const bytes = zip({ [`${MARKUP}${'W'.repeat(200)}.js`.replace('/', '')]: 'alert(1)' });
  const { scan_id } = await user.scan(bytes, { policy: 'attachments', subject: MARKUP });
  await page.goto(`${service.baseUrl}/dashboard#/scans/${scan_id}`);
  await see(rowsOf(page, 'Reasons'), '<img src=x');
  await see(page.locator('.facts'), MARKUP);
  expect(await page.locator('#app img, #app script').count()).toBe(0);
  await expectUsable(page, 'reason-markup');
});

test('a hundred findings, long names and markup keep the layout', async () => {
  const user = await enter();
  const names = [
    MARKUP,
    `${'W'.repeat(900)}.com`,
    'a\u202emoc.txt',
    ...Array.from({ length: 120 }, (_, at) => `${at}.com`),
  ];
  const bytes = zip(Object.fromEntries(names.map((name) => [name, eicar()])));
  const { scan_id } = await user.scan(bytes, { filename: `${'M'.repeat(80)}.zip` });
  await page.goto(`${service.baseUrl}/dashboard#/scans/${scan_id}`);
  await see(page, 'zip (application/zip)');
  await see(page.locator('.facts'), /^Parts123$/);
  expect(await rowsOf(page, 'Findings').count()).toBe(5);
  await expectUsable(page, 'many-parts');
  await press(page, 'Show all 100');
  await see(page, 'the file may hold more');
  expect(await rowsOf(page, 'Findings').count()).toBe(100);
  for (const text of [MARKUP, /W…W+\.com/]) await see(rowsOf(page, 'Findings'), text);
  expect(await page.locator('#app img, #app script').count()).toBe(0);
  await expectUsable(page, 'all-parts');
});

test('a scan whose parts were not recorded shows what it has', async () => {
  const user = await enter();
  const { scan_id } = await user.scan('Write to sam@example.com today.');
  const { result } = await service.operator.scans.read(scan_id);
  await editScan(service, scan_id, { result: { ...result, type: undefined, partsTotal: undefined } });
  await page.goto(`${service.baseUrl}/dashboard#/scans/${scan_id}`);
  for (const text of ['No toxic language', 'E-mail address × 1', /^text\/plain$/]) await see(page, text);
  expect(await page.locator('.parts').count()).toBe(0);
});

test("an image's categories are named", async () => {
  const user = await enter();
  const { scan_id } = await user.scan('Stands in for an image');
  const { result } = await service.operator.scans.read(scan_id);
  const nsfw = {
    status: 'done',
    engine: 'test',
    findings: [{ kind: 'nsfw', name: 'graphic_violence', count: 1 }],
    gaps: [],
    confidence: 0.93,
    framesAnalysed: 1,
    framesTotal: 1,
  };
  await editScan(service, scan_id, { result: { ...result, analyses: { ...result.analyses, nsfw } } });
  await page.goto(`${service.baseUrl}/dashboard#/scans/${scan_id}`);
  for (const text of ['NSFW', 'Graphic violence', 'Highest score 93%']) await see(page, text);
});

test('a result says what was checked, and is not green if that was nothing, or no malware', async () => {
  await enter();
  await page.getByText('Options').click();
  await page.getByLabel('Checks').selectOption('Content only');
  await chooseFiles(page, {
    'noise.bin': Buffer.alloc(2000, '00ff01fe', 'hex'),
    'scan.djvu': djvu(),
    'a.txt': 'Good day',
  });
  for (const name of ['noise.bin', 'scan.djvu']) await see(cardOf(name), 'No check ran on this file');
  await see(cardOf('a.txt'), 'not checked for malware. Checked for text.');
  const expectNoGreen = async () => {
    await see(page, 'Nothing checked');
    expect((await page.locator('.badges .badge').allInnerTexts()).map((text) => text.trim()).sort()).toEqual([
      'Clean, content only',
      'Nothing checked',
      'Nothing checked',
    ]);
    expect(await page.locator('.badge.good').count()).toBe(0);
  };
  await expectNoGreen();
  await expectUsable(page, 'nothing-checked');
  await visit(page, 'Scans');
  await page.getByRole('table').waitFor();
  await expectNoGreen();
});

test('a safe copy and the text are offered, show what was removed, and are saved', async () => {
  await enter();
  for (const name of ['A safe copy', 'Its text']) await page.getByRole('checkbox', { name }).check();
  const drawing = svg(
    '<script>document.title = "Ran"</script><image href="http://guard.invalid/a"/><text y="20">Plan</text>',
  );
  await chooseFiles(page, { 'plan.svg': drawing, 'notes.txt': 'Notes' });
  await see(cardOf('notes.txt'), 'Not made, because this kind of file cannot be rebuilt');
  await see(cardOf('plan.svg').getByRole('list', { name: 'Removed' }), 'Script');
  await expectUsable(page, 'outputs');

  async function save(button) {
    const saving = page.waitForEvent('download');
    await cardOf('plan.svg').getByRole('button', { name: button }).click();
    const download = await saving;
    return [download.suggestedFilename(), readFileSync(await download.path(), 'utf8')];
  }
  expect(await save('Download text')).toEqual(['plan.svg.txt', 'Plan\n']);
  const [name, copy] = await save('Download safe copy');
  expect(name).toBe('plan.svg');

  /** Its title, and how many files it asks for. None is fetched. */
  async function show(body) {
    const viewer = await page.context().browser().newPage();
    const asked = [];
    await viewer.route('**', (route) =>
      asked.push(route) === 1 ? route.fulfill({ body, contentType: 'image/svg+xml' }) : route.abort(),
    );
    await viewer.goto(`${service.baseUrl}/plan.svg`);
    return [await viewer.title(), asked.length - 1, await viewer.close()].slice(0, 2);
  }
  expect([await show(drawing), await show(copy)]).toEqual([
    ['Ran', 1],
    ['', 0],
  ]);
});
