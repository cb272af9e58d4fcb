import { HOUR_MS, MINUTE_MS } from '../../core/time';
import { readDueTimes } from './stored-state';

/** Deleting a retained file is pending too, but only tomorrow. */
const HORIZON_MS = 2 * HOUR_MS;

/** Far more than work that can be done needs. */
const MAX_SKIPS = 60;

/**
 * Waits until no work is pending. Some is due only minutes or an hour on, such as an erasure's last round,
 * so whenever no function is at work, their clock skips to then.
 */
export async function settle(run) {
  const { service, stage } = run;
  const operator = await service.connect();
  let aheadMs = 0;
  for (let skips = 0; ; ) {
    await service.sweepAndRest();
    // Asked first, because what it covers leads to work in the table.
    const isBusy = await stage.isBusy?.(run, operator);
    const now = Date.now() + aheadMs;
    const dueTimes = await readDueTimes(operator, now + HORIZON_MS);
    if (!isBusy && dueTimes.length === 0) break;
    if (skips === MAX_SKIPS || run.deadline.aborted) {
      run.troubles.push(`the service never came to rest, and ${dueTimes.length} records are still owed work`);
      break;
    }
    if (dueTimes.length === 0) continue;
    skips++;
    aheadMs += dueTimes.reduce((most, at) => Math.max(most, at + 1000 - now), MINUTE_MS);
    service.setClockAhead(aheadMs);
  }
  service.setClockAhead(0);
}
