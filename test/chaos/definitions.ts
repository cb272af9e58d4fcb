import { LIMITS } from '../../core/contract/limits';
import { DefinitionsStore } from '../../core/definitions/store';
import { RESCAN_LIMITS } from '../../core/results/rescan-states';
import { bucketObjects } from '../../core/updaters/object-store';
import { marker, writeMarkerSignature } from '../support/signatures';
import { waitFor } from '../support/wait-for';

// A late marker is one that no definitions match until its release. The opening scenes make release 1.
const nameOf = (release) => `Test.Late${release}`;

export const lateMarker = (release) => marker(nameOf(release));

/** A file is rescanned only so often, so a further release would not have to reach it. */
export const lastRelease = (rounds) => 1 + Math.min(rounds, LIMITS.rescansPerFile);

/** Adds the next release's signature to the watched folder, and waits until the service has published it. */
export async function releaseDefinitions(run) {
  const { clients, resources } = await run.service.connect();
  const store = new DefinitionsStore(bucketObjects(clients.s3, resources.DEFINITIONS_BUCKET));
  const version = async () => (await store.readManifest()).version;
  const before = await version();
  writeMarkerSignature(run.service.definitionsDir, nameOf(run.releases + 1));
  await waitFor(async () => (await version()) !== before, 180_000);
  run.releases++;
}

/** Whether one more rescan of this cache entry would pass its budget, which crashes use up. */
export function isNearRescanBudget(file, stageName) {
  const { longestMs, budgetMs } = RESCAN_LIMITS[stageName === 'objects' ? 'object' : 'upload'];
  return file?.retained?.spentMs + longestMs > budgetMs;
}
