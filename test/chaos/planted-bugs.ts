import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { bundle, distDir, projectRoot } from '../../tools/build/bundle';

/** Each is a plausible mistake, with the invariant that the run must then find broken, and in which opening scene. */
export const PLANTED_BUGS = {
  uploads: [
    {
      description: 'a download that is cut off is taken for the whole file',
      breaks: 'no infected file is clean',
      scene: '(cut download)',
      edits: [
        [/output, \{ signal \}\)/, '$&.catch(() => {})'],
        [/\w+\.bytesWritten !== sizeBytes/, 'false'],
      ],
    },
    {
      description: 'the sweeper is not told of pending scans',
      breaks: 'every scan ends',
      scene: '(lost message)',
      edits: [[/= (scanDueAt\((\w+)\));/, "= $2.status === 'pending' ? undefined : $1;"]],
    },
    {
      description: 'a retried webhook gets a new id',
      breaks: 'one webhook-id',
      scene: '(refused webhook)',
      edits: [[/'webhook-id': (\w+)\.id/, "$& + 'x'.repeat($1.failures)"]],
    },
    {
      description: 'counting is not safe to repeat',
      breaks: 'each scan counts once',
      scene: 'is charged',
      edits: [[/NOT contains\(noted, :id\)(?= AND)/, '(contains(noted, :id) OR $&)']],
    },
    {
      description: "a scan's folder is not removed",
      breaks: 'no scratch file is left',
      scene: '/scans/',
      edits: [[/if \((\w+)\) await rm\(\1, \{ recursive: true, force: true \}\);/, '']],
    },
    {
      description: 'what a rescan finds is not owed to earlier scans',
      breaks: 'new definitions reach earlier scans',
      scene: '(late)',
      edits: [[/(revisionDueAt: )\w+ \? \w+ : /, '$1']],
    },
    {
      description: 'a later upload does not follow an override',
      breaks: 'overrides hold',
      scene: '(override)',
      edits: [[/\w+ > \(\w+\.overridesAsOf \?\? 0\)/, 'false']],
    },
    {
      description: "an erasure leaves the file's cache entry",
      breaks: 'an erasure leaves nothing',
      scene: '(erased after its end)',
      edits: [[/\w+ && !\(await \w+\.delete\(\w+\)\)/, 'false']],
    },
    {
      description: "a subject's erasure passes over a scan that awaits its upload",
      breaks: 'nothing erased comes back',
      scene: '(erased subject)',
      edits: [[/else if \(!(\w+) \|\| (?=!isAccepted)/, "$&$1.status === 'awaiting_upload' || "]],
    },
    {
      description: "clamd's OK is trusted on a full disk",
      breaks: 'no infected file is clean',
      scene: '(full disk)',
      needsDisk: true,
      edits: [[/return this\.trouble;/, 'return undefined;']],
    },
    {
      description: "a policy's max_bytes is read as kilobytes",
      breaks: 'nothing is wrongly allowed',
      scene: '(oversized)',
      edits: [[/> \w+\.max_bytes/, '$& * 1024']],
    },
  ],
  objects: [
    {
      description: "a revised verdict does not reach the object's tag",
      breaks: 'every tag is right',
      scene: '(late)',
      edits: [[/\w+(?=\(\{ \.\.\.\w+, result, history, events \})/, '((scan, _now) => scan)']],
    },
    {
      description: 'tags that the owner replaced are not written again',
      breaks: 'every object is tagged',
      scene: '(retagged)',
      edits: [[/: restoreTags\(\w+, \w+\)/, ': undefined']],
    },
    {
      description: 'a backfill skips the first version of a page',
      breaks: 'every object is tagged',
      scene: '(backfilled)',
      edits: [[/\{ versions, end:/, '{ versions: versions.slice(1), end:']],
    },
  ],
};

const BUNDLES = {
  uploads: ['api', 'webhook', 'scanner', 'sweeper'],
  objects: ['scanner', 'guard', 'backfill', 'sweeper'],
};

/** The source files that hold a stage's bugs, by path. Each edit is found by its shape, in whatever file. */
export function plantedSources(stage) {
  const paths = ['core', 'inspect'].flatMap((folder) =>
    readdirSync(join(projectRoot, folder), { recursive: true })
      .filter((name) => name.endsWith('.ts'))
      .map((name) => join(projectRoot, folder, name)),
  );
  const originals = paths.map((path) => [path, readFileSync(path, 'utf8')]);
  const sources = new Map();
  for (const [pattern, replacement] of PLANTED_BUGS[stage].flatMap(({ edits }) => edits)) {
    const holders = originals.filter(([, source]) => pattern.test(source));
    if (holders.length !== 1)
      throw new Error(`${holders.length} files hold ${pattern}: update test/chaos/planted-bugs.ts.`);
    const [[path, original]] = holders;
    sources.set(path, (sources.get(path) ?? original).replace(pattern, replacement));
  }
  return sources;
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
  const built = Object.keys(PLANTED_BUGS).map(async (stage) => [
    stage,
    await buildStage(root, stage, plantedSources(stage)),
  ]);
  return Object.fromEntries(await Promise.all(built));
}
