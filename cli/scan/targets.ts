import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { relative, sep } from 'node:path';
import type { FileInput } from '../../client/types';
import type { IsExcluded } from './exclude';

/** `subfolder` leads from a folder that was named to this file's. */
export type Scannable = { name: string; subfolder?: string } & ({ open(): FileInput } | { url: string });

export type Target = Scannable | ({ name: string } & ({ error: Error } | { skipped: string }));

type Found = Target | 'excluded';

// Paths are bytes here, because a name that is not UTF-8 would not survive as a string.
const fileAt = (path: Buffer): Scannable => ({
  name: path.toString(),
  open: () => (isUtf8(path) ? path.toString() : createReadStream(path)),
});

async function* filesIn(folder: Buffer, target: string, isExcluded: IsExcluded): AsyncGenerator<Found> {
  const prefix = folder.toString().endsWith(sep) ? folder : Buffer.concat([folder, Buffer.from(sep)]);
  const entries = await readdir(folder, { withFileTypes: true, encoding: 'buffer' }).catch(
    (error: Error) => error,
  );
  if (entries instanceof Error) return yield { name: folder.toString(), error: entries };
  for (const entry of entries) {
    const path = Buffer.concat([prefix, entry.name]);
    if (isExcluded({ target, path: path.toString(), isFolder: entry.isDirectory() })) yield 'excluded';
    else if (entry.isDirectory()) yield* filesIn(path, target, isExcluded);
    else if (entry.isFile()) yield { ...fileAt(path), subfolder: relative(target, folder.toString()) };
    // A link could lead out of the folder or round in a circle, and a pipe might never end.
    else
      yield {
        name: path.toString(),
        skipped: entry.isSymbolicLink() ? 'symbolic link' : 'not a regular file',
      };
  }
}

async function* filesAt(target: string, isExcluded: IsExcluded): AsyncGenerator<Found> {
  const isFolder = (await stat(target).catch(() => undefined))?.isDirectory() === true;
  if (isExcluded({ target, path: target, isFolder })) yield 'excluded';
  else if (isFolder) yield* filesIn(Buffer.from(target), target, isExcluded);
  else yield fileAt(Buffer.from(target));
}

export async function* findTargets(names: string[], isExcluded: IsExcluded): AsyncGenerator<Found> {
  // Standard input can be read only once, and nothing should be paid for twice.
  for (const name of new Set(names)) {
    if (name === '-') yield { name, open: () => process.stdin };
    else if (/^https?:\/\//i.test(name)) yield { name, url: name };
    else yield* filesAt(name, isExcluded);
  }
}
