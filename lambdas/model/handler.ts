import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TEXT_MODEL } from '../../core/model/make-set';
import { createDynamoClient, createS3Client } from '../../core/services/aws-clients';
import { isDeploying } from '../../core/services/deployment';
import { ModelStore } from '../../core/services/model-store';
import { Table } from '../../core/services/table';
import { UpdaterLease } from '../../core/services/updater-lease';
import { modelEnvironment } from '../../core/wiring/environment';
import { publishModel } from './publish-model';

const env = modelEnvironment.parse(process.env);
const services = {
  lease: new UpdaterLease(new Table(createDynamoClient(), env.SCANS_TABLE), 'model'),
  isDeploying: () => isDeploying(env.STACK_ID),
  recipe: TEXT_MODEL,
  store: new ModelStore(createS3Client(), env.DEFINITIONS_BUCKET, TEXT_MODEL.set.id),
  workDir: join(tmpdir(), 'model'),
  hubEndpoint: env.HF_ENDPOINT,
};

export const handler = () => publishModel(services);
