import type { EngineKeys } from '../../core/domain/cache-entry';
import { isUsable, type Manifest } from '../../core/domain/definitions';
import type { RescanLimits } from '../../core/domain/rescan-states';
import type { DefinitionsStore } from '../../core/services/definitions-store';
import type { GuardedObjects } from '../../core/services/guarded-objects';
import type { ScanServices } from '../../core/services/scan-services';
import type { SweeperFunction } from '../../core/services/sweeper-function';
import type { Inspector } from '../../inspect';

export interface ScannerServices extends ScanServices {
  definitions: DefinitionsStore;
  maxDefinitionsAgeDays: number;
  engineKeys: EngineKeys;
  inspector: Inspector;
  objects: GuardedObjects;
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
