// The files that are looked for inside others.

import { KB } from '../../../core/contract/limits';
import { INSTALLER_MAGICS } from '../closed-container';
import { gzipAt, isZstdFrame, rarAt, sevenZipAt, tarAt, zipEndingAt } from './archive-spans';
import type { Carrier, Span } from './carrier';
import { pdfWithHeaderAt, pdfWithObjectAt, pdfWithObjectEndingAt } from './pdf-span';

export interface FileStart {
  kind: string;
  /** Three bytes or more. */
  magic: string;
  /** The magic is in lower case, and stands for any. */
  inAnyCase?: boolean;
  /** Its headers or checksums prove where it ends. */
  isSure?: boolean;
  /** Given where the magic stands. */
  spanAt(carrier: Carrier, at: number): Span | undefined | Promise<Span | undefined>;
}

type SpanAt = FileStart['spanAt'];

const HEADER_BYTES = 64;
const ISO_DESCRIPTOR_AT = 32_769;

/** For a magic that stands this far into a header, whose hex has to match. `lengthIn` reads the file's length. */
const withHeader =
  (offset: number, pattern: RegExp, lengthIn?: (header: Buffer) => number): SpanAt =>
  (carrier, at) => {
    const [start, header] = [at - offset, carrier.read(at - offset, HEADER_BYTES)];
    if (!pattern.test(header.toString('hex'))) return undefined;
    const end = lengthIn && start + Math.max(HEADER_BYTES, lengthIn(header));
    return end && end > carrier.sizeBytes ? undefined : { start, end, isGuess: true };
  };

const textMatching =
  (pattern: RegExp): SpanAt =>
  (carrier, start) =>
    pattern.test(carrier.text(start, 512))
      ? { start, end: carrier.endOfText(start), isGuess: true }
      : undefined;

const programWithHeaderAt: SpanAt = (carrier, at) => {
  const before = carrier.read(at - 4 * KB, 4 * KB + HEADER_BYTES);
  for (
    let start = before.indexOf('MZ');
    start >= 0 && start < 4 * KB;
    start = before.indexOf('MZ', start + 1)
  )
    if (start + before.readUInt32LE(start + 0x3c) === 4 * KB)
      return { start: at - 4 * KB + start, isGuess: true };
  return undefined;
};

const isoAt: SpanAt = (carrier, at) => {
  // The primary descriptor states its number of blocks in both byte orders.
  const [start, descriptor] = [at - ISO_DESCRIPTOR_AT, carrier.read(at - 1, 88)];
  const blocks = descriptor.readUInt32LE(80);
  const isPrimary = descriptor[0] === 1 && blocks > 16 && blocks === descriptor.readUInt32BE(84);
  return isPrimary && start > 0 ? { start, end: start + 2048 * blocks, isGuess: true } : undefined;
};

