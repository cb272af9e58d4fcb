import { Webhook } from 'standardwebhooks';
import { overrideVerdict } from '../../../core/results/override-verdict';
import { hashOf } from '../../support/caller';
import { eicar } from '../../support/eicar';
import { waitFor } from '../../support/wait-for';
import { startWebServer } from '../../support/web-server';
import {
  ASYNC,
  AWKWARD_METADATA,
  expectError,
  fieldsOf,
  freshBytes,
  MB,
  PLAIN,
} from '../support/expectations';

/** The rules that an address and a key cannot bring about: these need `api.service`, or a server to be called. */
export function stagedRules(api) {
  const web = {};
  beforeAll(async () => void Object.assign(web, await startWebServer()));
  afterAll(() => web.stop());

  const newCaller = async (plan) => api.withKey((await api.service.newAccount(plan)).apiKey);

  async function delivery({ deliveries }, index) {
    const { headers, raw } = await waitFor(() => deliveries[index]);
    const body = new Webhook(api.service.connection.webhook_secret).verify(raw, headers);
    api.checks.webhook({ headers: new Headers(headers), body });
    return { body, raw, id: headers['webhook-id'] };
  }

  test("another account's scan is not found", async () => {
    const { scan_id } = (await api.postJson()).body;
    expectError(await (await newCaller('pro')).get(scan_id), 404, 'Scan not found');
  });

  test('the free plan stops at ten; 413 and 400 come before 429, and reading goes on', async () => {
    const free = await newCaller('free');
    const accepted = await Promise.all(Array.from({ length: 10 }, () => free.postJson()));
    expectError(await free.postJson(), 429, 'Monthly scan quota exceeded');
    expectError(await free.postFile(freshBytes(), {}, ASYNC), 429, 'Monthly scan quota exceeded');
    expectError(await free.postJson('{'), 400, 'Invalid JSON body');
    expectError(await free.postFile(freshBytes(4 * MB + 1)), 413, 'File too large for direct upload');
    expect((await free.get(accepted[0].body.scan_id)).status).toBe(200);
    expect(await free.usage()).toMatchObject({
      scans_used: 10,
      scans_quota: 10,
      period_ends: expect.stringMatching(/-01$/),
    });
  });

  test('both events are signed, keep the metadata as sent, and have ids of their own', async () => {
    const receiver = web.receiver();
    const fields = { webhook_url: `${receiver.url}?`.padEnd(8192, 'a'), metadata: AWKWARD_METADATA };
    const { status, ...result } = (await api.postFile(eicar(), fields, PLAIN)).body;
    const complete = await delivery(receiver, 0);
    expect(complete.body).toEqual({ event: 'scan.complete', ...result });
    expect(complete.raw).toContain(AWKWARD_METADATA);

    await overrideVerdict(api.service.operator, {
      scanId: result.scan_id,
      verdict: 'clean',
      reason: 'A test',
    });
    const updated = await delivery(receiver, 1);
    expect(updated.body).toMatchObject({
      event: 'scan.verdict_updated',
      verdict: 'clean',
      previous_verdict: 'infected',
    });
    expect(updated.id).not.toBe(complete.id);
  });

  test('a URL of 8,192 characters is downloaded; /v1/scan waits and /v1/scan/async does not', async () => {
    const bytes = freshBytes();
    const url = `${web.serve((_, response) => response.end(bytes))}?`.padEnd(8192, 'a');
    expect((await api.postJson({ url })).body).toMatchObject({ verdict: 'clean', file_hash: hashOf(bytes) });
    expect(fieldsOf((await api.postJson({ url }, ASYNC)).body)).toEqual(['scan_id', 'status']);
  });

  test('a failed download is a 200 with the status failed, and a webhook with no hash', async () => {
    const receiver = web.receiver();
    const url = web.serve((_, response) => response.writeHead(404).end());
    const { body, headers } = await api.postJson({ url, webhook_url: receiver.url });
    expect(body).toEqual({ scan_id: headers.get('x-scan-id'), status: 'failed' });
    expect(headers.get('x-scan-reason')).toBe('download_failed');
    expect((await delivery(receiver, 0)).body).toMatchObject({
      verdict: 'failed',
      file_hash: null,
      virus: { clean: false },
    });
  });
}
