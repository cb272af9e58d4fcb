import { redact } from '../../../../inspect/engines/text/redact';
import { checkText } from '../../../../inspect/text';
import { valuesIn } from '../../../support/found-values';
import { tokenOf } from '../../../support/made-up-secrets';

const TOKEN = 'k3Hq8ZtR5wNb2XyC7dFm4GsV9pLe6TuA';
const BASIC = Buffer.from('jo:Tr0ub4dor').toString('base64');

test.each([
  ['DB_PASSWORD=§\nPORT=1', 'swordfish'],
  ['export SMTP_PASS="§"', 'Tr0ub4dor&3'],
  ['spring.datasource.password=§', 'p@ss(w0rd'],
  ['{"user": "jo", "password": "§"}', 'hunter22'],
  ['{"body": "{\\"newPassword\\":\\"§\\"}"}', 'hunter22'],
  ['db:\n  password: §\n', 'swordfish'],
  ['- name: DB_PASSWORD\n  value: §\n', 'hunter22'],
  ['<password>§</password>', 'hunter22'],
  ['Server=a;User Id=sa;Pwd=§;Database=b', 'hunter22'],
  ['POST /login user=jo&password=§&next=1', 'hunter%2122'],
  ['mysql --password=§ shop', 'swordfish'],
  ['postgres://jo:§@db.example.org:5432/shop', 'sw0rd@fish'],
  ['{"name": "password", "value": "§"}', 'hunter22'],
  ['My password is §.', 'Tr0ub4dor'],
  ['Passwort: §', 'Sommer2026!'],
  ['user,password,role\njo,§,admin', 'swordfish'],
])('%j holds the password %j', (text, value) => {
  expect(valuesIn(text.replace('§', value))).toEqual([['PASSWORD', value]]);
});

test.each([
  ['AUTHORIZATION_HEADER', 'Authorization: Bearer §\r\n', TOKEN],
  ['AUTHORIZATION_HEADER', "curl -H 'proxy-authorization: Basic §'", BASIC],
  ['AUTHORIZATION_HEADER', '{"name": "Authorization",\n "value": "Token §"}', TOKEN.repeat(20)],
  ['SESSION_COOKIE', 'Cookie: theme=dark; shop_session=§; lang=en', TOKEN],
  ['SESSION_COOKIE', 'Set-Cookie: sid=§; HttpOnly', `s%3A${TOKEN}`],
  ['SESSION_COOKIE', '{"cookies": [{"name": "session", "value": "§"}]}', TOKEN],
  ['SESSION_COOKIE', 'example.org\tTRUE\t/\tTRUE\t0\tPHPSESSID\t§', TOKEN],
])('%s is found in %j', (type, text, value) => {
  expect(valuesIn(text.replace('§', value))).toEqual([[type, value]]);
});

test('a token in a header is both, and is redacted under its own name', () => {
  const text = `Authorization: Bearer ${tokenOf('GITHUB_TOKEN')}`;
  expect(valuesIn(text).map(([type]) => type)).toEqual(['GITHUB_TOKEN', 'AUTHORIZATION_HEADER']);
  expect(redact(text)).toBe('Authorization: Bearer [GITHUB_TOKEN]');
});

test.each([
  `AKIA${'X'.repeat(16)}`,
  'DB_PASSWORD=$'.concat('{DB_PASSWORD}'),
  'DB_PASSWORD=$PASSWORD\nPASSWORD=\nPASS=<your password>',
  'password: changeme\npassword: "********"\nhttps://user:password@example.org',
  'const password = readPassword(); this.password = options.password; f(password=password, pwd=user_pwd)',
  'interface A { password: string; }\npassword: required\npassword = None',
  '{"password": "Enter your password", "Password": "Passwort", "passwordLabel": "Secret1", "password_hash": "a1b2c3d4"}',
  'password: The word that the server asks for. The password is wrong. PWD=/home/jo',
  'Authorization: Bearer <token>\nAuthorization: Bearer YOUR_ACCESS_TOKEN_HERE\nauthorization: required by the server',
  `Cookie: theme=dark; csrf_session=${TOKEN}; _ga=GA1.2.1234567890.1234567890`,
  'check(password: Uint8Array, salt: bytes32)\nPassword = flag(14 - 1)\nDEPTH_PASS: 0x0B96;',
  'function login(user,password,done)\n  check(a,b,c)',
])('%j holds no secret', (text) => expect(valuesIn(text)).toEqual([]));

test('a password is a secret, and no personal data', async () => {
  const check = { settings: { engine: 'builtin', model: false, budgetCharacters: 0 }, telemetry: undefined };
  const { analysis, redacted } = await checkText('DB_PASSWORD=hunter22', { ...check, redact: ['pii'] });
  expect([analysis.findings, redacted]).toMatchObject([
    [{ kind: 'secret', name: 'PASSWORD' }],
    'DB_PASSWORD=hunter22',
  ]);
});
