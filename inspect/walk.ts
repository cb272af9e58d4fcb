// Opens a file level by level, under one budget. The parsing itself happens in the sandbox.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { KINDS_OF } from '../core/report/gaps';
import { asFailure, TooHeavy } from './failure';
import { type Allowance, DOCUMENT_SECONDS, UNPACK_LIMITS } from './limits';
import type { Identity, JobOutput, NewPart, StoredFile, Unpacked, UnpackRequest } from './sandbox/protocol';
import { JobTimeout, type Sandbox } from './sandbox/sandbox';
import { isObjectData, mayBeOurCut, type Part, type PartGap, secondsFor, type Tree } from './tree';

/** A member that is named like a document's structure, but is a picture, a container, a program or a script, is a part all the same. */
const isFileOfItsOwn = ({ mediaType, canUnpack, hasPictures, traits }: Identity): boolean =>
  mediaType.startsWith('text/')
    ? traits?.includes('script') === true
    : canUnpack || hasPictures || traits?.some((name) => name !== 'unknown_data') === true;

const EVERYTHING = Object.values(KINDS_OF).flat();

type Cause = Pick<PartGap, 'reason' | 'transient'>;

/** The content that a part plainly holds, and that its format has no reader for. */
const formatGaps = ({ parts }: Tree): PartGap[] =>
  parts.flatMap((part) => {
    const affects =
      part.role === 'part' &&
      !isObjectData(part) &&
      part.identity?.unsupported?.flatMap((name) => KINDS_OF[name]);
    return affects ? { part, reason: 'unsupported_format' as const, affects } : [];
  });

class Walk {
  readonly tree: Tree;
  private readonly identified = new Map<string, JobOutput<'identify'>>();
  private folders = 0;

  constructor(
    file: StoredFile,
    private readonly sandbox: Sandbox,
    private readonly dir: string,
    private readonly deadline: AbortSignal,
    private readonly budget: UnpackRequest['budget'],
  ) {
    const root: Part = { level: 0, role: 'part', file, digest: '', children: [] };
    this.tree = { root, parts: [root], partsTotal: 0, gaps: [], isOverBudget: false };
  }

  async run({ stopsOverBudget }: { stopsOverBudget: boolean }): Promise<void> {
    const { root, parts, gaps } = this.tree;
    // The list grows while it is read.
    for (const part of parts) {
      if (part.role !== 'decrypted') await this.open(part);
      if (part !== root && part.role === 'part') this.tree.partsTotal++;
      if (this.deadline.aborted) return this.addGap(root, new JobTimeout(), true);
      if (stopsOverBudget && this.tree.isOverBudget) return;
      if (gaps.at(-1)?.reason === 'engine_unavailable') return;
    }
  }

  /** What was not taken out may hold anything. `isThere` if something is known to be in it, and not only might be. */
  private addGap(part: Part, { reason, transient }: Cause, isThere: boolean, name?: string): void {
    const fails = (isThere && !mayBeOurCut(part, reason)) || reason === 'engine_unavailable' || undefined;
    this.tree.gaps.push({ part, name, reason, affects: EVERYTHING, fails, transient });
  }

  private async open(part: Part): Promise<void> {
    const found = await this.identify(part);
    if (!found) return;
    const { identity, embedded } = found;
    part.identity = identity;
    if (isFileOfItsOwn(identity)) part.role = 'part';

    if (identity.canUnpack) {
      // clamd can read a document that our reader cannot, but its OK for an archive proves nothing.
      const isArchive = identity.isContainer === true && !identity.isDocument;
      const seconds = isArchive ? undefined : secondsFor(this.tree, DOCUMENT_SECONDS);
      await this.takeOut(part, isArchive, (request) =>
        this.sandbox.run(
          'unpack',
          { ...request, format: identity.format },
          { signal: this.deadline, seconds },
        ),
      );
    }
    if (!embedded) this.addGap(part, { reason: 'limit_exceeded' }, true);
    else if (embedded.length > 0) {
      // An attachment that is stored as it is has already been taken out, with its name.
      const known = new Set(part.children.map(({ digest }) => digest.split(' ')[0]));
      await this.takeOut(part, true, async (request) => {
        const cut = await this.sandbox.run(
          'cutOut',
          { ...request, spans: embedded },
          { signal: this.deadline },
        );
        return { ...cut, parts: cut.parts.filter(({ stored }) => !known.has(stored?.digest)) };
      });
      const guesses = new Set(embedded.flatMap(({ name, isGuess }) => (isGuess ? name : [])));
      for (const child of part.children) child.isGuess ||= guesses.has(child.name ?? '');
    }
  }

