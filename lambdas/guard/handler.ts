import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import type { SQSEvent } from 'aws-lambda';
import * as z from 'zod';
import { patience } from '../../core/services/aws-clients';
import { createGuardServices } from '../../core/services/guard-services';
import { queueHandler } from '../../core/services/queue-handler';
import { createAccountServices, createClients } from '../../core/services/scan-services';
import { ensureGuardAccount } from '../../core/use-cases/guard-account';
import { guardEnvironment } from '../../core/wiring/environment';
import { objectEventSchema } from '../../core/wiring/guards';
import { type CHECK_EVENTS_EVENT, scanMessageSchema } from '../../core/wiring/messages';
import { checkEventDelivery } from './check-event-delivery';
import { handleObjectEvent } from './handle-object-event';
import { publishResult } from './publish-result';

const env = guardEnvironment.parse(process.env);
const clients = createClients();
const services = { ...createGuardServices(env, clients), bus: new EventBridgeClient(patience(10_000)) };

let hasAccount = false;

const handleBatch = queueHandler(
  z.union([scanMessageSchema, objectEventSchema]),
  async (message) => {
    if (!hasAccount) await ensureGuardAccount(createAccountServices(env, clients));
    hasAccount = true;
    await ('scanId' in message
      ? publishResult(services, message.scanId)
      : handleObjectEvent(services, message));
  },
  { inParallel: true },
);

export const handler = (event: SQSEvent | typeof CHECK_EVENTS_EVENT) =>
  'checkEvents' in event ? checkEventDelivery(services) : handleBatch(event);
