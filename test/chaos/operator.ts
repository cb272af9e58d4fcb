import { setTimeout as sleep } from 'node:timers/promises';
import { ulid } from 'ulid';
import { backfillsOf } from '../../cli/bucket/guards';
import { Refusal } from '../../core/contract/errors';
import { DefinitionsStore } from '../../core/definitions/store';
import { eraseScan } from '../../core/erasure/erase-scan';
import { newBackfill } from '../../core/guard/backfill/record';
import { gapsOf } from '../../core/results/findings';
import { overrideVerdict, restoreVerdict } from '../../core/results/override-verdict';
import { reviewScan } from '../../core/review/review-scan';
import { createAccountServices, createClients, createScanServices } from '../../core/services';
import { bucketObjects } from '../../core/updaters/object-store';

/** What an operator's commands do, through the proxy and so under the same faults as the functions. */
export function operatorActions({ resources, access }, endpoint, deadline) {
  const clients = createClients({ ...access, endpoint });
  const services = {
    ...createScanServices(resources, clients),
    ...createAccountServices(resources, clients),
    definitions: new DefinitionsStore(bucketObjects(clients.s3, resources.DEFINITIONS_BUCKET)),
    maxDefinitionsAgeDays: resources.MAX_DEFINITIONS_AGE_DAYS,
  };

  /** Repeats a command that broke off. `done` is how a repeat is refused if the first had got far enough. */
  async function insist(command, done = undefined) {
    for (let tries = 0; ; tries++) {
      deadline.throwIfAborted();
      try {
        return await command();
      } catch (error) {
        if (!(error instanceof Refusal)) await sleep(1000);
        else if (tries > 0 && done?.test(error.message)) return undefined;
        else throw error;
      }
    }
  }

  return {
    /** A fault can leave an infected file partly unchecked, and no override makes that one clean. */
    async wasWhollyChecked(scanId) {
      const { result } = await insist(() => services.scans.read(scanId));
      return !gapsOf(result.analyses).some(({ fails }) => fails);
    },
    override: (scanId, reason) =>
      insist(() => overrideVerdict(services, { scanId, verdict: 'clean', reason }), /already/),
    restore: (scanId, reason) => insist(() => restoreVerdict(services, { scanId, reason }), /no override/),
    /** Whether it stands. A repeat is refused in this reviewer's own name. */
    review: (scanId, action, name) =>
      insist(() => reviewScan(services, { scanId }, { action }, name)).then(
        () => true,
        (error) =>
          error instanceof Refusal ? error.message.startsWith(`${name} has`) : Promise.reject(error),
      ),
    scanAgain(bucket, prefix) {
      const backfill = newBackfill({
        bucket,
        id: ulid(),
        prefixes: [prefix],
        all: true,
        startedAt: Date.now(),
      });
      return insist(() => backfillsOf({ resources, clients }).change(bucket, undefined, () => backfill));
    },
    erase: (scanId) => insist(() => eraseScan(services, scanId), /not found/i),
  };
}
