import { ensureGuardAccount } from '../../core/guard/account';
import type { Operator } from '../operator';
import type { OperatorOptions } from '../operator-command';
import { printJson, printRecord } from '../terminal';
import { backfillsOf, guardsOf } from './guards';
import { countLines, describeBackfill, progressLine } from './progress';

export async function printStatus(
  operator: Operator,
  name: string,
  { json }: OperatorOptions,
): Promise<void> {
  const ofBucket = guardsOf(operator, name);
  const [{ bucket }] = ofBucket;
  const [account, backfill, events, objects] = await Promise.all([
    ensureGuardAccount(operator),
    backfillsOf(operator).read(bucket),
    operator.queues.waiting('guard'),
    operator.queues.waiting('objects'),
  ]);
  const guards = ofBucket.map((guard) => ({
    prefixes: guard.prefixes,
    policy: guard.policy.startsWith('#') ? null : guard.policy,
    scan_types: guard.scanTypes,
    block_reads: guard.blockReads,
    guard_duty_compatible: guard.guardDutyCompatible,
    has_webhook: guard.webhookUrl !== undefined,
  }));
  // The queues serve all guarded buckets.
  const status = { bucket, account_id: account.id, waiting_events: events, waiting_objects: objects };
  if (json) return printJson({ ...status, guards, backfill: backfill ? describeBackfill(backfill) : null });

  const summary = !backfill
    ? `None yet. To scan what is there already: scangate bucket scan ${bucket}`
    : backfill.status === 'running'
      ? `Running. ${progressLine(backfill)}`
      : `${countLines(backfill).join(' ')} Ended ${describeBackfill(backfill).ended_at}.`;
  printRecord({ ...status, backfill: summary }, {});
  for (const { prefixes, policy, scan_types, ...flags } of guards) {
    console.log();
    const covered = prefixes.join(', ') || '(the whole bucket)';
    printRecord(
      { prefixes: covered, policy: policy ?? '(its own)', scan_types: scan_types.join(', '), ...flags },
      {},
    );
  }
}