/** Three bytes occur by chance, in raw pixels above all, so code has to follow. */
const SHORT_PHP =
  /^<\?=(?=[ -~\s]{8})\s*(\/\*|[$`(@]{1,3}[a-z_]|["'][ -~]{0,40}[A-Za-z]{3}|[a-z_]{3,40}\s*\()/;
const WITH_HANDLER = /^<\w+[\s/][ -;=?-~\s]*(\bon[a-z]{3,}\s*=|javascript:|srcdoc)/i;
const pageFrom = (carrier: Carrier, start: number): Span => ({
  start,
  end: carrier.endOfText(start),
  isGuess: true,
  declaredType: 'text/html',
});
/** A title can name a tag, so some count only beside `companion`, which may stand anywhere. */
const page = (magic: string, pattern: RegExp, companion?: RegExp): FileStart => ({
  kind: 'page',
  magic,
  inAnyCase: true,
  spanAt: (carrier, at) =>
    pattern.test(carrier.text(at, 512)) && (!companion || carrier.matches(companion))
      ? pageFrom(carrier, at)
      : undefined,
});
/** These run with no click, and on an element of any name. */
const handler = (magic: string): FileStart => ({
  kind: 'page',
  magic,
  inAnyCase: true,
  spanAt(carrier, at) {
    const tag = /<[a-z][ -;=?-~\s]*[\s/"']$/i.exec(carrier.text(at - 512, 512))?.[0];
    return tag && /^\w+\s*=/.test(carrier.text(at, 64)) ? pageFrom(carrier, at - tag.length) : undefined;
  },
});
const mail = (magic: string): FileStart => ({
  kind: 'eml',
  magic,
  inAnyCase: true,
  spanAt: ({ sizeBytes }, start) => ({
    start,
    end: sizeBytes,
    isGuess: true,
    declaredType: 'message/rfc822',
  }),
});
const installer = (magic: string): FileStart => ({
  kind: 'installer',
  magic,
  spanAt: (_carrier, start) => ({ start, end: start + HEADER_BYTES, isGuess: true }),
});

export const BINARY_STARTS: FileStart[] = [
  { kind: 'zip', magic: 'PK\x05\x06', isSure: true, spanAt: zipEndingAt },
  { kind: '7z', magic: "7z\xbc\xaf'\x1c", isSure: true, spanAt: sevenZipAt },
  { kind: 'rar', magic: 'Rar!\x1a\x07', isSure: true, spanAt: rarAt },
  { kind: 'gzip', magic: '\x1f\x8b\x08', isSure: true, spanAt: gzipAt },
  { kind: 'tar', magic: 'ustar', spanAt: (carrier, at) => tarAt(carrier, at - 257) },
  // Its flags, and their checksum.
  {
    kind: 'xz',
    magic: '\xfd7zXZ\0',
    spanAt: withHeader(0, /^.{12}00(00ff12d941|016922de36|04e6d6b446|0ae1fb0ca1)/),
  },
  { kind: 'bzip2', magic: '1AY&SY', spanAt: withHeader(4, /^425a683[1-9].{20}[08][0-7]/) },
  {
    kind: 'zstd',
    magic: '\x28\xb5\x2f\xfd',
    spanAt: (carrier, start) => (isZstdFrame(carrier.read(start, 20)) ? { start, isGuess: true } : undefined),
  },
  {
    kind: 'cab',
    magic: 'MSCF\0\0\0\0',
    spanAt: withHeader(0, /^.{48}0301/, (header) => header.readUInt32LE(8)),
  },
  { kind: 'lzh', magic: '-lh5-', spanAt: withHeader(2, /^.{14}.{6}00.{6}00.{8}200[0-2]/) },
  {
    kind: 'squashfs',
    magic: 'hsqs',
    spanAt: withHeader(0, /^.{56}04000000/, (header) => header.readUInt32LE(40)),
  },
  { kind: 'iso', magic: 'CD001\x01', spanAt: isoAt },
  {
    kind: 'nsis',
    magic: 'NullsoftInst',
    spanAt: withHeader(8, /^0.000000efbeadde/, (header) => header.readUInt32LE(24)),
  },
  ...INSTALLER_MAGICS.map(installer),
  { kind: 'cfb', magic: '\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1', spanAt: withHeader(0, /^.{56}feff0[9c]000600/) },
  { kind: 'pdf', magic: '%PDF-', spanAt: pdfWithHeaderAt },
  { kind: 'pdf', magic: '0 obj', spanAt: pdfWithObjectAt },
  { kind: 'pdf', magic: 'endobj', spanAt: pdfWithObjectEndingAt },
  { kind: 'exe', magic: 'PE\0\0', spanAt: programWithHeaderAt },
  {
    kind: 'elf',
    magic: '\x7fELF',
    spanAt: withHeader(0, /^.{8}0[12](0101.{18}0[1-3]00.{4}01000000|0201.{18}000[1-3].{4}00000001)/),
  },
  {
    kind: 'macho',
    magic: '\xcf\xfa\xed\xfe',
    spanAt: withHeader(0, /^.{8}0[7c]000001.{8}0[268]000000..000000/),
  },
];

/** These mean nothing in a text, a database or a program. */
export const TEXTUAL_STARTS: FileStart[] = [
  {
    kind: 'video',
    magic: 'ftyp',
    spanAt: withHeader(4, /^000000[1-3][048c].{8}(69736f|6d7034|717420|336770|617663)/),
  },
  { kind: 'rtf', magic: '{\\rtf', spanAt: withHeader(0, /^.{10}31(5c|7b|20|0[ad])/) },
  { kind: 'php', magic: '<?php', inAnyCase: true, spanAt: textMatching(/^<\?php\s/i) },
  { kind: 'php', magic: '<?=', inAnyCase: true, spanAt: textMatching(SHORT_PHP) },
  page('<!doctype html', /^<!doctype html[\s>]/i),
  page('<html', /^<html[\s/>][ -~\s]{4}/i, /<(body|head|\/html)[\s>]/i),
  page('<script', /^<script[\s/>]/i, /<\/script|<svg/i),
  ...['onload', 'onerror', 'onfocus', 'ontoggle', 'onbegin', 'onanimation', 'ontransition'].map(handler),
  // Unpackers also read a zip whose list of members is wrong or missing. Databases hold such pieces rightly.
  {
    kind: 'zip entry',
    magic: 'PK\x03\x04',
    spanAt: (carrier, start) =>
      /^.{8}[0-3].(00|03).{4}0[089ce]00.{32}(?!00)..00/.test(carrier.read(start, 30).toString('hex'))
        ? { start, end: carrier.sizeBytes, isGuess: true }
        : undefined,
  },
  ...['<svg', '<img', '<body', '<iframe', '<details', '<video', '<audio'].map((magic) =>
    page(magic, WITH_HANDLER),
  ),
  ...['mime-version:', 'content-type: multipart/'].map(mail),
];
