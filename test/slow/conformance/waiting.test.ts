import { DeleteObjectCommand } from '@aws-sdk/client-s3';
import { MANIFEST_KEY } from '../../../core/wiring/bucket-layout';
import { expectError, freshBytes, scansUsedBy } from '../../conformance/support/expectations';
import { useLocalService } from '../../conformance/support/target';
import { startWebServer } from '../../support/web-server';

const api = useLocalService({ allowPrivateUrls: true });

test('a wait that runs out answers with the status scanning, and the scan goes on', async () => {
  const web = await startWebServer();
  const held = [];
  const url = web.serve((_, response) => held.push(response.writeHead(200)) && response.write('Good '));
  // A silent server would be given up on before the wait runs out.
  const drip = setInterval(() => held[0]?.write(' '), 1000);
  try {
    const { body } = await api.postJson({ url });
    expect(body).toEqual({ scan_id: expect.any(String), status: 'scanning' });
    held.pop().end('day');
    expect((await api.result(body.scan_id)).verdict).toBe('clean');
  } finally {
    clearInterval(drip);
    web.stop();
  }
});

test('an engine that is down gives 502, which is counted and can be followed up', async () => {
  const { clients, resources } = api.service.operator;
  await clients.s3.send(new DeleteObjectCommand({ Bucket: resources.DEFINITIONS_BUCKET, Key: MANIFEST_KEY }));
  const used = await scansUsedBy(api, async () => {
    const answer = await api.postFile(freshBytes());
    expectError(answer, 502, 'Scan engine unavailable');
    expect(answer.headers.get('x-scan-reason')).toBe('engine_unavailable');
    const scan_id = answer.headers.get('x-scan-id');
    expect((await api.request(`/v1/scan/${scan_id}`)).body).toEqual({
      scan_id,
      status: 'complete',
      verdict: 'failed',
    });
  });
  expect(used).toBe(1);
});
