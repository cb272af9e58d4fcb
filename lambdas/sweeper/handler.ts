import { DefinitionsStore } from '../../core/definitions/store';
import { reviseScans } from '../../core/results/revise-verdicts';
import { createAccountServices, createClients, createScanServices } from '../../core/services';
import { sweep } from '../../core/sweeper/sweep';
import { bucketObjects } from '../../core/updaters/object-store';
import { sweeperEnvironment } from '../../core/wiring/environment';
import { sweepEventSchema } from '../../core/wiring/messages';

const env = sweeperEnvironment.parse(process.env);
const clients = createClients();
const services = {
  ...createScanServices(env, clients),
  ...createAccountServices(env, clients),
  definitions: new DefinitionsStore(bucketObjects(clients.s3, env.DEFINITIONS_BUCKET)),
};

export async function handler(event: unknown): Promise<void> {
  const { refill, file } = sweepEventSchema.parse(event);
  if (!file) return sweep(services, { refill });
  const entry = await services.cache.read(file);
  if (entry) await reviseScans(services, entry);
}
