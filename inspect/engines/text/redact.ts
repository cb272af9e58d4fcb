import { isPersonalData, isSecretType } from '../../../core/contract/vocabulary';
import type { PiiMatch } from './detector';
import { countCodePoints } from './passages';
import { allMatches } from './pii';
import type { Passage } from './types';

/** Stands for text that was not searched for a type that was promised. */
const UNCHECKED = 'UNCHECKED';

type Span = Omit<PiiMatch, 'score'>;

interface FoundElsewhere {
  type: string;
  beginOffset: number;
  endOffset: number;
}

function inUnits(text: string, entities: FoundElsewhere[]): Span[] {
  if (entities.length === 0) return [];
  const units = [0];
  for (const character of text) units.push((units.at(-1) as number) + character.length);
  return entities.map(({ type, beginOffset, endOffset }) => ({
    type,
    start: units[beginOffset] ?? text.length,
    end: units[endOffset] ?? text.length,
  }));
}

/** Spans that overlap become one, named after the first, or after a secret among them. Unchecked text keeps that name. */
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
    if (span.type === UNCHECKED || (isSecretType(span.type) && !isSecretType(last.type)))
      last.type = span.type;
  }
  return result;
}

const isListed = (type: string, conditions: string[]): boolean =>
  (isPersonalData(type) && (conditions.includes('pii') || conditions.includes(`pii:${type}`))) ||
  (isSecretType(type) && (conditions.includes('secret') || conditions.includes(`secret:${type}`)));

/** What lies outside these passages. */
export function outside(passages: Passage[], characters: number): FoundElsewhere[] {
  const sorted = passages.toSorted((a, b) => a.offset - b.offset);
  const ends = [0, ...sorted.map(({ offset, text }) => offset + countCodePoints(text))];
  return ends.map((beginOffset, at) => ({
    type: UNCHECKED,
    beginOffset,
    endOffset: sorted[at]?.offset ?? characters,
  }));
}

/** Replaces the PII entities and secrets that are wanted by `[TYPE]`. `more` is in code points. */
export function redact(text: string, more: FoundElsewhere[] = [], wanted: true | string[] = true): string {
  const spans = [...allMatches(text), ...inUnits(text, more)].filter(
    ({ type }) => wanted === true || type === UNCHECKED || isListed(type, wanted),
  );
  let [redacted, at] = ['', 0];
  for (const { type, start, end } of merged(spans)) {
    redacted += `${text.slice(at, start)}[${type}]`;
    at = end;
  }
  return redacted + text.slice(at);
}
