import { cpSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { bundle, distDir, projectRoot } from '../../tools/build/bundle';

/** Each is a plausible mistake, with the invariant that the run must then find broken, and in which opening scene. */
export const PLANTED_BUGS = {
  uploads: [
    {
      description: 'a download that is cut off is taken for the whole file',
      breaks: 'no infected file is clean',
      scene: '(cut download)',
      file: 'core/aws/save-body.ts',
      edits: [
        ['output, { signal })', 'output, { signal }).catch(() => {})'],
        ['output.bytesWritten !== object.ContentLength', 'false'],
      ],
    },
    {
      description: 'the sweeper is not told of pending scans',
      breaks: 'every scan ends',
      scene: '(lost message)',
      file: 'core/scans/store.ts',
      edits: [['= scanDueAt(scan)', "= scan.status === 'pending' ? undefined : scanDueAt(scan)"]],
    },
    {
      description: 'a retried webhook gets a new id',
      breaks: 'one webhook-id',
      scene: '(refused webhook)',
      file: 'core/webhooks/deliver.ts',
      edits: [["'webhook-id': event.id", "'webhook-id': event.id + 'x'.repeat(event.failures)"]],
    },
    {
      description: 'counting is not safe to repeat',
      breaks: 'each scan counts once',
      scene: 'is charged',
      file: 'core/accounts/usage-store.ts',
      edits: [['NOT contains(noted, :id) AND', '(contains(noted, :id) OR NOT contains(noted, :id)) AND']],
    },
    {
      description: "a scan's folder is not removed",
      breaks: 'no scratch file is left',
      scene: '/scans/',
      file: 'core/scanner/local-copy.ts',
      edits: [['await rm(', 'void (']],
    },
    {
      description: 'what a rescan finds is not owed to earlier scans',
      breaks: 'new definitions reach earlier scans',
      scene: '(late)',
      file: 'core/results/cache-entry.ts',
      edits: [['isNews ? now : file.revisionOwedAt', 'file.revisionOwedAt']],
    },
    {
      description: 'a later upload does not follow an override',
      breaks: 'overrides hold',
      scene: '(override)',
      file: 'core/results/revision.ts',
      edits: [['withOverrides(known, file)', 'known']],
    },
    {
      description: "an erasure leaves the file's cache entry",
      breaks: 'an erasure leaves nothing',
      scene: '(erased after its end)',
      file: 'core/erasure/erase-file.ts',
      edits: [['known && !(await cache.delete(known))', 'false']],
    },
    {
      description: "a subject's erasure passes over a scan that awaits its upload",
      breaks: 'nothing erased comes back',
      scene: '(erased subject)',
      file: 'core/erasure/erase-subject.ts',
      edits: [
        ['!scan || !isAccepted(scan)', "!scan || scan.status === 'awaiting_upload' || !isAccepted(scan)"],
      ],
    },
    {
      description: "clamd's OK is trusted on a full disk",
      breaks: 'no infected file is clean',
      scene: '(full disk)',
      needsDisk: true,
      file: 'inspect/engines/malware/clamd-scratch.ts',
      edits: [['return this.trouble;', 'return undefined;']],
    },
    {
      description: "a policy's max_bytes is read as kilobytes",
      breaks: 'nothing is wrongly allowed',
      scene: '(oversized)',
      file: 'core/policy/decision.ts',
      edits: [['> policy.max_bytes', '> policy.max_bytes * 1024']],
    },
  ],
  objects: [
    {
      description: "a revised verdict does not reach the object's tag",
      breaks: 'every tag is right',
      scene: '(late)',
      file: 'core/results/revision.ts',
      edits: [['oweUpdate(', '((scan, _now) => scan)(']],
    },
    {
      description: 'tags that the owner replaced are not written again',
      breaks: 'every object is tagged',
      scene: '(retagged)',
      file: 'core/guard/handle-object-event.ts',
      edits: [[': restoreTags(services, scan)', ': undefined']],
    },
    {
      description: 'a backfill skips the first version of a page',
      breaks: 'every object is tagged',
      scene: '(backfilled)',
      file: 'core/guard/backfill/listing.ts',
      edits: [['{ versions, end:', '{ versions: versions.slice(1), end:']],
    },
  ],
};

const BUNDLES = {
  uploads: ['api', 'webhook', 'scanner', 'sweeper'],
  objects: ['scanner', 'guard', 'backfill', 'sweeper'],
};

function planted({ file, edits }) {
  return edits.reduce(
    (source, [from, to]) => {
      if (!source.includes(from))
        throw new Error(`${file} no longer holds "${from}": update test/chaos/planted-bugs.ts.`);
      return source.replaceAll(from, to);
    },
    readFileSync(join(projectRoot, file), 'utf8'),
  );
}

async function buildStage(root, stage, sources) {
  const unused = new Set(sources.keys());
  const plugin = {
    name: 'planted-bugs',
    setup: (build) =>
      build.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        unused.delete(path);
        return sources.has(path) ? { contents: sources.get(path), loader: 'ts' } : undefined;
      }),
  };
  const dirs = {};
  for (const name of BUNDLES[stage]) {
    dirs[name] = join(root, 'bundles', stage, name);
    cpSync(join(distDir, 'lambdas', name), dirs[name], { recursive: true });
    await bundle(`lambdas/${name}/handler.ts`, relative(distDir, join(dirs[name], 'index.js')), {
      plugins: [plugin],
      minify: false,
    });
  }
  if (unused.size > 0) throw new Error(`No function uses ${[...unused]}: update test/chaos/planted-bugs.ts.`);
  return dirs;
}

/** Bundles copies of the functions with the bugs in them, and returns each stage's folders. The source is not touched. */
export async function buildWithBugs(root) {
  const patched = Object.entries(PLANTED_BUGS).map(([stage, bugs]) => ({
    stage,
    sources: new Map(bugs.map((bug) => [join(projectRoot, bug.file), planted(bug)])),
  }));
  const built = patched.map(async ({ stage, sources }) => [stage, await buildStage(root, stage, sources)]);
  return Object.fromEntries(await Promise.all(built));
}
