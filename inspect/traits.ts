// Gathers the traits of a tree: what its readers find, what each part is, and what it is named.

import { KB } from '../core/contract/limits';
import type { TraitName } from '../core/contract/vocabulary';
import type { Outline } from '../core/report/analysis';
import { limitList } from '../core/report/lists';
import { nameTraits } from '../core/report/name-traits';
import { asFailure } from './failure';
import { TRAIT_SECONDS } from './limits';
import type { FoundTraits } from './sandbox/protocol';
import { JobTimeout, type Sandbox } from './sandbox/sandbox';
import {
  groupCopies,
  isObjectData,
  membersOf,
  type Part,
  type PartGap,
  pathOf,
  secondsFor,
  type Tree,
} from './tree';

/** Small parts share a trip to the sandbox, which would cost more than reading one does. */
const BATCH = { parts: 100, partBytes: 64 * KB };
/** What a document's own data passes for. An accessory of any other type is a file in hiding. */
const SHAPELESS = ['unknown', 'text', 'html', 'cfb'];

type Copies = [Part, ...Part[]];

function inBatches(groups: Copies[]): Copies[][] {
  const isSmall = ([{ file, identity }]: Copies) =>
    file.sizeBytes <= BATCH.partBytes && !identity?.isContainer;
  const small = groups.filter(isSmall);
  const batches = Array.from({ length: Math.ceil(small.length / BATCH.parts) }, (_, index) =>
    small.slice(index * BATCH.parts, (index + 1) * BATCH.parts),
  );
  return [...batches, ...groups.filter((copies) => !isSmall(copies)).map((copies) => [copies])];
}

/** Adds what the readers find to each part, and returns the gaps where they could not finish. Never rejects. */
export async function searchForTraits(
  tree: Tree,
  sandbox: Sandbox,
  deadline: AbortSignal,
): Promise<PartGap[]> {
  const stopAt = Date.now() + secondsFor(tree, TRAIT_SECONDS) * 1000;
  const gaps: PartGap[] = [];

  async function search(batch: Copies[]): Promise<FoundTraits[]> {
    const seconds = (stopAt - Date.now()) / 1000;
    if (seconds <= 0) throw new JobTimeout();
    const files = batch.map(([part]) => ({
      file: { ...part.file, members: membersOf(part) },
      format: part.identity?.format as number,
    }));
    return sandbox.run('findTraits', files, { signal: deadline, seconds });
  }

  const searched = tree.parts.filter(({ role, identity }) => role === 'part' && identity?.hasTraits);
  for (const batch of inBatches(groupCopies(searched))) {
    const results = await search(batch).catch((error: unknown) =>
      batch.map(() => ({ names: [], dormant: [], failure: asFailure(error) })),
    );
    for (const [index, { names, dormant, failure }] of results.entries())
      for (const part of batch[index] ?? []) {
        part.traits = [...(part.traits ?? []), ...names.map((name) => ({ name }))];
        part.dormantTraits = dormant;
        const { reason, transient }: Partial<PartGap> = failure ?? {};
        if (reason) gaps.push({ part, reason, affects: ['trait'], transient });
      }
  }
  return gaps;
}

/** The part that holds it, past any structure between. */
const holderOf = ({ parent }: Part): Part | undefined =>
  parent && parent.role !== 'part' ? holderOf(parent) : parent;

/** What a compressed or signed file holds, which goes by that file's name. */
const contentOf = (part: Part): Part => {
  const content = part.children.find(({ name, role }) => name === undefined && role === 'part');
  return content ? contentOf(content) : part;
};

/** Office compresses drawings, and wraps its macros. Neither is a file that somebody put there. */
function isDocumentsOwn(part: Part): boolean {
  const { mediaType = '', isMacroProject } = contentOf(part).identity ?? {};
  return isMacroProject === true || /^(image|font)\/|font-|officetheme$/.test(mediaType);
}

function isAttached({ origin, identity, children }: Part): boolean {
  // PowerPoint keeps an empty storage for the macros that it does not have.
  if (origin === 'body' || (identity?.type === 'cfb' && children.length === 0)) return false;
  return origin === undefined || !SHAPELESS.includes(identity?.type ?? '');
}

/** The file that it hides in, past any trailing data or structure between. */
function carrierOf(part: Part): Part | undefined {
  const holder = holderOf(part);
  return holder?.origin === 'hidden' && !isWholeFile(holder) ? carrierOf(holder) : holder;
}

