// Unchanged clients of clamd. Each takes a port and bytes, and answers with what its caller would see.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buildClamavLayer } from '../../../layers/clamav';
import { packageRoot } from '../../../layers/locations';
import { fromApt, fromNpm, pythonWith } from '../../support/packages';
import { run } from '../../support/run';

export const installPython = () =>
  pythonWith(join(__dirname, 'requirements.txt'), join(packageRoot, 'examples/python/requirements.txt'));

/** `address` is a port or a socket's path. With several files and `--multiscan` it uses a session. */
export async function clamdscan(address, files, ...flags) {
  const cwd = mkdtempSync(join(tmpdir(), 'scangate-clamdscan-'));
  const config = address > 0 ? `TCPSocket ${address}\nTCPAddr 127.0.0.1` : `LocalSocket ${address}`;
  writeFileSync(join(cwd, 'clamd.conf'), `${config}\nStreamMaxLength 1M\n`);
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(cwd, name), bytes);
  const lib = join(buildClamavLayer().dir, 'clamav/lib');
  const program = ['--library-path', lib, join(fromApt('clamdscan'), 'usr/bin/clamdscan')];
  const args = [...program, '--config-file=clamd.conf', '--no-summary', ...flags, ...Object.keys(files)];
  const { code = 0, stdout } = await run(join(lib, 'ld-linux-x86-64.so.2'), args, { cwd }).catch(
    (error) => error,
  );
  rmSync(cwd, { recursive: true });
  return [code, ...stdout.replaceAll(`${cwd}/`, '').trim().split('\n').sort()];
}

export async function npmClamscan(port, bytes) {
  const NodeClam = createRequire(__filename)(join(fromNpm('clamscan@2.4.0'), 'clamscan'));
  const client = await new NodeClam().init({
    clamdscan: { host: '127.0.0.1', port, localFallback: false },
    clamscan: { active: false },
  });
  return client.scanStream(Readable.from([bytes])).then(
    ({ isInfected, viruses }) => [isInfected, ...viruses],
    () => 'rejected',
  );
}

export async function pythonClamd(port, input) {
  const { stdout } = await run(installPython(), [join(__dirname, 'clamd_client.py'), `${port}`], { input });
  return JSON.parse(stdout);
}
