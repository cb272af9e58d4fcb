// Files that a text holds in base64, hex or uuencode.

import { KB } from '../../../core/contract/limits';
import { UNREAD_ENCODING } from '../closed-container';
import type { Carrier, Span } from './carrier';
import type { FileStart } from './starts';

type Encoding = NonNullable<Span['encoding']>;

/** The first three bytes of a file, which are looked for in each encoding, and what else has to hold of its start. */
const ENCODED_FILES: [magics: string[], start: RegExp][] = [
  [
    ['PK\x03', '7z\xbc', 'Rar', '\x1f\x8b\x08', '\xfd7z'],
    /^(PK\x03\x04|7z\xbc\xaf|Rar!\x1a|\x1f\x8b\x08[\0-\x1f]|\xfd7zXZ)/,
  ],
  [['BZh', '\x28\xb5\x2f', 'MSC'], /^(BZh.1AY|\x28\xb5\x2f\xfd|MSCF\0)/],
  [
    ['\xd0\xcf\x11', '%PD', '{\\r', 'Act', '\xe4R\\'],
    /^(\xd0\xcf\x11\xe0|%PDF-|\{\\rt|ActiveMime|\xe4R\\\{)/,
  ],
  [['MZ\0', 'MZP', 'MZx', 'MZ\x80', 'MZ\x90', 'MZA', 'MZE'], /^MZ.{60}\0\0/s],
  [
    ['\x7fEL', '\xcf\xfa\xed', '\xca\xfe\xba', 'L\0\0'],
    /^(\x7fELF|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe\0|L\0\0\0\x01\x14\x02)/,
  ],
  [
    ['\x89PN', '\xff\xd8\xff', 'GIF', 'RIF', 'II*', 'MM\0'],
    /^(\x89PNG|\xff\xd8\xff[\xdb-\xfe].{2}[\0 -~]|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*)/s,
  ],
  [
    ['#!/', '<?p', '<!D', '<!d', '<ht', '<HT', '<sc', '<sv'],
    /^(#!\/\w|<\?php|<!doctype|<html|<script|<svg)/i,
  ],
];

/** How a run goes on: on a next line that is no field, behind an escaped line break, or in the next of several joined strings. */
const JOINT = String.raw`[ \t]*\r?\n(?![\w-]{1,40}[:;])[ \t>]*|\\+[rn]|\\+(?=/)|&#(?:x0?[AD]|1[03]);|["'][ \t]*[+&.]?[\s_\\]*\+?\s*["']`;
const RUNS = {
  base64: new RegExp(String.raw`(?:[\w+/-]+|%2[BF]|${JOINT})*`, 'iy'),
  hex: new RegExp(String.raw`(?:[\da-f]+|${JOINT})*`, 'iy'),
  uuencode: /(?:[!-M][ -`]*(?:\r?\n|(?=\0)))*/y,
};
const JOINTS = new RegExp(JOINT, 'gi');
const WINDOW_BYTES = 64 * KB;
/** Longer than any joint or line of uuencode, which the window could cut. */
const MARGIN_BYTES = 512;
const SHORTEST_FILE_BYTES = 32;

/** The run from `start` on, in pieces of text with the position behind each. UTF-16 is read by dropping its zeros. */
function* piecesOf(
  carrier: Carrier,
  start: number,
  encoding: Encoding,
): Iterable<[text: string, end: number]> {
  const width = carrier.read(start + 1, 1)[0] === 0 ? 2 : 1;
  for (let at = start, size = 2 * MARGIN_BYTES; ; size = WINDOW_BYTES) {
    const window = carrier.read(at, size * width).toString(width === 2 ? 'utf16le' : 'latin1');
    RUNS[encoding].lastIndex = 0;
    const text = RUNS[encoding].exec(window)?.[0] ?? '';
    at += text.length * width;
    yield [text, at];
    if (text.length < size - MARGIN_BYTES) return;
  }
}

/** Each line states its length, and is base64 in another alphabet. */
const decodeUuLine = (line: string): Buffer => {
  const values = [...line].map((character) => (character.charCodeAt(0) - 32) & 63);
  const length = values.shift() ?? 0;
  return Buffer.from(
    Array.from({ length }, (_, index) => {
      const [at, shift] = [Math.floor((4 * index) / 3), 2 * (index % 3) + 2];
      return ((values[at] ?? 0) << shift) | ((values[at + 1] ?? 0) >> (6 - shift));
    }),
  );
};

export function* decodeRun(carrier: Carrier, start: number, encoding: Encoding): Iterable<Buffer> {
  let held = '';
  for (const [text] of piecesOf(carrier, start, encoding)) {
    if (encoding === 'uuencode') {
      yield Buffer.concat(text.split(/\r?\n/).map(decodeUuLine));
      continue;
    }
    const digits = held + text.replace(JOINTS, '').replace(/%2[BF]/gi, decodeURIComponent);
    held = digits.slice(digits.length - (digits.length % 4));
    yield Buffer.from(digits.slice(0, digits.length - held.length), encoding);
  }
  if (encoding !== 'uuencode') yield Buffer.from(held, encoding);
}

function runAt(carrier: Carrier, start: number, encoding: Encoding): Span {
  let end = start;
  for (const piece of piecesOf(carrier, start, encoding)) [, end] = piece;
  return { start, end, encoding, isGuess: true };
}

const narrow = (carrier: Carrier, position: number, length: number) =>
  carrier.text(position, length).replaceAll('\0', '');

const encodedFileAt = (encoding: Encoding, fileStart: RegExp) => (carrier: Carrier, start: number) => {
  // Office keeps each shape a second time in that attribute.
  if (/(?<!\\[nrt]|\b0x|%2C)(?<=[A-Za-z\d+/]|gfxdata=["'])$/.test(narrow(carrier, start - 24, 24)))
    return undefined;
  const [head = Buffer.alloc(0)] = decodeRun(carrier, start, encoding);
  if (head.length < SHORTEST_FILE_BYTES || !fileStart.test(head.toString('latin1', 0, 64))) return undefined;
  const span = runAt(carrier, start, encoding);
  // Manuals show the start of one.
  const isExcerpt =
    (span.end as number) - start < KB && /^(\.\.\.|\xe2\x80\xa6)/.test(carrier.text(span.end as number, 3));
  return isExcerpt ? undefined : span;
};

/** These say what they are, so they are decoded whatever they hold. */
function uuencodedAt(carrier: Carrier, at: number): Span | undefined {
  const [line, isBase64, name] =
    /^begin(-base64)? +(?:[0-7]{3,4}|[0-7]{1,2}(?=.*\r?\nM[ -`]{60})) +([^\r\n]+)\r?\n(?=[!-z]{4})/.exec(
      carrier.text(at, KB),
    ) ?? [];
  if (!line || !/[\0\r\n]/.test(carrier.text(at - 1, 1))) return undefined;
  return { ...runAt(carrier, at + line.length, isBase64 ? 'base64' : 'uuencode'), name };
}

/** RFC 5545 and 6350: an attachment, a photo or a key. */
function cardValueAt(carrier: Carrier, at: number): Span | undefined {
  const [parameters] = /^encoding=b(ase64)?(;[^:]*)?:(?=\s*[\w+/]{4})/i.exec(carrier.text(at, KB)) ?? [];
  if (!parameters || carrier.text(at - 1, 1) !== ';') return undefined;
  const name = /filename="?((?:[^";:\s]|\s+ )+)/i.exec(
    carrier.text(at - 256, 256).replace(/^.*\n(?! )/s, '') + parameters,
  )?.[1];
  return { ...runAt(carrier, at + parameters.length, 'base64'), name: name?.replace(/\r?\n /g, '') };
}

const widened = (magic: string) => [...magic].join('\0');

export const ENCODED_STARTS: FileStart[] = [
  ...ENCODED_FILES.flatMap(([magics, fileStart]) =>
    (['base64', 'hex'] as const).flatMap((encoding) =>
      magics
        .map((magic) => Buffer.from(magic, 'latin1').toString(encoding))
        .flatMap((magic) => [magic, widened(magic)])
        .map((magic) => ({
          kind: 'encoded',
          magic,
          inAnyCase: encoding === 'hex',
          spanAt: encodedFileAt(encoding, fileStart),
        })),
    ),
  ),
  { kind: 'encoded', magic: 'encoding=b', inAnyCase: true, spanAt: cardValueAt },
  ...['begin ', 'begin-base64 '].map((magic) => ({ kind: 'encoded', magic, spanAt: uuencodedAt })),
  ...['=ybegin ', '(This file must be converted with BinHex'].map((magic) => ({
    kind: 'encoded',
    magic,
    spanAt: (carrier: Carrier, start: number) =>
      UNREAD_ENCODING.test(carrier.text(start, 256)) ? { start, end: start + 256, isGuess: true } : undefined,
  })),
];
