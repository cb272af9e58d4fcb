import { addressPolicyOf } from '../../core/aws/address-policy';
import { createOutboundClient } from '../../core/aws/outbound-http';
import { queueHandler } from '../../core/aws/queue-handler';
import { createAccountServices, createClients, createScanServices } from '../../core/services';
import { deliverWebhook } from '../../core/webhooks/deliver';
import { webhookEnvironment } from '../../core/wiring/environment';
import { scanMessageSchema } from '../../core/wiring/messages';

const env = webhookEnvironment.parse(process.env);
const clients = createClients();
const services = {
  ...createScanServices(env, clients),
  ...createAccountServices(env, clients),
  request: createOutboundClient(addressPolicyOf(env)),
  delaysSeconds: env.WEBHOOK_DELAYS_SECONDS,
};

export const handler = queueHandler(scanMessageSchema, ({ scanId }) => deliverWebhook(services, scanId), {
  inParallel: true,
});
