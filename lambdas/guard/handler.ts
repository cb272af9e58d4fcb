import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import type { SQSEvent } from 'aws-lambda';
import * as z from 'zod';
import { withTimeouts } from '../../core/aws/clients';
import { queueHandler } from '../../core/aws/queue-handler';
import { ensureGuardAccount } from '../../core/guard/account';
import { checkEventDelivery } from '../../core/guard/check-event-delivery';
import { handleObjectEvent } from '../../core/guard/handle-object-event';
import { publishResult } from '../../core/guard/publish-result';
import { createGuardServices } from '../../core/guard/services';
import { createAccountServices, createClients } from '../../core/services';
import { guardEnvironment } from '../../core/wiring/environment';
import { objectEventSchema } from '../../core/wiring/guards';
import { type CHECK_EVENTS_EVENT, scanMessageSchema } from '../../core/wiring/messages';

const env = guardEnvironment.parse(process.env);
const clients = createClients();
const services = { ...createGuardServices(env, clients), bus: new EventBridgeClient(withTimeouts(10_000)) };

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
