import { KB, LIMITS } from '../contract/limits';

/** So that a record with all its lists, and a copy for each pending webhook, fits DynamoDB's 400 KB. */
const LIST_BYTES = 12 * KB;

const bytesOf = (entry: unknown): number => new TextEncoder().encode(JSON.stringify(entry)).length;

/**
 * Cuts a list to what a result shows, in the same order. The first entry of each kind is kept before any second,
 * so that 120 e-mail addresses do not hide one card. `show` is called only for entries that may be kept.
 */
export function limitList<Entry, Shown>(
  entries: Entry[],
  kindOf: (entry: Entry) => string,
  show: (entry: Entry) => Shown,
): Shown[] {
  const firsts = new Map<string, number>();
  for (const [index, entry] of entries.entries())
    if (!firsts.has(kindOf(entry))) firsts.set(kindOf(entry), index);

  const kept = new Map<number, Shown>();
  for (const index of [...firsts.values()].slice(0, LIMITS.listEntries))
    kept.set(index, show(entries[index] as Entry));
  let bytes = bytesOf([...kept.values()]);
  for (const [index, entry] of entries.entries()) {
    if (kept.size >= LIMITS.listEntries) break;
    if (kept.has(index)) continue;
    const shown = show(entry);
    bytes += bytesOf(shown) + 1;
    if (bytes > LIST_BYTES) break;
    kept.set(index, shown);
  }
  return [...kept].sort(([a], [b]) => a - b).map(([, shown]) => shown);
}

/** Tells findings apart by name. Signatures after the first few count as one kind, since there can be any number. */
export function findingKinds(): (finding: { kind: string; name: string }) => string {
  const signatures = new Set<string>();
  return ({ kind, name }) => {
    if (kind === 'malware' && signatures.size < LIMITS.signaturesListed) signatures.add(name);
    return kind === 'malware' && !signatures.has(name) ? kind : `${kind}:${name}`;
  };
}
