import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { FUNCTION_NAME_KEY } from '../../../core/wiring/template-labels';
import { packageRoot } from '../../../layers/locations';
import { bubblewrap, LAMBDA_PATHS, START_NODE, systemArguments } from '../../support/lambda-system';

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

/** Bubblewrap's arguments for running Node with these as its code and its layers. */
const sandboxArguments = ({ code, layers }) => [
  ...systemArguments(),
  ...[
    [code, '/var/task'],
    ...layers.flatMap((layer) => readdirSync(layer).map((name) => [join(layer, name), `/opt/${name}`])),
    [join(packageRoot, 'dist/local/runtime.js'), '/var/runtime/index.js'],
  ].flatMap((mount) => ['--ro-bind', ...mount]),
  ...['--chdir', '/var/task', ...START_NODE],
];

const TEST_VARIABLES = {
  ...LAMBDA_PATHS,
  LAMBDA_TASK_ROOT: '/var/task',
  POWERTOOLS_METRICS_DISABLED: undefined,
  NODE_EXTRA_CA_CERTS: undefined,
};

/** The value of an expression, as JSON, where the function would run. */
export function evaluateIn(artifact, expression) {
  const args = [...sandboxArguments(artifact), '--print', `JSON.stringify(${expression})`];
  return JSON.parse(execFileSync(bubblewrap(), args, { env: TEST_VARIABLES, encoding: 'utf8' }));
}

/** Runs a function in the sandbox. Only the names of resources and the endpoints come from `localVariables`. */
function startSandboxed(artifact, localVariables, log) {
  const paths = Object.entries(artifact.variables).filter(([, value]) => /^\/(opt|var)\//.test(value));
  const child = spawn(bubblewrap(), [...sandboxArguments(artifact), '/var/runtime/index.js'], {
    env: { ...localVariables, ...Object.fromEntries(paths), ...TEST_VARIABLES },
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