  private async identify(part: Part): Promise<JobOutput<'identify'> | undefined> {
    const seconds = secondsFor(this.tree, DOCUMENT_SECONDS);
    const isHidden = part.origin === 'hidden';
    const key = `${isHidden} ${part.digest}`;
    try {
      const found =
        this.identified.get(key) ??
        (await this.sandbox.run('identify', { ...part.file, isHidden }, { signal: this.deadline, seconds }));
      this.identified.set(key, found);
      return found;
    } catch (error) {
      this.addGap(part, asFailure(error), false);
      return undefined;
    }
  }

  private async takeOut(
    part: Part,
    mustSucceed: boolean,
    job: (request: UnpackRequest) => Promise<Unpacked>,
  ): Promise<void> {
    if (this.tree.isOverBudget) return;
    const dir = join(this.dir, String(this.folders++));
    const isDeepest = part.level === UNPACK_LIMITS.levels;
    let unpacked: Unpacked;
    try {
      unpacked = await job({
        file: part.file,
        dir,
        budget: isDeepest ? { bytes: 0, members: 0 } : this.budget,
      });
    } catch (error) {
      await rm(dir, { recursive: true, force: true });
      return this.addGap(part, asFailure(error), mustSucceed);
    }

    part.identity = unpacked.identity ?? part.identity;
    if (unpacked.traits.length > 0) part.traits = unpacked.traits;
    for (const child of unpacked.parts) this.addChild(part, child);
    for (const gap of unpacked.gaps) {
      this.addGap(part, gap, true, gap.name);
      if (gap.name === undefined) continue;
      this.budget.members--;
      this.tree.partsTotal++;
    }
    if (unpacked.failure) this.addGap(part, unpacked.failure, mustSucceed || unpacked.isOverBudget);
    this.tree.isOverBudget ||= unpacked.isOverBudget && !isDeepest;
  }

  private addChild(
    parent: Part,
    { name, stored, isStructure, isDecryptedCopy, origin, otherNames }: NewPart,
  ): void {
    this.budget.members--;
    const role = isDecryptedCopy ? 'decrypted' : isStructure ? 'structure' : 'part';
    if (!stored) {
      if (role === 'part' && name !== undefined) this.tree.partsTotal++;
      return;
    }
    const { digest, ...file } = stored;
    this.budget.bytes -= file.sizeBytes;
    const child: Part = {
      parent,
      name,
      level: parent.level + 1,
      role,
      file,
      digest: `${digest} ${file.declaredType ?? ''}`,
      children: [],
      isGuess: parent.isGuess,
      origin,
      otherNames,
    };
    parent.children.push(child);
    this.tree.parts.push(child);
  }
}

/** Rejects only past the `allowance`: what could not be opened is among the tree's gaps. The parts' files are left in `dir`. */
export async function walk(
  file: StoredFile,
  sandbox: Sandbox,
  dir: string,
  deadline: AbortSignal,
  allowance?: Allowance,
): Promise<Tree> {
  const { bytes, members } = allowance ?? UNPACK_LIMITS;
  const timeUp = allowance && AbortSignal.timeout(allowance.seconds * 1000);
  const signal = timeUp ? AbortSignal.any([deadline, timeUp]) : deadline;
  const running = new Walk(file, sandbox, dir, signal, { bytes, members });
  await running.run({ stopsOverBudget: allowance !== undefined });
  if (allowance && running.tree.isOverBudget) throw new TooHeavy('It unpacks to too much');
  if (timeUp?.aborted) throw new TooHeavy('It takes too long to unpack');
  const { tree } = running;
  return { ...tree, gaps: [...tree.gaps, ...formatGaps(tree)] };
}
