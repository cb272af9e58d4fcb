import { readFileSync, writeFileSync } from 'node:fs';
import type { RemovedName } from '../../../core/contract/vocabulary';
import { Failure } from '../../failure';
import type { CopyContext } from '../../formats/format';
import type { Jobs } from '../protocol';
import { formatAt, openFile } from './identify';

export const rebuild: Jobs['rebuild'] = async ({ file, format, isPart, parts, to }) => {
  const removed = new Set<RemovedName>();
  const byName = new Map(parts.map((part) => [part.name, part]));
  const byDigest = new Map(parts.map((part) => [part.digest, part]));
  const context: CopyContext = {
    isPart,
    noteRemoved: (name) => void removed.add(name),
    copyOfPart(wanted) {
      const { copy } = ('name' in wanted ? byName.get(wanted.name) : byDigest.get(wanted.digest)) ?? {};
      if (copy && 'path' in copy) return { type: copy.type, content: readFileSync(copy.path) };
      throw new Failure(copy?.reason ?? 'unsupported_format', 'A picture in the file could not be copied.');
    },
  };
  const rebuilt = await formatAt(format).rebuild?.(openFile(file), context);
  if (!rebuilt) throw new Failure('unsupported_format', 'No safe copy is made of this format.');
  writeFileSync(to, rebuilt.content, { mode: 0o600 });
  return { type: rebuilt.type, removed: [...removed] };
};
