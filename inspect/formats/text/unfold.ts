// Formats that break long lines anywhere, and whose readers join them again.

import { MIMEType } from 'whatwg-mimetype';
import type { PartFile } from '../format';
import { textStartOf } from '../sniff';
import { decodeFile } from './decode';

/** RFC 5545 and 6350, and the quoted-printable of vCard 2.1. */
const FOLDED_CARD = { start: /^\s*BEGIN:V(CARD|CALENDAR)/i, fold: /\r?\n[ \t]|=\r?\n(?![A-Z-]+[:;]|\r?\n)/g };
/** RFC 3676. A line that ends in a space goes on, behind any quote marks. A signature's line does not. */
const FLOWED = /(?<!\n--) \r?\n>* ?/g;
const LONGEST_FOLD = 64;

async function* joined(chunks: AsyncIterable<string>, fold: RegExp, joint: string): AsyncIterable<string> {
  let held = '';
  for await (const chunk of chunks) {
    const text = held + chunk;
    // A fold can be cut in two, so the last line break waits.
    held = /[ =]?\r?(\n[^\n]*)?$/.exec(text.slice(-LONGEST_FOLD))?.[0] ?? '';
    yield text.slice(0, text.length - held.length).replace(fold, joint);
  }
  yield held.replace(fold, joint);
}

export async function unfolded(file: PartFile): Promise<AsyncIterable<string>> {
  const chunks = decodeFile(file);
  const parameters = MIMEType.parse(file.declaredType ?? '')?.parameters;
  if (parameters?.get('format') === 'flowed')
    return joined(chunks, FLOWED, parameters.has('delsp') ? '' : ' ');
  const isCard = FOLDED_CARD.start.test((await textStartOf(file.head)) ?? '');
  return isCard ? joined(chunks, FOLDED_CARD.fold, '') : chunks;
}
