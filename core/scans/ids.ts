// A scan's id begins with the time of its submission, so every index of ids is in order of age.
import { decodeTime, encodeTime } from 'ulid';

const PREFIX = 'scn_';

/** Both ends are included, and need not be ids themselves. */
export interface IdRange {
  from: string;
  to: string;
  isAscending?: boolean;
}

export const timeOfId = (scanId: string): number => decodeTime(scanId.slice(PREFIX.length));

const firstIdAt = (time: number): string => PREFIX + encodeTime(Math.max(time, 0));

const justBelow = (id: string): string =>
  id.slice(0, -1) + String.fromCharCode(id.charCodeAt(id.length - 1) - 1);

/** The ids from `since` up to, and without, both `until` and the id `below`. */
export function idRange({
  since = 0,
  until,
  below,
}: {
  since?: number;
  until?: number;
  below?: string;
}): IdRange {
  const last = until === undefined ? `${PREFIX}~` : firstIdAt(until);
  return { from: firstIdAt(since), to: below && below <= last ? justBelow(below) : last };
}
