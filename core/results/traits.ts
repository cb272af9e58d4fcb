import type { Trait } from '../contract/findings';
import { limitList } from '../report/lists';
import { nameTraits } from '../report/name-traits';
import type { ScanRecord, ScanResult } from '../scans/record';

/**
 * The traits of a scan's bytes, and those that its own `filename` gives them. The list is cut to 100, but names
 * every trait that was found. Null if no file was read, and for a scan that the first release stored.
 */
export function scanTraits(
  { filename }: Pick<ScanRecord, 'filename'>,
  result: Pick<ScanResult, 'traits' | 'type' | 'mediaType' | 'dormantTraits' | 'analyses'> | undefined,
): Trait[] | null {
  const { traits, type, mediaType, dormantTraits } = result ?? {};
  if (!traits || !type || !mediaType) return null;
  const byName = nameTraits(filename ?? '', { type, mediaType, dormantTraits })
    .filter((name) => !traits.some((trait) => trait.name === name && trait.path.length === 0))
    .map((name): Trait => ({ name, path: [] }));
  const { text } = result?.analyses ?? {};
  return limitList(
    [...byName, ...traits, ...((text?.status === 'done' && text.traits) || [])],
    ({ name }) => name,
    (trait) => trait,
  );
}
