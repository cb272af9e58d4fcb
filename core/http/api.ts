import { Hono } from 'hono';
import { authenticate } from '../accounts/authenticate';
import { HEADERS } from '../contract/headers';
import type { TextFunction } from '../text-model/function-client';
import { respondNotFound, respondToError } from './error-responses';
import { openApiRoute } from './openapi-route';
import { checkText } from './operations/check-text';
import { withRequestId } from './request-id';
import type { RouteServices } from './route-services';
import { redirectStrayBrowsers } from './stray-browsers';
import { v1Routes } from './v1-routes';

const EXPOSED_HEADERS = [
  HEADERS.error,
  HEADERS.requestId,
  HEADERS.scanId,
  HEADERS.scanReason,
  HEADERS.warning,
  HEADERS.ignored,
  'retry-after',
];

export function createApi(services: RouteServices, textFunction?: TextFunction): Hono {
  return new Hono({ strict: false })
    .use(withRequestId)
    .use(async (c, next) => {
      // A shared cache does not know that `x-api-key` makes an answer private.
      c.header('cache-control', 'no-store');
      c.header('x-content-type-options', 'nosniff');
      // No origin is allowed here. Behind a proxy that allows one, its pages can read these too.
      c.header('access-control-expose-headers', EXPOSED_HEADERS.join(', '));
      await next();
    })
    .use(redirectStrayBrowsers)
    .route(
      '/',
      v1Routes(services, (c) => authenticate(services, c.req.header(HEADERS.apiKey)), [
        checkText(textFunction),
      ]),
    )
    .route('/', openApiRoute)
    .notFound(respondNotFound)
    .onError(respondToError);
}
