import { isCustomType, isSecretType } from '../../../core/contract/vocabulary';
import type { CustomPatterns } from './custom-patterns';
import { detect, type PiiMatch } from './detector';
import { ColumnReader } from './national/columns';
import { findLabels, numbersBeside } from './national/labels';
import { UNMISTAKABLE_NUMBERS } from './national/numbers';
import { PASSPORT } from './national/passport';
import { PII_PATTERNS } from './pii-patterns';
import { findSecrets } from './secrets';
import { CREDENTIAL_TYPES, findCredentials } from './secrets/credentials';
import { findSpacedNumbers } from './spaced-numbers';

export const DETECTORS = [PASSPORT, ...UNMISTAKABLE_NUMBERS, ...PII_PATTERNS];

const byStart = (matches: PiiMatch[]) => matches.sort((a, b) => a.start - b.start);

const findPlain = (text: string, labels = findLabels(text)): PiiMatch[] => [
  ...numbersBeside(labels, text),
  ...detect(DETECTORS, text),
];

/** A text that comes in blocks keeps one. */
export interface PiiSearch {
  columns: ColumnReader;
  custom?: CustomPatterns;
}

/**
 * All personal data and secrets of a folded text in order, overlaps included. Of two that start together, the first
 * is the likelier: a number under the heading "NHS" is no phone number.
 */
export function allMatches(
  text: string,
  { columns, custom }: PiiSearch = { columns: new ColumnReader() },
): PiiMatch[] {
  const labels = findLabels(text);
  const headings = custom ? [...labels, ...custom.labelsIn(text)].sort((a, b) => a.start - b.start) : labels;
  const plain = findPlain(text, labels);
  return byStart([
    ...findSecrets(text),
    ...findCredentials(text),
    ...columns.read(text, headings),
    ...findSpacedNumbers(text, plain, findPlain),
    ...plain,
    ...(custom?.find(text) ?? []),
  ]);
}

/** A header's token is a credential and a token, and an operator's own pattern may cover any other value. */
const layerOf = (type: string): string => (CREDENTIAL_TYPES.includes(type) || isCustomType(type) ? type : '');

/** Those that start at `from` or later, without the overlaps that would count one value twice. */
export function findPii(text: string, from = 0, search?: PiiSearch): PiiMatch[] {
  const kept: PiiMatch[] = [];
  const lastIn = new Map<string, number>();
  for (const match of allMatches(text, search)) {
    const layer = layerOf(match.type);
    const index = lastIn.get(layer) ?? -1;
    const last = kept[index];
    if (match.start >= (last?.end ?? from)) lastIn.set(layer, kept.push(match) - 1);
    // A token before an @ looks like the end of an e-mail address.
    else if (last && isSecretType(match.type) && !isSecretType(last.type)) kept[index] = match;
  }
  return byStart(kept);
}
