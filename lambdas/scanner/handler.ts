import { mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { logger, recordMetric } from '../../core/aws/telemetry';
import { LIMITS } from '../../core/contract/limits';
import { DefinitionsStore } from '../../core/definitions/store';
import { GuardedBuckets } from '../../core/guard/bucket';
import { engineVersions } from '../../core/results/engine-versions';
import { RESCAN_LIMITS } from '../../core/results/rescan-states';
import { createClients, createScanServices } from '../../core/services';
import { SweeperFunction } from '../../core/sweeper/function-client';
import { TextFunction } from '../../core/text-model/function-client';
import { bucketObjects } from '../../core/updaters/object-store';
import { scannerEnvironment } from '../../core/wiring/environment';
import { Inspector } from '../../inspect';
import { type Transformer, transformerReply } from '../../inspect/engines/text/transformer/protocol';
import { LIGHT_FILE } from '../../inspect/limits';
import { scannerHandler } from './handle-event';

const env = scannerEnvironment.parse(process.env);
const clients = createClients();
const definitions = new DefinitionsStore(bucketObjects(clients.s3, env.DEFINITIONS_BUCKET));

// /tmp outlives a crash or a timeout, and so would that scan's files.
const scratchRoot = join(tmpdir(), 'scans');
rmSync(scratchRoot, { recursive: true, force: true });
mkdirSync(scratchRoot);

// Of the scanners, only the one for guarded objects has their queue.
const takesObjects = env.OBJECTS_QUEUE_URL !== undefined;
const capacity = takesObjects
  ? { fileBytes: LIMITS.objectBytes, scanSeconds: LIMITS.objectScanSeconds }
  : { fileBytes: LIMITS.fileBytes, scanSeconds: LIMITS.scanSeconds };

const lightFilesOnly = env.LIGHT_FILES_ONLY !== undefined;

// The model runs in another function, so that it takes none of clamd's memory or processor.
function remoteTransformer(functionName: string): Transformer {
  const textFunction = new TextFunction(functionName);
  return (passages, signal) => textFunction.invoke({ passages }, transformerReply, signal);
}

export const handler = scannerHandler({
  ...createScanServices(env, clients),
  definitions,
  maxDefinitionsAgeDays: env.MAX_DEFINITIONS_AGE_DAYS,
  engineVersions: engineVersions(env),
  inspector: new Inspector({
    clamavRoot: env.CLAMAV_ROOT,
    workDir: join(tmpdir(), 'clamav'),
    settings: env.CONTENT_SETTINGS,
    patterns: env.CUSTOM_PATTERNS,
    bundleDir: __dirname,
    telemetry: { logger, recordMetric },
    capacity,
    allowance: lightFilesOnly ? LIGHT_FILE : undefined,
    transformer: env.TEXT_FUNCTION ? remoteTransformer(env.TEXT_FUNCTION) : undefined,
  }),
  sweeper: env.SWEEPER_FUNCTION ? new SweeperFunction(env.SWEEPER_FUNCTION) : undefined,
  objects: new GuardedBuckets(clients.s3),
  scanSeconds: capacity.scanSeconds,
  lightFilesOnly,
  rescanLimits: RESCAN_LIMITS[takesObjects ? 'object' : 'upload'],
  scratchRoot,
});
