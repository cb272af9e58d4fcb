import { setTimeout as sleep } from 'node:timers/promises';

/** Under faults, long enough for a lost message to be made up for, or two in a row. */
const LONGEST_WAIT_MS = { usual: 45_000, needed: 120_000, opening: 600_000 };

/**
 * Waits for something that the proxy sees, which spares the service the polling. It gives up once the faults have
 * stopped, unless the rest of a story depends on it: whether the thing ever happens is for the checks to say.
 */
export async function seen({ calm, deadline, hasOpened }, hasHappened, { isNeeded = false } = {}) {
  const giveUpAt = Date.now() + LONGEST_WAIT_MS[hasOpened ? (isNeeded ? 'needed' : 'usual') : 'opening'];
  while (!hasHappened()) {
    if (Date.now() > giveUpAt || deadline.aborted || (calm.signal.aborted && !isNeeded)) return false;
    await sleep(50);
  }
  return true;
}
