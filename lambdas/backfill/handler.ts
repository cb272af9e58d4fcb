import { Table } from '../../core/aws/table';
import { runBackfill } from '../../core/guard/backfill/run';
import { BackfillStore } from '../../core/guard/backfill/store';
import { createGuardServices } from '../../core/guard/services';
import { createClients } from '../../core/services';
import { backfillEnvironment } from '../../core/wiring/environment';

const env = backfillEnvironment.parse(process.env);
const clients = createClients();
const services = {
  ...createGuardServices(env, clients),
  backfills: new BackfillStore(new Table(clients.dynamo, env.SCANS_TABLE)),
  maxPending: env.BACKFILL_MAX_PENDING,
};

export async function handler(): Promise<void> {
  const buckets = new Set(services.guards.map(({ bucket }) => bucket));
  await Promise.all([...buckets].map((bucket) => runBackfill(services, bucket)));
}
