import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { logger } from '../aws/telemetry';
import { inTurn, type TurnServices } from '../updaters/turn';
import type { ModelStatus } from '../wiring/text-messages';
import { type ModelRecipe, makeSet } from './make-set';
import type { ModelStore } from './store';

export interface PublisherServices extends TurnServices {
  recipe: ModelRecipe;
  store: ModelStore;
  workDir: string;
  hubEndpoint?: string;
}

async function download({ recipe, store, workDir, hubEndpoint }: PublisherServices): Promise<ModelStatus> {
  const { id } = recipe.set;
  // The run before may have ended since the first look.
  if (await store.readManifest()) return { id };
  const folders = { setDir: join(workDir, 'set'), draftPrefix: join(workDir, 'draft-') };
  // /tmp outlives a timeout, and has no room for two downloads.
  const clear = () => rm(workDir, { recursive: true, force: true });
  try {
    await clear();
    await makeSet(recipe, folders, { endpoint: hubEndpoint });
    await store.publish(folders.setDir);
    logger.info('The text model was published', { id });
    return { id };
  } catch (error) {
    logger.error('The text model was not published', { id, error });
    return { id, problem: (error as Error).message };
  } finally {
    await clear();
  }
}

/** Once the set is published, a run only reads its manifest. */
export async function publishModel(services: PublisherServices): Promise<ModelStatus> {
  const { id } = services.recipe.set;
  if (await services.store.readManifest()) return { id };
  return { id, ...(await inTurn(services, { isFirst: true, scheduled: false }, () => download(services))) };
}
