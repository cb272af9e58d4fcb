import type { AnyQueueName, WorkQueues } from './queues';
import type { Settings } from './settings';

/** The least that Lambda allows for a queue. */
const LEAST = 2;
/** A batch of ten uploads takes three calls' time, in which ten scanners do not finish a file each. */
const SCANNERS_FOR_EACH_INTAKE = 10;

/** How many functions each queue may run at once. The least `scannerConcurrency` puts them all at their least. */
export function queueConcurrency({ scannerConcurrency }: Settings): Record<AnyQueueName, number> {
  const isLeast = scannerConcurrency === LEAST;
  return {
    direct: scannerConcurrency,
    bulk: scannerConcurrency,
    objects: scannerConcurrency,
    backfill: scannerConcurrency,
    guard: scannerConcurrency,
    // So that a backlog of rescans takes few of the account's slots.
    rescan: LEAST,
    uploads: Math.max(Math.ceil(scannerConcurrency / SCANNERS_FOR_EACH_INTAKE), LEAST),
    fetch: isLeast ? LEAST : 20,
    webhook: isLeast ? LEAST : 100,
  };
}

/** For the stack's output: how much of the account's quota these queues can take together. */
export function concurrencyVariables({ queues, settings }: { queues: WorkQueues; settings: Settings }) {
  const limits = Object.entries(queueConcurrency(settings)).filter(([name]) => name in queues);
  return { QUEUE_CONCURRENCY: String(limits.reduce((sum, [, limit]) => sum + limit, 0)) };
}
