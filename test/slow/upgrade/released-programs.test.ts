import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../../core/contract/limits';
import { packageRoot } from '../../../layers/locations';
import { hashOf } from '../../support/caller';
import { randomBytes } from '../../support/random-bytes';
import { run } from '../../support/run';
import { CLI, startService } from '../../support/service';
import { marker, writeMarkerSignature } from '../../support/signatures';
import { waitFor } from '../../support/wait-for';
import { startWebServer } from '../../support/web-server';
import { inRelease, RELEASES, releasedCli } from './release';

/** Every command and flag that `--help` lists, as in `account create --name`. */
async function commandsOf(cli, path = []) {
  const { stdout } = await run(process.execPath, [cli, ...path, '--help']);
  const flags = [...stdout.matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)].map(([, flag]) =>
    [...path, flag].join(' '),
  );
  const commands =
    stdout
      .split('Commands:\n')[1]
      ?.split('\n\n')[0]
      .match(/(?<=^ {2})(?!help)[a-z-]+/gm) ?? [];
  for (const command of commands) flags.push(...(await commandsOf(cli, [...path, command])));
  return flags;
}

describe.each(RELEASES)('the client and command line of %s', (release) => {
  let service;
  let web;
  let released;
  let client;
  const cli = (...args) =>
    run(process.execPath, [releasedCli(release), ...args, '--data-dir', service.dataDir]).catch(
      (failure) => failure,
    );
  const cliJson = async (...args) => JSON.parse((await cli(...args, '--json')).stdout);

  beforeAll(async () => {
    released = require(inRelease(release, 'dist/client/index.js'));
    service = await startService({ allowPrivateUrls: true, signatures: writeMarkerSignature });
    web = await startWebServer();
    client = new released.Scangate({ baseUrl: service.baseUrl, apiKey: service.api.apiKey, onWarning() {} });
  }, 900_000);
  afterAll(async () => {
    web?.stop();
    await service?.stop();
  });

  test('the client scans small and large files, and reads its usage', async () => {
    const small = await client.scan(Buffer.from('Good morning'), { metadata: { id: 1 } });
    expect(small).toMatchObject({ verdict: 'clean', metadata: { id: 1 } });
    expect(released.isClean(small, ['virus', 'text'])).toBe(true);
    const large = Buffer.concat([randomBytes(LIMITS.directUploadBytes), marker()]);
    expect(await client.scan(large)).toMatchObject({ verdict: 'infected', file_hash: hashOf(large) });
    expect((await client.usage()).scans_used).toBe(2);
  });

  test('the client follows a URL, verifies its webhook, and throws for a failed scan', async () => {
    const { url: webhookUrl, deliveries } = web.receiver();
    const url = web.serve((_, response) => response.end(marker()));
    const { scan_id } = await client.submit({ url }, { webhookUrl });
    expect((await client.wait(scan_id)).verdict).toBe('infected');
    const { raw, headers } = await waitFor(() => deliveries[0]);
    expect(released.verifyWebhook(raw, headers, service.connection.webhook_secret).scan_id).toBe(scan_id);
    const missing = web.serve((_, response) => response.writeHead(404).end());
    await expect(client.scanUrl(missing)).rejects.toMatchObject({
      name: 'ScanFailedError',
      reason: 'download_failed',
    });
  });

  test('the command line scans, and exits as it did', async () => {
    const path = join(service.dataDir, 'sample.txt');
    writeFileSync(path, marker());
    expect(await cli('scan', path)).toMatchObject({ code: 1, stdout: `${path}: INFECTED (Test.Marker)\n` });
    writeFileSync(path, 'Good evening');
    expect(await cliJson('scan', path)).toMatchObject({ target: path, verdict: 'clean' });
    expect(await cliJson('usage')).toEqual(await service.api.usage());
  });

  test("the operator's commands that would rewrite a new scan ask for an upgrade, and change nothing", async () => {
    const { scan_id } = await service.api.scan(marker());
    const stored = await service.operator.scans.read(scan_id);
    for (const args of [
      ['verdict', 'override', scan_id, 'clean', '--reason', 'Ours'],
      ['webhook', 'resend', scan_id],
    ])
      expect(await cli(...args)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('upgrade Scangate'),
      });
    expect(await service.operator.scans.read(scan_id)).toEqual(stored);
  });

  test('every command and flag is still there', async () => {
    const [before, after] = await Promise.all([commandsOf(releasedCli(release)), commandsOf(CLI)]);
    expect(before).toContain('account create --name');
    expect(after).toEqual(expect.arrayContaining(before));
  });

  test.each(['scangate', 'scangate/client'])('every export of %s is still there', async (name) => {
    const exportsIn = async (cwd) =>
      (await run(process.execPath, ['-p', `Object.keys(require('${name}')).join()`], { cwd })).stdout
        .trim()
        .split(',');
    expect(await exportsIn(packageRoot)).toEqual(expect.arrayContaining(await exportsIn(inRelease(release))));
  });
});
