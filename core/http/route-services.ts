import { addressPolicyOf } from '../aws/address-policy';
import { createS3Client } from '../aws/clients';
import { Table } from '../aws/table';
import { DefinitionsStore } from '../definitions/store';
import { downloadSigner, type SignDownload } from '../outputs/download';
import { engineVersions } from '../results/engine-versions';
import { IdempotencyStore } from '../scans/idempotency-store';
import type { SubmitServices } from '../scans/submission';
import { type SignUploadUrl, uploadUrlSigner } from '../scans/upload-urls';
import { type Clients, createAccountServices, createScanServices } from '../services';
import { bucketObjects } from '../updaters/object-store';
import type { apiEnvironment, Environment } from '../wiring/environment';
import type { RequestSettings } from './parse-submission';

export interface RouteServices extends SubmitServices, RequestSettings {
  signUploadUrl: SignUploadUrl;
  signDownload: SignDownload;
}

export function createRouteServices(
  env: Environment<typeof apiEnvironment>,
  clients: Clients,
): RouteServices {
  const signingClient = env.UPLOAD_ENDPOINT ? createS3Client({ endpoint: env.UPLOAD_ENDPOINT }) : clients.s3;
  return {
    ...createScanServices(env, clients),
    ...createAccountServices(env, clients),
    idempotency: new IdempotencyStore(new Table(clients.dynamo, env.SCANS_TABLE)),
    definitions: new DefinitionsStore(bucketObjects(clients.s3, env.DEFINITIONS_BUCKET)),
    maxDefinitionsAgeDays: env.MAX_DEFINITIONS_AGE_DAYS,
    engineVersions: engineVersions(env),
    addressPolicy: addressPolicyOf(env),
    policies: env.POLICIES,
    content: env.CONTENT_SETTINGS,
    signDownload: downloadSigner(signingClient, env.FILES_BUCKET),
    signUploadUrl: uploadUrlSigner(signingClient, env.FILES_BUCKET),
  };
}
