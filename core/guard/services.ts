import { NamedLease } from '../aws/named-lease';
import { Table } from '../aws/table';
import type { NamedPolicies } from '../policy/named';
import { type Clients, createScanServices, type ScanServices } from '../services';
import type { Environment, guardEnvironment } from '../wiring/environment';
import type { Guard } from '../wiring/guards';
import { GuardedBuckets } from './bucket';
import { ObjectClaimStore } from './claim-store';
import { Destinations } from './promotion/destination';

export interface GuardServices extends ScanServices {
  guards: Guard[];
  policies: NamedPolicies;
  objects: GuardedBuckets;
  claims: ObjectClaimStore;
  destinations: Destinations;
  leaseOf(name: string): Pick<NamedLease, 'hold'>;
}

export function createGuardServices(
  env: Omit<Environment<typeof guardEnvironment>, 'ACCOUNTS_TABLE'>,
  clients: Clients,
): GuardServices {
  const table = new Table(clients.dynamo, env.SCANS_TABLE);
  return {
    ...createScanServices(env, clients),
    guards: env.GUARDS,
    policies: env.POLICIES,
    objects: new GuardedBuckets(clients.s3),
    claims: new ObjectClaimStore(table),
    destinations: new Destinations(clients.s3),
    leaseOf: (name) => new NamedLease(table, name),
  };
}
