import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import sharp from 'sharp';
import { packageRoot } from '../../../../layers/locations';
import { SCANNER_DIR } from '../../../support/inspector';

const cache = mkdtempSync(join(tmpdir(), 'scangate-layer-'));
afterAll(() => rmSync(cache, { recursive: true }));

async function buildElsewhere() {
  const code = 'JSON.stringify(require("./layers/image").buildImageLayer())';
  const options = { cwd: packageRoot, env: { ...process.env, XDG_CACHE_HOME: cache } };
  return JSON.parse(
    (await promisify(execFile)(process.execPath, ['-r', 'tsx/cjs', '-p', code], options)).stdout,
  );
}

test("two builds at once give one layer, with the installed sharp and Lambda's binaries", async () => {
  const [first, second] = await Promise.all([buildElsewhere(), buildElsewhere()]);
  expect(second).toEqual(first);
  expect(readdirSync(join(cache, 'scangate'))).toHaveLength(1);
  const modules = join(first.dir, 'nodejs/node_modules');
  const manifest = JSON.parse(readFileSync(join(modules, 'sharp/package.json'), 'utf8'));
  expect(manifest.version).toBe(sharp.versions.sharp);
  const packages = readdirSync(modules).concat(
    readdirSync(join(modules, '@img')).map((name) => `@img/${name}`),
  );
  expect(packages.filter((name) => name.includes('sharp-'))).toEqual([
    '@img/sharp-libvips-linux-x64',
    '@img/sharp-linux-x64',
  ]);
  expect(packages).toEqual(expect.arrayContaining(Object.keys(manifest.dependencies)));
});

test('the bundle carries the licences of the model and the LGPL parts, and credits the training data', () => {
  const notices = readFileSync(join(SCANNER_DIR, 'THIRD-PARTY-NOTICES.txt'), 'utf8');
  for (const part of ['GNU LESSER GENERAL PUBLIC LICENSE', 'Infinite Red', 'htmlparser2', 'Pavlopoulos'])
    expect(notices).toContain(part);
});
