import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { isAllowed, Scangate, verifyWebhook } from '../../client';
import { packageRoot } from '../../layers/locations';
import { freshBytes, MB } from '../conformance/support/expectations';
import { sevenZip, zip } from '../support/archives';
import { ABUSE, canvas, docx, paragraph, pdf, svg } from '../support/content-samples';
import { compoundFile } from '../support/locked-documents';
import { jsonLines, run } from '../support/run';
import { runCli, startService } from '../support/service';
import { marker, writeMarkerSignature } from '../support/signatures';
import { waitFor } from '../support/wait-for';
import { startWebServer } from '../support/web-server';

const CARD = 'Card 4111 1111 1111 1111';
const SECRET = 'key = AKIAIOSFODNN7EXAMPLE';
const PROGRAM = Buffer.concat([Buffer.from('\x7fELF\x02\x01\x01', 'latin1'), Buffer.alloc(200)]);
const MACRO = docx(paragraph('Good day'), {
  '[Content_Types].xml': `<Types>
    <Override PartName="/word/document.xml" ContentType="application/vnd.ms-word.document.macroEnabled.main+xml"/>
    <Default Extension="bin" ContentType="application/vnd.ms-office.vbaProject"/></Types>`,
  'word/vbaProject.bin': Buffer.alloc(64),
});
const locked = () => sevenZip('zip', [{ 'pay.txt': 'Figures' }, '-psecret']);
const lockedDocx = () => compoundFile({ EncryptedPackage: freshBytes(4096) });

const examples = Object.fromEntries(
  ['avatar', 'cv', 'support-attachment'].map((name) => [
    name,
    JSON.parse(readFileSync(join(packageRoot, `examples/policies/${name}.json`), 'utf8')),
  ]),
);

const cwd = mkdtempSync(join(tmpdir(), 'scangate-policy-callers-'));
let service;
let web;
let client;

beforeAll(async () => {
  const props = { policies: examples };
  service = await startService({ allowPrivateUrls: true, signatures: writeMarkerSignature, props });
  web = await startWebServer();
  client = new Scangate({ baseUrl: service.baseUrl, apiKey: service.api.apiKey });
});
afterAll(async () => {
  web.stop();
  await service.stop();
  rmSync(cwd, { recursive: true });
});

const summaryOf = ({ decision }) => [decision.action, ...decision.reasons.map(({ condition }) => condition)];

