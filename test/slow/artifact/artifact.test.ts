import { lstatSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { MB } from '../../../core/contract/limits';
import { EICAR_SIGNATURE_FILE } from '../../../core/definitions/eicar';
import { scannedPage, typed, writePdf } from '../../../tools/evaluate/pdf-writer';
import { drawPage } from '../../../tools/evaluate/printed-pictures';
import { zip64 } from '../../support/archives';
import { cdkSynth } from '../../support/cdk-synth';
import { fromCondaForge } from '../../support/conda-forge';
import { eicar } from '../../support/eicar';
import { startService } from '../../support/service';
import { writeMarkerSignature } from '../../support/signatures';
import { waitFor } from '../../support/wait-for';
import { startWebServer } from '../../support/web-server';
import { artifactsOf, evaluateIn, runSandboxed } from './lambda-sandbox';

let assembly;
let artifacts;

beforeAll(async () => {
  for (const program of ['node24', 'bubblewrap']) fromCondaForge(program);
  assembly = await cdkSynth();
  artifacts = artifactsOf(assembly);
}, 900_000);

afterAll(() => assembly?.remove());

const entriesOf = ({ code, layers }) =>
  [code, ...layers].flatMap((dir) =>
    readdirSync(dir, { recursive: true }).map((name) => ({ name, stats: lstatSync(join(dir, name)) })),
  );

test('each function is under 230 MB with its layers, of the 250 that Lambda allows', () => {
  for (const artifact of Object.values(artifacts))
    expect(entriesOf(artifact).reduce((bytes, { stats }) => bytes + stats.size, 0)).toBeLessThan(230 * MB);
});

test("every file survives the CDK's zip, which keeps no links, and can be read by Lambda's user", () => {
  const entries = Object.values(artifacts).flatMap(entriesOf);
  const unfit = entries.filter(
    ({ stats }) => stats.isSymbolicLink() || (stats.isFile() && !(stats.mode & 0o004)),
  );
  expect(unfit.map(({ name }) => name)).toEqual([]);
  const loader = entries.find(({ name }) => name.endsWith('ld-linux-x86-64.so.2'));
  expect(loader.stats.mode & 0o001).toBe(1);
});

test("the sandbox has the template's Node, no privileges, no system programs and only /tmp to write to", () => {
  const seen = evaluateIn(
    artifacts['scanner-direct'],
    `{
      runtime: 'nodejs' + parseInt(process.versions.node) + '.x',
      uid: process.getuid(),
      reachable: ['/usr/bin', '/usr/sbin', '/bin', '/etc/ssl', '/dev/shm', ${JSON.stringify(__dirname)}].filter(fs.existsSync),
      writable: ['/', '/var/task', '/opt', '/opt/clamav', '/tmp'].filter((dir) => {
        try { fs.mkdirSync(dir + '/probe'); return true } catch { return false }
      }),
    }`,
  );
  expect(seen).toEqual({ runtime: seen.runtime, uid: 993, reachable: [], writable: ['/tmp'] });
  expect(new Set(Object.values(artifacts).map(({ runtime }) => runtime))).toEqual(new Set([seen.runtime]));
});

describe('with every function in a sandbox', () => {
  let sandboxes;
  let service;
  let web;

  beforeAll(async () => {
    web = await startWebServer();
    service = await startService({ allowPrivateUrls: true });
    sandboxes = await runSandboxed(service.pool, artifacts);
  });

  afterAll(async () => {
    await service?.stop();
    await web?.stop();
    await sandboxes?.stop();
  });

  test('EICAR is found in a ZIP64, and the log lines of the engine name the scan', async () => {
    const scan = await service.api.scan(zip64({ 'eicar.com': eicar() }));
    expect(scan).toMatchObject({ verdict: 'infected' });
    const loaded = sandboxes
      .output()
      .split('\n')
      .find((line) => line.includes('Definitions loaded'));
    expect(JSON.parse(loaded).scanId).toBe(scan.scan_id);
  });

  test('a WebP is decoded and judged, by way of a presigned upload', async () => {
    const webp = await sharp({ create: { width: 300, height: 200, channels: 3, background: 'teal' } })
      .webp()
      .toBuffer();
    expect(await service.api.result(await service.api.upload(webp))).toMatchObject({
      verdict: 'clean',
      details: { media_type: 'image/webp', analyses: { nsfw: { status: 'done', frames_analysed: 1 } } },
    });
  });

  test('a scanned PDF is drawn by PDFium and read by Tesseract', async () => {
    const scan = await drawPage({ content: typed(['Please charge my card 4111 1111 1111 1111 today.']) });
    const file = writePdf([await scannedPage(scan)]);
    expect(await service.api.result(await service.api.upload(file))).toMatchObject({
      text: { pii: { entities: [{ type: 'CREDIT_DEBIT_NUMBER' }] } },
      details: { gaps: [], analyses: { nsfw: { status: 'done' } } },
    });
  });

  test('a text is downloaded and analysed, and its webhook delivered', async () => {
    const url = web.serve((_request, response) =>
      response.end('Write to jane.doe@example.com about the order.'),
    );
    const { url: webhook_url, deliveries } = web.receiver();
    await service.api.postJson({ url, webhook_url }, { path: '/v1/scan/async' });
    const { event } = await waitFor(() => deliveries[0]);
    expect(event).toMatchObject({ verdict: 'clean', text: { pii: { count: 1 } } });
  });

  test('imported signatures are checked and published, and a rescan finds what they match', async () => {
    const folder = join(service.dataDir, 'signatures');
    mkdirSync(folder);
    const { scan_id, verdict } = await service.api.scan(writeMarkerSignature(folder));
    expect(verdict).toBe('clean');
    writeFileSync(join(folder, EICAR_SIGNATURE_FILE.name), EICAR_SIGNATURE_FILE.content);
    expect(await service.cli('definitions', 'import', folder)).toMatchObject({ code: 0 });
    await service.sweep();
    await waitFor(async () => (await service.api.get(scan_id)).body.verdict === 'infected');
  });

  test('a chat message is checked', async () => {
    const { body } = await service.api.postJson(
      { text: 'Ask jo@example.com', redact: true },
      { path: '/v1/text' },
    );
    expect(body).toMatchObject({ verdict: 'clean', redacted: 'Ask [EMAIL]' });
  });

  test('the dashboard serves its page', async () => {
    const page = await fetch(`${service.baseUrl}/dashboard`);
    expect(await page.text()).toContain('<script');
  });

  test('every function has run by now, and none has logged an error', () => {
    // test/slow/model runs the one that downloads the model.
    expect([...sandboxes.started(), 'model'].sort()).toEqual(Object.keys(artifacts).sort());
    expect(sandboxes.output()).not.toMatch(/"level":"ERROR"|Warning: /);
  });
});
