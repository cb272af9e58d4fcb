import type { KnownCondition } from '../../../core/contract/conditions';
import { type FindingKind, isPersonalData, isSecretType } from '../../../core/contract/vocabulary';
import { type Redaction, requestedConditions } from '../../../core/report/on-request';
import type { CustomPattern } from '../../../core/wiring/custom-patterns';
import { customPatternsOf } from './custom-patterns';
import type { PiiMatch } from './detector';
import { TextFolder } from './fold';
import { ColumnReader } from './national/columns';
import { unitsOf } from './passages';
import { allMatches } from './pii';
import { CREDENTIAL_TYPES } from './secrets/credentials';
import type { Entity, Passage } from './types';

/** Stands for text that was not searched for a type that was promised. */
export const UNCHECKED = 'UNCHECKED';

type Span = Omit<PiiMatch, 'score'>;
/** In code points of the text as it was written. */
export type Place = Pick<Entity, 'type' | 'beginOffset' | 'endOffset'>;

const precisionOf = (type: string) => (!isSecretType(type) ? 0 : CREDENTIAL_TYPES.includes(type) ? 1 : 2);

/** Spans that overlap become one, named after the first, or after the most telling secret among them. Unchecked text keeps that name. */
function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.filter(({ start, end }) => end > start).sort((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (!last || span.start >= last.end) {
      result.push(span);
      continue;
    }
    last.end = Math.max(last.end, span.end);
    if (last.type === UNCHECKED) continue;
    if (span.type === UNCHECKED || precisionOf(span.type) > precisionOf(last.type)) last.type = span.type;
  }
  return result;
}

const isListed = (wanted: true | string[], kind: FindingKind, type: string): boolean =>
  wanted === true || wanted.includes(kind) || wanted.includes(`${kind}:${type}`);

/** What lies outside these passages. */
function outside(passages: Passage[], characters: number): Place[] {
  const sorted = passages.toSorted((a, b) => a.offset - b.offset);
  const ends = [0, ...sorted.map(({ endOffset }) => endOffset)];
  return ends.map((beginOffset, at) => ({
    type: UNCHECKED,
    // Only what folds to nothing stands before the first passage.
    beginOffset: at === 0 && sorted[0]?.index === 0 ? sorted[0].offset : beginOffset,
    endOffset: sorted[at]?.offset ?? characters,
  }));
}

/** Where one text was not searched for a type that the redaction promises. */
export const uncheckedIn = (
  { source, characters }: { source: number; characters: number },
  searched: Map<KnownCondition, Passage[]>,
  redaction: Redaction,
): Place[] =>
  requestedConditions({ redact: redaction }).flatMap((condition) =>
    outside(searched.get(condition)?.filter((passage) => passage.source === source) ?? [], characters),
  );

function matchesIn(text: string, patterns: CustomPattern[] | undefined): Place[] {
  const folder = new TextFolder();
  const folded = folder.write(text) + folder.end();
  const matches = allMatches(folded, { columns: new ColumnReader(), custom: customPatternsOf(patterns) });
  return matches.map(({ type, start, end }) => ({ type, ...folder.written(start, end) }));
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
}

/** The strings and numbers of a JSON text, or of the lines of a log that are JSON, and all its other lines. */
function* replaceable(text: string): Iterable<{ start: number; end: number; isNumber?: boolean }> {
  let plainFrom = 0;
  for (const { 0: piece, index } of text.matchAll(isJson(text) ? /.+/gs : /^\s*[{[].*[}\]][ \t]*$/gm)) {
    if (!isJson(piece)) continue;
    yield { start: plainFrom, end: index };
    for (const { 0: token, index: at } of piece.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g)) {
      const quote = Number(token.startsWith('"'));
      yield { start: index + at + quote, end: index + at + token.length - quote, isNumber: !quote };
    }
    plainFrom = index + piece.length;
  }
  yield { start: plainFrom, end: text.length };
}

/** Replaces the values that are wanted, as they were written, by `[TYPE]`. `more` was found by the model or Comprehend. It adds to `counts`. */
export function redact(
  text: string,
  more: Place[] = [],
  wanted: true | string[] = true,
  patterns?: CustomPattern[],
  counts: Record<string, number> = {},
): string {
  const isSecret = ({ type }: Place) => isSecretType(type) && isListed(wanted, 'secret', type);
  const places = [
    ...matchesIn(text, patterns).filter(
      (each) => isSecret(each) || (isPersonalData(each.type) && isListed(wanted, 'pii', each.type)),
    ),
    ...more.filter((each) => isSecret(each) || each.type === UNCHECKED || isListed(wanted, 'pii', each.type)),
  ];
  const inUnits = unitsOf(text);
  const spans = merged(
    places.map(({ type, beginOffset, endOffset }) => ({
      type,
      start: inUnits(beginOffset),
      end: inUnits(endOffset),
    })),
  );

  for (const { type } of spans) counts[type] = (counts[type] ?? 0) + 1;
  let [redacted, copied, next] = ['', 0, 0];
  for (const { start, end, isNumber } of replaceable(text)) {
    while ((spans[next]?.end ?? Infinity) <= start) next++;
    for (
      let at = next, span = spans[at];
      span && span.start < end && copied < end && start < end;
      span = spans[++at]
    ) {
      redacted +=
        text.slice(copied, isNumber ? start : Math.max(start, span.start)) +
        (isNumber ? `"[${span.type}]"` : `[${span.type}]`);
      copied = isNumber ? end : Math.min(end, span.end);
    }
  }
  return redacted + text.slice(copied);
}
