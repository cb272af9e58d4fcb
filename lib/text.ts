import { Duration } from 'aws-cdk-lib';
import type { Construct } from 'constructs';
import { LIMITS } from '../core/contract/limits';
import { MODELS_PREFIX } from '../core/wiring/bucket-layout';
import type { modelEnvironment, textEnvironment, Variables } from '../core/wiring/environment';
import { KEEP_WARM_EVENT } from '../core/wiring/messages';
import { RUNTIME_FOLDER } from '../layers/text-model/runtime';
import { SET_FOLDER } from '../layers/text-model/set';
import { ServiceFunction } from './service-function';
import { usesTextModel } from './settings';
import { contentVariables, patternVariables, type SharedResources } from './shared-resources';
import { updaterVariables, wireUpdater } from './updater';

/** Lambda gives a whole core from 1,769 MB. */
const MEMORY_MB = 2048;

const COMPREHEND_CALLS = [
  'DetectToxicContent',
  'DetectPiiEntities',
  'BatchDetectSentiment',
  'DetectDominantLanguage',
];

export function allowComprehend(caller: ServiceFunction, { settings }: SharedResources): void {
  if (settings.textEngine !== 'aws') return;
  // These calls have no resource to name.
  caller.allow(
    COMPREHEND_CALLS.map((call) => `comprehend:${call}`),
    ['*'],
  );
}

export function allowTextCalls(caller: ServiceFunction, { text }: SharedResources): void {
  if (!text) return;
  caller.allowInvoking(text);
  caller.addVariables({ TEXT_FUNCTION: text.lambda.functionName });
}

/** Not the definitions' updater, so that a slow hub cannot hold up new signatures. */
function createModelUpdater(scope: Construct, shared: SharedResources): ServiceFunction {
  const { definitionsBucket } = shared.storage;
  const updater = new ServiceFunction<Variables<typeof modelEnvironment>>(scope, 'model', shared, {
    environment: updaterVariables(scope, shared),
    memoryMb: 1024,
    diskMb: 1024,
    timeoutSeconds: 900,
  });
  wireUpdater(updater, 'model', shared);
  updater.runEvery(Duration.hours(1));
  updater.allowObjects(definitionsBucket, ['GetObject', 'PutObject'], `${MODELS_PREFIX}*`);
  updater.allowMissingObjects(definitionsBucket);
  return updater;
}

/** Judges the scanners' passages and the API's texts. It can reach no table, no queue and no file. */
export function createText(
  scope: Construct,
  shared: SharedResources,
): { text?: ServiceFunction; modelUpdater?: ServiceFunction } {
  const { settings, storage, layers, alarms } = shared;
  if (settings.textEngine === 'off') return {};
  const text = new ServiceFunction<Variables<typeof textEnvironment>>(scope, 'text', shared, {
    environment: {
      ...contentVariables(shared),
      ...patternVariables(shared),
      DEFINITIONS_BUCKET: storage.definitionsBucket.bucketName,
      MODEL_DIR: layers.textModel.length > 0 ? `/opt/${SET_FOLDER}` : undefined,
      ONNX_RUNTIME_DIR: `/opt/${RUNTIME_FOLDER}`,
      ORT_DISABLE_TELEMETRY: '1',
    },
    layers: [...layers.onnxRuntime, ...layers.textModel],
    memoryMb: MEMORY_MB,
    timeoutSeconds: LIMITS.textFunctionSeconds,
  });
  allowComprehend(text, shared);
  if (!usesTextModel(settings)) return { text };

  if (settings.keepWarm) text.runEvery(Duration.minutes(5), KEEP_WARM_EVENT);
  alarms.add('text-model', {
    meaning: 'The text model has been missing for over an hour, so texts are not judged for toxicity.',
    metric: alarms.metric('TextModelMissing', undefined, Duration.hours(1)),
    threshold: 1,
    // The first download can straddle two periods.
    evaluationPeriods: 3,
  });
  if (settings.textModelDir !== undefined) return { text };

  text.allowObjects(storage.definitionsBucket, ['GetObject'], `${MODELS_PREFIX}*`);
  text.allowMissingObjects(storage.definitionsBucket);
  return { text, modelUpdater: createModelUpdater(scope, shared) };
}
