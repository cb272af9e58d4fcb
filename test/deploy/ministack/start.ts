import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { bubblewrap, LAMBDA_PATHS, START_NODE, systemArguments } from '../../support/lambda-system';
import { waitFor } from '../../support/wait-for';
import { makeCertificate } from '../../support/web-server';
import { installMiniStack } from './install';

const PORT = 4566;

const quoted = (words) => words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');

/**
 * MiniStack starts the `node` on its PATH, with no layer in /opt and one /tmp for all functions. This one gives each
 * what Lambda does. It stays as bubblewrap's parent, which would otherwise be a thread that ends early.
 */
const nodeWrapper = (certificatePath) => `#!/bin/bash
mounts=()
IFS=: read -ra layers <<<"$_LAMBDA_LAYERS_DIRS"
for layer in "\${layers[@]}"; do
  for path in "$layer"/*; do mounts+=(--ro-bind "$path" "/opt/\${path##*/}"); done
done
${quoted([
  bubblewrap(),
  ...systemArguments(),
  ...['--ro-bind', certificatePath, certificatePath, '--unsetenv', 'TMPDIR'],
  ...Object.entries(LAMBDA_PATHS).flatMap((variable) => ['--setenv', ...variable]),
])} "\${mounts[@]}" --ro-bind "\${1%/*}" "\${1%/*}" ${quoted(START_NODE)} "$@"
exit
`;

const isListening = () =>
  new Promise((resolve) => {
    const socket = createConnection(PORT, '127.0.0.1', () => resolve(socket.end()));
    socket.on('error', () => resolve(false));
  });

/** For a network and a process tree of one's own: it has a fixed port, and runs until that tree ends. */
export async function startMiniStack(dir) {
  // The buckets and queues refuse plain HTTP.
  const certificate = await makeCertificate();
  const [keyPath, logPath] = [join(dir, 'key.pem'), join(dir, 'ministack.log')];
  writeFileSync(keyPath, certificate.key);
  writeFileSync(join(dir, 'node'), nodeWrapper(certificate.path), { mode: 0o755 });

  const log = openSync(logPath, 'w');
  const child = spawn(installMiniStack(), [join(__dirname, 'serve.py')], {
    stdio: ['ignore', log, log],
    env: {
      PATH: dir,
      TMPDIR: dir,
      ...{ BIND_HOST: '127.0.0.1', GATEWAY_PORT: String(PORT), IOT_MTLS_ENABLED: '0', SFTP_ENABLED: '0' },
      ...{ USE_SSL: '1', MINISTACK_SSL_CERT: certificate.path, MINISTACK_SSL_KEY: keyPath },
      AUTH: 'true',
      LOG_LEVEL: 'WARNING',
      LAMBDA_EXECUTOR: 'local',
      // AWS's usual quota. MiniStack would go by this machine's memory.
      LAMBDA_ACCOUNT_CONCURRENCY: '1000',
      // The functions inherit these.
      ...{ SCANGATE_OFFLINE: '1', HF_ENDPOINT: 'http://127.0.0.1:9', AWS_EC2_METADATA_DISABLED: 'true' },
    },
  });
  await once(child, 'spawn');
  await waitFor(() => {
    if (child.exitCode !== null) throw new Error(`MiniStack did not start: ${readFileSync(logPath)}`);
    return isListening();
  });
  return { url: `https://127.0.0.1:${PORT}`, certificatePath: certificate.path, logPath };
}
