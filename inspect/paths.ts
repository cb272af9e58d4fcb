import { withoutPadding } from '../core/report/name-padding';

const MAX_NAME_CHARACTERS = 255;

/** The most that a path takes of a record, as JSON. */
const MAX_PATH_BYTES = 400;

/** Cuts the middle out of a long name, so that it keeps its first folder and its extension. */
export function shortenName(name: string, maxCharacters = MAX_NAME_CHARACTERS): string {
  if (name.length <= maxCharacters) return name;
  const kept = withoutPadding(name);
  const half = Math.floor((maxCharacters - 1) / 2);
  // Through bytes: that mends a cut character, and lets go of the long string, which a slice would keep alive.
  return Buffer.from(
    kept.length <= maxCharacters ? kept : `${kept.slice(0, half)}…${kept.slice(-half)}`,
  ).toString();
}

/** Shortens the longest names until the path fits a record. */
export function shortenPath(names: string[]): string[] {
  let path = names.map((name) => shortenName(name));
  for (
    let most = 200;
    most >= 3 && Buffer.byteLength(JSON.stringify(path)) > MAX_PATH_BYTES;
    most = Math.floor(most * 0.8)
  )
    path = names.map((name) => shortenName(name, most));
  return path;
}
