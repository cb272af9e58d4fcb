// Numbers that are typed with wide gaps, or that a line's end cuts in two.
// Closing up every such gap would join a table's columns, so one counts only if all of it is one value.

import { type PiiMatch, r, re } from './detector';
import { IBAN, UNLABELLED_PHONE } from './pii-patterns';

const WIDE_GAP = r`(?: {2,12}|\t| [-–] |-? {0,12}\r?\n[ \t>]{0,12})`;
const HAS_WIDE_GAP = re('', r`\d(?=${WIDE_GAP}[\dA-Z(])|[A-Z)]{1}(?<=[\dA-Z)]{2})(?=${WIDE_GAP}\d)`);
const GROUP = r`(?:[A-Z]{0,4}\d[\dA-Z]{0,30}|[A-Z]{1,4}(?=[ \r\n])|\(\d{1,4}\))`;
/** An IBAN has groups of letters too, but not at its start. */
const RUN = re(
  '',
  r`(?<![\w.])(?:\+?\d{1,19}|\(\d{1,4}\)|[A-Z]{2}\d{2,30})(?:(?:${WIDE_GAP}|[ .-])${GROUP}){1,64}`,
);
const ANY_GAP = re('', WIDE_GAP);
const LENGTH = { least: 9, most: 60 };
/** A label may stand this far before its number. */
const CONTEXT = 48;

interface Candidate {
  start: number;
  end: number;
}

function* candidatesIn(text: string): Iterable<Candidate> {
  for (const { 0: run, index } of text.matchAll(RUN)) {
    const lines = run.length < 8 * LENGTH.most && run.includes('\n') ? run.matchAll(/\S[^\r\n]*/g) : [];
    yield { start: index, end: index + run.length };
    for (const line of lines)
      yield { start: index + line.index, end: index + line.index + line[0].trimEnd().length };
  }
}

const closedUp = (run: string): string => run.replace(ANY_GAP, (gap) => (/[-–]/.test(gap) ? '-' : ' '));

/** Three columns of a table can have the shape of a phone number, which has no checksum. */
const isSure = ({ type, score }: PiiMatch, number: string) =>
  type !== 'PHONE' || score !== UNLABELLED_PHONE || /[(-]/.test(number);

/** `find` is the search for values that are written plainly, and `plain` what it has found in the text. */
export function findSpacedNumbers(
  text: string,
  plain: PiiMatch[],
  find: (text: string) => PiiMatch[],
): PiiMatch[] {
  if (text.search(HAS_WIDE_GAP) < 0) return [];
  const wholeValues = new Map(plain.map(({ start, end }) => [start, end]));
  const placed = new Map<number, Candidate & { number: string; shape: string }>();
  let joined = '';
  for (const { start, end } of candidatesIn(text)) {
    const run = text.slice(start, end);
    const number = run.length < 8 * LENGTH.most ? closedUp(run) : run;
    // A value that ends its line or cell goes on in no other.
    const isComplete = /^ *[\t\r\n]/.test(text.slice(wholeValues.get(start) ?? end, end));
    if (number === run || isComplete || number.length < LENGTH.least || number.length > LENGTH.most) continue;
    joined += `\n\n${text.slice(Math.max(0, start - CONTEXT), start).replace(/^.*\d/s, '')}`;
    placed.set(joined.length, { start, end, number, shape: run.replace(/\d/g, '0') });
    joined += number;
  }

  const matches = joined ? find(joined) : [];
  // Among the rows of a table, a tenth pass a checksum by chance.
  const [starts, balance] = [new Set(matches.map(({ start }) => start)), new Map<string, number>()];
  for (const [at, { shape }] of placed)
    balance.set(shape, (balance.get(shape) ?? 0) + (starts.has(at) ? 1 : -1));

  return matches.flatMap((match) => {
    const candidate = placed.get(match.start);
    if (!candidate || (balance.get(candidate.shape) as number) < 0 || !isSure(match, candidate.number))
      return [];
    if (match.end - match.start === candidate.number.length)
      return { ...match, start: candidate.start, end: candidate.end };
    // An IBAN's own length says where it ends.
    const characters = joined.slice(match.start, match.end).replace(/\W/g, '').length;
    const written =
      match.type === IBAN &&
      new RegExp(`^(?:\\W*\\w){${characters}}`).exec(text.slice(candidate.start, candidate.end));
    return written ? { ...match, start: candidate.start, end: candidate.start + written[0].length } : [];
  });
}
