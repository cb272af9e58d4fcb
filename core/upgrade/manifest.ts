import { isTestOnly, type Manifest } from '../definitions/manifest';

/** The first release stored a set of imported signatures without its warning. */
export const upgradeManifest = (manifest: Manifest): Manifest =>
  isTestOnly(manifest) ? { ...manifest, testOnly: true } : manifest;
