import type { ScanRequest } from '../core/contract/requests';
import { ApiError, FileError } from './errors';
import { type HttpRequest, type HttpResponse, send } from './transport';
import type { CallOptions, ScanOptions } from './types';

export interface Payload extends Pick<HttpRequest, 'body' | 'onSent'> {
  type: string;
}

const fieldsOf = (options: ScanOptions): Partial<Record<keyof ScanRequest, unknown>> => ({
  scan_types: options.scanTypes,
  metadata: options.metadata,
  filename: options.filename,
  webhook_url: options.webhookUrl,
  policy: options.policy,
  subject: options.subject,
  outputs: options.outputs,
  redact: options.redact,
});

/** Progress is about the file, so a form's own bytes are left out. */
const progressReporter = (file: Blob, { onProgress }: ScanOptions): HttpRequest['onSent'] =>
  onProgress && ((bytes) => onProgress({ sentBytes: Math.min(bytes, file.size), totalBytes: file.size }));

export const jsonPayload = (options: ScanOptions, url?: string): Payload => ({
  type: 'application/json',
  body: new Blob([JSON.stringify({ ...fieldsOf(options), url })]),
});

export async function formPayload(file: Blob, options: ScanOptions): Promise<Payload> {
  // Read first: a form whose file cannot be read fails where no caller can catch it.
  const bytes = await file.arrayBuffer().catch((cause: unknown) => {
    throw new FileError('The file changed or disappeared before it was sent', { cause });
  });
  const form = new FormData();
  // The real name goes in its field, which takes any character. A part with none is still a file, by its type.
  form.set('file', new Blob([bytes]), options.filename?.trim() ? 'file' : '');
  for (const [name, value] of Object.entries(fieldsOf(options))) {
    if (value !== undefined && value !== null)
      form.set(name, typeof value === 'string' ? value : JSON.stringify(value));
  }
  const encoded = new Response(form);
  const type = encoded.headers.get('content-type') ?? '';
  return { type, body: await encoded.blob(), onSent: progressReporter(file, options) };
}

/** The address carries its own signature, so the API key is not sent there. */
export async function uploadTo(
  url: string,
  file: Blob,
  options: ScanOptions,
  retries: number,
): Promise<void> {
  if (!URL.canParse(url)) throw new ApiError(200, 'The service gave no address to upload to');
  const headers = { 'content-type': 'application/octet-stream' };
  const request = {
    method: 'PUT',
    url,
    headers,
    body: file,
    onSent: progressReporter(file, options),
    signal: options.signal,
  };
  requireSuccess('upload', await send(request, retries));
}

function requireSuccess(transfer: string, { status, bytes }: HttpResponse): Buffer {
  if (status === 200) return bytes;
  throw new ApiError(
    status,
    `The ${transfer} was refused: ${/<Code>(\w+)</.exec(`${bytes}`)?.[1] ?? status}`,
  );
}

export const downloadFrom = async (url: string, { signal }: CallOptions, retries: number): Promise<Buffer> =>
  requireSuccess('download', await send({ method: 'GET', url, headers: {}, signal }, retries));
