import type { Context } from 'hono';
import { logger } from '../aws/telemetry';
import { isTransient } from '../aws/transient-errors';
import { ERRORS, PASSING_CONFLICTS, RETRY_AFTER_SECONDS, Refusal } from '../contract/errors';
import { HEADERS } from '../contract/headers';

/** The one place that turns an error into an answer. Only a `Refusal` shows its message. */
export function respondToError(error: Error, c: Context): Response {
  if (!(error instanceof Refusal)) logger.error('A request failed', { method: c.req.method, error });
  const { status, code, message } =
    error instanceof Refusal ? error : isTransient(error) ? ERRORS.busy : ERRORS.internal;
  if (status === 503 || PASSING_CONFLICTS.includes(code))
    c.header('retry-after', String(RETRY_AFTER_SECONDS));
  c.header(HEADERS.error, code);
  return c.json({ error: message }, status);
}

export const respondNotFound = (c: Context): Response => respondToError(new Refusal(ERRORS.routeNotFound), c);

export const allowOnly =
  (method: string) =>
  (c: Context): Response => {
    c.header('allow', method);
    return respondToError(new Refusal(ERRORS.methodNotAllowed), c);
  };
