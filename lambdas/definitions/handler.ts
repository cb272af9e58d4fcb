import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createDynamoClient, createS3Client } from '../../core/aws/clients';
import { NamedLease } from '../../core/aws/named-lease';
import { Table } from '../../core/aws/table';
import { chooseMirror, runFreshclam } from '../../core/definitions/freshclam';
import { type UpdateOutcome, updateRequestSchema } from '../../core/definitions/manifest';
import { DefinitionsStore } from '../../core/definitions/store';
import { updateDefinitions } from '../../core/definitions/update';
import { isDeploying } from '../../core/updaters/deployment';
import { bucketObjects } from '../../core/updaters/object-store';
import { definitionsEnvironment } from '../../core/wiring/environment';

const env = definitionsEnvironment.parse(process.env);
const mirror = chooseMirror(env.DEFINITIONS_MIRROR, env.SCANGATE_OFFLINE === '1');
const services = {
  lease: new NamedLease(new Table(createDynamoClient(), env.SCANS_TABLE), 'definitions'),
  isDeploying: () => isDeploying(env.STACK_ID),
  definitions: new DefinitionsStore(bucketObjects(createS3Client(), env.DEFINITIONS_BUCKET)),
  clamavRoot: env.CLAMAV_ROOT,
  workDir: join(tmpdir(), 'definitions'),
  clock: Date.now,
  maxAgeDays: env.MAX_DEFINITIONS_AGE_DAYS,
  ownSignaturesDir: env.OWN_SIGNATURES_DIR,
  mirrorName: env.DEFINITIONS_MIRROR ?? 'official',
  refresh: async (dir: string) =>
    mirror
      ? runFreshclam(env.CLAMAV_ROOT, mirror, dir)
      : { problem: 'The service is offline, so no mirror was asked.' },
};

export const handler = (event: unknown): Promise<UpdateOutcome> =>
  updateDefinitions(services, updateRequestSchema.parse(event ?? {}));
