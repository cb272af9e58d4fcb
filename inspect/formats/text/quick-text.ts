// For readers that look only for ASCII, and run on every scan.
import { KB } from '../../../core/contract/limits';
import { includesAny, readInto } from '../byte-ranges';
import type { PartFile } from '../format';
import { decodeFile } from './decode';

export type TextFile = Pick<PartFile, 'path' | 'sizeBytes' | 'head'> & { isShifted?: boolean };

const CHUNK_BYTES = 256 * KB;
const block = Buffer.allocUnsafe(CHUNK_BYTES);
const LONGEST_MATCH = 64;
/** In UTF-16 and UTF-32, ASCII comes with zeros. */
const isWide = (head: Buffer) =>
  head.subarray(0, KB).includes(0) || /^(fffe|feff)/.test(head.toString('hex', 0, 2));

/** In ISO-2022-JP an escape can stand within a word. A file that has one is read both with and without that encoding. */
export const readingsOf = (file: TextFile): TextFile[] =>
  includesAny(file.path, ['\x1b(', '\x1b$']) ? [file, { ...file, isShifted: true }] : [file];

/** Its text, right in its ASCII characters. Telling which of the narrow encodings it has would take longer than reading it. */
export async function* quickText(file: TextFile): AsyncIterable<string> {
  const { path, head, sizeBytes } = file;
  if (file.isShifted) {
    const decoder = new TextDecoder('iso-2022-jp');
    for (let from = 0; from < sizeBytes; from += CHUNK_BYTES)
      yield decoder.decode(readInto(block, path, from), { stream: true });
    return;
  }
  if (isWide(head)) {
    for await (const chunk of decodeFile({ ...file, members: [] })) yield chunk.replaceAll('\0', '');
    return;
  }
  yield head.toString('latin1').replace(/^\xef\xbb\xbf/, '');
  for (let from = head.length; from < sizeBytes; from += CHUNK_BYTES)
    yield readInto(block, path, from).toString('latin1');
}

/** Quicker still than a pattern. It says yes for any wide text. */
export const mayInclude = ({ path, head }: TextFile, text: string): boolean =>
  isWide(head) || includesAny(path, [text]);

/** Whether the pattern matches anywhere, which spares most files a parser. */
export async function hasMatch(file: TextFile, pattern: RegExp): Promise<boolean> {
  let last = '';
  for await (const chunk of quickText(file)) {
    if (pattern.test(chunk) || pattern.test(last + chunk.slice(0, LONGEST_MATCH))) return true;
    last = chunk.slice(-LONGEST_MATCH);
  }
  return false;
}
