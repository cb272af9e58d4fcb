import { buffer } from 'node:stream/consumers';
import { createOutboundClient } from '../../../core/aws/outbound-http';
import { DOWNLOAD_LIMITS, download } from '../../../core/scans/url-download';
import { startService } from '../../support/service';
import { waitFor } from '../../support/wait-for';
import { startWebServer } from '../../support/web-server';

let service;
let web;

beforeAll(async () => {
  web = await startWebServer();
  service = await startService({ allowPrivateUrls: true });
});
afterAll(() => {
  web.stop();
  return service.stop();
});

/** A file that arrives a byte at a time, until `isDone` says otherwise. */
const trickle = (isDone = () => false) =>
  web.serve((_request, response) => {
    const timer = setInterval(() => (isDone() ? response.end() : response.write('x')), 200);
    response.on('close', () => clearInterval(timer));
  });

test.concurrent('a wait that runs out answers "scanning", and the scan goes on', async () => {
  let answer;
  answer = await service.api.postJson({ url: trickle(() => answer !== undefined) });
  expect(answer).toMatchObject({ status: 200, body: { status: 'scanning' } });
  expect(await service.api.result(answer.body.scan_id)).toMatchObject({ verdict: 'clean' });
});

test.concurrent('a server that falls silent is download_failed', async () => {
  const { body } = await service.api.postJson({
    url: web.serve((_request, response) => response.write('x')),
  });
  expect((await service.api.result(body.scan_id)).details).toMatchObject({
    reason: 'download_failed',
    cause: expect.stringMatching(/took too long/),
  });
});

test.concurrent('a silent receiver is given up on, and tried again', async () => {
  const receiver = web.receiver((attempt) => (attempt === 1 ? undefined : 200));
  const { scan_id: scanId } = await service.api.scan('Hello', { webhook_url: receiver.url });
  await waitFor(() => receiver.deliveries.length > 1);
  const { events } = await service.operator.scans.read(scanId);
  expect(events[0].attempts[0]).toMatchObject({
    status: null,
    error: expect.stringMatching(/took too long/),
  });
});

test.concurrent('a download that never falls silent still ends when its time is up', async () => {
  const limits = { ...DOWNLOAD_LIMITS, totalMs: 1000 };
  await expect(
    buffer(download(createOutboundClient({ allowPrivate: true }), trickle(), limits)),
  ).rejects.toThrow('The download took more than 1 seconds');
});