/** An archive, a program, a script, a page or a document. Videos, pictures and makers' data follow many a photo. */
function isWholeFile({ identity }: Part): boolean {
  const { type = '', traits = [], embedsFiles = false } = identity ?? {};
  return embedsFiles || /^(eml|mbox|msg|svg)$/.test(type) || traits.some((name) => name !== 'unknown_data');
}

function makesPolyglot(part: Part, carrier: Part): boolean {
  const [type, carrierType] = [part.identity?.type, carrier.identity?.type];
  // Office for Mac keeps a drawing a second time, as a PDF.
  const isSecondCopy = type === 'pdf' && (carrierType === 'emf' || carrierType === 'pict');
  return isWholeFile(part) && type !== carrierType && type !== 'thmx' && !isSecondCopy;
}

/** A document's own data, and what stands after a file's end, need have no type. */
const isFormatsOwn = (part: Part): boolean =>
  part.origin !== undefined ||
  (part.name === undefined && part.parent !== undefined && isFormatsOwn(part.parent));

const memberNames = new WeakMap<Part, Set<string | undefined>>();

/** macOS keeps a file's attributes beside it, under its name with `._` in front. That file has the name's traits. */
function isFinderData({ name = '', identity, parent }: Part): boolean {
  if (identity?.type !== 'appledouble' || !parent) return false;
  if (!memberNames.has(parent)) memberNames.set(parent, new Set(parent.children.map((child) => child.name)));
  const companion = name.replace(/(^|\/)__MACOSX\//, '$1').replace(/(^|\/)\._(?=[^/]*$)/, '$1');
  return companion !== name && memberNames.get(parent)?.has(companion) === true;
}

interface Placed {
  name: TraitName;
  part: Part;
  member?: string;
}

function* traitsOf(part: Part): Iterable<Placed> {
  const { identity, origin } = part;
  const holder = holderOf(part);
  const document = holder?.identity?.embedsFiles ? holder : undefined;
  if (document && isDocumentsOwn(part)) {
    if (contentOf(part).identity?.isMacroProject) yield { name: 'macro', part: document };
  } else {
    if (document && isAttached(part)) yield { name: 'embedded_file', part: document };
    const isExpected = (name: TraitName) =>
      (name === 'html' && origin === 'body') || (name === 'unknown_data' && isFormatsOwn(part));
    for (const name of identity?.traits ?? []) if (!isExpected(name)) yield { name, part };
  }
  if (isObjectData(part)) yield { name: 'unknown_data', part };
  const carrier = origin === 'hidden' ? carrierOf(part) : undefined;
  if (carrier && makesPolyglot(part, carrier)) yield { name: 'polyglot', part: carrier };
  for (const trait of part.traits ?? []) yield { ...trait, part };
  if (!identity || origin === 'body') return;
  const { dormantTraits } = contentOf(part);
  const byName = [part.name ?? [], part.otherNames ?? []]
    .flat()
    .flatMap((name) => nameTraits(name, { ...identity, dormantTraits }));
  const isEcho = (name: TraitName) => !dormantTraits?.includes(name) && isFinderData(part);
  for (const name of byName) if (!isEcho(name)) yield { name, part };
}

export function listTraits(tree: Tree): Pick<Outline, 'traits' | 'dormantTraits'> {
  const unknown = { type: 'unknown', mediaType: '' };
  const placed: Placed[] = [
    ...tree.parts.flatMap((part) => (part.role === 'part' ? [...traitsOf(part)] : [])),
    // A locked member still shows its name.
    ...tree.gaps.flatMap(({ part, name: member }) =>
      member === undefined ? [] : nameTraits(member, unknown).map((name) => ({ name, part, member })),
    ),
  ];
  const seen = new Map<Part, Set<string>>();
  const isNew = ({ name, part, member }: Placed) => {
    const known = seen.get(part) ?? new Set();
    seen.set(part, known);
    return known.size < known.add(`${name} ${member}`).size;
  };
  const listed = limitList(
    placed.filter(isNew),
    ({ name }) => name,
    ({ name, part, member }) => ({ name, path: pathOf(part, member) }),
  );
  const { dormantTraits } = contentOf(tree.root);
  return {
    traits: [...new Map(listed.map((trait) => [JSON.stringify(trait), trait])).values()],
    ...(dormantTraits?.length && { dormantTraits }),
  };
}
