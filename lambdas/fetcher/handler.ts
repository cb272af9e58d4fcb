import { createGuardedRequest } from '../../core/aws/outbound-http';
import { queueHandler } from '../../core/aws/queue-handler';
import { fetchFile } from '../../core/scans/fetch';
import { DOWNLOAD_LIMITS } from '../../core/scans/url-download';
import { createClients, createScanServices } from '../../core/services';
import { addressPolicyOf } from '../../core/wiring/address-policy';
import { fetcherEnvironment } from '../../core/wiring/environment';
import { scanMessageSchema } from '../../core/wiring/messages';

const env = fetcherEnvironment.parse(process.env);
const services = {
  ...createScanServices(env, createClients()),
  request: createGuardedRequest(addressPolicyOf(env)),
  limits: DOWNLOAD_LIMITS,
};

export const handler = queueHandler(scanMessageSchema, ({ scanId }) => fetchFile(services, scanId), {
  inParallel: true,
});
