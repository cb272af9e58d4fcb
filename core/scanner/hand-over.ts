import { TooHeavy } from '../../inspect';
import { logger } from '../aws/telemetry';
import type { Lease } from '../scans/lease';
import { handOverToBulk } from '../scans/states';
import type { ScanServices } from '../services';

/** Wraps a scan's work so that a file which proves too heavy for this scanner goes to the bulk queue. */
export function handingOver(
  { queues, clock }: ScanServices,
  work: (lease: Lease) => Promise<void>,
): (lease: Lease) => Promise<void> {
  return (lease) =>
    work(lease).catch(async (error: unknown) => {
      if (!(error instanceof TooHeavy)) throw error;
      logger.info('Handed over to the bulk scanner', { cause: error.message });
      await queues.wake(await lease.change((scan) => handOverToBulk(scan, clock())), clock());
    });
}
