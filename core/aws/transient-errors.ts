import { isDnsFailure } from './dns-errors';

export class ContentionError extends Error {
  override readonly name = 'ContentionError';
  override readonly message = 'Too many writers are changing one record';
}

const THROTTLING = /Throttl|ThroughputExceeded|RequestLimitExceeded|SlowDown|RequestTimeout/;

/** The SDK adds no `$metadata` to the error of a body that breaks off, whether it was read or sent as a stream. */
const BROKEN_CONNECTION = /^(ECONNRESET|ECONNREFUSED|EPIPE|ETIMEDOUT)$/;

/** Whether AWS was busy or out of reach, so that the same call may well work later. */
export function isTransient(error: unknown): boolean {
  if (error instanceof ContentionError || isDnsFailure(error)) return true;
  if (!(error instanceof Error)) return false;
  if (!('$metadata' in error))
    return error.name === 'TimeoutError' || ('code' in error && BROKEN_CONNECTION.test(String(error.code)));
  const status = (error.$metadata as { httpStatusCode?: number } | undefined)?.httpStatusCode;
  return status === undefined || status >= 500 || status === 429 || THROTTLING.test(error.name);
}
