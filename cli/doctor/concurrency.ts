import { GetAccountSettingsCommand, LambdaClient } from '@aws-sdk/client-lambda';
import type { Operator } from '../operator';
import { type CheckResult, ok, skipped, warning } from './check-result';

/** Below this, a burst of waiting uploads can take the slots that their own scanners need. */
const ENOUGH_FOR_BURSTS = 100;
const RAISE = 'Ask for more under Service Quotas, Lambda, Concurrent executions';

export async function checkConcurrency({ folder, lambdaAccess, resources }: Operator): Promise<CheckResult> {
  if (folder) return skipped('The local service has no quota.');
  const { AccountLimit } = await new LambdaClient(lambdaAccess).send(new GetAccountSettingsCommand({}));
  const slots = AccountLimit?.UnreservedConcurrentExecutions ?? 0;
  const summary = `Lambda runs up to ${slots} functions at once in this account and region.`;
  const { QUEUE_CONCURRENCY: forQueues = 0 } = resources;
  if (forQueues >= slots)
    return warning(
      `${summary} The queues can take ${forQueues}, so a backlog can make requests get 503. ${RAISE}. Until then, a scannerConcurrency of 2 keeps every queue at its least.`,
    );
  return slots < ENOUGH_FOR_BURSTS ? warning(`${summary} Bursts will get 503. ${RAISE}.`) : ok(summary);
}
