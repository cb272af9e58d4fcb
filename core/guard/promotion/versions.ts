// The order of the writes to one key. S3 lists versions and delete markers apart, and gives their times in seconds.

export interface ListedWrite {
  versionId: string;
  etag: string;
  modifiedAt: number;
  isLatest: boolean;
}

/** Each list has the newest first. */
export interface KeyHistory {
  versions: ListedWrite[];
  markers: ListedWrite[];
}

/** What a promoted object says that it was made from. */
export interface Origin {
  versionId: string;
  modifiedAt: number;
  scanId: string;
}

type Write = Pick<Origin, 'versionId' | 'modifiedAt'>;

/** Where the order cannot be told, it counts as deleted. */
export function isUnder(
  { versionId, modifiedAt }: Write,
  marker: ListedWrite,
  { versions }: KeyHistory,
): boolean {
  const isLatest = versions.some((version) => version.versionId === versionId && version.isLatest);
  return marker.isLatest || (!isLatest && marker.modifiedAt >= modifiedAt);
}

/** The other may have expired. */
export function isOlder(own: Write, other: Write, { versions }: KeyHistory): boolean {
  const placeOf = ({ versionId }: Write) => versions.findIndex((version) => version.versionId === versionId);
  return placeOf(other) < 0 ? own.modifiedAt < other.modifiedAt : placeOf(own) > placeOf(other);
}

/** `deletedId` is that of a new delete marker, or of a version that has been deleted for good. */
export function isRemovedBy(deletedId: string, origin: Write, history: KeyHistory): boolean {
  const marker = history.markers.find(({ versionId }) => versionId === deletedId);
  if (marker) return isUnder(origin, marker, history);
  return origin.versionId === deletedId && !history.versions.some(({ versionId }) => versionId === deletedId);
}
