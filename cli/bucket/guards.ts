import { Table } from '../../core/aws/table';
import { BackfillStore } from '../../core/guard/backfill/store';
import type { Guard } from '../../core/wiring/guards';
import type { Operator } from '../operator';

/** Never empty. The name may be given as S3's own command takes it. */
export function guardsOf({ resources }: Operator, given: string): [Guard, ...Guard[]] {
  const name = given.replace(/^s3:\/\/|\/$/g, '');
  const [first, ...rest] = resources.GUARDS.filter(({ bucket }) => bucket === name);
  if (first) return [first, ...rest];
  const guarded = [...new Set(resources.GUARDS.map(({ bucket }) => bucket))];
  throw new Error(
    guarded.length > 0
      ? `${name} is not a guarded bucket. This service guards ${guarded.join(', ')}.`
      : `This service guards no bucket. Deploy it with guardBucket or guardedBuckets, or start "scangate serve" with --guard.`,
  );
}

export const backfillsOf = ({ clients, resources }: Operator): BackfillStore =>
  new BackfillStore(new Table(clients.dynamo, resources.SCANS_TABLE));
