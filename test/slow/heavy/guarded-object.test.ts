// moto keeps an object in memory. So it holds a small one, and the scanner is served the large bytes in its place.
import { writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { LIMITS, MB } from '../../../core/contract/limits';
import { closeServer, listenOnLoopback } from '../../../local/loopback';
import { peakMb } from '../../support/processes';
import { MARKER_NAME, marker } from '../../support/signatures';
import { startGuarding } from '../guard/fixture';

const TIMEOUT_MS = LIMITS.objectScannerTimeoutSeconds * 1000;

/** The peak of a garbage-collected process varies by about 20 MB. Holding even one window would take 200. */
const NOISE_MB = 50;

/** Zeros, with the marker as the very last bytes. */
function* bytesOf(sizeMb) {
  const zeros = Buffer.alloc(MB);
  for (let sent = 1; sent < sizeMb; sent++) yield zeros;
  yield Buffer.concat([zeros.subarray(marker().length), marker()]);
}

let guard;
const server = createServer({ keepAliveTimeout: 120_000 }, (asked, answer) => {
  const { method, url: path, headers } = asked;
  const sizeMb = Number(/^\/large\/(\d+)/.exec(path)?.[1]);
  if (sizeMb)
    return pipeline(bytesOf(sizeMb), answer.writeHead(200, { 'content-length': sizeMb * MB })).catch(
      () => {},
    );
  const onward = request(guard.service.aws.upstream, { method, path, headers }, (reply) =>
    reply.pipe(answer.writeHead(reply.statusCode, reply.headers)),
  );
  asked.pipe(onward.on('error', () => answer.destroy()));
});

beforeAll(async () => {
  const AWS_ENDPOINT_URL_S3 = await listenOnLoopback(server, 0);
  guard = await startGuarding([{ bucketName: 'large' }], {
    environment: (name) => (name === 'scanner-objects' ? { AWS_ENDPOINT_URL_S3 } : {}),
  });
}, 300_000);
afterAll(async () => {
  await guard.stop();
  await closeServer(server);
});

/** The most memory that the function's process held while it downloaded and scanned such an object. */
async function scannerPeakMb(sizeMb) {
  const { pool, operator } = guard.service;
  for (const { pid } of pool.processes('scanner-objects')) writeFileSync(`/proc/${pid}/clear_refs`, '5');
  const object = await guard.put('large', String(sizeMb));
  const tags = await guard.tagged(object, 'block', TIMEOUT_MS);
  expect(await guard.announced(object)).toMatchObject({ reason: `malware:${MARKER_NAME}` });
  expect((await operator.scans.read(tags['scangate-scan-id'])).sizeBytes).toBe(sizeMb * MB);
  return Math.max(...pool.processes('scanner-objects').map(({ pid }) => peakMb(pid)));
}

test(
  'the last bytes of 2,000 MB block the object, in no more Node memory than for 20 MB',
  async () => {
    // A process keeps some of what its first downloads took.
    for (const sizeMb of [18, 19]) await scannerPeakMb(sizeMb);
    const small = await scannerPeakMb(20);
    const large = await scannerPeakMb(LIMITS.objectBytes / MB);
    process.stdout.write(`The scanner's peak: ${small} MB for 20 MB, and ${large} MB for 2,000 MB\n`);
    expect(small).toBeGreaterThan(0);
    expect(large).toBeLessThan(small + NOISE_MB);
  },
  2 * TIMEOUT_MS,
);
