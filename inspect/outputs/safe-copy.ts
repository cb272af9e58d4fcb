// Has the sandbox rebuild a file, and first the pictures in it.
import { join } from 'node:path';
import type { Removed } from '../../core/contract/outputs';
import type { GapReason } from '../../core/contract/vocabulary';
import { asFailure } from '../failure';
import { DOCUMENT_SECONDS } from '../limits';
import type { PartCopy } from '../sandbox/protocol';
import type { Sandbox } from '../sandbox/sandbox';
import { damageOf, membersOf, type Part, pathOf, type Tree } from '../tree';

/** `removed` leaves out the traits, which a scan of the copy shows. */
export type BuiltCopy = { path: string; removed: Removed[] } | { reason: GapReason };

const isPicture = ({ identity, origin, role }: Part) =>
  role === 'part' && origin !== 'hidden' && identity?.canRebuild && identity.mediaType.startsWith('image/');

/** Never rejects. The copy is written to `to`, and those of its parts to `dir`. */
export async function buildSafeCopy(
  tree: Tree,
  sandbox: Sandbox,
  { dir, to, deadline }: { dir: string; to: string; deadline: AbortSignal },
): Promise<BuiltCopy> {
  const copies = new Map<string, PartCopy['copy']>();
  const removed: Removed[] = tree.parts.flatMap((part) =>
    /^(video|audio)\//.test(part.identity?.mediaType ?? '')
      ? { name: 'video' as const, path: pathOf(part) }
      : [],
  );

  async function rebuild(part: Part, path: string): Promise<PartCopy['copy']> {
    const damage = damageOf(tree, part);
    const { identity } = part;
    if (!identity?.canRebuild) {
      // A locked document is a compound file.
      const isUnopened = !identity || identity.type === 'cfb';
      const gap = isUnopened ? tree.gaps.find((each) => each.part === part) : undefined;
      return { reason: gap?.reason ?? 'unsupported_format' };
    }
    const parts: PartCopy[] = [];
    const holdsPictures = identity.isContainer || identity.type === 'svg';
    for (const child of holdsPictures ? part.children.filter(isPicture) : []) {
      const copy =
        copies.get(child.digest) ?? (await rebuild(child, join(dir, `copy-${tree.parts.indexOf(child)}`)));
      copies.set(child.digest, copy);
      parts.push({ name: child.name ?? '', digest: child.digest.split(' ')[0] as string, copy });
    }
    const file = { ...part.file, members: membersOf(part), damage };
    try {
      const built = await sandbox.run(
        'rebuild',
        { file, format: identity.format, isPart: part !== tree.root, parts, to: path },
        { signal: deadline, seconds: DOCUMENT_SECONDS },
      );
      removed.push(...built.removed.map((name) => ({ name, path: pathOf(part) })));
      return { type: built.type, path };
    } catch (error) {
      return { reason: asFailure(error).reason };
    }
  }

  const copy = await rebuild(tree.root, to);
  return 'path' in copy ? { path: to, removed } : copy;
}
