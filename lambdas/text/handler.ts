import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ComprehendClient } from '@aws-sdk/client-comprehend';
import { createS3Client } from '../../core/aws/clients';
import { ResidentModel } from '../../core/text-model/resident-model';
import { ModelStore } from '../../core/text-model/store';
import { bucketObjects } from '../../core/updaters/object-store';
import { textEnvironment } from '../../core/wiring/environment';
import { CLIENT_OPTIONS } from '../../inspect/engines/paid-call';
import { loadTransformer } from '../../inspect/engines/text/transformer';
import { MODEL_SET } from '../../inspect/engines/text/transformer/source';
import { textHandler } from './handle-event';

const env = textEnvironment.parse(process.env);
const settings = env.CONTENT_SETTINGS.text;
const store = new ModelStore(bucketObjects(createS3Client(), env.DEFINITIONS_BUCKET), MODEL_SET.id);

async function findSet(): Promise<string | undefined> {
  if (env.MODEL_DIR) return existsSync(env.MODEL_DIR) ? env.MODEL_DIR : undefined;
  const manifest = await store.readManifest();
  if (!manifest) return undefined;
  const dir = join(tmpdir(), 'model');
  await store.download(manifest.files, dir);
  return dir;
}

async function load() {
  const runtimeDir = env.ONNX_RUNTIME_DIR;
  const setDir = existsSync(runtimeDir) && (await findSet());
  return setDir ? loadTransformer({ setDir, runtimeDir }) : undefined;
}

export const handler = textHandler({
  settings,
  patterns: env.CUSTOM_PATTERNS,
  model: settings.model ? new ResidentModel(load) : undefined,
  comprehend: settings.engine === 'aws' ? new ComprehendClient(CLIENT_OPTIONS) : undefined,
});
