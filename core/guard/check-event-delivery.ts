import { logger, recordMetric } from '../aws/telemetry';
import type { GuardServices } from './services';

/** A bucket's events are one switch, which any stack that writes its notifications can turn off. */
export async function checkEventDelivery({ guards, objects }: GuardServices): Promise<void> {
  let silent = 0;
  for (const bucket of new Set(guards.map((guard) => guard.bucket))) {
    // A bucket that cannot be asked may be gone, or closed to the guard.
    const problem = await objects.sendsEvents(bucket).then(
      (isOn) => !isOn && 'Its EventBridge delivery is off',
      (error: Error) => `Its notifications could not be read (${error.name})`,
    );
    if (!problem) continue;
    logger.error('New objects in a guarded bucket may go unscanned', { bucket, problem });
    silent++;
  }
  recordMetric('BucketsWithoutEvents', silent);
}
