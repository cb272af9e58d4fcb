import { DefinitionsStore } from '../../core/services/definitions-store';
import { createAccountServices, createClients, createScanServices } from '../../core/services/scan-services';
import { spreadRevision } from '../../core/use-cases/revise-verdicts';
import { sweeperEnvironment } from '../../core/wiring/environment';
import { sweepEventSchema } from '../../core/wiring/messages';
import { sweep } from './sweep';

const env = sweeperEnvironment.parse(process.env);
const clients = createClients();
const services = {
  ...createScanServices(env, clients),
  ...createAccountServices(env, clients),
  definitions: new DefinitionsStore(clients.s3, env.DEFINITIONS_BUCKET),
};

export async function handler(event: unknown): Promise<void> {
  const { refill, file } = sweepEventSchema.parse(event);
  if (!file) return sweep(services, { refill });
  const entry = await services.cache.read(file);
  if (entry) await spreadRevision(services, entry);
}
