import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { buildInCache } from '../../../layers/build-in-cache';
import { layerCacheDir, packageRoot } from '../../../layers/locations';

/** The commit of each release, whose callers and stored data every later commit has to serve. */
export const RELEASES = ['cf7b68f', '1cb21be'];
export const [FIRST_RELEASE] = RELEASES;
export const LAST_RELEASE = RELEASES.at(-1);

/** A path in the release, which is installed and built from its own lock file on first use. */
export function inRelease(commit, ...path) {
  const dir = join(layerCacheDir(), `release-${commit}`);
  if (!existsSync(dir)) {
    if (spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: packageRoot }).status !== 0)
      throw new Error(
        `The upgrade tests need commit ${commit}. In a shallow clone, run git fetch --unshallow.`,
      );
    buildInCache(dir, (draft) => {
      const input = execFileSync('git', ['archive', commit], { cwd: packageRoot, maxBuffer: 1 << 28 });
      execFileSync('tar', ['-x', '-C', draft], { input });
      execFileSync('npm', ['run', 'build'], { cwd: draft, env: process.env });
    });
  }
  return join(dir, ...path);
}

export const releasedCli = (commit) => inRelease(commit, 'dist/bin/scangate.js');
