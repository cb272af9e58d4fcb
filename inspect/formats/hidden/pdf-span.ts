import { KB, MB } from '../../../core/contract/limits';
import type { Carrier, Span } from './carrier';

const END_MARK = '%%EOF';
const FIRST_OBJECT = /^%PDF-[^\r\n]{0,64}?\s*(%[^\r\n]*[\r\n]\s*)*\d+\s+\d+\s+obj/;
const HEADER = '%PDF-1.7\n';

function lastEndMark(carrier: Carrier, start: number): number {
  for (let to = carrier.sizeBytes; to > start; to -= MB - END_MARK.length) {
    const from = Math.max(start, to - MB);
    const at = carrier.read(from, to - from).lastIndexOf(END_MARK);
    if (at >= 0) return from + at + END_MARK.length;
  }
  return carrier.sizeBytes;
}

/** It runs to the last end mark, so any PDFs between are read with it. */
const spanFrom = (carrier: Carrier, start: number): Span => ({
  start,
  end: lastEndMark(carrier, start),
  isGuess: true,
});

/** Programs that read or write PDFs hold the header too, but no object after it. */
export const pdfWithHeaderAt = (carrier: Carrier, start: number): Span | undefined =>
  FIRST_OBJECT.test(carrier.text(start, KB)) ? spanFrom(carrier, start) : undefined;

const CATALOGUE = /\/(Root|Catalog)/;
const hasCatalogue = (carrier: Carrier) => carrier.matches(CATALOGUE);

/** Viewers that repair a file need no header, only a catalogue. */
export function pdfWithObjectAt(carrier: Carrier, generation: number): Span | undefined {
  const number = /\d{1,10}\s+$/.exec(carrier.text(generation - 24, 24))?.[0];
  if (!number || !/^0 obj\s*<<\s*\//.test(carrier.text(generation, 64)) || !hasCatalogue(carrier))
    return undefined;
  return { ...spanFrom(carrier, generation - number.length), prefix: HEADER };
}

/** An object's start can be spaced in any way, and its end in only one. */
export function pdfWithObjectEndingAt(carrier: Carrier, end: number): Span | undefined {
  if (!hasCatalogue(carrier)) return undefined;
  const object = /\d{1,10}\s{1,99}\d{1,5}\s{1,99}obj[^<]{0,99}<<\s*\//.exec(carrier.text(end - KB, KB));
  return object ? { ...spanFrom(carrier, end - KB + object.index), prefix: HEADER } : undefined;
}
