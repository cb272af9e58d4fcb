import { isSameWrite } from '../../core/domain/guarded-object';
import { letGo, versionOf } from '../../core/domain/object-states';
import type { ScanRecord } from '../../core/domain/scan';
import type { GuardServices } from '../../core/services/guard-services';
import { ObjectRefusal } from '../../core/services/guarded-objects';
import { failScan } from '../../core/use-cases/finish-scan';

/** A scanner may not list the bucket, so S3 denies it a deleted object too. This function can tell the two apart. */
export async function settleDenial(services: GuardServices, scan: ScanRecord): Promise<void> {
  const { objects, scans, clock } = services;
  const version = versionOf(scan);
  if (!version) return;
  const found = await objects.head(version).catch((error: unknown) => {
    if (error instanceof ObjectRefusal) return version;
    throw error;
  });
  if (found && isSameWrite(version, found))
    await failScan(services, scan, { failure: 'access_denied', isOurs: () => true });
  else await scans.change(scan, (current) => (current.result ? current : letGo(current, clock())));
}
