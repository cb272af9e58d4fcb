import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import sharp from 'sharp';
import { packageRoot } from '../../../layers/locations';
import { zip } from '../../support/archives';
import { lastingPort } from '../../support/ports';
import { run, startProgram } from '../../support/run';
import { keyWithAllScopes } from '../../support/scopes';
import { startService } from '../../support/service';
import { MARKER_NAME, marker, writeMarkerSignature } from '../../support/signatures';
import { waitFor } from '../../support/wait-for';
import { startWebServer } from '../../support/web-server';
import { installPython } from './clients';

jest.setTimeout(600_000);
let service;
let python;
let env;
beforeAll(async () => {
  python = installPython();
  service = await startService({ signatures: writeMarkerSignature, allowPrivateUrls: true });
  const { account_id, webhook_secret } = service.connection;
  env = {
    SCANGATE_URL: service.baseUrl,
    SCANGATE_API_KEY: await keyWithAllScopes(service, account_id),
    SCANGATE_WEBHOOK_SECRET: webhook_secret,
    PYTHONDONTWRITEBYTECODE: '1',
  };
});
afterAll(() => service?.stop());

test('a client that is generated from the OpenAPI document has plain names, and can do everything', async () => {
  const cwd = service.dataDir;
  writeFileSync(join(cwd, 'openapi.json'), await (await fetch(`${service.baseUrl}/openapi.json`)).text());
  const flags = [
    '--path',
    'openapi.json',
    '--meta',
    'none',
    '--output-path',
    'generated',
    '--fail-on-warning',
  ];
  await run(python, ['-m', 'openapi_python_client', 'generate', ...flags], {
    cwd,
    env: { PATH: `${dirname(python)}:${process.env.PATH}` },
  });
  expect(readdirSync(join(cwd, 'generated/models')).filter((name) => /_type_\d/.test(name))).toEqual([]);

  const web = await startWebServer();
  const GONE_URL = web.serve((_, response) => response.writeHead(404).end());
  const { stdout } = await run(python, [join(__dirname, 'generated_client.py')], {
    env: { ...env, PYTHONPATH: cwd, MARKER: marker().toString(), GONE_URL },
  }).finally(web.stop);
  expect(JSON.parse(stdout)).toEqual({
    classes: [
      'JudgedScan',
      'UncheckedScan',
      'PresignedScan',
      'UnfinishedScan',
      'JudgedScan',
      'FailedScan',
      'UploadSource',
    ],
    held: ['review', 'pii:EMAIL', 1],
    infected: ['infected', MARKER_NAME],
    preview: 'done',
    review: ['allow', 'review'],
    text: 'Write to sam@example.com',
    checked: 'clean',
    listed: ['clean'],
    used: 5,
    erased: [204, 202],
    missing: 'Error',
    audited: true,
  });
});

test('the example keeps the safe copy of a clean picture, until a verified event takes it back', async () => {
  const [cwd, port] = [service.dataDir, await lastingPort()];
  const WEBHOOK_URL = `http://127.0.0.1:${port}/hooks/scangate`;
  const flags = ['--app', join(packageRoot, 'examples/python/app.py'), 'run', '--port', `${port}`];
  const app = await startProgram(python, ['-m', 'flask', ...flags], { cwd, env: { ...env, WEBHOOK_URL } });
  const stateOf = async (id) => (await fetch(`${app.url}/uploads/${id}`)).text();
  async function upload(body) {
    const { scan_id, upload_url } = await (await fetch(`${app.url}/uploads`, { method: 'POST' })).json();
    await fetch(upload_url, { method: 'PUT', body });
    await waitFor(async () => (await stateOf(scan_id)) !== 'Checking');
    return scan_id;
  }
  try {
    const picture = await sharp({ create: { width: 90, height: 90, channels: 3, background: 'teal' } })
      .withExif({ IFD0: { Artist: 'Sam' } })
      .png()
      .toBuffer();
    const bodies = [picture, Buffer.concat([picture, marker()]), zip({ picture }), picture.subarray(0, 80)];
    const ids = await Promise.all(bodies.map(upload));
    const [kept, infected, ...others] = await Promise.all(ids.map(stateOf));
    expect([kept, infected, others.includes('Kept')]).toEqual([
      'Kept',
      expect.stringMatching(/malware/),
      false,
    ]);
    expect(readdirSync(join(cwd, 'uploads'))).toEqual([ids[0]]);
    const path = join(cwd, 'uploads', ids[0]);
    const { width, exif } = await sharp(readFileSync(path)).metadata();
    expect([width, exif]).toEqual([90, undefined]);

    const forged = await fetch(WEBHOOK_URL, { method: 'POST', body: JSON.stringify({ scan_id: ids[0] }) });
    expect(forged.status).toBe(401);
    writeMarkerSignature(service.definitionsDir, 'Late.A', picture.subarray(-40));
    await waitFor(() => !existsSync(path));
  } finally {
    await app.stop();
  }
});
