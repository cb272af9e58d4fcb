// The real text model's files, for the suites that serve them from a hub of their own.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TEXT_MODEL } from '../../core/text-model/make-set';
import { downloadSource } from '../../core/text-model/source-files';
import { layerCacheDir } from '../../layers/locations';
import { startHub } from './text-model';

export const MODEL_SOURCE_DIR = join(layerCacheDir(), `text-model-source-${TEXT_MODEL.source.revision}`);

/** Downloads only what is not in the user's cache yet. */
export function cacheModelSource(endpoint) {
  mkdirSync(MODEL_SOURCE_DIR, { recursive: true });
  return downloadSource(TEXT_MODEL.source, MODEL_SOURCE_DIR, { endpoint });
}

export const startCachedHub = () =>
  startHub(TEXT_MODEL.source, (name) => readFileSync(join(MODEL_SOURCE_DIR, name)));
