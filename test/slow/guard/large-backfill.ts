// A backfill of many small objects on moto, with both sides killed on the way. Usage: tsx large-backfill.ts [COUNT]
import '../../support/offline-environment';
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import dynalite from 'dynalite';
import { backfillsOf } from '../../../cli/bucket/guards';
import { versionsDone } from '../../../core/guard/backfill/record';
import { HOUR_MS } from '../../../core/time';
import { writeIndexesAtomically } from '../../../local/atomic-indexes';
import { listenOnLoopback } from '../../../local/loopback';
import { modelledTime } from '../../cost/modelled-time';
import { CLI } from '../../support/service';
import { waitFor } from '../../support/wait-for';
import { harmless, holding, ODD_KEYS, startGuarding } from './fixture';

const COUNT = Number(process.argv[2] ?? 10_000);
const isInfected = (index) => index % 1000 === 7;

/** The service's requests to each of AWS's services, its queue pollers' and the command's included. */
const requests = {};

/** moto reads its whole table for each query of an index, and is slow at the rest. So the tables are dynalite's. */
function withDynalite(motoUrl) {
  writeIndexesAtomically();
  const tables = dynalite({ createTableMs: 0 });
  const server = createServer({ keepAliveTimeout: 120_000 }, (asked, answer) => {
    const { method, url: path, headers } = asked;
    const target = headers['x-amz-target']?.replace(/_\d+/, '') ?? `S3.${method}`;
    requests[target] = (requests[target] ?? 0) + 1;
    if (target.startsWith('DynamoDB')) return tables.emit('request', asked, answer);
    const onward = request(motoUrl, { method, path, headers }, (reply) =>
      reply.pipe(answer.writeHead(reply.statusCode, reply.headers)),
    );
    asked.pipe(onward.on('error', () => answer.destroy()));
  });
  return listenOnLoopback(server.unref(), 0);
}

/** Of the processes that are still there, each with its children. */
const cpuSeconds = ({ pool }) => ({
  ...Object.fromEntries(
    ['scanner-objects', 'guard', 'backfill'].map((name) => [
      name,
      modelledTime.cpuSeconds(pool.processes(name)),
    ]),
  ),
  'all, with the emulators': modelledTime.cpuSeconds([process]),
});

async function main() {
  const objects = [];
  const guard = await startGuarding([{ bucketName: 'many' }], {
    async fill(put) {
      for (let index = 0; index < COUNT; index++)
        objects.push(
          await put(
            'many',
            `${index}/${ODD_KEYS[index % ODD_KEYS.length]}`,
            isInfected(index) ? holding() : harmless(),
          ),
        );
    },
    endpointBefore: withDynalite,
    // Past the proxy that records calls.
    environment: (_, endpoint) => ({ AWS_ENDPOINT_URL: endpoint }),
  });
  try {
    const { service } = guard;
    const args = [CLI, 'bucket', 'scan', 'many', '--json', '--data-dir', service.dataDir];
    const run = () => spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
    const reach = (share) =>
      waitFor(async () => {
        await sleep(5000);
        const backfill = await backfillsOf(service.operator).read('many');
        return backfill && versionsDone(backfill) >= COUNT * share;
      }, 6 * HOUR_MS);

    const start = Date.now();
    console.log('Processor seconds before:', cpuSeconds(service));
    const first = run();
    await reach(0.1);
    first.kill('SIGKILL');
    await once(first, 'exit');
    await reach(0.2);
    for (const process of service.pool.processes('backfill')) process.kill();
    const report = JSON.parse(await text(run().stdout));
    const seconds = Math.round((Date.now() - start) / 1000);
    console.log('Processor seconds after:', cpuSeconds(service), '\nRequests:', requests);

    const infected = objects.filter((_, index) => isInfected(index)).map(({ Key }) => Key);
    assert.deepEqual([report.versions, report.scanned, report.untagged], [COUNT, COUNT, 0]);
    assert.deepEqual(report.blocked.map(({ key }) => key).sort(), infected.sort());
    for (const [index, object] of objects.entries())
      assert.equal((await guard.tags(object))['scangate-decision'], isInfected(index) ? 'block' : 'allow');
    const scans = service.log().match(/"Scan ended"/g).length;
    assert.equal(scans, COUNT);
    console.log(
      `${COUNT} objects in ${seconds} s: ${scans} scans, ${infected.length} blocked, every tag right.`,
    );
  } finally {
    await guard.stop();
  }
}

main().then(
  () => process.exit(),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
