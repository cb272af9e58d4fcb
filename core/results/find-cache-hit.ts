import { isUsable } from '../definitions/manifest';
import { requestedConditions } from '../report/on-request';
import type { Submission, SubmitServices } from '../scans/submission';
import { allAnalyses, hasFreshCopy, settledAnalyses } from './cache-entry';
import { definitionsVersionOf } from './detection';
import type { Inspection } from './record-report';

/** `copy` says whose copy of the file serves for its rescans. */
export type CacheHit = Inspection & { copy: 'own' | 'shared' | 'none' };

export async function findCacheHit(
  services: SubmitServices,
  accountId: string,
  { file, scanTypes, policy, wantedOutputs }: Submission,
): Promise<CacheHit | undefined> {
  // Only a scanner can make those. It uses the cache too.
  if (wantedOutputs) return undefined;
  const entry = file && (await services.cache.read({ accountId, hash: file.hash }));
  if (!file || !entry?.outline) return undefined;
  const now = services.clock();
  const manifest = scanTypes.includes('virus') ? await services.definitions.readManifest() : undefined;
  const definitionsVersion = isUsable(manifest, services.maxDefinitionsAgeDays, now)
    ? manifest.version
    : undefined;
  const keys = { definitionsVersion, ...services.engineVersions };
  const analyses = allAnalyses(
    settledAnalyses(entry, { scanTypes, requested: requestedConditions({ policy }) }, keys),
  );
  if (!analyses) return undefined;
  const judgedUnder = definitionsVersionOf(analyses.virus);
  const { fileMs } = services.retention;
  const isKept = judgedUnder !== '' && fileMs > 0;
  const copy = !isKept ? 'none' : hasFreshCopy(entry, judgedUnder, fileMs, now) ? 'shared' : 'own';
  return {
    hash: entry.hash,
    outline: entry.outline.value,
    analyses,
    fresh: {},
    traitGaps: [],
    keys,
    entry,
    copy,
  };
}
