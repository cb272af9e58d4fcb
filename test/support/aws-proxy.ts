import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { Agent, createServer, request as httpRequest } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { describeCall, hasTextBody } from './aws-calls';

const ERRORS = {
  throttle: { s3: [503, 'SlowDown'], json: [400, 'ThrottlingException'] },
  fail: { s3: [500, 'InternalError'], json: [500, 'InternalServerError'] },
  deny: { s3: [403, 'AccessDenied'], json: [400, 'AccessDeniedException'] },
};

/** S3 tells a role that may not list a bucket 403 for a missing object. Scanners may list only the definitions. */
const cannotList = ({ functionName, action, resource }) =>
  functionName?.startsWith('scanner') &&
  /^(Get|Head)Object$/.test(action) &&
  !resource.includes('definitions');

function refuse(call, kind, response) {
  if (kind === 'hang-up') return response.destroy();
  const [status, code] = ERRORS[kind][call.service === 's3' ? 's3' : 'json'];
  response.writeHead(status, { connection: 'close' });
  response.end(
    call.service === 's3'
      ? `<Error><Code>${code}</Code></Error>`
      : JSON.stringify({ __type: code, message: 'Injected' }),
  );
}

/**
 * Sits between the functions and the emulators. It keeps every call in `calls`, and asks `intercept` about
 * each: that may wait, and may answer `{ kind: 'throttle' | 'fail' | 'deny' | 'hang-up' | 'swallow', after }`.
 * With `after` the call goes through first; `swallow` reports a queue message as sent and loses it.
 * `{ kind: 'cut' }` hangs up halfway through the answer's body, and `{ kind: 'answer', body }` answers in the emulator's place.
 */
export async function startAwsProxy({ onCall = (_call) => {} } = {}) {
  const agent = new Agent({ keepAlive: true });
  const proxy = {
    calls: [],
    intercept: undefined,
    upstream: undefined,
    contentUpstream: undefined,
    lambdaUpstream: undefined,
    stacksUpstream: undefined,
  };

  async function relay(request, response) {
    const body = hasTextBody(request) ? await buffer(request) : undefined;
    const call = describeCall(request, body?.toString());
    proxy.calls.push(call);
    call.madeAt = performance.now();
    const fault = await proxy.intercept?.(call);
    if (fault?.kind === 'answer') {
      onCall(call);
      return response.end(fault.body);
    }
    if (fault?.kind === 'swallow') {
      onCall(call);
      return response.end(
        JSON.stringify({
          MessageId: 'lost',
          MD5OfMessageBody: createHash('md5').update(call.input.MessageBody).digest('hex'),
        }),
      );
    }
    if (fault && !fault.after && fault.kind !== 'cut') {
      if (!body) await buffer(request);
      onCall(call);
      return refuse(call, fault.kind, response);
    }

    const { contentUpstream, lambdaUpstream, stacksUpstream, upstream } = proxy;
    const base =
      {
        rekognition: contentUpstream,
        comprehend: contentUpstream,
        lambda: lambdaUpstream,
        cloudformation: stacksUpstream,
      }[call.service] ?? upstream;
    const { expect: _handledHere, ...headers } = request.headers;
    const onward = httpRequest(base, { method: request.method, path: request.url, headers, agent });
    const [[answer]] = await Promise.all([
      once(onward, 'response'),
      body ? onward.end(body) : pipeline(request, onward),
    ]);
    const isHidden = answer.statusCode === 404 && cannotList(call);
    call.status = isHidden ? 403 : answer.statusCode;
    call.answeredAt = performance.now();
    call.sentBytes = Number(request.headers['content-length'] ?? 0);
    call.bytes = Number(answer.headers['content-length'] ?? 0);
    onCall(call);
    if (isHidden) return buffer(answer).then(() => refuse(call, 'deny', response));
    if (fault) {
      const bytes = await buffer(answer);
      if (fault.kind !== 'cut') return refuse(call, fault.kind, response);
      response.writeHead(answer.statusCode, answer.headers);
      return response.write(bytes.subarray(0, bytes.length / 2), () => response.socket?.end());
    }
    await pipeline(answer, response.writeHead(answer.statusCode, answer.headers));
  }

  const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
    relay(request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return Object.assign(proxy, {
    /** For the local run's `environment` option. The SDK puts the app id in its user agent. */
    environment(functionName, awsEndpoint, lambdaEndpoint = undefined) {
      proxy.upstream = awsEndpoint;
      proxy.lambdaUpstream = lambdaEndpoint;
      const url = `http://127.0.0.1:${server.address().port}`;
      return {
        AWS_ENDPOINT_URL: url,
        ...(lambdaEndpoint && { AWS_ENDPOINT_URL_LAMBDA: url }),
        AWS_SDK_UA_APP_ID: functionName,
      };
    },
    stop() {
      server.close();
      server.closeAllConnections();
      agent.destroy();
    },
  });
}
