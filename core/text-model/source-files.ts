// Gets the model's own files, from the Hugging Face hub or a folder, and believes only their pinned hashes.
import { createWriteStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Dispatcher, EnvHttpProxyAgent, fetch } from 'undici';
import { MB } from '../contract/limits';
import { describeFile } from '../updaters/set-store';

export interface SourceFile {
  name: string;
  bytes: number;
  sha256: string;
}

export interface ModelSource {
  repository: string;
  revision: string;
  files: readonly SourceFile[];
}

export interface DownloadOptions {
  /** `HF_ENDPOINT`, as the hub's own clients take it. */
  endpoint?: string;
  signal?: AbortSignal;
  onProgress?(receivedBytes: number, totalBytes: number): void;
}

const HUB = 'https://huggingface.co';
const ATTEMPTS = 4;
const FIRST_WAIT_MS = 250;

/** Another attempt would meet the same. */
class LastingFailure extends Error {}

const sizeOf = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.size;

const anotherFile = ({ repository, revision }: ModelSource, name: string): string =>
  `${name} is not the file of ${repository} at the revision ${revision}`;

/** Quick enough for every start. `checkHashes` has the last word. */
export function checkFolder(source: ModelSource, dir: string): void {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`${dir} is not a folder.`);
  for (const { name, bytes } of source.files) {
    const size = sizeOf(join(dir, name));
    if (size === undefined)
      throw new Error(
        `${dir} has no ${name}. It needs ${source.files.map((file) => file.name).join(' and ')} of ${source.repository}.`,
      );
    const hint = size < 1024 ? ' If it came from git, run "git lfs pull".' : '';
    if (size !== bytes)
      throw new Error(`${anotherFile(source, name)}: it has ${size} bytes, and should have ${bytes}.${hint}`);
  }
}

export async function checkHashes(source: ModelSource, dir: string): Promise<void> {
  for (const { name, sha256 } of source.files) {
    if ((await describeFile(join(dir, name))).sha256 !== sha256)
      throw new Error(`${anotherFile(source, name)}: its SHA-256 should be ${sha256}.`);
  }
}

interface Transfer {
  url: string;
  path: string;
  bytes: number;
  dispatcher: Dispatcher;
  signal?: AbortSignal;
  onProgress(receivedBytes: number): void;
}

/** Goes on from what an earlier attempt saved. */
async function transfer({ url, path, bytes, dispatcher, signal, onProgress }: Transfer): Promise<void> {
  const saved = sizeOf(path) ?? 0;
  if (saved === bytes) return;
  const headers = { 'accept-encoding': 'identity', ...(saved > 0 && { range: `bytes=${saved}-` }) };
  const { ok, status, body } = await fetch(url, { headers, dispatcher, signal });
  if (!ok || !body) {
    await body?.cancel();
    throw new (status >= 500 || status === 429 ? Error : LastingFailure)(`status ${status}`);
  }
  const resumes = status === 206;
  let received = resumes ? saved : 0;
  async function* counting(chunks: AsyncIterable<Uint8Array>) {
    for await (const chunk of chunks) {
      received += chunk.length;
      if (received > bytes) throw new LastingFailure(`it is longer than ${bytes} bytes`);
      onProgress(received);
      yield chunk;
    }
  }
  await pipeline(body, counting, createWriteStream(path, { flags: resumes ? 'a' : 'w', highWaterMark: MB }));
  if (received < bytes) throw new Error(`it ended after ${received} of ${bytes} bytes`);
}

async function retrying(request: Transfer): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await transfer(request);
    } catch (error) {
      request.signal?.throwIfAborted();
      if (error instanceof LastingFailure || attempt === ATTEMPTS) throw error;
      await sleep(FIRST_WAIT_MS * 2 ** attempt, undefined, { signal: request.signal });
    }
  }
}

export async function downloadSource(
  source: ModelSource,
  dir: string,
  { endpoint, signal, onProgress }: DownloadOptions,
): Promise<void> {
  const hub = (endpoint?.trim() || HUB).replace(/\/+$/, '');
  if (!/^https?:\/\//.test(hub) || !URL.canParse(hub))
    throw new Error(`HF_ENDPOINT must be an address, such as ${HUB}.`);
  const totalBytes = source.files.reduce((sum, { bytes }) => sum + bytes, 0);
  const dispatcher = new EnvHttpProxyAgent();
  let finishedBytes = 0;
  try {
    for (const { name, bytes } of source.files) {
      await retrying({
        url: `${hub}/${source.repository}/resolve/${source.revision}/${name}`,
        path: join(dir, name),
        ...{ bytes, dispatcher, signal },
        onProgress: (received) => onProgress?.(finishedBytes + received, totalBytes),
      }).catch((error: Error) => {
        signal?.throwIfAborted();
        const { code, message } = (error.cause ?? error) as NodeJS.ErrnoException;
        throw new Error(`${name} could not be downloaded from ${new URL(hub).host} (${code ?? message}).`);
      });
      finishedBytes += bytes;
    }
  } finally {
    await dispatcher.destroy();
  }
}
