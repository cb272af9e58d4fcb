import { Duration } from 'aws-cdk-lib';
import { Stats, TreatMissingData } from 'aws-cdk-lib/aws-cloudwatch';
import { Rule, RuleTargetInput, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import type { Construct } from 'constructs';
import { MANIFEST_KEY, SETS_PREFIX, UPDATER_STATE_KEY } from '../core/wiring/bucket-layout';
import type { definitionsEnvironment, Variables } from '../core/wiring/environment';
import { EARLY_RETRY_EVENT } from '../core/wiring/messages';
import { createOwnSignaturesLayer, OWN_SIGNATURES_DIR } from './own-signatures';
import { CLAMAV_MEMORY_MB } from './scanner';
import { ServiceFunction } from './service-function';
import { definitionsVariables, type SharedResources } from './shared-resources';
import { updaterVariables, wireUpdater } from './updater';

/** While there is an official set, each of these calls only reads the manifest and the lease. */
function retryEarly(definitions: ServiceFunction): void {
  const event = RuleTargetInput.fromObject(EARLY_RETRY_EVENT);
  new Rule(definitions, 'EarlyRetry', {
    schedule: Schedule.rate(Duration.minutes(5)),
    targets: [new LambdaFunction(definitions.lambda, { event })],
  });
}

/** Watches the definitions' age, because an updater can succeed for days against a mirror that has gone stale. */
function watchDefinitions({ alarms, settings }: SharedResources): void {
  const hours = Math.min(72, settings.maxDefinitionsAgeDays * 24 - 12);
  alarms.add('definitions-age', {
    meaning: `The malware definitions are missing, ${hours} hours old, or no longer being checked.`,
    // Each run of the updater reports the age, so every period has a value unless it has stopped.
    metric: alarms.metric('DefinitionsAgeHours', Stats.MINIMUM, Duration.hours(3)),
    threshold: hours,
    treatMissingData: TreatMissingData.BREACHING,
  });
}

export function createDefinitions(scope: Construct, shared: SharedResources): ServiceFunction {
  const { definitionsBucket } = shared.storage;
  const { definitionsMirror, signaturesDir } = shared.settings;
  const ownSignatures = signaturesDir ? [createOwnSignaturesLayer(scope, signaturesDir)] : [];
  const definitions = new ServiceFunction<Variables<typeof definitionsEnvironment>>(
    scope,
    'definitions',
    shared,
    {
      environment: {
        ...definitionsVariables(shared),
        ...updaterVariables(scope, shared),
        CLAMAV_ROOT: shared.layers.clamavRoot,
        DEFINITIONS_MIRROR: definitionsMirror,
        OWN_SIGNATURES_DIR: signaturesDir && OWN_SIGNATURES_DIR,
      },
      layers: [...ownSignatures, ...shared.layers.clamav],
      memoryMb: CLAMAV_MEMORY_MB,
      diskMb: 2048,
      timeoutSeconds: 900,
    },
  );
  definitions.runEvery(Duration.hours(2));
  retryEarly(definitions);
  wireUpdater(definitions, 'definitions', shared);
  for (const key of [MANIFEST_KEY, UPDATER_STATE_KEY])
    definitions.allowObjects(definitionsBucket, ['GetObject', 'PutObject'], key);
  definitions.allowObjects(definitionsBucket, ['GetObject', 'PutObject', 'DeleteObject'], `${SETS_PREFIX}*`);
  definitions.allowMissingObjects(definitionsBucket);
  watchDefinitions(shared);
  return definitions;
}
