// What a function finds around it on Lambda, as arguments for bubblewrap.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fromCondaForge } from './conda-forge';

export const bubblewrap = () => join(fromCondaForge('bubblewrap'), 'bin/bwrap');

/** The host's C library, which is all that Node and sharp may expect of Lambda's system. */
function systemLibraries(nodeDir) {
  const linked = execFileSync('ldd', [join(nodeDir, 'bin/node')], { encoding: 'utf8' })
    .match(/\/\S+/g)
    .filter((path) => !path.startsWith(nodeDir));
  const libcDir = dirname(linked.find((path) => path.endsWith('/libc.so.6')));
  return [
    ...linked,
    ...['libresolv.so.2', 'librt.so.1'].map((name) => join(libcDir, name)).filter(existsSync),
  ];
}

/** An unprivileged user, Node 24 and an empty /tmp. The mounts of the code and the layers follow, and then `START_NODE`. */
export function systemArguments() {
  const nodeDir = fromCondaForge('node24');
  const mounts = [
    [join(nodeDir, 'bin/node'), '/var/lang/bin/node'],
    [join(nodeDir, 'lib'), '/var/lang/lib'],
    // Lambda sets no HOME, so the SDK looks its user up here.
    [join(__dirname, 'passwd'), '/etc/passwd'],
    ...systemLibraries(nodeDir).map((path) => [path, path]),
  ];
  return [
    ...['--unshare-user', '--uid', '993', '--gid', '990', '--cap-drop', 'ALL'],
    ...['--unshare-pid', '--new-session', '--die-with-parent'],
    ...['--proc', '/proc', '--tmpfs', '/tmp'],
    ...mounts.flatMap((mount) => ['--ro-bind', ...mount]),
    ...['/dev/null', '/dev/urandom'].flatMap((device) => ['--dev-bind', device, device]),
  ];
}

/** Leaves only /tmp writable, and starts Node with Lambda's flags. */
export const START_NODE = [
  ...['--remount-ro', '/'],
  ...['/var/lang/bin/node', '--no-experimental-require-module', '--no-experimental-detect-module'],
];

export const LAMBDA_PATHS = {
  PATH: '/var/lang/bin:/usr/local/bin:/usr/bin/:/bin:/opt/bin',
  LD_LIBRARY_PATH:
    '/var/lang/lib:/lib64:/usr/lib64:/var/runtime:/var/runtime/lib:/var/task:/var/task/lib:/opt/lib',
  NODE_PATH: '/opt/nodejs/node24/node_modules:/opt/nodejs/node_modules:/var/runtime/node_modules',
};
