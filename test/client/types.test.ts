import { join } from 'node:path';
import ts from 'typescript';
import { packageRoot } from '../../layers/locations';

const SETUP = `import { isAllowed, Scangate, type Policy, verifyWebhook } from './client'; declare const client: Scangate;`;

const COMPILES = [
  `(await client.scan('a', { policy: { block: ['trait:macro', 'pii'], ignore: ['pii:EMAIL'] } })).decision.action`,
  `(await client.scanUrl('a', { policy: 'cv', subject: 'u', filename: 'f', idempotencyKey: 'k' })).decision.reasons`,
  `client.submit({ url: 'a' }, { policy: { review: ['gap:too_large', 'failed:encrypted'] }, subject: 'u' })`,
  `(await client.waitForDecision('scn_1')).decision.action === 'review'`,
  `const shared = { block: ['secret', 'malware:Any.Name'] } as const; client.scan('a', { policy: shared })`,
  `isAllowed(await client.get('scn_1')) || isAllowed(verifyWebhook('', {}, ''))`,
  `verifyWebhook('', {}, '').decision?.reasons[0]?.message.length`,
  `(await client.scan('a')).virus.signature`,
  `(await client.checkText('a', { policy: { block: ['secret'] }, redact: true })).redacted.length`,
  `(await client.checkText('a', { policy: 'chat' })).decision.action`,
  `isAllowed(await client.checkText('a')) || (await client.checkText('a')).gaps.length`,
];

const MISTAKES = [
  [`client.scan('a', { policy: { block: ['trait:macros'] } })`, 'trait:macros'],
  [`client.scanUrl('a', { policy: { review: ['pii:email'] } })`, 'pii:email'],
  [`client.submit('a', { policy: { ignore: ['macro'] } })`, 'macro'],
  [`const policy: Policy = { blok: ['pii'] }`, 'blok'],
  [`(await client.scan('a')).decision.action`, 'undefined'],
  [`(await client.scan('a', { policy: 'cv' })).decision.action === 'deny'`, 'deny'],
  [`(await client.checkText('a')).redacted.length`, 'undefined'],
  [`client.checkText('a', { policy: { block: ['pii:email'] } })`, 'pii:email'],
  // With a policy, the scan may have failed.
  [`(await client.scan('a', { policy: 'cv' })).virus`, 'virus'],
];

const lines = [SETUP, ...[...COMPILES, ...MISTAKES.map(([code]) => code)].map((code) => `{ ${code}; }`)];
let errors;

beforeAll(() => {
  const { config } = ts.readConfigFile(join(packageRoot, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, packageRoot);
  const path = join(packageRoot, 'usage.ts');
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => (name === path ? lines.join('\n') : ts.sys.readFile(name));
  const program = ts.createProgram([path], options, host);
  errors = program
    .getSemanticDiagnostics(program.getSourceFile(path))
    .map(({ file, start, messageText }) => ({
      line: lines[file.getLineAndCharacterOfPosition(start).line],
      message: ts.flattenDiagnosticMessageText(messageText, ' '),
    }));
});

const errorsIn = (code) => errors.filter(({ line }) => line === `{ ${code}; }`).map(({ message }) => message);

test.each(COMPILES)('%s compiles', (code) => expect(errorsIn(code)).toEqual([]));

test.each(MISTAKES)('%s does not compile', (code, word) => {
  expect(errorsIn(code)).toEqual([expect.stringContaining(word)]);
});
