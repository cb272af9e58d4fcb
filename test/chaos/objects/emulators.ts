import { mkdirSync } from 'node:fs';
import { Agent, createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { startEmulators } from '../../../local/emulators';
import { closeServer, listenOnLoopback } from '../../../local/loopback';
import { startMoto } from '../../support/moto';
import { startEventBridge } from './event-bridge';
import { BUCKETS, DESTINATION } from './workload';

/** In place of the queues' own, which would hide a killed function's messages for up to 15 minutes. */
const VISIBILITY_SECONDS = 15;

const ACCESS_KEY_ID = 'chaos';

const isGuarded = (path) => [...Object.values(BUCKETS), DESTINATION].includes(path.split(/[/?]/)[1]);

/**
 * One address for two emulators. moto has the guarded buckets and EventBridge, which only it has, and no more,
 * because it takes one request at a time. The rest is the embedded ones', and here they outlive the service.
 */
export async function startBackends(dataDir, onStop) {
  mkdirSync(dataDir);
  const moto = await startMoto();
  onStop(moto.stop);
  const embedded = await startEmulators({ dataDir, accessKeyId: ACCESS_KEY_ID, maxBodyBytes: 2 ** 24 }, 2);
  onStop(embedded.stop);
  const agent = new Agent({ keepAlive: true });
  const credentials = { accessKeyId: ACCESS_KEY_ID, secretAccessKey: 'chaos' };
  const bridge = await startEventBridge(moto.url, { endpoint: embedded.endpoint, credentials });
  onStop(bridge.stop);

  const rewrites = {
    'AmazonSQS.ReceiveMessage': (input) => ({ ...input, VisibilityTimeout: VISIBILITY_SECONDS }),
    'AWSEvents.PutTargets': bridge.divert,
  };

  async function relay(asked, answer) {
    const { method, url: path, headers } = asked;
    const target = headers['x-amz-target'] ?? '';
    const body = rewrites[target] && JSON.stringify(rewrites[target](JSON.parse(await text(asked))));
    if (body) headers['content-length'] = Buffer.byteLength(body);
    headers.authorization &&= headers.authorization.replace(
      /Credential=[^/]*/,
      `Credential=${ACCESS_KEY_ID}`,
    );
    const base = target.startsWith('AWSEvents') || isGuarded(path) ? moto.url : embedded.endpoint;
    const onward = request(base, { method, path, headers, agent }, (reply) =>
      reply.on('error', () => answer.destroy()).pipe(answer.writeHead(reply.statusCode, reply.headers)),
    ).on('error', () => answer.destroy());
    answer.on('close', () => answer.writableFinished || onward.destroy());
    return body ? onward.end(body) : asked.pipe(onward);
  }

  const server = createServer({ keepAliveTimeout: 120_000 }, (asked, answer) =>
    relay(asked, answer).catch(() => answer.destroy()),
  );
  onStop(() => {
    closeServer(server);
    agent.destroy();
  });
  return { url: await listenOnLoopback(server, 0), bridge };
}
