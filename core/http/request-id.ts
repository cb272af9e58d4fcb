import { randomUUID } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { routePath } from 'hono/route';
import { logger, requestIds } from '../aws/telemetry';
import { HEADERS } from '../contract/headers';
import type { RestBindings } from './rest-handler';

/** The gateway's own id, so that its errors and its access log agree with ours. The path can hold a caller's text. */
export const withRequestId: MiddlewareHandler = (c, next) => {
  const requestId = (c.env as RestBindings).event.requestContext?.requestId ?? randomUUID();
  c.header(HEADERS.requestId, requestId);
  return requestIds.run(requestId, async () => {
    await next();
    const { status, headers } = c.res;
    logger.info('Answered', {
      method: c.req.method,
      route: routePath(c),
      status,
      code: headers.get(HEADERS.error) ?? undefined,
    });
  });
};
