// Files that are ciphertext as a whole. Keys, signatures and signed messages are not among them.

import { constants, inflateRawSync, inflateSync } from 'node:zlib';
import { KB } from '../../core/contract/limits';
import type { FileType, Format } from './format';

const PGP = { type: 'pgp', mediaType: 'application/pgp-encrypted' };
const AGE = { type: 'age', mediaType: 'application/x-age-encrypted' };
const OPENSSL = { type: 'openssl', mediaType: 'application/x-openssl-encrypted' };
const SMIME = { type: 'p7m', mediaType: 'application/pkcs7-mime' };

/** RFC 9580, section 5: packets that carry a session key, with their versions, and those that carry ciphertext. */
const KEY_PACKETS: Record<number, number[]> = { 1: [2, 3, 6], 3: [4, 5, 6] };
const CIPHERTEXT_PACKETS: Record<number, number[] | undefined> = { 9: undefined, 18: [1, 2], 20: [1] };
const MARKER_PACKET = 10;
const COMPRESSED_PACKET = 8;
/** A signature that announces the data, and the data. */
const PLAIN_PACKETS = [4, 11];

/** RFC 9580, section 4.2. The length of a packet that comes in pieces is not needed here. */
function readPacket(bytes: Buffer, at: number) {
  const [first = 0, second = 0] = bytes.subarray(at);
  if (!(first & 0x80) || at + 7 > bytes.length) return undefined;
  if (!(first & 0x40)) {
    const lengthBytes = [1, 2, 4][first & 3];
    const length = lengthBytes ? bytes.readUIntBE(at + 1, lengthBytes) : 0;
    return { tag: (first >> 2) & 15, body: at + 1 + (lengthBytes ?? 0), length };
  }
  const tag = first & 0x3f;
  if (second === 255) return { tag, body: at + 6, length: bytes.readUInt32BE(at + 2) };
  if (second < 192 || second >= 224) return { tag, body: at + 2, length: second };
  return { tag, body: at + 3, length: ((second - 192) << 8) + bytes.readUInt8(at + 2) + 192 };
}

/** The third byte of the packet names a public-key algorithm, or the way that a key is made from a password. */
function isKeyPacket(tag: number, body: Buffer): boolean {
  const [version = 0, cipher = 0, derivation = 0] = body;
  if (!KEY_PACKETS[tag]?.includes(version)) return false;
  if (tag === 3) return version > 4 || (cipher >= 1 && cipher <= 13 && derivation <= 4);
  return version === 6 || [1, 2, 8, 16, 18, 20, 25, 26].includes(body[9] ?? 0);
}

/** OpenPGP has no magic number: a message is session keys, and then ciphertext. */
function isPgpCiphertext(bytes: Buffer): boolean {
  let keys = 0;
  for (let packet = readPacket(bytes, 0); packet; packet = readPacket(bytes, packet.body + packet.length)) {
    const body = bytes.subarray(packet.body);
    if (keys > 0 && packet.tag in CIPHERTEXT_PACKETS)
      return CIPHERTEXT_PACKETS[packet.tag]?.includes(body[0] ?? 0) ?? true;
    if (isKeyPacket(packet.tag, body)) keys++;
    else if (packet.tag !== MARKER_PACKET) return false;
  }
  return false;
}

/** RFC 5652 and 5083: a sequence that starts with the identifier of enveloped or encrypted data. */
const CMS_CIPHERTEXT =
  /^30(80|81..|82.{4}|83.{6}|84.{8})06(092a864886f70d01070[36]|0b2a864886f70d0109100117)/;

const MAGIC: [RegExp, FileType][] = [
  [/^age-encryption\.org\/v1\r?\n-> /, AGE],
  [/^Salted__.{8}.*[^\s -~]/s, OPENSSL],
  [/^encrcdsa\0/, { type: 'dmg', mediaType: 'application/x-apple-diskimage' }],
  [/^LUKS\xba\xbe/, { type: 'luks', mediaType: 'application/x-luks' }],
  [/^.{3}-FVE-FS-/s, { type: 'bitlocker', mediaType: 'application/x-bitlocker' }],
  [/^AES[^ -~]\0{2}.CREATED_BY/s, { type: 'aes', mediaType: 'application/x-aescrypt' }],
  [/^v\xe8.`\xc4.\xe3\x86/s, { type: 'rpmsg', mediaType: 'application/x-microsoft-rpmsg-message' }],
];

function identifyBinary(bytes: Buffer): FileType | undefined {
  if (isPgpCiphertext(bytes)) return PGP;
  if (CMS_CIPHERTEXT.test(bytes.toString('hex', 0, 20))) return SMIME;
  const start = bytes.toString('latin1', 0, 64);
  return MAGIC.find(([pattern]) => pattern.test(start))?.[1];
}

/** The text forms: a line that names the kind, perhaps headers, and base64. OpenSSL's is base64 alone. */
const ARMOUR =
  /^\s*(?:-----BEGIN (?:PGP MESSAGE|AGE ENCRYPTED FILE|PKCS7|CMS)-----\s+(?:[\w-]+: [^\r\n]*[\r\n]\s*)*|(?=U2FsdGVkX1))([\w+/\s]{22,})/;

/** What the text forms stand for, or else the bytes themselves. */
function withoutArmour(head: Buffer): Buffer {
  // Editors and PowerShell add a byte-order mark, or save as UTF-16.
  const start = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*[-U]/.test(head.toString('latin1', 0, 1024))
    ? head.toString('latin1').replace(/^[\xbb-\xff]{2,3}|\0/g, '')
    : '';
  const base64 = ARMOUR.exec(start)?.[1];
  return base64 ? Buffer.from(base64, 'base64') : head;
}

/** A message that is only stored or signed needs no key. RFC 9580, sections 5.4, 5.6 and 5.9. */
export function isPgpMessage(head: Buffer): boolean {
  const bytes = withoutArmour(head);
  const packet = readPacket(bytes, 0);
  if (packet?.tag !== COMPRESSED_PACKET) return bytes !== head && PLAIN_PACKETS.includes(packet?.tag ?? 0);
  const [method, body] = [bytes[packet.body], bytes.subarray(packet.body + 1, packet.body + KB)];
  if (method === 3) return body.toString('latin1', 0, 3) === 'BZh';
  try {
    const options = { finishFlush: constants.Z_SYNC_FLUSH };
    const inner = method === 1 ? inflateRawSync(body, options) : inflateSync(body, options);
    return PLAIN_PACKETS.includes(readPacket(inner, 0)?.tag ?? 0);
  } catch {
    return false;
  }
}

export const encrypted: Format = {
  identify: ({ head }) => identifyBinary(withoutArmour(head)),
  unpack: async (_file, parts) => parts.gap('encrypted'),
};
