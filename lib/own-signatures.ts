import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { SymlinkFollowMode } from 'aws-cdk-lib';
import { Code, LayerVersion } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { MB } from '../core/contract/limits';
import { signatureFileKind } from '../core/wiring/signature-file-names';
import { PropsError } from './props-error';

/** What the ClamAV layer and the code leave of Lambda's 250 MB, with room to spare. */
const MAX_MB = 100;

/** Where Lambda unpacks a layer. */
export const OWN_SIGNATURES_DIR = '/opt/';

/** The operator's signature files, as a layer for the definitions function. */
export function createOwnSignaturesLayer(scope: Construct, folder: string): LayerVersion {
  const refuse = (advice: string) =>
    new PropsError(`ScanService's signaturesDir cannot be "${folder}". ${advice}`);
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  const signatureFiles = names.filter(signatureFileKind);
  if (signatureFiles.length === 0)
    throw refuse('Set it to a folder that holds ClamAV signature files, such as .ndb, .hdb, .ldb or .yar.');
  if (signatureFiles.reduce((bytes, name) => bytes + statSync(join(folder, name)).size, 0) > MAX_MB * MB)
    throw refuse(`It holds more than ${MAX_MB} MB: use "scangate definitions import" for so much.`);
  // A layer keeps its files' modes, and Lambda runs as another user.
  const hidden = signatureFiles.find((name) => !(statSync(join(folder, name)).mode & 0o004));
  if (hidden) throw refuse(`Lambda could not read ${hidden}: run "chmod a+r" on it.`);

  return new LayerVersion(scope, 'OwnSignaturesLayer', {
    description: "The operator's own ClamAV signatures",
    code: Code.fromAsset(folder, {
      exclude: names.filter((name) => !signatureFileKind(name)),
      followSymlinks: SymlinkFollowMode.ALWAYS,
    }),
  });
}
