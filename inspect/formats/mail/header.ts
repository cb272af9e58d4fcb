// Where a mail starts, and whether a text is one.
import { KB } from '../../../core/contract/limits';
import type { PartFile } from '../format';
import { hasMatch } from '../text/quick-text';

const FIELD = /^([!-9;-~]+)[ \t]*:/gm;
const USUAL_FIELDS = ['to', 'subject', 'date', 'received', 'message-id'];
const MIME_FIELDS = ['mime-version', 'content-type', 'content-transfer-encoding', 'content-disposition'];
const DECLARES_PARTS = /[\r\n]content-(type[ \t]*:\s*multipart\/|transfer-encoding[ \t]*:)/i;
/** Editors add a byte-order mark or blank lines, Apple Mail a length, and a mailbox or a POP server a line or two. */
const BEFORE_HEADER = /^(\xef\xbb\xbf)?(\d+ *\n)?[\r\n]*((?![!-9;-~]+[ \t]*:)[ -~\t]+(\r\n|\r|\n)){0,3}/;

export const headerOffset = (head: Buffer): number =>
  BEFORE_HEADER.exec(head.toString('latin1', 0, 4 * KB))?.[0].length ?? 0;

/** As the old Mac OS saved text. */
export const endsLinesInCr = (head: Buffer): boolean =>
  /^[^\r\n]*\r(?!\n)/.test(head.toString('latin1', headerOffset(head)));

/** A receipt or a log has lines with colons too, and must stay a text. */
export async function startsWithHeader(file: PartFile): Promise<boolean> {
  const { head, sizeBytes, declaredType } = file;
  const offset = headerOffset(head);
  if (!/^(?![<{"])[!-9;-~]{1,998}[ \t]*:/.test(head.toString('latin1', offset, offset + KB))) return false;
  if (/^message\/(rfc822|global|news)\b(?!-)/.test(declaredType ?? '')) return true;
  const start = head.toString('latin1', offset).replace(/\r\n?/g, '\n');
  const end = start.indexOf('\n\n');
  if (end < 0 && sizeBytes > head.length) return hasMatch(file, DECLARES_PARTS);
  const header = end < 0 ? start : start.slice(0, end);
  const fields = new Set([...header.matchAll(FIELD)].map(([, name = '']) => name.toLowerCase()));
  const count = (names: string[]) => names.filter((name) => fields.has(name)).length;
  if (/^content-type[ \t]*:\s*multipart\//im.test(header) || count(MIME_FIELDS) >= 2) return true;
  return end >= 0 && fields.has('from') && count(USUAL_FIELDS) + 2 * count(MIME_FIELDS) >= 2;
}
