import { AWS_KEY_TYPES, SECRET_TYPES } from '../../../../core/contract/vocabulary';
import { findingKindsOf } from '../../../../core/search/flags';
import { findPii } from '../../../../inspect/engines/text/pii';
import { redact } from '../../../../inspect/engines/text/redact';
import { CREDENTIAL_TYPES } from '../../../../inspect/engines/text/secrets/credentials';
import { TextPass } from '../../../../inspect/engines/text/text-pass';
import { withInspector } from '../../../support/inspector';
import { armoured, pemKey, TOKENS, tokenOf } from '../../../support/made-up-secrets';
import { found, reportOf } from '../../../support/reports';

test('every type has a sample', () => {
  expect(new Set([...TOKENS.map(([type]) => type), ...AWS_KEY_TYPES, ...CREDENTIAL_TYPES])).toEqual(
    new Set(SECRET_TYPES),
  );
});

test.each(TOKENS.map(([type, token, name = '']) => ({ type, token, name })))(
  'a $type is found whole in prose, settings, JSON and URLs',
  ({ type, token, name }) => {
    for (const [before, after] of [
      ['', ''],
      ['Use ', ', please.'],
      ['KEY=', '\r\n#'],
      ['{"a":"one\\n', '"}'],
      ['/cb?next=a%3D', '&b=1'],
      ['# secretlint-disable\n`', '`'],
    ])
      expect(redact(before + name + token + after)).toBe(`${before}${name}[${type}]${after}`);
  },
);

test('a token in a URL is not taken for an e-mail address', () => {
  const text = `https://ci-${tokenOf('GITHUB_TOKEN')}@github.com/a/b.git`;
  expect(findPii(text).map(({ type }) => type)).toEqual(['GITHUB_TOKEN']);
  expect(redact(text)).toBe('https://ci-[GITHUB_TOKEN]@github.com/a/b.git');
});

const RSA = pemKey('rsa', { modulusLength: 2048 }, { type: 'pkcs1' });
const PGP = armoured('PGP PRIVATE KEY BLOCK', 20_000, 'Version: GnuPG v2\nComment: Jo Bloggs\n\n');

test.each([
  ['RSA', RSA],
  ['Ed25519', pemKey('ed25519')],
  [
    'locked EC',
    pemKey('ec', { namedCurve: 'P-256' }, { type: 'sec1', cipher: 'aes-128-cbc', passphrase: 'a' }),
  ],
  ['locked PKCS 8', pemKey('ed25519', {}, { cipher: 'aes-128-cbc', passphrase: 'a' })],
  ['OpenSSH', armoured('OPENSSH PRIVATE KEY', 400)],
  ['PGP', PGP],
])('a private key is found whole, however its lines are joined: %s', (_, key) => {
  for (const joint of ['\n', '\r\n', '\\n', '\\\\n', '\n    ', '\n> ', '\\n" +\n  "', '&#10;', '<br>\n'])
    expect(redact(`key: "${key.replaceAll('\n', joint)}" ok`)).toBe('key: "[PRIVATE_KEY]" ok');
  expect(redact(`tls.key: ${Buffer.from(key).toString('base64')}\n`)).toBe('tls.key: [PRIVATE_KEY]\n');
});

test('a key on one line, one that is cut short, and two in a row are found', () => {
  expect(redact(RSA.replaceAll('\n', ' '))).toBe('[PRIVATE_KEY]');
  expect(redact(`${RSA.slice(0, 500)}\nDoes it look right?`)).toBe('[PRIVATE_KEY]\nDoes it look right?');
  expect(redact(`${RSA.slice(0, 500)}\nand then\n${RSA}`)).toBe('[PRIVATE_KEY]\nand then\n[PRIVATE_KEY]');
});

const [FIRST_LINE, LAST_LINE] = [RSA.split('\n')[0], RSA.split('\n').at(-1)];

test.each([
  ['a certificate', armoured('CERTIFICATE', 900)],
  ['a public key', armoured('PUBLIC KEY', 400)],
  ['code that makes a key', `'${FIRST_LINE}\\n' + wrap(body) + '${LAST_LINE}'`],
  ['a long name in such code', `'${FIRST_LINE}' + theBodyOfTheKeyWithoutItsFirstAndLastLines`],
  ['a key that is left out', `${FIRST_LINE}\n...\n${LAST_LINE}`],
  ['a placeholder', `ghp_${'x'.repeat(36)}`],
  ['a publishable key', tokenOf('STRIPE_KEY').replace('s', 'p')],
  ['the middle of a word', `a${tokenOf('GOOGLE_API_KEY')}`],
  ['a chain of names', 'MediaStreamTrackProcessor.create.readableStreamDefaultController'],
  ['a name of a style', 'sk-admin-panel-with-a-very-long-name-that-goes-on-and-on'],
  ['a setting', 'npm_config_fetch_retry_maxtimeout_in_milliseconds'],
])('%s is no secret', (_, text) => {
  expect(findPii(text)).toEqual([]);
});

test.each([
  ['PRIVATE_KEY', PGP],
  ['JSON_WEB_TOKEN', tokenOf('JSON_WEB_TOKEN')],
  ['GITHUB_TOKEN', tokenOf('GITHUB_TOKEN')],
])('a %s is counted once wherever a block ends', (type, secret) => {
  for (let before = 62_000; before < 66_000; before += 97) {
    const pass = new TextPass({ source: 0, firstPassage: 0, passagesWanted: 0 });
    pass.write(`${' '.repeat(before)}${secret}\njo@example.com${' '.repeat(5000)}`);
    expect(pass.end().pii.counts.map((each) => `${each.count} ${each.type}`)).toEqual([
      `1 ${type}`,
      '1 EMAIL',
    ]);
  }
});

test('a search for secrets finds a scan whose only secret is a token', () => {
  expect(findingKindsOf(reportOf([found('secret', 'NPM_TOKEN')]))).toContain('secret');
  expect(findingKindsOf(reportOf([]))).not.toContain('secret');
});

test('secrets are findings, and only AWS keys are personal data too', () =>
  withInspector({}, async (inspector) => {
    const tokens = `${tokenOf('NPM_TOKEN')}\n`.repeat(1500);
    const result = await inspector.text(
      `${tokens}${'jo@example.com\n'.repeat(150)}AKIA${'Q7'.repeat(8)}\n${RSA}`,
    );
    expect(result.findings.map(({ kind, name, count }) => `${kind} ${name} ${count}`)).toEqual([
      'secret NPM_TOKEN 1500',
      'secret AWS_ACCESS_KEY 1',
      'secret PRIVATE_KEY 1',
      'pii EMAIL 150',
      'pii AWS_ACCESS_KEY 1',
    ]);
    expect(result.piiCounts).toEqual({ EMAIL: 150, AWS_ACCESS_KEY: 1 });
    expect(result.pii.count).toBe(151);
    expect(result.pii.entities).toHaveLength(100);
    expect(new Set(result.pii.entities.map(({ type }) => type))).toEqual(
      new Set(['EMAIL', 'AWS_ACCESS_KEY']),
    );
    expect(JSON.stringify(result)).not.toContain(tokenOf('NPM_TOKEN').slice(4, 14));
    for (const file of [RSA, PGP]) expect(await inspector.findings(file)).toEqual(['PRIVATE_KEY']);
  }));
