import type { KnownObject } from './accept';
import type { Tagging } from './object';
import type { GuardServices } from './services';
import { mergeTags, sameTags, type Tags } from './tags';

/** Makes these our tags on the object, and keeps its others. It writes only a change, or our own echo would never end. */
export async function putTags(
  { objects }: GuardServices,
  { guard, version }: KnownObject,
  ours: Tags,
  isWanted: (present: Tags) => boolean = () => true,
): Promise<Tagging> {
  const present = await objects.readTags(version);
  if (!present) return 'obsolete';
  const { tags, hasRoom } = mergeTags(present, ours, guard.guardDutyCompatible);
  if (!sameTags(tags, present) && isWanted(present) && !(await objects.writeTags(version, tags)))
    return 'obsolete';
  return hasRoom ? 'tagged' : 'no_room';
}
