import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createProgram } from '../../cli/program';
import { ERRORS } from '../../core/contract/errors';
import { FINDING_KINDS, GAP_REASONS, PII_TYPES, SECRET_TYPES } from '../../core/contract/vocabulary';
import { packageRoot } from '../../layers/locations';

const read = (path) => readFileSync(join(packageRoot, path), 'utf8');

const commandsOf = (command, name) => [
  [name, command],
  ...command.commands.flatMap((child) => commandsOf(child, `${name} ${child.name()}`)),
];
const commands = commandsOf(createProgram(), 'scangate');

test.each(commands)('%s --help has an example of that command', (name, command) => {
  const written = [];
  command.configureOutput({ writeOut: (text) => written.push(text) }).outputHelp();
  expect(written.join('').split('\nExample:\n')[1]).toContain(name);
});

test('docs/cli.md names every command and flag', () => {
  const words = commands
    .filter(([, command]) => command.commands.length === 0)
    .flatMap(([name, { options }]) => [name.replace('scangate ', '`'), ...options.map(({ long }) => long)]);
  const page = read('docs/cli.md');
  expect(words.filter((word) => !page.includes(word))).toEqual([]);
});

test('docs/api.md gives the code and message of every error that is not a 400', () => {
  const page = read('docs/api.md');
  const missing = Object.values(ERRORS).filter(
    ({ status, code, message }) =>
      status !== 400 && !(page.includes(`\`${code}\``) && page.includes(message)),
  );
  expect(missing).toEqual([]);
});

test.each([
  ['docs/api.md', 'kind of finding and reason for a gap', [...FINDING_KINDS, ...GAP_REASONS]],
  ['docs/pii.md', 'type of personal data and secret', [...PII_TYPES, ...SECRET_TYPES]],
])('%s lists every %s', (path, _, names) => {
  const page = read(path);
  expect(names.filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

test.each([
  ['docs/client.md', 'examples/scan-file.mjs'],
  ['docs/client.md', 'examples/upload-server.mjs'],
  ['docs/install.md', 'examples/cdk-app.mjs'],
])('%s shows %s as it is', (page, example) => {
  expect(read(page)).toContain(read(example));
});
