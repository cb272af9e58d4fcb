import { OffsetMap } from './fold/fold';
import type { Passage } from './types';
import { isWordUnit } from './words';

/** A passage and its lead together fit one toxicity segment of 1,000 bytes. */
export const PASSAGE_BYTES = 880;
const LEAD_BYTES = 120;
/** A passage of carriage returns and line feeds is the longest. */
export const MAX_PASSAGE_UNITS = 2 * PASSAGE_BYTES + 2;

const CR = 0x0d;
const LF = 0x0a;
const SPACE = 0x20;

const isLowSurrogate = (unit: number) => (unit & 0xfc00) === 0xdc00;
const isFullStop = (unit: number) => unit === 0x2e || unit === 0x21 || unit === 0x3f;

/** The CR of a CRLF is free, so that a file is cut at the same words whichever line ends it has. */
function bytesAt(text: string, at: number): number {
  const unit = text.charCodeAt(at);
  if (unit < 0x80) return unit === CR && text.charCodeAt(at + 1) === LF ? 0 : 1;
  if (unit < 0x800) return 2;
  if (isLowSurrogate(unit)) return 0;
  return (unit & 0xfc00) === 0xd800 ? 4 : 3;
}

const SENTENCE_END = 3;

/** How good a place to cut lies before `at`; below zero where it would split a character or a line end. */
function cutQuality(text: string, at: number): number {
  const before = text.charCodeAt(at - 1);
  if (before <= SPACE) {
    if (before === CR && text.charCodeAt(at) === LF) return -1;
    const beforeThat = text.charCodeAt(before === LF && text.charCodeAt(at - 2) === CR ? at - 3 : at - 2);
    return isFullStop(beforeThat) || (before === LF && beforeThat === LF) ? SENTENCE_END : 2;
  }
  if (isLowSurrogate(text.charCodeAt(at))) return -1;
  return isWordUnit(before) ? 0 : 1;
}

/** Where the passage that begins at `start` ends: after a sentence if possible, else after a word. */
export function passageEnd(text: string, start: number): number {
  let limit = start;
  for (let bytes = 0; limit < text.length; limit++) {
    bytes += bytesAt(text, limit);
    if (bytes > PASSAGE_BYTES) break;
  }
  if (limit === text.length) return limit;
  let best = { at: limit, quality: -1 };
  for (let at = limit, given = 0; given < PASSAGE_BYTES / 4; given += bytesAt(text, --at)) {
    const quality = cutQuality(text, at);
    if (quality === SENTENCE_END) return at;
    if (quality > best.quality) best = { at, quality };
  }
  return best.at;
}

/** The last words of a passage that was cut inside a sentence, so that a phrase across the cut is seen whole. */
export function leadFrom(previous: string): string {
  if (previous === '' || cutQuality(previous, previous.length) === SENTENCE_END) return '';
  let start = previous.length;
  let bytes = 0;
  for (let at = previous.length - 1; at > 0; at--) {
    bytes += bytesAt(previous, at);
    if (bytes > LEAD_BYTES) break;
    if (cutQuality(previous, at) > 0) start = at;
  }
  return previous.slice(start);
}

/** One whose language could not be detected counts as English. */
export const isForeign = ({ language = 'en' }: { language?: string }): boolean => language !== 'en';

/** Where a stretch of these passages, which follow each other, was written. `start` and `end` count in their joined text. */
export function writtenPlace(
  passages: Passage[],
  start: number,
  end: number,
): { beginOffset: number; endOffset: number } {
  const locate = (position: number, side: 'start' | 'end') => {
    let [index, at] = [0, position];
    const lengthOf = () => (passages[index] as Passage).text.length;
    while (index < passages.length - 1 && (side === 'start' ? at >= lengthOf() : at > lengthOf()))
      at -= (passages[index++] as Passage).text.length;
    const { offset, map } = passages[index] as Passage;
    return offset + new OffsetMap(map?.anchors, map?.ends, map?.starts)[side](at);
  };
  return { beginOffset: locate(start, 'start'), endOffset: locate(end, 'end') };
}

/** Turns an offset in code points into one in UTF-16 units. */
export function unitsOf(text: string): (offset: number) => number {
  if (!/[\udc00-\udfff]/.test(text)) return (offset) => Math.min(offset, text.length);
  const units = [0];
  for (const character of text) units.push((units.at(-1) as number) + character.length);
  return (offset) => units[offset] ?? text.length;
}
