// Tools that only a slow suite needs are installed into the user's cache on first use, and not into every clone.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildInCache } from '../../layers/build-in-cache';
import { layerCacheDir } from '../../layers/locations';
import { fromCondaForge } from './conda-forge';

function cached(name, install) {
  const dir = join(layerCacheDir(), 'programs', name.replace(/[^\w.]/g, '-'));
  if (!existsSync(dir)) buildInCache(dir, install);
  return dir;
}

/** The Python that can import what these requirements files list. */
export function pythonWith(...files) {
  const hash = files.reduce((all, file) => all.update(readFileSync(file)), createHash('sha256'));
  const dir = cached(`python-${hash.digest('hex').slice(0, 16)}`, (draft) => {
    execFileSync(join(fromCondaForge('python'), 'bin/python'), ['-m', 'venv', draft]);
    const requirements = files.flatMap((file) => ['-r', file]);
    execFileSync(join(draft, 'bin/python'), ['-m', 'pip', 'install', '--quiet', ...requirements]);
  });
  return join(dir, 'bin/python');
}

/** The `node_modules` that holds the package. */
export function fromNpm(nameAndVersion) {
  const install = (draft) =>
    execFileSync('npm', ['install', '--prefix', draft, '--ignore-scripts', nameAndVersion]);
  return join(cached(`npm-${nameAndVersion}`, install), 'node_modules');
}

/** Where the package is unpacked. It takes its libraries from elsewhere. */
export const fromApt = (name) =>
  cached(`apt-${name}`, (cwd) => {
    const script = `mkdir -p lists/partial
      apt="apt-get -qq -o Dir::State::lists=$PWD/lists -o Dir::Cache=$PWD/lists -o APT::Sandbox::User=root"
      $apt update; $apt download "$0" && dpkg-deb --extract "$0"_*.deb . && rm -r lists *.deb`;
    execFileSync('bash', ['-c', script, name], { cwd, stdio: 'pipe' });
  });
