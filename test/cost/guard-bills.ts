import { randomBytes, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { CopyObjectCommand, CreateBucketCommand } from '@aws-sdk/client-s3';
import { sha256 } from '../../core/accounts/secrets';
import { GUARD_ACCOUNT_ID } from '../../core/contract/guard';
import { LIMITS, MB } from '../../core/contract/limits';
import { KEEP_WARM_EVENT } from '../../core/wiring/messages';
import { synthesize } from '../../local/synthesize';
import { cachedSyntheticDefinitions } from '../../tools/bench/synthetic-definitions';
import { startGuarding } from '../slow/guard/fixture';
import { waitFor } from '../support/wait-for';
import { idleGuardMonth } from './fixed-bills';
import { meterOf, sum, times } from './meter';
import { PRICE, secondPrices } from './prices';

const BUCKET = 'uploads';
const STAGING = 'staging';
const SCAN_TIMEOUT_MS = LIMITS.objectScannerTimeoutSeconds * 1000;

/** With how many objects of each are averaged. */
export const OBJECT_SIZES = { '100 KB': [100 * 1024, 10], '1 MB': [MB, 10], '100 MB': [100 * MB, 2] };

/** Counts S3's events by type as the guard function gets them. They are made by no call of ours, so no bill has them. */
function countEvents(pool) {
  const seen = [];
  const invoke = pool.invoke.bind(pool);
  pool.invoke = (name, event) => {
    seen.push(...(event.Records ?? []).flatMap(({ body }) => JSON.parse(body)['detail-type'] ?? []));
    return invoke(name, event);
  };
  return (expected) => {
    const types = seen.splice(0).sort();
    if (String(types) !== String(expected.sort()))
      throw new Error(`Not the events that S3 would send: ${types}`);
    return times(types.length, { events: PRICE.event, sqs: 3 * PRICE.sqsRequest });
  };
}

function objectMeter(guard) {
  const { service, s3 } = guard;
  const meter = meterOf(service);
  const chargeEvents = countEvents(service.pool);
  const { cache } = service.operator;
  const repeated = (count, ...types) => Array(count).fill(types).flat();

  async function stage(bytes, count) {
    const staged = [];
    while (staged.length < count) {
      const body = randomBytes(bytes);
      const { Key } = await guard.put(STAGING, randomUUID(), body);
      staged.push({ Key, identity: { accountId: GUARD_ACCOUNT_ID, hash: sha256(body) } });
    }
    return staged;
  }

  /** One at a time, so that none shares a batch. By a copy, since moto adds an event of its own to a put. */
  async function upload(staged) {
    const bill = await meter(async () => {
      for (const { Key } of staged) {
        await s3.send(new CopyObjectCommand({ Bucket: BUCKET, Key, CopySource: `${STAGING}/${Key}` }));
        await guard.tagged({ Bucket: BUCKET, Key }, 'allow', SCAN_TIMEOUT_MS);
        await guard.idle();
      }
    });
    return sum(bill, chargeEvents(repeated(staged.length, 'Object Created', 'Object Tags Added')));
  }

  async function rescan(staged) {
    for (const { identity } of staged)
      await cache.change(identity, (file) => ({ ...file, retained: { ...file.retained, judgedUnder: '0' } }));
    return meter(async () => {
      await service.pool.invoke('sweeper', { metered: true });
      for (const { identity } of staged)
        await waitFor(
          async () => (await cache.read(identity)).retained.rescansLeft < LIMITS.rescansPerFile,
          SCAN_TIMEOUT_MS,
        );
    });
  }

  async function backfill(bytes, count) {
    const prefix = `${randomUUID()}/`;
    for (let index = 0; index < count; index++)
      await guard.putUnnoticed(BUCKET, prefix + index, randomBytes(bytes));
    const bill = await meter(async () => {
      const { stdout, stderr } = await service.cli('bucket', 'scan', BUCKET, '--prefix', prefix, '--json');
      if (JSON.parse(stdout).allow !== count) throw new Error(`Not all were allowed: ${stdout}${stderr}`);
      await guard.idle();
    });
    // The backfill's function also runs for as long as the scanners need, side by side.
    const [{ ScalingConfig }] = Object.values(service.template.raw.Resources)
      .map(({ Properties }) => Properties)
      .filter(({ ScalingConfig, FunctionName }) => ScalingConfig && /scannerobjects/.test(FunctionName.Ref));
    const waitingSeconds = bill.slotSeconds / ScalingConfig.MaximumConcurrency;
    const waiting = { lambda: waitingSeconds * secondPrices(service.template).backfill.perSecond };
    return sum(bill, waiting, chargeEvents(repeated(count, 'Object Tags Added')));
  }

  /** For each object. The rescan comes later, since clamd remembers a clean file until its definitions change. */
  async function billsFor(bytes, count) {
    const staged = await stage(bytes, count);
    return {
      upload: times(1 / count, await upload(staged)),
      backfill: times(1 / count, await backfill(bytes, count)),
      rescan: async () => times(1 / count, await rescan(staged)),
    };
  }
  return { meter, billsFor, uploadOne: async (bytes) => upload(await stage(bytes, 1)) };
}

/** Guards a versioned bucket on moto, with full-size definitions and the default options. */
export async function measureGuardBills() {
  const guard = await startGuarding([{ bucketName: BUCKET }], {
    signatures: undefined,
    definitionsDir: cachedSyntheticDefinitions(),
    environment: () => ({ POWERTOOLS_METRICS_DISABLED: 'false' }),
  });
  const { pool, template, tmpRoot } = guard.service;
  try {
    await guard.s3.send(new CreateBucketCommand({ Bucket: STAGING }));
    await pool.invoke('scanner-objects', KEEP_WARM_EVENT);
    const { meter, billsFor, uploadOne } = objectMeter(guard);
    const warmUp = await billsFor(MB, 3);
    const objects = {};
    for (const [name, [bytes, count]] of Object.entries(OBJECT_SIZES))
      objects[name] = await billsFor(bytes, count);

    for (const scanner of pool.processes('scanner-objects')) scanner.kill();
    const onColdScanner = await uploadOne(OBJECT_SIZES['100 KB'][0]);
    const coldStart = sum(onColdScanner, times(-1, objects['100 KB'].upload));
    await warmUp.rescan();
    for (const bills of Object.values(objects)) bills.rescan = await bills.rescan();

    const looks = await meter(async () => {
      for (let done = 0; done < 20; done++) await pool.invoke('backfill', {});
    });
    const props = { imageEngine: 'builtin', textEngine: 'builtin', textModel: false, keepWarm: false };
    const unguarded = await synthesize(join(tmpRoot, 'unguarded'), props, ['clamav', 'image', 'onnxruntime']);
    return { objects, coldStart, idle: idleGuardMonth(template, { raw: unguarded }, times(1 / 20, looks)) };
  } finally {
    await guard.stop();
  }
}
