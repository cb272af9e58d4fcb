import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { chooseMirror, runFreshclam } from '../../core/clamav/freshclam';
import { type UpdateOutcome, updateRequestSchema } from '../../core/domain/definitions';
import { createDynamoClient, createS3Client } from '../../core/services/aws-clients';
import { DefinitionsStore } from '../../core/services/definitions-store';
import { isDeploying } from '../../core/services/deployment';
import { Table } from '../../core/services/table';
import { UpdaterLease } from '../../core/services/updater-lease';
import { definitionsEnvironment } from '../../core/wiring/environment';
import { updateDefinitions } from './update-definitions';

const env = definitionsEnvironment.parse(process.env);
const mirror = chooseMirror(env.DEFINITIONS_MIRROR, env.SCANGATE_OFFLINE === '1');
const services = {
  lease: new UpdaterLease(new Table(createDynamoClient(), env.SCANS_TABLE), 'definitions'),
  isDeploying: () => isDeploying(env.STACK_ID),
  definitions: new DefinitionsStore(createS3Client(), env.DEFINITIONS_BUCKET),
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
