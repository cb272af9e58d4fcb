import { LIMITS, MB } from '../../contract/limits';
import type { ListedVersion } from '../object';

/** In us-east-1. */
const DOLLARS: Record<string, { perGb: number; perRead: number }> = {
  STANDARD_IA: { perGb: 0.01, perRead: 0.000001 },
  ONEZONE_IA: { perGb: 0.01, perRead: 0.000001 },
  GLACIER_IR: { perGb: 0.03, perRead: 0.00001 },
  // No fee, but a read moves an object to the dearest tier, and it takes 90 days to sink again.
  // A listing does not show the tier, so this is the most that those days add.
  INTELLIGENT_TIERING: { perGb: 0.036, perRead: 0 },
};
/** Of the object, its headers and its tags. */
const READS_PER_SCAN = 5;
/** Intelligent-Tiering never moves a smaller object. */
const LEAST_TIERED_BYTES = 128 * 1024;

/** What this version's storage class adds to the cost of its scan. */
export function retrievalDollars({ storageClass = 'STANDARD', sizeBytes = 0 }: ListedVersion): number {
  const price = DOLLARS[storageClass];
  const isUntiered = storageClass === 'INTELLIGENT_TIERING' && sizeBytes < LEAST_TIERED_BYTES;
  if (!price || isUntiered || sizeBytes > LIMITS.objectBytes) return 0;
  return (sizeBytes / (1024 * MB)) * price.perGb + READS_PER_SCAN * price.perRead;
}
