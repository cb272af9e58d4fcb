import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packageRoot } from '../../../layers/locations';
import { eicar } from '../../support/eicar';
import { run, startProgram } from '../../support/run';

jest.setTimeout(900_000);
const root = mkdtempSync(join(tmpdir(), 'scangate-package-'));
const repository = join(root, 'repository');

const TYPED_USE = `import { App, Stack } from 'aws-cdk-lib';
import { ScanService } from 'scangate';
import { Scangate, type ScanResult } from 'scangate/client';
const service = new ScanService(new Stack(new App()), 'Scanner', { imageEngine: 'builtin' });
export const result: Promise<ScanResult> = new Scangate({ baseUrl: service.baseUrl, apiKey: '' }).scan('a');
// @ts-expect-error
result.then(({ verdict }) => verdict === 'failed');
// @ts-expect-error
result.then(({ details }) => details.cached.length);
// @ts-expect-error
service.filesBucket.nothing;
`;

// A repository of the working tree, so that uncommitted changes are tested and this checkout's dist/ is left alone.
beforeAll(async () => {
  const { stdout } = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: packageRoot,
  });
  for (const name of stdout.split('\0').filter(Boolean))
    cpSync(join(packageRoot, name), join(repository, name));
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '--message=Test']])
    await run('git', args, { cwd: repository });
});
afterAll(() => rmSync(root, { recursive: true, force: true }));

// Installing from a git URL starts from nothing, so the tarball may take this checkout's packages and bundles.
async function tarball() {
  const cwd = join(root, 'packed');
  cpSync(repository, cwd, { recursive: true });
  symlinkSync(join(packageRoot, 'node_modules'), join(cwd, 'node_modules'));
  cpSync(join(packageRoot, 'dist'), join(cwd, 'dist'), {
    recursive: true,
    filter: (path) => path !== join(packageRoot, 'dist/types'),
  });
  await run('npm', ['pack'], { cwd });
  return join(
    cwd,
    readdirSync(cwd).find((name) => name.endsWith('.tgz')),
  );
}

describe.each([
  ['a tarball', tarball, ['--engine-strict']],
  ['a git URL', async () => `git+${pathToFileURL(repository)}`, []],
])('installed from %s', (name, source, flags) => {
  const cwd = join(root, name);
  const inPackage = (path) => join(cwd, 'node_modules/scangate', path);

  beforeAll(async () => {
    mkdirSync(cwd);
    writeFileSync(join(cwd, 'package.json'), '{"private":true}');
    await run('npm', ['install', ...flags, await source()], { cwd });
    cpSync(inPackage('examples'), cwd, { recursive: true });
  });

  test('holds no tests or sources, and the notices of what it bundles', () => {
    const strays = readdirSync(inPackage('.'), { recursive: true }).filter(
      (path) =>
        !/^(node_modules|dist|docs|examples|layers)\b|^(LICENSE|(README|CHANGELOG|SECURITY)\.md|package\.json)$/.test(
          path,
        ) || /^(?!node_modules).*(?<!\.d)\.tsx?$/.test(path),
    );
    expect(strays).toEqual([]);
    const notices = readFileSync(inPackage('dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
    for (const bundled of ['hono', '@aws-sdk/client-s3', 'libheif-js', 'fauxqs'])
      expect(notices).toContain(`\n${bundled} `);
  });

  test('serves, and finds EICAR for the command line and for the client in ESM and CommonJS', async () => {
    writeFileSync(join(cwd, 'sample'), eicar());
    const service = await startProgram('npx', ['--no', 'scangate', 'serve', '--offline', '--port', '0'], {
      cwd,
    });
    try {
      const { api_key } = JSON.parse(readFileSync(join(cwd, '.scangate/connection.json'), 'utf8'));
      const env = { SCANGATE_URL: service.url, SCANGATE_API_KEY: api_key };
      const found = { code: 1, stdout: expect.stringMatching(/infected.*eicar/i) };
      await expect(run('npx', ['--no', 'scangate', 'scan', 'sample'], { cwd })).rejects.toMatchObject(found);
      await expect(run('node', ['scan-file.mjs', 'sample'], { cwd, env })).rejects.toMatchObject(found);
      const script = `new (require('scangate/client').Scangate)({ baseUrl: '${service.url}', apiKey: '${api_key}' })
        .scan('hello.txt').then(({ verdict, details }) => console.log(verdict, details.analyses.text.status))`;
      expect((await run('node', ['-e', script], { cwd, env })).stdout).toBe('clean done\n');
    } finally {
      await service.stop();
    }
  });

  test('finds EICAR with no service', async () => {
    writeFileSync(join(cwd, 'sample'), eicar());
    const args = ['--no', 'scangate', 'scan', '--local', '--offline', 'sample', 'hello.txt'];
    const { code, stdout } = await run('npx', args, { cwd }).catch((error) => error);
    expect([code, stdout]).toEqual([1, expect.stringMatching(/infected.*eicar/i)]);
    expect(stdout).toMatch(/hello\.txt: clean/);
  });

  test("synthesizes inside someone else's stack", async () => {
    await run('node', ['cdk-app.mjs'], { cwd, env: { CDK_OUTDIR: 'cdk.out' } });
    const { Resources } = JSON.parse(readFileSync(join(cwd, 'cdk.out/Shop.template.json'), 'utf8'));
    expect(Object.values(Resources).map(({ Type }) => Type)).toContain('AWS::ApiGateway::RestApi');
  });
});

test('both ways give the same types, for ESM and CommonJS, which catch mistakes', async () => {
  const cwd = join(root, 'a git URL');
  const types = 'node_modules/scangate/dist/types';
  await run('diff', ['--recursive', join(cwd, types), join(root, 'a tarball', types)]);

  const files = ['use.mts', 'use.cts'];
  for (const file of files) writeFileSync(join(cwd, file), TYPED_USE);
  const nodeTypes = ['--typeRoots', join(packageRoot, 'node_modules/@types'), '--types', 'node'];
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', ...nodeTypes];
  const { stdout } = await run(join(packageRoot, 'node_modules/.bin/tsc'), [...flags, ...files], { cwd });
  expect(stdout).toBe('');
});
