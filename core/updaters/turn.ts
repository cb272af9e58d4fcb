import { setTimeout as sleep } from 'node:timers/promises';
import type { NamedLease } from '../aws/named-lease';
import { MINUTE_MS, SECOND_MS } from '../time';

export interface TurnServices {
  lease: Pick<NamedLease, 'hold' | 'isWanted'>;
  isDeploying(): Promise<boolean>;
}

/** The run did nothing, and can be repeated. */
export interface Deferral {
  isDeferred: true;
  problem: string;
}

/** Runs an updater's work, unless another run is under way, or it would publish a first set during a deploy. */
export async function inTurn<T>(
  { lease, isDeploying }: TurnServices,
  { isFirst, scheduled }: { isFirst: boolean; scheduled: boolean },
  work: () => Promise<T>,
): Promise<T | Deferral> {
  if (isFirst && (await isDeploying())) return { isDeferred: true, problem: 'The stack is being deployed.' };
  return (
    (await lease.hold(work, { scheduled })) ?? { isDeferred: true, problem: 'Another update is under way.' }
  );
}

/** Longer than any run. */
const LONGEST_WAIT_MS = 16 * MINUTE_MS;

/** For whoever waits for a run: repeats it for as long as it is deferred. */
export async function awaitTurn<Outcome extends { isDeferred?: boolean; problem?: string }>(
  run: () => Promise<Outcome>,
  onWait: (sentence: string) => void,
): Promise<Outcome> {
  const giveUpAt = Date.now() + LONGEST_WAIT_MS;
  let outcome = await run();
  if (outcome.isDeferred) onWait(`${outcome.problem} Waiting for it to end…`);
  while (outcome.isDeferred && Date.now() < giveUpAt) {
    await sleep(3 * SECOND_MS);
    outcome = await run();
  }
  return outcome;
}
