import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { json } from 'node:stream/consumers';
import pMap from 'p-map';
import type * as z from 'zod';
import { saveBody } from '../aws/save-body';
import type { StoredFile } from '../definitions/manifest';
import { SETS_PREFIX } from '../wiring/bucket-layout';
import type { ObjectStore } from './object-store';

/** Where a file would be stored. The key is its content's hash, so an object never changes. */
export async function describeFile(path: string): Promise<StoredFile> {
  const hash = createHash('sha256');
  let sizeBytes = 0;
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) {
    hash.update(chunk);
    sizeBytes += chunk.length;
  }
  const sha256 = hash.digest('hex');
  return { name: basename(path), key: `${SETS_PREFIX}${sha256}`, sizeBytes, sha256 };
}

export async function describeFolder(dir: string): Promise<StoredFile[]> {
  return pMap((await readdir(dir)).sort(), (name) => describeFile(join(dir, name)), { concurrency: 4 });
}

/** Sets of immutable files: signatures, and the text model. */
export class SetStore {
  constructor(protected readonly objects: ObjectStore) {}

  /** Stores these files of the folder, except those that are known to be stored. */
  async upload(dir: string, files: StoredFile[], known: StoredFile[] = []): Promise<void> {
    for (const { name, key } of files) {
      // A buffer, because the SDK cannot retry a stream.
      if (!known.some((file) => file.key === key))
        await this.objects.put(key, await readFile(join(dir, name)));
    }
  }

  /** Makes the folder hold exactly these files, each checked against its hash. Only what differs is fetched. */
  async download(files: StoredFile[], dir: string): Promise<void> {
    await mkdir(dir, { recursive: true });
    const present = new Set<string>();
    for (const { name, sha256 } of await describeFolder(dir)) {
      if (files.some((file) => file.name === name && file.sha256 === sha256)) present.add(name);
      else await rm(join(dir, name));
    }
    const fetchFile = async ({ name, key, sha256 }: StoredFile) => {
      const body = await this.objects.get(key);
      if (!body) throw new Error(`The stored copy of ${name} is missing.`);
      if ((await saveBody(body, join(dir, name))).hash !== sha256)
        throw new Error(`The stored copy of ${name} does not match its hash.`);
    };
    const missing = files.filter(({ name }) => !present.has(name));
    // After a failure the others are awaited too, so that none writes into the folder during a later call.
    await pMap(missing, fetchFile, { concurrency: 4, stopOnError: false }).catch((all: AggregateError) => {
      throw all.errors[0];
    });
  }

  protected async readJson<T>(key: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const body = await this.objects.get(key);
    return body && schema.parse(await json(body.stream));
  }
}
