import { ContentionError } from '../aws/transient-errors';
import type { CacheEntry, EntryKey } from '../results/cache-entry';
import type { Link } from '../results/cache-store';
import { forgetReasons } from '../results/overrides';
import { forgetCopy } from '../results/rescan-states';
import { isErased, type ScanRecord } from '../scans/record';
import type { ScanServices } from '../services';
import { DAY_MS } from '../time';

interface OtherScans {
  /** `bytes` if one of them is still to be rescanned, `result` if there are only others, else `nothing`. */
  need: 'bytes' | 'result' | 'nothing';
  /** Those met on the way that have been erased, or are gone. */
  gone: Link[];
}

/** A scan links itself before the engines run, and may still end without a verdict on the file. */
const cameToNothing = ({ status, result }: ScanRecord): boolean =>
  status === 'abandoned' || result?.fileHash === null;

/** Each eraser writes its tombstone before it looks here, so of two at once, at least one finds itself the last. */
async function findOthers(services: ScanServices, identity: EntryKey, scanId: string): Promise<OtherScans> {
  const now = services.clock();
  const others: OtherScans = { need: 'nothing', gone: [] };
  for await (const link of services.cache.links(identity)) {
    if (others.need === 'result' && link.until < now - DAY_MS) break;
    const scan = link.scanId === scanId ? undefined : await services.scans.read(link.scanId);
    if (!scan || isErased(scan) || cameToNothing(scan) || scan.expiresAt <= now) others.gone.push(link);
    else if (link.until > now && scan.scanTypes.includes('virus')) return { ...others, need: 'bytes' };
    else others.need = 'result';
  }
  return others;
}

/**
 * A new scan links itself, and then reads the entry. So once the kept file is withdrawn there, a scan either
 * keeps a copy of its own, or shows in a second look, and the file is given back.
 */
async function withdrawCopy(
  services: ScanServices,
  identity: EntryKey,
  scanId: string,
): Promise<OtherScans & { entry?: CacheEntry }> {
  const others = await findOthers(services, identity, scanId);
  if (others.need === 'bytes') return others;
  let retained: CacheEntry['retained'];
  const entry = await services.cache.change(identity, (current) => {
    retained = current?.retained;
    return current && forgetCopy(current);
  });
  const latest = await findOthers(services, identity, scanId);
  if (latest.need === 'bytes' && retained)
    await services.cache.change(identity, (current) =>
      current && !current.retained ? { ...current, retained } : current,
    );
  return { ...latest, entry };
}

/**
 * Deletes what the account knows about an erased scan's bytes, as far as no other scan needs it. If others share
 * this scan's kept file, it returns until when. Its link then stays, and leads the last of them to that file.
 */
export async function eraseFile(
  services: ScanServices,
  identity: EntryKey,
  scanId: string,
): Promise<number | undefined> {
  const { cache, files, clock } = services;
  const { need, gone, entry } = await withdrawCopy(services, identity, scanId);
  const goneIds = new Set(gone.map((link) => link.scanId));
  if (need !== 'bytes') for (const id of goneIds) if (id !== scanId) await files.deleteFile(id);

  if (need === 'nothing') {
    await cache.deletePaidAnswers(identity);
    // A scan that has linked itself meanwhile has changed the entry too, and the next round will find it.
    if (entry && !(await cache.delete(entry))) throw new ContentionError();
  } else {
    const kept = await cache.change(
      identity,
      (current) => current && forgetReasons(current, scanId, clock()),
    );
    if (kept?.retained?.scanId === scanId && kept.retained.until > clock()) return kept.retained.until;
  }
  await cache.unlink(identity, need === 'bytes' ? [scanId] : [...goneIds.add(scanId)]);
  return undefined;
}
