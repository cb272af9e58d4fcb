import { spawnSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { layerCacheDir } from '../../layers/locations';

/** The programs that the slow suites need, as conda-forge names them. */
export const PROGRAMS = {
  'cfn-lint': ['cfn-lint=1.47'],
  moto: ['moto=5.1', 'flask', 'flask-cors', 'jsonpath-ng'],
  node24: ['nodejs=24'],
  python: ['python=3.12', 'pip'],
  bubblewrap: ['bubblewrap=0.11'],
};

/** The folder whose `bin` holds the program. It is installed into the user's cache on first use. */
export function fromCondaForge(program: keyof typeof PROGRAMS): string {
  const packages = PROGRAMS[program];
  const dir = join(layerCacheDir(), 'programs', packages.join('+').replaceAll('=', '-'));
  // An environment has its own path written into it, so it cannot be built elsewhere and renamed.
  const finished = join(dir, '.finished');
  if (existsSync(finished)) return dir;

  rmSync(dir, { recursive: true, force: true });
  const args = ['create', '--yes', '--quiet', '--prefix', dir, '--channel', 'conda-forge', ...packages];
  const { error, status, stderr } = spawnSync('micromamba', args, { encoding: 'utf8' });
  if (error) throw new Error(`This check installs ${program} with micromamba, which is not on the PATH.`);
  if (status !== 0) throw new Error(`micromamba could not install ${program}: ${stderr}`);
  writeFileSync(finished, '');
  return dir;
}
