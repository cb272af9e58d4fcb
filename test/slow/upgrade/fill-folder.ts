import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { zipSync } from 'fflate';
import { closeServer, listenOnLoopback } from '../../../local/loopback';
import { zip } from '../../support/archives';
import { callerOf } from '../../support/caller';
import { killProcess, processTree } from '../../support/processes';
import { run, startProgram } from '../../support/run';
import { marker, writeMarkerSignature } from '../../support/signatures';
import { GERMAN_GREETING } from '../../support/text-model';
import { waitFor } from '../../support/wait-for';
import { FIRST_RELEASE, releasedCli } from './release';

const marked = (name) => `${name} ${marker()}`;

export const FILES = {
  clean: 'Write to sam@example.com about the garden.',
  toxic: 'You are a stupid fucking idiot and I hate you.',
  infected: marked('infected'),
  overridden: marked('overridden'),
  undelivered: marked('undelivered'),
  erased: 'To be erased',
  queued: marked('queued'),
  downloading: marked('downloading'),
};

export const METADATA = '{"id":9007199254740993}';
export const keyed = (key) => ({ path: '/v1/scan/async', headers: { 'idempotency-key': key } });

/** The caller's own server. Until it is well, it refuses webhooks and never finishes a download. */
export async function startCallerServer(port, { isWell }) {
  const deliveries = [];
  const server = createServer(async (request, response) => {
    if (request.url === '/missing') response.writeHead(404).end();
    else if (request.url === '/file') isWell ? response.end(FILES.downloading) : response.write('x');
    else {
      deliveries.push({ headers: request.headers, raw: await text(request) });
      response.writeHead(isWell ? 200 : 500).end();
    }
  });
  return { server, deliveries, origin: await listenOnLoopback(server, port) };
}

/** What only the later releases can store. */
async function scanWithPolicies(api, cli, accountId) {
  const policy = { block: ['pii:CREDIT_DEBIT_NUMBER'], review: ['trait:archive', 'failed'] };
  const archive = zip({
    'card.txt': 'Pay with 4111 1111 1111 1111.',
    'in.zip': zip({ bad: FILES.infected }),
  });
  const { stdout } = await cli('key', 'create', accountId, '--name', 'Reports', '--scopes', 'list', '--json');
  const erased = await api.scan(FILES.erased, { subject: 'gone' });
  await cli('scans', 'erase', erased.scan_id);
  return {
    namedKey: JSON.parse(stdout).api_key,
    erasedId: erased.scan_id,
    scans: {
      decided: await api.scan(archive, { policy, subject: 'user-1', filename: 'upload.zip' }),
      held: await api.scan(zip({ 'letter.txt': GERMAN_GREETING }), { policy }),
    },
  };
}

async function endScans(api, cli, origin, more) {
  const damaged = zipSync({ 'a.txt': Buffer.from(FILES.clean) }).subarray(0, 50);
  const ended = {
    ...more,
    clean: await api.scan(FILES.clean, { metadata: METADATA }),
    toxic: await api.scan(FILES.toxic),
    infected: await api.result(await api.upload(FILES.infected)),
    overridden: await api.scan(FILES.overridden),
    unchecked: await api.scan(damaged),
    failed: await api.result((await api.postJson({ url: `${origin}/missing` })).body.scan_id),
    keyed: await api.result((await api.postFile(FILES.clean, {}, keyed('direct'))).body.scan_id),
  };
  await cli('verdict', 'override', ended.overridden.scan_id, 'clean', '--reason', 'Our own file');
  const answers = {};
  for (const [name, { scan_id }] of Object.entries(ended))
    answers[name] = {
      text: (await api.request(`/v1/scan/${scan_id}`)).text,
      body: (await api.get(scan_id)).body,
    };
  return answers;
}

/**
 * Uses the release as its callers and operator would, and kills it with work still pending. That leaves `data`
 * in the folder, and in `answers.json` what the release said.
 */
export async function fillFolder(release, folder, ports) {
  const dataDir = join(folder, 'data');
  const cli = (...args) => run(process.execPath, [releasedCli(release), ...args, '--data-dir', dataDir]);
  writeMarkerSignature(join(folder, 'definitions'));
  const served = await startProgram(process.execPath, [
    ...[
      releasedCli(release),
      'serve',
      '--offline',
      ...(release === FIRST_RELEASE ? [] : ['--no-text-model']),
      '--allow-private-urls',
      '--port',
      String(ports.service),
    ],
    ...['--data-dir', dataDir, '--definitions', join(folder, 'definitions')],
    ...['--webhook-delays', '50,50,50,50,50'],
  ]);
  const { server, origin, deliveries } = await startCallerServer(ports.caller, { isWell: false });
  try {
    const connection = JSON.parse(readFileSync(join(dataDir, 'connection.json'), 'utf8'));
    const api = callerOf(served.url, connection.api_key);
    const later =
      release === FIRST_RELEASE ? undefined : await scanWithPolicies(api, cli, connection.account_id);
    const ended = await endScans(api, cli, origin, later?.scans);
    const account = JSON.parse(
      (await cli('account', 'create', '--name', 'Acme', '--plan', 'growth', '--json')).stdout,
    );

    const undelivered = (await api.scan(FILES.undelivered, { webhook_url: `${origin}/hook` })).scan_id;
    await waitFor(async () => (await api.get(undelivered)).body.details.webhook.attempts === 1);
    const awaiting = (await api.postJson({}, keyed('presigned'))).body;
    const [downloading] = await Promise.all([
      api.postJson({ url: `${origin}/file` }, keyed('url')),
      once(server, 'request'),
    ]);
    // A scanner that is stopped leaves the next scan in its queue.
    const scanner = processTree(served.pid).find(({ command }) => command.endsWith(' scanner-direct'));
    process.kill(scanner.pid, 'SIGSTOP');
    const queued = await api.postFile(FILES.queued, {}, keyed('queued'));

    const answers = {
      ...{ origin, connection, account, later, ended, awaiting, usage: await api.usage() },
      undelivered: { scan_id: undelivered, webhookId: deliveries[0].headers['webhook-id'] },
      unfinished: { downloading: downloading.body, queued: queued.body },
      stoppedAt: Date.now(),
    };
    writeFileSync(join(folder, 'answers.json'), JSON.stringify(answers, null, 2));
  } finally {
    processTree(served.pid).forEach(killProcess);
    await served.closed;
    await closeServer(server);
  }
}
