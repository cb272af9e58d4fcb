import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { excluding } from '../../cli/scan/exclude';
import { findTargets } from '../../cli/scan/targets';

const FILES = [
  '.env',
  'a (1).txt',
  'a.log',
  'src/b.log',
  'src/tmp',
  'src/vendor/c.js',
  'tmp/d',
  'vendor/e.js',
];

const root = mkdtempSync(join(tmpdir(), 'scangate-exclude-'));
const folder = join(root, 'in');
const startedIn = process.cwd();

beforeAll(() => {
  for (const path of FILES.map((name) => join(folder, name))) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '');
  }
});
afterAll(() => {
  process.chdir(startedIn);
  rmSync(root, { recursive: true });
});

async function leftOut(cwd, targets, globs) {
  process.chdir(cwd);
  const found = [];
  for await (const target of findTargets(targets, excluding(globs)))
    if (target !== 'excluded') found.push(relative(folder, target.name));
  return FILES.filter((name) => !found.includes(name));
}

describe.each([
  ['in', root],
  ['./in/', root],
  ['.', folder],
  ['..', join(folder, 'src')],
  [folder, startedIn],
])('in the folder %s', (target, cwd) => {
  test.each([
    [['*.log'], ['a.log', 'src/b.log']],
    [['**/*.log'], ['a.log', 'src/b.log']],
    [['/*.log'], ['a.log']],
    [['./vendor'], ['vendor/e.js']],
    [['vendor'], ['src/vendor/c.js', 'vendor/e.js']],
    [['vendor/*.js'], ['src/vendor/c.js', 'vendor/e.js']],
    [['src/**'], ['src/b.log', 'src/tmp', 'src/vendor/c.js']],
    [['tmp'], ['src/tmp', 'tmp/d']],
    [['tmp/'], ['tmp/d']],
    [['/tmp'], ['tmp/d']],
    [['.*'], ['.env']],
    [
      ['*env', 'a (1).txt'],
      ['.env', 'a (1).txt'],
    ],
    [['*.{txt,js}'], ['a (1).txt', 'src/vendor/c.js', 'vendor/e.js']],
    [['*.LOG', 'vend', '!a.log', '', '/'], []],
  ])('%j leaves out %j', async (globs, names) => {
    expect(await leftOut(cwd, [target], globs)).toEqual(names);
  });

  test('a path is left out when it is written as the output shows it', async () => {
    const glob = `${target.replace(/\/$/, '')}/src/vendor`;
    expect(await leftOut(cwd, [target], [glob])).toEqual(['src/vendor/c.js']);
  });
});

test('files that are named are left out too, by their own name or by a folder above them', async () => {
  expect(await leftOut(folder, FILES, ['a.log', 'vendor', 'tmp/'])).toEqual([
    'a.log',
    'src/vendor/c.js',
    'tmp/d',
    'vendor/e.js',
  ]);
});
