// The ways in which a text is written otherwise than it reads.

import { unescape as decodePercent } from 'node:querystring';
import { decodeHTMLStrict } from 'entities';
import { r, re } from '../detector';
import { COMMON_CARD, passesLuhn } from '../pii-checks';

export interface Rule {
  pattern: RegExp;
  /** What the match reads as. Undefined leaves it as it is. */
  read(match: RegExpExecArray): string | undefined;
}

const CONTROL_ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
const PLAIN_CARD = /\d{4}(?:[ -]?\d){10,12}(?!\d)/y;
const HEX = '[\\da-fA-F]';
const CONTINUATION = `%[89abAB]${HEX}`;

/** In "%4111 1111 1111 1111" a person sees a card, and no letter A. */
function isBeforeCard({ input, index, 0: written }: RegExpExecArray): boolean {
  if (!/^\D+[3-6]\d+$/.test(written)) return false;
  PLAIN_CARD.lastIndex = index + written.search(/\d/);
  const digits = PLAIN_CARD.exec(input)?.[0].replace(/\D/g, '') ?? '';
  return COMMON_CARD.test(digits) && passesLuhn(digits);
}

/** Of JSON and source code, however often they were escaped; of URLs, one character at a time; and of HTML. */
export const ESCAPES: Rule = {
  pattern: re(
    '',
    r`\\(?<!\\\\)\\{0,15}(?:([nrt"'/])|(u${HEX}{4}|x${HEX}{2}))`,
    `|%(?:[0-7]${HEX}|[cdCD]${HEX}${CONTINUATION}|[eE]${HEX}(?:${CONTINUATION}){2}|[fF][0-4](?:${CONTINUATION}){3})`,
    r`|&(?:#\d{1,7}|#[xX]${HEX}{1,6}|[a-zA-Z]{2,16});`,
  ),
  read(match) {
    const [written, letter, code] = match;
    if (letter) return CONTROL_ESCAPES[letter] ?? letter;
    if (isBeforeCard(match)) return undefined;
    if (code) return String.fromCharCode(Number.parseInt(code.slice(1), 16));
    if (written.startsWith('&')) return decodeHTMLStrict(written);
    return written.length === 3
      ? String.fromCharCode(Number.parseInt(written.slice(1), 16))
      : decodePercent(written);
  },
};

const VALUE_REACH = 200;
const FORM_BEFORE = /[\w\]]=([^\s&"'=@/+]*(?:\+[^\s&"'=@/+]*)*)$/;
const FORM_AFTER = /^[^\s&"'=@/]*(?=[\s&"']|$)/;
const BASE64 = /^(?=.*[a-z][A-Z])(?=.*\d)[A-Za-z\d+]{24,}$/;

/** A form sends a space as a plus. A phone number, an address and base64 have real ones. */
export const FORM_SPACES: Rule = {
  pattern: /\+(?<![\s=+(]\+)/g,
  read({ input, index }) {
    const key = input.slice(Math.max(0, index - VALUE_REACH), index);
    const before = key.includes('=') ? FORM_BEFORE.exec(key.slice(key.lastIndexOf('=') - 1))?.[1] : undefined;
    const after = before && FORM_AFTER.exec(input.slice(index, index + VALUE_REACH))?.[0];
    return after && !BASE64.test(before + after) ? ' ' : undefined;
  },
};

/** Each script's digits stand in runs of ten, from zero. */
function digitValue(code: number): number {
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return (code - zero) % 10;
}

const SPACES = r`\u00a0\u2000-\u200a\u202f\u205f\u3000`;
const DASHES = r`\u2010-\u2013\u2212`;

/** Terminal colours, invisible characters, other scripts' digits and their marks, full-width forms, and fine spaces. */
export const CHARACTERS: Rule = {
  pattern: re(
    'u',
    r`(\x1b\[[\d;]{0,40}[A-Za-z]|[\p{DI}\p{Cf}]+|\p{M}(?<=\p{Nd}\p{M})\p{M}*)`,
    r`|([^\P{Nd}0-9])|([${SPACES}])|([${DASHES}](?<=\p{Nd}.)(?=\p{Nd}))|[＋－．＠Ａ-Ｚ＿ａ-ｚ]`,
  ),
  read([written, unseen, digit, space, dash]) {
    if (unseen) return '';
    if (digit) return String(digitValue(digit.codePointAt(0) as number));
    return space ? ' ' : dash ? '-' : written.normalize('NFKC');
  },
};

/** Without any of these, that rule's slow pattern need not run. */
export const UNUSUAL_CHARACTER = /[^\0-\x1a\x1c-\x7f¡-¬®-ÿ’‘“”—…]/;
