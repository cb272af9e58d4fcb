import fc from 'fast-check';
import { encrypted } from '../../../inspect/formats/encrypted';
import { zip } from '../../support/archives';
import { eml } from '../../support/carriers';
import { startInspector } from '../../support/inspector';
import { compoundFile } from '../../support/locked-documents';
import { randomBytes } from '../../support/random-bytes';

const inspector = startInspector();
afterAll(inspector.stop);

const bytes = (hex, randomLength = 0) => Buffer.concat([Buffer.from(hex, 'hex'), randomBytes(randomLength)]);
const packet = (tag, body) => Buffer.concat([Buffer.from([0xc0 | tag, body.length]), body]);
const armour = (label, content, headers = '') =>
  `-----BEGIN ${label}-----\n${headers}\n${content.toString('base64').replace(/.{64}/g, '$&\n')}\n-----END ${label}-----\n`;

// RFC 9580: a session key for an RSA key or for a password, and then the ciphertext.
const ciphertext = packet(18, bytes('01', 99));
const toKey = Buffer.concat([packet(1, bytes('03112233445566778801', 99)), ciphertext]);
const toPassword = Buffer.concat([bytes('8c0d04090302', 9), ciphertext]);
const signature = packet(2, bytes('04000108', 99));
const age = Buffer.concat([Buffer.from('age-encryption.org/v1\n-> scrypt c2FsdA 18\n'), randomBytes(99)]);
const openssl = Buffer.concat([Buffer.from('Salted__'), bytes('00ff'.repeat(8), 48)]);
const message = armour('PGP MESSAGE', toKey, 'Comment: made for a test\n');

test.each([
  ['PGP to a key', toKey],
  ['PGP to a password', toPassword],
  ['armoured PGP', message],
  ['armoured PGP with a BOM and CRLF', `\ufeff\r\n${message.replaceAll('\n', '\r\n')}`],
  ['armoured PGP in UTF-16', Buffer.from(`\ufeff${message}`, 'utf16le')],
  ['age', age],
  ['armoured age', armour('AGE ENCRYPTED FILE', age)],
  ['OpenSSL', openssl],
  ['OpenSSL in base64', `${openssl.toString('base64')}\n`],
  ['S/MIME', bytes('3082019906092a864886f70d010703', 99)],
  ['LUKS', bytes('4c554b53babe0002', 99)],
  ['a DOCX with upper-case stream names', compoundFile({ ENCRYPTEDPACKAGE: randomBytes(99) })],
  ['a rights-managed DOC', compoundFile({ WordDocument: Buffer.from('x'), '\tDRMContent': randomBytes(99) })],
])('%s is encrypted, also as a part', async (_name, locked) => {
  expect(await inspector.outcome(locked)).toBe('encrypted');
  expect((await inspector.scan(eml({ 'a.zip': zip({ locked }) }))).gaps).toEqual([
    { reason: 'encrypted', path: ['a.zip', 'locked'] },
  ]);
});

test.each([
  ['a public key', packet(6, bytes('04', 99))],
  ['an armoured secret key', armour('PGP PRIVATE KEY BLOCK', packet(5, bytes('04', 99)))],
  ['a signature', signature],
  ['a signed message', armour('PGP MESSAGE', Buffer.concat([packet(4, bytes('03', 12)), signature]))],
  ['a clear-signed mail', eml({ 'signature.asc': armour('PGP SIGNATURE', signature) })],
  ['an S/MIME signature', bytes('3082019906092a864886f70d010702', 99)],
  ['an encrypted private key', armour('ENCRYPTED PRIVATE KEY', bytes('308201', 99))],
  ['text about OpenSSL', 'Salted__ is how such a file starts.\n'],
  ['a manual that quotes a message', `It looks like this:\n\n${message}`],
])('%s is clean', async (_name, content) => {
  expect(await inspector.outcome(content)).toBe('clean');
});

test('random bytes after the start of a packet are not taken for ciphertext', () => {
  const start = fc.constantFrom('', '85', '8c', 'c1', 'c3', 'c1ff', 'ca00');
  fc.assert(
    fc.property(start, fc.uint8Array({ maxLength: 600, size: 'max' }), (hex, rest) => {
      expect(encrypted.identify({ head: Buffer.concat([Buffer.from(hex, 'hex'), rest]) })).toBeUndefined();
    }),
    { seed: 1, numRuns: 3000 },
  );
});
