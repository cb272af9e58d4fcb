import { addressPolicyOf } from '../../core/aws/address-policy';
import { createOutboundClient } from '../../core/aws/outbound-http';
import { queueHandler } from '../../core/aws/queue-handler';
import { fetchFile } from '../../core/scans/fetch';
import { DOWNLOAD_LIMITS } from '../../core/scans/url-download';
import { createClients, createScanServices } from '../../core/services';
import { fetcherEnvironment } from '../../core/wiring/environment';
import { scanMessageSchema } from '../../core/wiring/messages';

const env = fetcherEnvironment.parse(process.env);
const services = {
  ...createScanServices(env, createClients()),
  request: createOutboundClient(addressPolicyOf(env)),
  limits: DOWNLOAD_LIMITS,
};

export const handler = queueHandler(scanMessageSchema, ({ scanId }) => fetchFile(services, scanId), {
  inParallel: true,
});
