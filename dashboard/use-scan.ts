import { readScan, type ScanResponse } from './api';
import { backOff, type Loaded, useLoaded } from './hooks';

/** Follows a scan closely while work is pending. After that a rescan or an override can still change it. */
export const useScan = (scanId: string, isWatched = true): Loaded<ScanResponse> =>
  useLoaded(
    () => readScan(scanId),
    ({ scan: { details } }, unchangedMs) => {
      if (!details?.analyses)
        return isWatched ? backOff(unchangedMs, 300, 10_000) : backOff(unchangedMs, 5000);
      if (!isWatched) return undefined;
      const isDelivering = details.webhook.events.some(({ status }) => status === 'pending');
      return backOff(unchangedMs, isDelivering ? 500 : 5000);
    },
  );
