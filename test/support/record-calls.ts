import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';

const folder = process.env.SCANGATE_RECORD_CALLS;
if (folder) mkdirSync(folder, { recursive: true });

/** Keeps each call for the permission check, when that asks for them. */
export function recordCall({ input = undefined, record: _record = undefined, ...call }) {
  if (folder)
    appendFileSync(
      join(folder, `${process.pid}.jsonl`),
      `${JSON.stringify({ ...call, index: input?.IndexName })}\n`,
    );
}

/** Signing makes no call, but a request to the address is judged against the role of the function that signed it. */
export function recordUploadUrls(pool) {
  const invoke = pool.invoke.bind(pool);
  pool.invoke = async (functionName, ...rest) => {
    const reply = await invoke(functionName, ...rest);
    const [, resource, key] = reply?.body?.match(/"upload_url":"https?:\/\/[^/]+\/([^/]+)\/([^?]+)/) ?? [];
    if (key) recordCall({ functionName, service: 's3', action: 'PutObject', resource, key });
    const [, bucket, path] =
      reply?.body?.match(/^\{"url":"https?:\/\/[^/]+\/([^/]+)\/([^?]+).*"expires_at"/) ?? [];
    if (path) recordCall({ functionName, service: 's3', action: 'GetObject', resource: bucket, key: path });
    return reply;
  };
}
