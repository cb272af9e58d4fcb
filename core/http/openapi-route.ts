import { Hono } from 'hono';
import { allowOnly } from './error-responses';
import type { RestBindings } from './rest-handler';

export const openApiRoute = new Hono<{ Bindings: RestBindings }>({ strict: false })
  .get('/openapi.json', async (c) => {
    // Loaded on demand, so that no cold start pays for building the document.
    const { openApiDocument } = await import('../contract/openapi/document');
    // Unlike the event's own path, this one keeps the stage or a custom domain's base path.
    const { domainName, path } = c.env.event.requestContext;
    // API Gateway, which speaks only HTTPS, adds this header to every request.
    const scheme = c.req.header('x-forwarded-proto') ? 'https' : 'http';
    return c.json(openApiDocument(`${scheme}://${domainName}${path.replace(/\/[^/]+\/?$/, '')}`));
  })
  .all(allowOnly('GET'));
