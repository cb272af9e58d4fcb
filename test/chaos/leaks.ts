import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { isUnderway } from '../../core/scans/record';
import { FILE_PREFIX, OUTPUT_PREFIX, outputKey, PREVIEW_FILE } from '../../core/wiring/bucket-layout';
import { waitFor } from '../support/wait-for';

const FUNCTION_DIR = /^scangate-\w+\/f\w{6}$/;
const SCRATCH = /^scangate-\w+\/f\w{6}\/(scans|clamav\/clamd\/tmp)\/[^/]+$/;

const files = (paths) => paths.map((path) => ['no scratch file is left', path]);
const processes = (found) => found.map(({ pid, command }) => ['no process is left', `${pid} ${command}`]);

/** Cleaning up takes a moment, so only what stays for ten seconds has been left. */
const afterGracePeriod = (find) =>
  waitFor(() => find().length === 0, 10_000).then(
    () => [],
    () => find(),
  );

/** What a service with nothing to do must not have: `/tmp` and processes that no living function owns. */
export function leaksWhileIdle(service) {
  return afterGracePeriod(() => {
    const tree = service.processes();
    const paths = readdirSync(service.disk.path, { recursive: true });
    const functions = tree.filter(({ command }) => command.includes('local/runtime.js'));
    const dirs = paths.filter((path) => FUNCTION_DIR.test(path));
    const clamds = tree.filter(({ command }) => command.includes('/clamd '));
    return [
      ...files(paths.filter((path) => SCRATCH.test(path))),
      ...files(
        dirs.length > functions.length ? [`${dirs.length} folders for ${functions.length} functions`] : [],
      ),
      ...processes(service.survivors().filter(({ id }) => !tree.some((found) => found.id === id))),
      ...processes(
        clamds.filter(({ parent }, index) => clamds.findIndex((other) => other.parent === parent) < index),
      ),
    ];
  });
}

export const leaksAfterStop = (service) =>
  afterGracePeriod(() => [...files(readdirSync(service.disk.path)), ...processes(service.survivors())]);

/** Stored files that no record will ever have deleted. */
export function leaksInBucket(keys, scans) {
  const owned = new Set(scans.flatMap((scan) => (scan.discardAt || isUnderway(scan) ? [scan.id] : [])));
  const outputs = new Set(
    scans.flatMap(({ id, outputFiles, preview }) =>
      [...(outputFiles?.hashes ?? []), ...(preview ? [PREVIEW_FILE] : [])].map((name) => outputKey(id, name)),
    ),
  );
  const isOrphan = (key) =>
    key.startsWith(FILE_PREFIX)
      ? !owned.has(basename(key))
      : key.startsWith(OUTPUT_PREFIX) && !outputs.has(key);
  return files(keys.filter(isOrphan));
}
