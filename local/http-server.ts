import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { MB } from '../core/contract/limits';
import { Admission } from './admission';
import { serveDownload } from './download-endpoint';
import type { FunctionPool } from './function-pool';
import { LAMBDA_PAYLOAD_BYTES, serveApi } from './gateway';
import { closeServer, listenOnLoopback } from './loopback';
import type { GatewayReply, RestApi } from './rest-api';
import { MAX_STORED_BYTES, serveUpload, type UploadTarget } from './upload-endpoint';

export interface Backends {
  api: RestApi;
  pool: FunctionPool;
  uploads: UploadTarget;
  /** Hears that the dashboard may have revoked a key or rotated a secret, before the browser does. */
  onCredentialsChange(): Promise<void>;
}

const CHANGES_CREDENTIALS = /\/dashboard\/(keys\/|webhook-secret)/;

/** A body is held in several copies, by the gateway and by the function, until its scan has ended. */
const API_ROOM_BYTES = 48 * MB;

/** Apart, so that a caller who waits for a verdict stands behind no large upload. */
const createDoors = () => ({
  api: new Admission(API_ROOM_BYTES, LAMBDA_PAYLOAD_BYTES),
  uploads: new Admission(MAX_STORED_BYTES, MAX_STORED_BYTES),
});

async function dispatch(
  { api, pool, uploads, onCredentialsChange }: Backends,
  doors: ReturnType<typeof createDoors>,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<GatewayReply | undefined> {
  const url = new URL(`http://loopback${request.url}`);
  if (url.pathname.startsWith(`/${uploads.bucket}/`))
    return request.method === 'GET'
      ? serveDownload(uploads, url, response)
      : doors.uploads.serve(request, () => serveUpload(uploads, request, url));
  const reply = await doors.api.serve(request, () => serveApi(api, pool, request, url));
  // A 5xx may come after the change was stored.
  if ((reply.status === 200 || reply.status >= 500) && CHANGES_CREDENTIALS.test(url.pathname))
    await onCredentialsChange();
  return reply;
}

/** The one port that callers use, for the API, uploads and downloads. Requests wait until `open` is called. */
export async function startHttpServer(
  port: number,
): Promise<{ baseUrl: string; open(backends: Backends): void; close(): void }> {
  let open: (backends: Backends) => void = () => {};
  const opened = new Promise<Backends>((resolve) => {
    open = resolve;
  });
  const doors = createDoors();
  // S3 puts no limit on how long an upload takes, and clients expect a connection to outlast their own idle time.
  const server = createServer({ requestTimeout: 0, keepAliveTimeout: 120_000 }, async (request, response) => {
    try {
      const reply = await dispatch(await opened, doors, request, response);
      if (!reply) return;
      const { status, headers, body } = reply;
      response.writeHead(status, { ...headers, 'content-length': Buffer.byteLength(body) }).end(body);
    } catch {
      response.destroy();
    }
  });
  return { baseUrl: await listenOnLoopback(server, port), open, close: () => closeServer(server) };
}