describe('the example policies', () => {
  const gps = { IFD3: { GPSLatitudeRef: 'N', GPSLatitude: '51/1 30/1 0/1', GPSLongitude: '0/1 7/1 0/1' } };
  const withZip = async () =>
    Buffer.concat([await canvas().png().toBuffer(), zip({ 'a.bin': freshBytes() })]);

  test.each([
    ['avatar', 'me.png', () => canvas().png().toBuffer(), ['allow']],
    ['avatar', 'home.jpg', () => canvas().withExif(gps).jpeg().toBuffer(), ['allow']],
    ['avatar', 'me.svg', svg, ['block', 'type']],
    ['avatar', 'both.png', withZip, ['block', 'trait:archive', 'trait:polyglot']],
    ['cv', 'cv.pdf', () => pdf('Write to sam@example.com'), ['allow']],
    ['cv', 'cv.docx', () => docx(paragraph('Ten years of carpentry')), ['allow']],
    ['cv', 'card.docx', () => docx(paragraph(CARD)), ['review', 'pii:CREDIT_DEBIT_NUMBER']],
    ['cv', 'locked.docx', lockedDocx, ['block', 'type', 'failed:encrypted']],
    ['support-attachment', 'locked.docx', lockedDocx, ['review', 'failed:encrypted']],
    ['cv', 'cv.docm', () => MACRO, ['block', 'type', 'trait:macro']],
    ['cv', 'program.pdf', () => PROGRAM, ['block', 'type', 'trait:executable', 'trait:name_mismatch']],
    ['support-attachment', 'logs.zip', () => zip({ 'app.log': 'Started' }), ['allow']],
    ['support-attachment', 'complaint.txt', () => ABUSE, ['allow']],
    ['support-attachment', 'app.env', () => SECRET, ['review', 'secret:AWS_ACCESS_KEY']],
    ['support-attachment', 'locked.zip', locked, ['review', 'failed:encrypted']],
    ['support-attachment', 'order.txt', () => CARD, ['block', 'pii:CREDIT_DEBIT_NUMBER']],
    ['support-attachment', 'tool.zip', () => zip({ tool: PROGRAM }), ['block', 'trait:executable']],
    ['support-attachment', 'sample.bin', marker, ['block', 'malware:Test.Marker']],
  ])('%s judges %s', async (name, filename, make, expected) => {
    const scan = await client.scan(Buffer.from(await make()), { policy: examples[name], filename });
    expect(summaryOf(scan).sort()).toEqual(expected.sort());
    expect(isAllowed(scan)).toBe(expected.includes('allow'));
  });

  test("a phone's motion photo needs review as an avatar, unless its gap is ignored", async () => {
    const video = Buffer.concat([Buffer.from('\0\0\0\x18ftypmp42\0\0\0\0isommp42'), Buffer.alloc(64)]);
    const photo = Buffer.concat([await canvas().jpeg().toBuffer(), video]);
    const scan = (policy) => client.scan(photo, { policy, filename: 'motion.jpg' });
    expect((await scan('avatar')).decision).toMatchObject({
      action: 'review',
      reasons: [
        {
          condition: 'gap:unsupported_format',
          message: expect.stringMatching(/^Extra data at the end of motion/),
        },
      ],
    });
    expect(summaryOf(await scan({ ...examples.avatar, ignore: ['gap:unsupported_format'] }))).toEqual([
      'allow',
    ]);
  });

  test("the README's first scans give the answers that it shows", async () => {
    const readme = readFileSync(join(packageRoot, 'README.md'), 'utf8');
    const scans = [...readme.matchAll(/```sh\n(curl .*)\n```\s+```json\n([^`]*)```/g)];
    expect(scans).toHaveLength(2);
    for (const [, command, shown] of scans) {
      const filled = command
        .replace('sg_live_…', service.api.apiKey)
        .replace('http://127.0.0.1:8787', service.baseUrl);
      const { stdout } = await run('sh', ['-c', filled], { cwd: packageRoot });
      expect(JSON.parse(stdout)).toMatchObject(JSON.parse(shown));
    }
  });
});

describe('the client', () => {
  const served = (bytes) => web.serve((_, response) => response.end(bytes));
  const submitted = async (source, options) =>
    client.waitForDecision((await client.submit(source, options)).scan_id);

  test.each([
    ['scan', 64, (bytes, options) => client.scan(bytes, options)],
    ['scan of a large file', 5 * MB, (bytes, options) => client.scan(bytes, options)],
    ['scanUrl', 64, (_, options, url) => client.scanUrl(url, options)],
    ['submit', 64, submitted],
    ['submit of a large file', 5 * MB, submitted],
    ['submit of a URL', 64, (_, options, url) => submitted({ url }, options)],
  ])('%s takes every option, and returns the same scan for the same key', async (name, size, scan) => {
    const options = { policy: { max_bytes: 10 }, filename: 'a.bin', subject: 'ü 42', idempotencyKey: name };
    const bytes = freshBytes(size);
    const url = served(bytes);
    const first = await scan(bytes, options, url);
    expect([summaryOf(first), first.details]).toMatchObject([
      ['block', 'size'],
      { filename: 'a.bin', subject: 'ü 42' },
    ]);
    expect(await scan(bytes, options, url)).toEqual(first);
  });

  test.each([64, 5 * MB])('a used key never gives its result to another file of %i bytes', async (size) => {
    const options = { policy: 'default', idempotencyKey: `reused ${size}` };
    await client.scan(freshBytes(size), options);
    for (const method of ['scan', 'submit'])
      await expect(client[method](freshBytes(size), options)).rejects.toMatchObject({ status: 422 });
  });

  test('a failed scan is returned with its decision, and `wait` still throws for it', async () => {
    const gone = web.serve((_, response) => response.writeHead(404).end());
    const scan = await client.scanUrl(gone, { policy: 'default' });
    expect([scan.status, ...summaryOf(scan)]).toEqual(['failed', 'block', 'failed:download_failed']);
    await expect(client.wait(scan.scan_id)).rejects.toMatchObject({
      name: 'ScanFailedError',
      decision: scan.decision,
    });
  });

  test('a webhook carries the decision', async () => {
    const { url: webhookUrl, deliveries } = web.receiver();
    const { decision } = await client.scan(freshBytes(), { policy: 'default', webhookUrl });
    const { raw, headers } = await waitFor(() => deliveries[0]);
    const event = verifyWebhook(raw, headers, service.connection.webhook_secret);
    expect([event.decision, isAllowed(event)]).toEqual([decision, true]);
  });
});

describe('the command line', () => {
  const scan = (...args) => runCli(['scan', '--jobs', '1', ...args, '--data-dir', service.dataDir], { cwd });
  function save(files) {
    for (const [name, bytes] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), bytes);
    }
  }
  beforeAll(async () =>
    save({ 'in/a.txt': 'Good day', 'in/b.env': SECRET, 'in/c.docm': MACRO, 'locked.zip': await locked() }),
  );

  test('without a policy it names personal data and traits, and exits with 0', async () => {
    save({ 'all.zip': zip({ 'a.env': `${SECRET}\nsam@example.com jo@example.com`, 'c.docm': MACRO }) });
    expect(await scan('all.zip')).toMatchObject({
      code: 0,
      stdout:
        'all.zip: clean (personal data: 1 AWS_ACCESS_KEY, 2 EMAIL; traits: archive, macro in all.zip › c.docm)\n',
    });
  });

  test("one of the service's policies prints each action and reason, and exits with 1", async () => {
    const { code, stdout, stderr } = await scan('--policy', 'support-attachment', 'in');
    expect(stdout.split('\n')).toEqual([
      'in/a.txt: allow',
      'in/b.env: REVIEW',
      expect.stringMatching(/^ {2}b\.env .*\. \(review: secret:AWS_ACCESS_KEY\)$/),
      'in/c.docm: BLOCK',
      '  c.docm contains a macro. (block: trait:macro)',
      '',
    ]);
    expect([code, stderr]).toEqual([1, '\n1 allowed, 1 to review, 1 blocked, 0 not scanned\n']);
  });

  test.each([
    [['--fail-on', 'pii,secret,trait:macro', 'in'], 1, '1 allowed, 0 to review, 2 blocked, 0 not scanned'],
    [['--fail-on', 'secret', '--fail-on', 'trait:macro', 'in'], 1, '2 blocked'],
    [['--fail-on', 'trait:script', 'in'], 0, '3 allowed'],
    [['--fail-on', 'pii,trait:macro', '--exclude', '*.env', '--exclude', 'c.*', 'in'], 0, '2 excluded'],
    [['--policy', 'support-attachment', 'locked.zip'], 1, '1 to review'],
    [['--policy', '{"review": ["trait:macro"]}', 'in'], 1, '2 allowed, 1 to review'],
    [['--policy', 'default', 'in/a.txt', 'missing'], 2, '1 not scanned'],
    [['--policy', 'default', 'https://', 'in/a.txt'], 2, '1 allowed'],
  ])('%j exits with %i', async (args, code, summary) => {
    expect(await scan(...args)).toMatchObject({ code, stderr: expect.stringContaining(summary) });
  });

  test('--json has the decision, for a failed scan too', async () => {
    const { stdout } = await scan('--json', '--policy', 'default', 'in/c.docm', 'locked.zip');
    expect(jsonLines(stdout)).toMatchObject([
      { verdict: 'clean', decision: { action: 'allow' }, details: { traits: [{ name: 'macro', path: [] }] } },
      { target: 'locked.zip', verdict: 'failed', reason: 'encrypted', decision: { action: 'block' } },
    ]);
  });

  test("a part's name in a reason stays on its line, as text", async () => {
    save({ 'odd.zip': zip({ '\x1b[2J\u202e\nb.txt: allow\n': CARD }) });
    const { stdout } = await scan('--fail-on', 'pii', 'odd.zip');
    expect(stdout).toMatch(/^odd\.zip: BLOCK\n {2}[^\p{C}]+\(block: pii:CREDIT_DEBIT_NUMBER\)\n$/u);
  });

  const SAVED = '\ufeff{\r\n  "review": ["trait:macro"]  \r\n}\r\n';
  test.each([
    ['windows.json', SAVED],
    ['powershell.policy', Buffer.from(SAVED, 'utf16le')],
    ['./default', SAVED.slice(1)],
  ])('reads the policy file %s', async (name, bytes) => {
    save({ [name]: bytes });
    expect((await scan('--policy', name, 'in/c.docm')).stdout).toContain('c.docm: REVIEW');
  });

  test("a file cannot stand in for one of the service's policies", async () => {
    save({ cv: '{}' });
    expect((await scan('--policy', 'cv', 'in/c.docm')).code).toBe(1);
  });

  test.each([
    [['--policy', 'avatr'], /Did you mean "avatar"/],
    [['--policy', 'missing.json'], /missing\.json cannot be read: ENOENT/],
    [['--policy', 'comma.json'], /comma\.json is not valid JSON/],
    [['--policy', 'null.json'], /null\.json must hold a JSON object/],
    [['--policy', 'key.json'], /Did you mean "block"/],
    [['--policy', 'twice.json'], /twice\.json has the key "block" twice/],
    [['--policy', '{block: []}'], /not valid JSON/],
    [['--policy', 'cv', '--policy', 'avatar'], /only once/],
    [['--policy', ''], /Give a policy's name/],
    [['--fail-on', 'macro'], /Did you mean "trait:macro"/],
    [['--fail-on', ','], /Give conditions/],
    [['--fail-on', 'pii', '--types', 'virus'], /nothing could find/],
    [['--fail-on', 'pii', '--policy', 'cv'], /cannot be used with/],
  ])('%j gets one message, and uses no quota', async (flags, message) => {
    save({ 'comma.json': '{"block": [],}', 'null.json': 'null', 'key.json': '{"blok": []}' });
    save({ 'twice.json': '{"block": ["pii"], "block": []}' });
    const before = await service.api.usage();
    const { code, stdout, stderr } = await scan(...flags, '--jobs', '4', 'in');
    expect([code, stdout, stderr.split('\n')]).toEqual([2, '', [expect.stringMatching(message), '']]);
    expect(await service.api.usage()).toEqual(before);
  });
});
