// Finds the words that name a kind of value, and the numbers beside them.

import { isCellBelow, type PiiMatch, r } from '../detector';
import { CHECKED_NUMBERS, CHECKED_TYPES, type CheckedType, isValid } from './numbers';
import { VALUE_KINDS, type ValueKind } from './value-kinds';

export interface Label {
  start: number;
  end: number;
  kinds: ValueKind[];
}

const SCORE = 0.9;
/** How far a number may start after its label, and end before it. */
const [AFTER, BEFORE] = [64, 24];
const LONGEST_NUMBER = 48;
/** A list after one label is read this far, which is within `PII_REACH`. */
const LIST_UNITS = 400;

const withoutAccents = (text: string) => text.normalize('NFD').replace(/[\u0300-\u036f]/g, '');
const keyOf = (label: string) => withoutAccents(label.toLowerCase()).replace(/[\s_.-]/g, '');
const hashOf = (hash: number, unit: number) => ((hash << 5) | (unit & 31)) & 0x7fff;

const kindsByLabel = new Map<string, ValueKind[]>();
const spellings = new Set<string>();
for (const [kind, labels] of VALUE_KINDS) {
  for (const label of labels) {
    kindsByLabel.set(keyOf(label), [...new Set(kindsByLabel.get(keyOf(label))).add(kind)]);
    for (const spelling of [label, label.normalize('NFD'), withoutAccents(label)]) spellings.add(spelling);
  }
}

/** Hashes of each label's first three characters, in any case. Trying LABEL only there is several times as fast. */
const BEGINNINGS = new Uint8Array(0x8000);
for (const spelling of spellings) {
  for (const joint of ['', ' ', '_', '-', '.']) {
    const beginning = [...spelling.replaceAll(' ', joint).slice(0, 3)];
    BEGINNINGS[beginning.reduce((hash, character) => hashOf(hash, character.charCodeAt(0)), 0)] = 1;
  }
}

const NUMBER_WORD = 'number|nummer|numero|num|no|nr|id|card';
const LABEL = new RegExp(
  `(${[...spellings]
    .sort((a, b) => b.length - a.length)
    .map((spelling) => spelling.replaceAll('.', r`\.`).replaceAll(' ', r`[\s_.-]{0,2}`))
    .join('|')})(?:s?(?:${NUMBER_WORD})|s)?`,
  'iy',
);

const isLower = (unit: number) => (unit >= 0x61 && unit <= 0x7a) || (unit >= 0xdf && unit <= 0x17f);
const isUpper = (unit: number) => unit >= 0x41 && unit <= 0x5a;

/** Between two words, those of `customer_bsn` and `customerBsn` included. */
function isBoundary(text: string, at: number): boolean {
  const before = text.charCodeAt(at - 1);
  const after = text.charCodeAt(at);
  return isLower(before) ? !isLower(after) : !isUpper(before) || !(isLower(after) || isUpper(after));
}

/** The first place from `from` on where a label may begin. */
function nextBeginning(bytes: Uint8Array, from: number): number {
  for (let at = from, hash = 0; at < bytes.length; at++) {
    hash = hashOf(hash, bytes[at] as number);
    if (BEGINNINGS[hash] === 1 && at >= from + 2) return at - 2;
  }
  return -1;
}

export function findLabels(text: string): Label[] {
  const labels: Label[] = [];
  // The hash needs only each character's low byte, and bytes are faster to read than a string.
  const bytes = Buffer.from(text, 'latin1');
  for (let start = nextBeginning(bytes, 0); start >= 0; start = nextBeginning(bytes, start + 1)) {
    if (!isBoundary(text, start)) continue;
    LABEL.lastIndex = start;
    const label = LABEL.exec(text)?.[1];
    const kinds = label && isBoundary(text, LABEL.lastIndex) && kindsByLabel.get(keyOf(label));
    if (!kinds) continue;
    labels.push({ start, end: LABEL.lastIndex, kinds });
    start = LABEL.lastIndex - 1;
  }
  return labels;
}

const patternsOf = (flags: string, around: (shape: string) => string) =>
  Object.fromEntries(
    CHECKED_TYPES.map((type) => [type, new RegExp(around(CHECKED_NUMBERS[type].shape), flags)]),
  ) as Record<CheckedType, RegExp>;

