import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { packModel } from '../../inspect/engines/text/transformer/pack';
import { MODEL_SET, MODEL_SOURCE } from '../../inspect/engines/text/transformer/source';
import { DAY_MS } from '../time';
import {
  checkFolder,
  checkHashes,
  type DownloadOptions,
  downloadSource,
  type ModelSource,
} from './source-files';

/** What to fetch, and how to make a set of it. */
export interface ModelRecipe {
  source: ModelSource;
  set: { id: string; files: readonly string[] };
  pack(sourceDir: string, setDir: string): Promise<void>;
}

export const TEXT_MODEL: ModelRecipe = { source: MODEL_SOURCE, set: MODEL_SET, pack: packModel };

export interface SetOptions extends DownloadOptions {
  /** A folder with the source files, in place of the hub. */
  from?: string;
}

export const hasSet = ({ set }: Pick<ModelRecipe, 'set'>, dir: string): boolean =>
  set.files.every((name) => existsSync(join(dir, name)));

/** A process that was killed leaves up to 600 MB behind. */
async function removeOldDrafts(prefix: string): Promise<void> {
  for (const name of await readdir(dirname(prefix))) {
    if (!name.startsWith(basename(prefix))) continue;
    const path = join(dirname(prefix), name);
    const changedAt = (await stat(path).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (Date.now() - changedAt > DAY_MS) await rm(path, { recursive: true, force: true });
  }
}

/**
 * Makes the set in `setDir`, unless it is there. It works in a new folder whose path starts with `draftPrefix`
 * and then renames, so that nobody sees half a set and the first of two makers wins.
 */
export async function makeSet(
  recipe: ModelRecipe,
  { setDir, draftPrefix }: { setDir: string; draftPrefix: string },
  { from, ...download }: SetOptions,
): Promise<void> {
  if (from !== undefined) checkFolder(recipe.source, from);
  if (hasSet(recipe, setDir)) return;
  await mkdir(dirname(setDir), { recursive: true });
  await removeOldDrafts(draftPrefix);
  const draft = await mkdtemp(draftPrefix);
  try {
    if (from === undefined) await downloadSource(recipe.source, draft, download);
    await checkHashes(recipe.source, from ?? draft);
    download.signal?.throwIfAborted();
    await recipe.pack(from ?? draft, join(draft, 'set'));
    if (hasSet(recipe, setDir)) return;
    await rm(setDir, { recursive: true, force: true });
    await rename(join(draft, 'set'), setDir).catch((error: unknown) => {
      if (!hasSet(recipe, setDir)) throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
