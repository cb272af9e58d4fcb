import { isErased } from '../../core/scans/record';
import { INDEX_PREFIX } from '../../core/wiring/table-layout';

/** Goes into whatever a caller says about a job: its file's name, its metadata and its subject. */
export const privateWord = (number) => `private-${number}-word`;

const TRACES = /private-\d+-word|[0-9a-f]{64}|scn_\w{26}/g;

/** Yields a violation for each erased job that has come back, or has left something behind. */
export function* checkErasures({ jobs, items, fileKeys }, scansById) {
  const holders = new Map();
  for (const item of items) {
    for (const trace of JSON.stringify(item).match(TRACES) ?? []) {
      // A scan's id may stay in its tombstone and its claims.
      if (!trace.startsWith('scn_') || item.pk.startsWith(INDEX_PREFIX))
        holders.set(trace, `${item.pk} ${item.sk}`);
    }
  }
  for (const key of fileKeys) holders.set(key.split('/')[1], key);
  const keptHashes = new Set(jobs.flatMap((job) => (job.isErased ? [] : job.hash)));

  for (const { label, number, scanId, hash } of jobs.filter((job) => job.isErased)) {
    const scan = scansById.get(scanId);
    if (!scan || !isErased(scan)) {
      yield ['nothing erased comes back', `${label}: ${scanId} is ${scan?.status ?? 'without a tombstone'}`];
      continue;
    }
    const isShared = keptHashes.has(hash);
    const isLent = isShared && scan.discardAt !== undefined;
    for (const trace of [privateWord(number), !isShared && hash, !isLent && scanId]) {
      if (holders.has(trace))
        yield ['an erasure leaves nothing', `${label}: ${trace} is still in ${holders.get(trace)}`];
    }
  }
}
