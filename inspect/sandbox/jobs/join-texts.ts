import { appendFileSync, createReadStream, readFileSync, statSync, writeFileSync } from 'node:fs';
import { LIMITS, MB } from '../../../core/contract/limits';
import { redact } from '../../engines/text/redact';
import { LEFT_OUT } from '../../engines/text/seen-text';
import { Failure } from '../../failure';
import type { Jobs } from '../protocol';

/** Of one part. It is redacted in one piece, because a heading counts for all the rows below it. */
const MAX_REDACTED_BYTES = 20 * MB;

export const joinTexts: Jobs['joinTexts'] = async ({ pieces, redaction, patterns, to }) => {
  const sizes = pieces.map(({ path }) => statSync(path).size);
  const totalBytes = sizes.reduce((sum, size) => sum + size, 0);
  if (totalBytes > LIMITS.fileBytes || (redaction && sizes.some((size) => size > MAX_REDACTED_BYTES)))
    throw new Failure('limit_exceeded', 'The file holds too much text to hand out.');

  const redacted: Record<string, number> = {};
  let hasLineEnd = true;
  function write(text: string): void {
    appendFileSync(to, text);
    if (text) hasLineEnd = text.endsWith('\n');
  }
  writeFileSync(to, '', { mode: 0o600 });
  for (const { heading, path, places } of pieces) {
    const chunks = redaction
      ? [redact(readFileSync(path, 'utf8'), places, redaction, patterns, redacted)]
      : createReadStream(path, 'utf8');
    if (heading) write(`${hasLineEnd ? '' : '\n'}${heading}\n`);
    for await (const chunk of chunks) write(chunk.replaceAll(LEFT_OUT, ''));
  }
  return { redacted };
};
