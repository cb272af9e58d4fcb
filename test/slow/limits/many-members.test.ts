import { KB } from '../../../core/contract/limits';
import { zip } from '../../support/archives';
import { eicar } from '../../support/eicar';
import { startService } from '../../support/service';
import { waitFor } from '../../support/wait-for';
import { startWebServer } from '../../support/web-server';

/** Their names alone come to over 2 MB. slow/heavy has an archive with as many members as are allowed. */
const MEMBERS = 6000;

test('thousands of members with long names give a small record and a small webhook', async () => {
  const [service, web] = [await startService({ allowPrivateUrls: true }), await startWebServer()];
  try {
    const video = Buffer.concat([Buffer.from('\0\0\0\x18ftypmp42\0\0\0\0mp42isom'), Buffer.alloc(99)]);
    const contents = [eicar(), 'jo@example.com', video];
    const members = Array.from({ length: MEMBERS }, (_, n) => [`${'ü"'.repeat(150)}${n}`, contents[n % 3]]);
    const receiver = web.receiver();
    const { body } = await service.api.postJson(
      { webhook_url: receiver.url },
      { path: '/v1/scan?include=details' },
    );
    await fetch(body.upload_url, { method: 'PUT', body: zip(Object.fromEntries(members)) });

    const { raw, event } = await waitFor(() => receiver.deliveries[0], 300_000);
    expect(event).toMatchObject({
      verdict: 'infected',
      details: { parts_total: MEMBERS, analyses: { text: { pii_counts: { EMAIL: MEMBERS / 3 } } } },
    });
    expect(new Set(event.details.findings.map(({ kind }) => kind))).toEqual(new Set(['malware', 'pii']));
    expect(event.details.gaps).toContainEqual(expect.objectContaining({ reason: 'unsupported_format' }));
    expect(Buffer.byteLength(raw)).toBeLessThan(40 * KB);
    const record = await service.operator.scans.read(body.scan_id);
    expect(Buffer.byteLength(JSON.stringify(record))).toBeLessThan(90 * KB);
  } finally {
    web.stop();
    await service.stop();
  }
}, 400_000);