/** Not a piece of a longer number, a sum of money or a time. Data frames add `.0` to whole numbers. */
const START = r`(?<![A-Z\d+$€£]|\d[./-]|\d{3} (?=\d{1,4} ))`;
const END = r`(?![A-Z\d]|(?!\.0\b)[./:-]\d|(?<= \d{1,4}) \d{3,4}(?![\d./-]))`;
const FIRST = patternsOf('i', (shape) => `${START}(?:${shape})${END}`);
const NEXT = patternsOf(
  'iy',
  (shape) => r`[\s"',;&*•-]{1,16}(?:(?:and|or|und|en|et|[eiy]) )?(${shape})${END}`,
);
/** As in "… (BSN)" and "… is my BSN". */
const LAST = patternsOf(
  'i',
  (shape) => r`${START}(${shape})(?: ?[(\[]| (?:is|ist|est|es|è|é|to|jest) (?:\S{1,5} ){1,2})$`,
);

/** Between a label and a number, any of these shows that the number is something else. */
const OTHER_SUBJECT = new RegExp(
  [
    r`\d{7}`,
    r`\b(?:order|invoice|ticket|tracking|phone|tel\b|call|bestell|rechnung|commande|factu|pedido|ordine|fattura|zamów|faktur)`,
    r`[,;&{]\s*["']?(?!value|${NUMBER_WORD})[\w-]{1,32}["']?\s*[:=]`,
    r`\s(?!value|number)\w{1,32}=`,
  ].join('|'),
  'i',
);

/** These are everyday words too, in some language. They count only where the number follows at once. */
const EVERYDAY_WORD = /^(?:(?:[Ss]in|[Tt]in|[Pp]an|[Ee]pic|[Nn]i(?:e|no)|[Nn]as|[Ii][Dd] card)s?|NAS)$/;
const AT_ONCE = new RegExp(r`^(?:[\s"'#:=>_.°º-]|${NUMBER_WORD}|is|est?){0,12}$`, 'i');

function numbersAfter(type: CheckedType, text: string, { start, end: from }: Label): PiiMatch[] {
  const rest = text.slice(from, from + LIST_UNITS + LONGEST_NUMBER);
  const first = FIRST[type].exec(rest.slice(0, AFTER + LONGEST_NUMBER));
  if (!first || first.index > AFTER) return [];
  const between = rest.slice(0, first.index);
  if (OTHER_SUBJECT.test(between) || isCellBelow(between, rest.slice(first.index + first[0].length)))
    return [];
  if (EVERYDAY_WORD.test(text.slice(start, from)) && !AT_ONCE.test(between)) return [];
  const matches: PiiMatch[] = [];
  const next = NEXT[type];
  next.lastIndex = first.index + first[0].length;
  for (
    let found: string | undefined = first[0];
    found && isValid(type, found);
    found = next.exec(rest)?.[1]
  ) {
    if (next.lastIndex > LIST_UNITS) break;
    const end = from + next.lastIndex;
    matches.push({ type, score: SCORE, start: end - found.length, end });
  }
  return matches;
}

function numberBefore(type: CheckedType, text: string, to: number): PiiMatch[] {
  const from = Math.max(0, to - BEFORE - LONGEST_NUMBER);
  const { index = 0, 1: found } = LAST[type].exec(text.slice(from, to)) ?? ({} as Partial<RegExpExecArray>);
  if (!found || !isValid(type, found)) return [];
  return [{ type, score: SCORE, start: from + index, end: from + index + found.length }];
}

export function numbersBeside(labels: Label[], text: string): PiiMatch[] {
  const matches: PiiMatch[] = [];
  // Where the next two digits are, or the letters that Italy puts in their place. Most labels in a text have none near them, and cost nothing more.
  const digits = /\d\W?\d|[LMNP-V]{2}[A-Z][LMNP-V]{3}[A-Z]\b/g;
  let digitsAt = -Infinity;
  for (const label of labels) {
    const { start, end, kinds } = label;
    const types = CHECKED_TYPES.filter((type) => kinds.some((kind) => kind.type === type));
    if (types.length === 0) continue;
    const earliest = start - BEFORE - LONGEST_NUMBER;
    if (digitsAt < earliest) {
      digits.lastIndex = Math.max(0, earliest);
      digitsAt = digits.exec(text)?.index ?? Infinity;
    }
    if (digitsAt > end + AFTER + LONGEST_NUMBER) continue;
    for (const type of types)
      matches.push(...numberBefore(type, text, start), ...numbersAfter(type, text, label));
  }
  return matches;
}
