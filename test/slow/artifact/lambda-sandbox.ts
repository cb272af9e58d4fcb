import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { FUNCTION_NAME_KEY } from '../../../core/wiring/template-labels';
import { packageRoot } from '../../../layers/locations';
import { fromCondaForge } from '../../support/conda-forge';

/** By function: the folders that `cdk deploy` would zip as its code and its layers, and its variables. */
export function artifactsOf({ dir, template }) {
  const assetDir = (id) => join(dir, template.Resources[id].Metadata['aws:asset:path']);
  return Object.fromEntries(
    Object.entries(template.Resources)
      .filter(([, { Type }]) => Type === 'AWS::Lambda::Function')
      .map(([id, { Metadata, Properties }]) => [
        Metadata[FUNCTION_NAME_KEY],
        {
          runtime: Properties.Runtime,
          code: assetDir(id),
          layers: (Properties.Layers ?? []).map(({ Ref }) => assetDir(Ref)),
          variables: Properties.Environment.Variables,
        },
      ]),
  );
}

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

/** Bubblewrap's arguments for a file system like Lambda's: these mounts and nothing else, and only /tmp writable. */
function sandboxArguments({ code, layers }) {
  const nodeDir = fromCondaForge('node24');
  const mounts = [
    [code, '/var/task'],
    ...layers.flatMap((layer) => readdirSync(layer).map((name) => [join(layer, name), `/opt/${name}`])),
    [join(nodeDir, 'bin/node'), '/var/lang/bin/node'],
    [join(nodeDir, 'lib'), '/var/lang/lib'],
    [join(packageRoot, 'dist/local/runtime.js'), '/var/runtime/index.js'],
    // Lambda sets no HOME, so the SDK looks its user up here.
    [join(__dirname, 'passwd'), '/etc/passwd'],
    ...systemLibraries(nodeDir).map((path) => [path, path]),
  ];
  return [
    ...['--unshare-user', '--uid', '993', '--gid', '990', '--cap-drop', 'ALL'],
    ...['--unshare-pid', '--new-session', '--die-with-parent'],
    ...mounts.flatMap((mount) => ['--ro-bind', ...mount]),
    ...['/dev/null', '/dev/urandom'].flatMap((device) => ['--dev-bind', device, device]),
    ...['--proc', '/proc', '--tmpfs', '/tmp', '--remount-ro', '/', '--chdir', '/var/task'],
    '/var/lang/bin/node',
  ];
}

const LAMBDA_VARIABLES = {
  PATH: '/var/lang/bin:/usr/local/bin:/usr/bin/:/bin:/opt/bin',
  LD_LIBRARY_PATH:
    '/var/lang/lib:/lib64:/usr/lib64:/var/runtime:/var/runtime/lib:/var/task:/var/task/lib:/opt/lib',
  NODE_PATH: '/opt/nodejs/node24/node_modules:/opt/nodejs/node_modules:/var/runtime/node_modules',
  LAMBDA_TASK_ROOT: '/var/task',
  POWERTOOLS_METRICS_DISABLED: undefined,
  NODE_EXTRA_CA_CERTS: undefined,
};

const bubblewrap = () => join(fromCondaForge('bubblewrap'), 'bin/bwrap');

/** The value of an expression, as JSON, where the function would run. */
export function evaluateIn(artifact, expression) {
  const args = [...sandboxArguments(artifact), '--print', `JSON.stringify(${expression})`];
  return JSON.parse(execFileSync(bubblewrap(), args, { env: LAMBDA_VARIABLES, encoding: 'utf8' }));
}

/** Runs a function in the sandbox. Only the names of resources and the endpoints come from `localVariables`. */
function startSandboxed(artifact, localVariables, log) {
  const paths = Object.entries(artifact.variables).filter(([, value]) => /^\/(opt|var)\//.test(value));
  const child = spawn(bubblewrap(), [...sandboxArguments(artifact), '/var/runtime/index.js'], {
    env: { ...localVariables, ...Object.fromEntries(paths), ...LAMBDA_VARIABLES },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    serialization: 'advanced',
  });
  for (const output of [child.stdout, child.stderr]) output.setEncoding('utf8').on('data', log);
  child.setMaxListeners(0).on('message', ({ id, ...reply }) => child.emit(`reply ${id}`, reply));
  const ended = once(child, 'exit').then(([code]) => [{ error: `The sandbox ended with ${code}` }]);
  let nextId = 0;
  return {
    async invoke(event) {
      const id = nextId++;
      child.send({ id, event, deadline: Date.now() + 300_000 });
      const [{ result, error }] = await Promise.race([once(child, `reply ${id}`), ended]);
      if (error) throw new Error(error);
      return result;
    },
    stop() {
      child.kill('SIGKILL');
      return ended;
    },
  };
}

/** From now on, the local service's functions are these artifacts, each in its sandbox. */
export async function runSandboxed(pool, artifacts) {
  const sandboxes = new Map();
  let output = '';
  await pool.stop();
  pool.invoke = (name, event) => {
    if (!sandboxes.has(name))
      sandboxes.set(
        name,
        startSandboxed(artifacts[name], pool.specs.get(name).environment, (text) => (output += text)),
      );
    return sandboxes.get(name).invoke(event);
  };
  return {
    started: () => [...sandboxes.keys()],
    output: () => output,
    stop: () => Promise.all([...sandboxes.values()].map((sandbox) => sandbox.stop())),
  };
}
