import { logger } from '../aws/telemetry';

/** Puts the scan's id on every line that the engines log meanwhile. A scanner runs one scan at a time. */
export async function withScanInLogs<T>(scanId: string, work: () => Promise<T>): Promise<T> {
  logger.appendKeys({ scanId });
  try {
    return await work();
  } finally {
    logger.removeKeys(['scanId']);
  }
}
