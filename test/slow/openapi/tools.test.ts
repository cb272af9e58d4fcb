import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../../layers/locations';
import { useLocalService } from '../../conformance/support/target';
import { hashOf } from '../../support/caller';
import { fromNpm } from '../../support/packages';
import { run } from '../../support/run';
import { keyWithAllScopes } from '../../support/scopes';
import { startWebServer } from '../../support/web-server';

jest.setTimeout(600_000);
const api = useLocalService({ allowPrivateUrls: true });

test("the served document passes Redocly's strict rules, which a broken one fails", async () => {
  const redocly = join(fromNpm('@redocly/cli@2.83.0'), '.bin/redocly');
  const env = { REDOCLY_TELEMETRY: 'off', REDOCLY_SUPPRESS_UPDATE_NOTICE: 'true', CI: 'true' };
  const lint = (document) => {
    writeFileSync(join(api.service.dataDir, 'openapi.json'), JSON.stringify(document));
    return run(redocly, ['lint', '--extends=recommended-strict', 'openapi.json'], {
      env,
      cwd: api.service.dataDir,
    });
  };
  await lint(api.document);
  await expect(lint({ ...api.document, components: {} })).rejects.toThrow("Can't resolve $ref");
});

test('Newman runs every request of the Postman collection', async () => {
  const newman = join(fromNpm('newman@6.2.2'), '.bin/newman');
  const cwd = join(packageRoot, 'examples');
  const report = join(api.service.dataDir, 'newman.json');
  const web = await startWebServer();
  const fileUrl = web.serve((_, response) => response.end('Good day'));
  const api_key = await keyWithAllScopes(api.service, api.service.connection.account_id);
  const variables = { base_url: api.baseUrl, api_key, file_url: fileUrl };
  const flags = Object.entries(variables).flatMap((pair) => ['--env-var', pair.join('=')]);
  const reporting = ['--reporters=cli,json', '--reporter-json-export', report];
  await run(newman, ['run', 'scangate.postman_collection.json', ...flags, ...reporting], { cwd }).finally(
    web.stop,
  );

  const { collection, run: outcome } = JSON.parse(readFileSync(report, 'utf8'));
  const lastAnswers = new Map(outcome.executions.map(({ item, response }) => [item.name, response]));
  const bodyOf = (name) => JSON.parse(Buffer.from(lastAnswers.get(name).stream).toString());
  expect([...lastAnswers.keys()]).toEqual(collection.item.map(({ name }) => name));
  const file_hash = hashOf(readFileSync(join(cwd, 'hello.txt')));
  const resultOf = (name) => api.result(bodyOf(name).scan_id);
  for (const result of [bodyOf('Read the scan'), await resultOf('Scan a file')])
    expect(result).toMatchObject({ verdict: 'clean', file_hash });
  expect((await resultOf('Scan a URL')).file_hash).toBe(hashOf('Good day'));
  expect(bodyOf('Read the scan').decision.action).toBe('allow');
  expect((await resultOf('Scan a file with a policy')).decision).toMatchObject({
    action: 'block',
    reasons: [{ condition: 'type' }],
  });
  expect(bodyOf('Check a text').redacted).toBe('Write to [EMAIL]');
  expect(bodyOf('List scans').scans).toHaveLength(5);
  expect((await api.get(bodyOf('Start a scan to erase').scan_id)).status).toBe(404);
  expect(bodyOf('Read the usage').scans_used).toBe(7);
});
