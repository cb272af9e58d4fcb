import { failScan } from '../scans/finish';
import type { ScanRecord } from '../scans/record';
import { UnreadableObjectError } from './bucket';
import { isSameWrite } from './object';
import type { GuardServices } from './services';
import { releaseObject, versionOf } from './states';

/** A scanner may not list the bucket, so S3 denies it a deleted object too. This function can tell the two apart. */
export async function settleDenial(services: GuardServices, scan: ScanRecord): Promise<void> {
  const { objects, scans, clock } = services;
  const version = versionOf(scan);
  if (!version) return;
  const found = await objects.head(version).catch((error: unknown) => {
    if (error instanceof UnreadableObjectError) return version;
    throw error;
  });
  if (found && isSameWrite(version, found))
    await failScan(services, scan, { failure: 'access_denied', isOurs: () => true });
  else await scans.change(scan, (current) => (current.result ? current : releaseObject(current, clock())));
}
