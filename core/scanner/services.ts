import type { Inspector } from '../../inspect';
import { isUsable, type Manifest } from '../definitions/manifest';
import type { DefinitionsStore } from '../definitions/store';
import type { GuardedBuckets } from '../guard/bucket';
import type { EngineVersions } from '../results/cache-entry';
import type { RescanLimits } from '../results/rescan-states';
import type { ScanServices } from '../services';
import type { SweeperFunction } from '../sweeper/function-client';

export interface ScannerServices extends ScanServices {
  definitions: DefinitionsStore;
  maxDefinitionsAgeDays: number;
  engineVersions: EngineVersions;
  inspector: Inspector;
  objects: GuardedBuckets;
  /** Only for the scanners that rescan. */
  sweeper?: SweeperFunction;
  /** How long one file may take. */
  scanSeconds: number;
  lightFilesOnly: boolean;
  rescanLimits: RescanLimits;
  /** Holds one folder for each scan under way, and nothing else. */
  scratchRoot: string;
}

/** Undefined when there are none, or they are too old to trust. */
export async function usableDefinitions({
  definitions,
  maxDefinitionsAgeDays,
  clock,
}: ScannerServices): Promise<Manifest | undefined> {
  const manifest = await definitions.readManifest();
  return isUsable(manifest, maxDefinitionsAgeDays, clock()) ? manifest : undefined;
}
