import type { PiiMatch } from '../detector';
import storedLayers from '../model/names-head.json';
import type { Encoder, ModelFolders } from '../transformer/encoder';
import { decode } from './decode';
import { readLayer } from './head';
import { loadTagger } from './tagger';
import { splitWords } from './words';

/** Gives matches of the types NAME and ADDRESS, in order and without overlaps. */
export type NameFinder = (text: string, signal?: AbortSignal) => Promise<PiiMatch[]>;

export async function loadNameFinder(encoder: Encoder, { runtimeDir }: ModelFolders): Promise<NameFinder> {
  const tag = await loadTagger(encoder, runtimeDir, storedLayers.map(readLayer));
  return async (text, signal) => decode(text, await tag(splitWords(text), signal));
}
