import { basename, isAbsolute, join, normalize, relative, resolve, sep } from 'node:path';
import { Minimatch } from 'minimatch';

/** Whether to leave out `path`, which is the command's argument `target` or lies below it. */
export type IsExcluded = (entry: { target: string; path: string; isFolder: boolean }) => boolean;

const GLOB_OPTIONS = { dot: true, nocomment: true, nonegate: true, noext: true };

/** Of a target outside the current folder only the last name counts, or `tmp` would exclude all of `/tmp/in`. */
function namesOf(target: string, path: string): string[] {
  const isOutside = isAbsolute(target) || normalize(target).split(sep)[0] === '..';
  const names = join(isOutside ? basename(resolve(target)) : target, relative(target, path)).split(sep);
  return names.filter((name) => name !== '' && name !== '.');
}

function matcherOf(glob: string): IsExcluded {
  const foldersOnly = glob.endsWith('/');
  const bare = glob.replace(/\/+$/, '');
  if (/^\.{0,2}\//.test(bare)) {
    const inTarget = new Minimatch(bare.replace(/^\.?\//, ''), GLOB_OPTIONS);
    const asTyped = new Minimatch(bare.replace(/^\.\//, ''), GLOB_OPTIONS);
    return ({ target, path, isFolder }) =>
      (isFolder || !foldersOnly) &&
      (inTarget.match(relative(target, path)) || asTyped.match(normalize(path)));
  }
  const anywhere = new Minimatch(`**/${bare}`, GLOB_OPTIONS);
  return ({ target, path, isFolder }) => {
    const names = namesOf(target, path);
    // The folders above count too, for a list of files from `find` or `git ls-files`.
    const candidates = isFolder || !foldersOnly ? names : names.slice(0, -1);
    return candidates.some((_, last) => anywhere.match(names.slice(0, last + 1).join('/')));
  };
}

/** As in rsync: a glob matches at any depth, unless it starts with `/`, and only folders if it ends with one. */
export function excluding(globs: string[]): IsExcluded {
  const matchers = globs.map(matcherOf);
  return (entry) => matchers.some((matches) => matches(entry));
}
