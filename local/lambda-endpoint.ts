import { createServer, type Server } from 'node:http';
import { text } from 'node:stream/consumers';
import { MINUTE_MS } from '../core/time';
import { type FunctionPool, ThrottledError } from './function-pool';
import { isSignedWith } from './loopback';

/** Lambda's Invoke call, so that the operator's commands and other functions reach a local function as they would a deployed one. */
export function createLambdaEndpoint(poolOf: () => FunctionPool, accessKeyId: string): Server {
  // Longer than the SDK's pauses, so that it does not reuse a connection as it closes.
  return createServer({ keepAliveTimeout: 10 * MINUTE_MS }, async (request, response) => {
    const name = request.url?.match(/^\/2015-03-31\/functions\/([\w-]+)\/invocations/)?.[1];
    if (!name || !isSignedWith(request, accessKeyId)) return response.writeHead(403).end();
    const pool = poolOf();
    if (!pool.specs.has(name))
      return response
        .writeHead(404, { 'x-amzn-errortype': 'ResourceNotFoundException' })
        .end(JSON.stringify({ Message: `There is no function named ${name}` }));
    try {
      const result = pool.invoke(name, JSON.parse((await text(request)) || '{}'));
      if (request.headers['x-amz-invocation-type'] !== 'Event')
        return response.end(JSON.stringify((await result) ?? null));
      // A run that fails has logged why.
      result.catch(() => {});
      return response.writeHead(202).end();
    } catch (error) {
      if (error instanceof ThrottledError)
        return response
          .writeHead(429, { 'x-amzn-errortype': 'TooManyRequestsException' })
          .end(JSON.stringify({ message: 'Rate Exceeded.' }));
      const errorMessage = error instanceof Error ? error.message : String(error);
      return response
        .writeHead(200, { 'x-amz-function-error': 'Unhandled' })
        .end(JSON.stringify({ errorMessage }));
    }
  });
}
