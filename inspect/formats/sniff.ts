// What several formats ask about a file's first bytes. Each answer is worked out once for a file.
import { isUtf8 } from 'node:buffer';
import { decodeBuffer } from 'encoding-sniffer';
import { fileTypeFromBuffer } from 'file-type/core';
import { computedMIMEType } from 'whatwg-mimetype';
import { KB } from '../../core/contract/limits';

export interface Magic {
  ext: string;
  mime: string;
}

function once<Answer>(ask: (head: Buffer) => Answer): (head: Buffer) => Answer {
  const answers = new WeakMap<Buffer, Answer>();
  return (head) => {
    if (!answers.has(head)) answers.set(head, ask(head));
    return answers.get(head) as Answer;
  };
}

/** The rule by which browsers tell text from binary. */
const isText = (bytes: Uint8Array) =>
  computedMIMEType(bytes, { contentTypeHeader: 'text/plain' }).essence === 'text/plain';

// A JPEG or GIF can open with kilobytes of printable comment, and still be shown as a picture.
const isPaddedPicture = (head: Buffer) =>
  head.toString('hex', 0, 3) === 'ffd8ff' ||
  (/^GIF8[79]a/.test(head.toString('latin1', 0, 6)) && head.includes(0));

export const startsAsText = once((head) => head.length > 0 && isText(head) && !isPaddedPicture(head));

/** file-type gives up on these when a TIFF's directory, or a PNG's first pixels, lie beyond the head. */
function pictureByMagic(head: Buffer): Magic | undefined {
  const magic = head.toString('hex', 0, 8);
  if (/^(49492[ab]00|4d4d002[ab])/.test(magic)) return { ext: 'tif', mime: 'image/tiff' };
  return magic === '89504e470d0a1a0a' ? { ext: 'png', mime: 'image/png' } : undefined;
}

/** The binary format that it starts as. By magic numbers alone UTF-16 is an MP3, and a line about a BMW a bitmap. */
export const magicOf = once(async (head): Promise<Magic | undefined> => {
  if (startsAsText(head)) return undefined;
  const magic = (await fileTypeFromBuffer(head).catch(() => undefined)) ?? pictureByMagic(head);
  // Any zlib stream starts as this library expects a DMG to.
  if (magic?.ext === 'dmg') return undefined;
  // It asks only for eleven set bits of an MPEG frame, whose rates have values that are not allowed.
  if (/^mp[123]$/.test(magic?.ext ?? '') && /^ff..(f|.[c-f])/.test(head.toString('hex', 0, 3)))
    return undefined;
  // An AVIF may call itself plain HEIF, and name its codec only among the compatible brands.
  const brands = /^(heic|avif)$/.test(magic?.ext ?? '')
    ? head.toString('latin1', 8, head.readUInt32BE(0))
    : '';
  if (!/avi[fs]/.test(brands)) return magic;
  return { ext: 'avif', mime: brands.includes('avis') ? 'image/avif-sequence' : 'image/avif' };
});

/** NUL, vertical tab and Ctrl-Z, which exports leave in text as padding, line breaks and end marks. */
const EXPORT_MARKS = [0x00, 0x0b, 0x1a];

/** The cut can fall inside a character. */
const wholeCharactersOf = (bytes: Buffer) =>
  bytes.subarray(
    0,
    Math.max(
      bytes.length - 3,
      bytes.findLastIndex((byte) => (byte & 0xc0) !== 0x80),
    ),
  );

/** Logs of terminals and chats, and exports with field separators, have some control characters. */
function isMostlyText(bytes: Buffer): boolean {
  const controls = bytes.filter((byte) => byte < 0x09 || (byte > 0x0d && byte < 0x20)).length / bytes.length;
  if (isUtf8(wholeCharactersOf(bytes))) return controls <= 1 / 8;
  // In an older encoding any byte is valid. A tenth of random bytes are controls, but a few can lack them by chance.
  const hasAsciiRun = /[ -~\r\n]{12}/.test(bytes.toString('latin1'));
  return hasAsciiRun ? controls <= 1 / 16 : controls <= 1 / 32 && bytes.length >= 256;
}

/** Pixels and sparse tables have few control characters too, but are neither UTF-8 nor cut into words and lines. */
function hasWords(bytes: Buffer): boolean {
  const breaks = bytes.filter((byte) => ' \t\r\n,;'.includes(String.fromCharCode(byte))).length;
  return breaks >= bytes.length / 200 || isUtf8(wholeCharactersOf(bytes));
}

/** UTF-16 without its mark, in a script such as Cyrillic, where every other byte is a control character. */
const wideTextOf = (bytes: Buffer): string | undefined =>
  ['utf-16le', 'utf-16be']
    .map((encoding) => new TextDecoder(encoding).decode(bytes, { stream: true }))
    .find((text) => text.includes(' ') && !/[\p{Cc}\p{Co}\p{Cn}\uFFFD]/u.test(text.replace(/\s/g, '')));

/** The start of a text, decoded well enough to tell its kind. Undefined for any other file. */
export const textStartOf = once(async (head): Promise<string | undefined> => {
  if (startsAsText(head)) {
    // UTF-32 is taken for UTF-16, with a NUL after each character.
    return decodeBuffer(head.subarray(0, 16 * KB), { transportLayerEncodingLabel: 'utf-8' }).replaceAll(
      '\0',
      '',
    );
  }
  if (await magicOf(head)) return undefined;
  const start = head.subarray(0, 2 * KB);
  const unmarked = Buffer.from(start.filter((byte) => !EXPORT_MARKS.includes(byte)));
  const isTextual =
    unmarked.length > start.length / 8 && hasWords(unmarked) && (isText(unmarked) || isMostlyText(unmarked));
  return isTextual ? unmarked.toString() : wideTextOf(start);
});

// One item of what may precede the root element: a comment, an instruction or a document type.
const PROLOG_ITEM = /\s*(?:<!--[\s\S]*?-->|<\?[^>]*>|<!doctype\s[^>[]*(?:\[[^\]]*\]\s*)?>)/iy;

/** What stands before the root element of HTML or XML, and that element's name in lower case. */
export const markupStartOf = once(async (head) => {
  // A browser shows a page whatever bytes follow its start.
  const start = (await textStartOf(head)) ?? head.toString('latin1', 0, KB);
  let position = 0;
  for (PROLOG_ITEM.lastIndex = 0; PROLOG_ITEM.test(start); ) position = PROLOG_ITEM.lastIndex;
  const root = /^\s*<(?:\w+:)?(\w+)[\s/>]/.exec(start.slice(position))?.[1]?.toLowerCase() ?? '';
  return { prolog: start.slice(0, position), root };
});
