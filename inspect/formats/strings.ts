import type { TextWriter } from './format';

/** Shorter runs turn up in compressed data. */
const RUNS = /[\t -~]{16,}|(?:[\t -~]\0){16,}/g;
const LONGEST_HELD = 256;

/** Raw pixels and samples make long runs too, but neither words nor digits in groups. */
const hasWords = (run: string) =>
  /[A-Za-z]{3}/.test(run) ? /[ =:@_]/.test(run) : /^\D?\d{4}([ -]\d{3,6}){2,4}\D?$/.test(run);

/** Has the words in binary data searched, in ASCII and in UTF-16. */
export async function searchStrings(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  text: Pick<TextWriter, 'search'>,
): Promise<void> {
  let held = '';
  for await (const chunk of chunks) {
    const bytes = held + chunk.toString('latin1');
    // A value that is seen twice counts once.
    held = bytes.slice(-LONGEST_HELD);
    const runs = (bytes.match(RUNS) ?? []).map((run) => run.replaceAll('\0', ''));
    text.search(`${runs.filter(hasWords).join('\n')}\n`);
  }
}
