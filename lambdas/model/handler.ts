import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createDynamoClient, createS3Client } from '../../core/aws/clients';
import { NamedLease } from '../../core/aws/named-lease';
import { Table } from '../../core/aws/table';
import { TEXT_MODEL } from '../../core/text-model/make-set';
import { publishModel } from '../../core/text-model/publish';
import { ModelStore } from '../../core/text-model/store';
import { isDeploying } from '../../core/updaters/deployment';
import { bucketObjects } from '../../core/updaters/object-store';
import { modelEnvironment } from '../../core/wiring/environment';

const env = modelEnvironment.parse(process.env);
const services = {
  lease: new NamedLease(new Table(createDynamoClient(), env.SCANS_TABLE), 'model'),
  isDeploying: () => isDeploying(env.STACK_ID),
  recipe: TEXT_MODEL,
  store: new ModelStore(bucketObjects(createS3Client(), env.DEFINITIONS_BUCKET), TEXT_MODEL.set.id),
  workDir: join(tmpdir(), 'model'),
  hubEndpoint: env.HF_ENDPOINT,
};

export const handler = () => publishModel(services);
