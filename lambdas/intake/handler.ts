import { queueHandler } from '../../core/aws/queue-handler';
import { queueUploads } from '../../core/scans/queue-upload';
import { createClients, createScanServices } from '../../core/services';
import { scanEnvironment } from '../../core/wiring/environment';
import { s3MessageSchema } from '../../core/wiring/messages';

const services = createScanServices(scanEnvironment.parse(process.env), createClients());

export const handler = queueHandler(s3MessageSchema, (message) => queueUploads(services, message), {
  inParallel: true,
});
