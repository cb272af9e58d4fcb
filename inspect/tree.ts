import { LIMITS } from '../core/contract/limits';
import type { AnalysisFailure, AnalysisName, GapReason, TraitName } from '../core/contract/vocabulary';
import { asAnalysisFailure, KINDS_OF, narrowGaps, type StoredGap } from '../core/report/gaps';
import type { Member, PartOptions } from './formats/format';
import { LARGE_FILE_TIME_FACTOR } from './limits';
import { shortenPath } from './paths';
import type { Identity, MemberTrait, StoredFile } from './sandbox/protocol';

/** The file itself, or something that came out of it. */
export interface Part {
  parent?: Part;
  name?: string;
  level: number;
  /** Only clamd reads a document's `structure`, or the `decrypted` copy of one. Neither shows in a path. */
  role: 'part' | 'structure' | 'decrypted';
  file: StoredFile;
  /** Parts with the same digest have the same bytes, and an engine looks at one of them. */
  digest: string;
  /** Absent if the sandbox could not tell. */
  identity?: Identity;
  children: Part[];
  /** It was cut out of other data with no proof that it is whole, or lies in such a part. Its damage fails nothing. */
  isGuess?: boolean;
  origin?: PartOptions['origin'];
  otherNames?: string[];
  /** What its reader found. */
  traits?: MemberTrait[];
  dormantTraits?: TraitName[];
}

/** A gap in a part, or in its named member. */
export type PartGap = Omit<StoredGap, 'path'> & { part: Part; name?: string };

export interface TreeGap {
  part: Part;
  name?: string;
  reason: GapReason;
  /** Something is known to be there unchecked, which fails the malware scan. Otherwise it only might be. */
  isCertain: boolean;
}

export interface Tree {
  root: Part;
  /** The root first, and then level by level. */
  parts: Part[];
  /** Empty and locked members count too, and the root does not. */
  partsTotal: number;
  gaps: PartGap[];
  isOverBudget: boolean;
}

export const gapsFor = (analysis: AnalysisName, gaps: PartGap[]): PartGap[] =>
  narrowGaps(gaps, (condition) => KINDS_OF[analysis].includes(condition));

/** Only an object in a guarded bucket can be. */
export const isLargeFile = ({ root }: Tree): boolean => root.file.sizeBytes > LIMITS.fileBytes;

export const secondsFor = (tree: Tree, usualSeconds: number): number =>
  isLargeFile(tree) ? LARGE_FILE_TIME_FACTOR * usualSeconds : usualSeconds;

/** Why not all of a part's members came out of it. */
export const damageOf = ({ gaps }: Tree, part: Part): AnalysisFailure | undefined =>
  asAnalysisFailure(gaps.findLast((gap) => gap.part === part && gap.fails)?.reason ?? '');

/** For the reader of a format that is a zip inside. */
export const membersOf = ({ identity, children }: Part): Member[] =>
  identity?.isContainer ? children.flatMap(({ name, file }) => (name ? [{ name, ...file }] : [])) : [];

const documentOf = ({ parent }: Part): Part | undefined =>
  parent && (parent.identity?.embedsFiles && parent.identity.type !== 'cfb' ? parent : documentOf(parent));
const isReadPicture = ({ identity }: Part) =>
  identity?.mediaType.startsWith('image/') && !identity.unsupported;

/** What an object's own program keeps in a document, which shows a picture in its place. It is data of no known type. */
export function isObjectData(part: Part): boolean {
  const isObject = part.identity?.type === 'cfb' || /(^|\/)(contents|ole10native)$/i.test(part.name ?? '');
  const document = isObject && part.identity?.unsupported ? documentOf(part) : undefined;
  return document !== undefined && document.identity?.type !== 'pdf' && document.children.some(isReadPicture);
}

/** A wrong guess at a part's ends can explain damage, but not a limit or an outage. */
export const mayBeOurCut = ({ isGuess }: Part, reason: GapReason): boolean =>
  isGuess === true && reason !== 'limit_exceeded' && reason !== 'engine_unavailable';

export function pathOf(part: Part, memberName?: string): string[] {
  const names = memberName === undefined ? [] : [memberName];
  for (let inner: Part | undefined = part; inner; inner = inner.parent)
    if (inner.role === 'part' && inner.name !== undefined) names.unshift(inner.name);
  return shortenPath(names);
}

/** Parts with the same bytes go together, in the order of the first of each. */
export function groupCopies(parts: Part[]): [Part, ...Part[]][] {
  const groups = new Map<string, [Part, ...Part[]]>();
  for (const part of parts) if (!groups.get(part.digest)?.push(part)) groups.set(part.digest, [part]);
  return [...groups.values()];
}
