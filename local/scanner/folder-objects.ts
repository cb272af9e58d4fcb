import { createReadStream, existsSync, statSync } from 'node:fs';
import { mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { MB } from '../../core/contract/limits';
import type { ObjectStore } from '../../core/updaters/object-store';

/** For one writer at a time. */
export const folderObjects = (dir: string): ObjectStore => ({
  async put(key, content) {
    const [path, draft] = [join(dir, key), join(dir, 'draft')];
    await mkdir(dirname(path), { recursive: true });
    await writeFile(draft, content);
    await rename(draft, path);
  },
  async get(key) {
    const sizeBytes = statSync(join(dir, key), { throwIfNoEntry: false })?.size;
    return sizeBytes === undefined
      ? undefined
      : { stream: createReadStream(join(dir, key), { highWaterMark: MB }), sizeBytes };
  },
  async *list(prefix) {
    for (const name of existsSync(join(dir, prefix)) ? await readdir(join(dir, prefix)) : [])
      yield { key: prefix + name, modifiedAt: statSync(join(dir, prefix, name)).mtimeMs };
  },
  delete: (key) => rm(join(dir, key), { force: true }),
});
