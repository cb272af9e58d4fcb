import { MB } from '../../../core/contract/limits';
import { randomBytes } from '../../support/random-bytes';
import { startService } from '../../support/service';
import { waitFor } from '../../support/wait-for';
import { startWebServer } from '../../support/web-server';

test('of 200 waiting uploads of 3 MB at once, each gets its scan, or a refusal that cost nothing', async () => {
  const web = await startWebServer();
  const service = await startService({ allowPrivateUrls: true, props: { fileRetentionHours: 0 } });
  try {
    const { url, deliveries } = web.receiver();
    const fields = { scan_types: ['virus'], webhook_url: url };
    const answers = await Promise.all(
      Array.from({ length: 200 }, () => service.api.postFile(randomBytes(3 * MB), fields)),
    );
    const accepted = new Set(answers.flatMap(({ body }) => body.scan_id ?? []));
    expect(answers.filter(({ status }) => status === 503)).toHaveLength(200 - accepted.size);
    expect(accepted.size).toBeGreaterThan(0);

    const delivered = () => new Set(deliveries.map(({ event }) => event.scan_id));
    await waitFor(() => delivered().size >= accepted.size, 240_000);
    expect(delivered()).toEqual(accepted);
    expect((await service.api.usage()).scans_used).toBe(accepted.size);
  } finally {
    web.stop();
    await service.stop();
  }
}, 400_000);
