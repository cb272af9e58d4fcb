// A mailbox: messages one after another, each behind a line that starts with "From ".
import { MB } from '../../../core/contract/limits';
import { readRange, streamRange } from '../byte-ranges';
import type { Format, PartFile } from '../format';

const MARK = '\nFrom ';

/** Writers forget to escape a body's "From ", so it takes a sender and a date, and a header on the next line. */
function separatorLength(bytes: Buffer): number | undefined {
  return /^(\xef\xbb\xbf)?From (?=[^\n]*\d:\d\d)(?=[^\n]* \d{4}\b)[^\n]*\n(?=>?[A-Za-z][\w-]*: )/.exec(
    bytes.toString('latin1', 0, 1024),
  )?.[0].length;
}

/** Once a file is a mailbox, mail programs ask for no date. */
const laterSeparatorLength = (bytes: Buffer): number | undefined =>
  separatorLength(bytes) ??
  /^From [^\n]*\n(?=([A-Za-z][\w-]*:[^\n]*\n([ \t][^\n]*\n)*){2})/.exec(
    bytes.toString('latin1', 0, 1024),
  )?.[0].length;

function* separators({ path, sizeBytes, head }: PartFile): Iterable<{ start: number; end: number }> {
  yield { start: 0, end: separatorLength(head) ?? 0 };
  for (let from = 0; from < sizeBytes; from += MB) {
    const block = readRange(path, from, MB + 1024);
    for (let at = block.indexOf(MARK); at >= 0 && at < MB; at = block.indexOf(MARK, at + 1)) {
      const length = laterSeparatorLength(block.subarray(at + 1));
      if (length) yield { start: from + at + 1, end: from + at + 1 + length };
    }
  }
  yield { start: sizeBytes, end: sizeBytes };
}

export const mbox: Format = {
  identify: ({ head }) =>
    separatorLength(head) ? { type: 'mbox', mediaType: 'application/mbox', isContainer: true } : undefined,

  async unpack(file, parts) {
    let [start, count] = [0, 0];
    for (const separator of separators(file)) {
      if (separator.start > start) {
        const message = streamRange(file.path, start, separator.start);
        await parts.add(`message ${++count}`, message, { declaredType: 'message/rfc822' });
      }
      start = separator.end;
    }
  },
};
