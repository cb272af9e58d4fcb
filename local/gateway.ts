import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import * as z from 'zod';
import { MB } from '../core/contract/limits';
import { type FunctionPool, ThrottledError } from './function-pool';
import { TimeoutError } from './function-process';
import type { GatewayReply, RestApi } from './rest-api';

export const LAMBDA_PAYLOAD_BYTES = 6 * MB;

const resultSchema = z.object({
  statusCode: z.int(),
  headers: z.record(z.string(), z.string()).default({}),
  multiValueHeaders: z.record(z.string(), z.array(z.string())).default({}),
  body: z.string().default(''),
  isBase64Encoded: z.boolean().default(false),
});

/** Reads on past the limit without keeping anything, or the client would see a reset in place of the refusal. */
async function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes <= LAMBDA_PAYLOAD_BYTES) chunks.push(chunk);
  }
  return bytes <= LAMBDA_PAYLOAD_BYTES ? Buffer.concat(chunks) : undefined;
}

/** Both of a REST event's views of a list of pairs: the last value of each name, and all of them. */
function views(pairs: [string, string][]): [Record<string, string> | null, Record<string, string[]> | null] {
  if (pairs.length === 0) return [null, null];
  const grouped = new Map<string, string[]>();
  for (const [name, value] of pairs) grouped.set(name, [...(grouped.get(name) ?? []), value]);
  return [Object.fromEntries(pairs), Object.fromEntries(grouped)];
}

/** Stands in for API Gateway. A path may start with the stage's name, as it has to on AWS. */
export async function serveApi(
  api: RestApi,
  pool: FunctionPool,
  request: IncomingMessage,
  url: URL,
): Promise<GatewayReply> {
  const requestTimeEpoch = Date.now();
  const bytes = await readBody(request);
  const path = `${url.pathname}/`.startsWith(`/${api.stage}/`)
    ? url.pathname.slice(api.stage.length + 1) || '/'
    : url.pathname;
  const route = api.route(path);
  if (!route) return api.error('MISSING_AUTHENTICATION_TOKEN', 403, 'Missing Authentication Token');

  const { rawHeaders } = request;
  const [headers, multiValueHeaders] = views(
    rawHeaders.flatMap((name, index): [string, string][] =>
      index % 2 === 0 ? [[name, rawHeaders[index + 1] ?? '']] : [],
    ),
  );
  const [queryStringParameters, multiValueQueryStringParameters] = views([...url.searchParams]);
  const isBase64Encoded = Boolean(bytes?.length) && api.isBinary(request.headers['content-type']);
  const body = bytes?.toString(isBase64Encoded ? 'base64' : 'utf8') || null;
  const event = {
    resource: route.resource,
    path,
    httpMethod: request.method,
    ...{ headers, multiValueHeaders, queryStringParameters, multiValueQueryStringParameters },
    pathParameters: route.proxy === undefined ? null : { proxy: route.proxy },
    requestContext: {
      stage: api.stage,
      path: url.pathname,
      domainName: request.headers.host,
      requestId: randomUUID(),
      requestTimeEpoch,
    },
    isBase64Encoded,
  };
  if (!bytes || JSON.stringify(event).length + (body?.length ?? 0) > LAMBDA_PAYLOAD_BYTES) {
    return api.error('REQUEST_TOO_LARGE', 413, 'Request Too Long');
  }

  try {
    const result = resultSchema.parse(await pool.invoke(route.functionName, { ...event, body }));
    return {
      status: result.statusCode,
      headers: { ...result.headers, ...result.multiValueHeaders },
      body: Buffer.from(result.body, result.isBase64Encoded ? 'base64' : 'utf8'),
    };
  } catch (error) {
    if (error instanceof TimeoutError)
      return api.error('INTEGRATION_TIMEOUT', 504, 'Endpoint request timed out');
    return api.error(
      'INTEGRATION_FAILURE',
      error instanceof ThrottledError ? 500 : 502,
      'Internal server error',
    );
  }
}
