import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildInCache } from '../../../layers/build-in-cache';
import { layerCacheDir } from '../../../layers/locations';
import { fromCondaForge } from '../../support/conda-forge';

const REQUIREMENTS = join(__dirname, 'requirements.txt');

/** Installs MiniStack into the user's cache on first use, and returns the Python that can import it. */
export function installMiniStack() {
  const hash = createHash('sha256').update(readFileSync(REQUIREMENTS)).digest('hex');
  const dir = join(layerCacheDir(), 'programs', `ministack-${hash.slice(0, 16)}`);
  if (!existsSync(dir))
    buildInCache(dir, (draft) => {
      execFileSync(join(fromCondaForge('python'), 'bin/python'), ['-m', 'venv', draft]);
      execFileSync(join(draft, 'bin/python'), ['-m', 'pip', 'install', '--quiet', '-r', REQUIREMENTS]);
    });
  return join(dir, 'bin/python');
}
