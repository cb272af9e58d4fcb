import { isIPv6 } from 'node:net';
import { type Detector, isCellBelow, NUMBER_END, NUMBER_START, PII_REACH, r, re } from './detector';
import {
  COMMON_CARD,
  COMPACT_TIMESTAMP,
  countPhoneDigits,
  ibanLength,
  passesLuhn,
  RARE_CARD,
} from './pii-checks';
import { FILLER } from './secrets/tokens';

const GAP = '[ -]';
const PHONE_GAP = '[ .-]';
/** Only where a plus or a label shows that it is no date or fraction. */
const ANY_GAP = '(?:[ ./-]| / )';
const EXTENSION = r`(?: ?(?:x|ext\.? ?)\d{1,6})?`;
export const IBAN = 'INTERNATIONAL_BANK_ACCOUNT_NUMBER';
/** The score of a number that only its shape makes one. */
export const UNLABELLED_PHONE = 0.8;
const OCTET = r`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const SSN_AREA = r`(?!000|666|9)\d{3}`;
const SECRET_KEY = r`([A-Za-z\d/+]{40})(?![\w/+])`;
const LOCAL_PART = r`\w\u00c0-\u024f`;

const CARD_WORDS = /card|credit|debit|visa|maestro|\bcc\b/i;

function acceptCard(found: string, text: string, start: number): number {
  if (passesLuhn(found)) {
    const digits = found.replace(/\D/g, '');
    const isCommon = COMMON_CARD.test(digits);
    if (isCommon && (digits !== found || !COMPACT_TIMESTAMP.test(digits))) return found.length;
    if ((isCommon || RARE_CARD.test(digits)) && CARD_WORDS.test(text.slice(Math.max(0, start - 48), start)))
      return found.length;
  }
  // After four groups of four, a fifth may be the security code.
  return found.length === 23 ? acceptCard(found.slice(0, 19), text, start) : 0;
}

/** A date, a decimal number, a span of years, or a signed amount in thousands. */
const OTHER_NUMBER =
  /^(?:(?:\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d{2,4})(?: |$)|\+?\d+\.\d+$|(?:19|20)\d\d\D(?:19|20)\d\d$|\+\d{1,3}(?:[ .]\d{3}){2}$|\+\d{1,3}(?:[ .]\d{3})+[ .]000$)/;

const unlessFiller = (found: string) => (FILLER.test(found) ? 0 : found.length);

/** A user at a host, as git and ssh write it, or the end of what stands before a URL's host. */
const isLogin = (found: string, text: string, start: number): boolean =>
  (found.startsWith('git@') && /[:/]/.test(text.charAt(start + found.length))) ||
  /:\/\/[^\s/?#,;"'<>]*$/.test(text.slice(Math.max(0, start - PII_REACH), start));

function acceptPhone(fewest: number, most: number) {
  return (found: string): number => {
    const digits = countPhoneDigits(found);
    return digits >= fewest && digits <= most && !OTHER_NUMBER.test(found) ? found.length : 0;
  };
}

const ANY_PHONE = r`\(?\d{1,5}\)?(?:${ANY_GAP}?\d{2,5}){1,5}${EXTENSION}${NUMBER_END}`;

const WHOLE_PHONE = new RegExp(r`^\+?(?:\d{1,3}${ANY_GAP})?${ANY_PHONE}$|^\+?\d{7,15}$`);
export const isPhoneCell = (cell: string): boolean => WHOLE_PHONE.test(cell) && acceptPhone(7, 15)(cell) > 0;

export function isCardCell(cell: string): boolean {
  const digits = cell.replace(/[ .-]/g, '');
  return (COMMON_CARD.test(digits) || RARE_CARD.test(digits)) && passesLuhn(digits);
}

/** Where two matches start together, the earlier detector wins. */
export const PII_PATTERNS: Detector[] = [
  {
    type: 'EMAIL',
    score: 0.99,
    pattern: re(
      'i',
      r`@(?<=[${LOCAL_PART}]@)(?:[a-z\d\u00c0-\u024f-]{1,63}\.){1,6}(?!(?:png|jpe?g|gif|svg|webp|js|css)\b)`,
      r`[a-z]{2,24}(?![a-z\d])(?<=([${LOCAL_PART}][${LOCAL_PART}.%+'-]{0,63}@[^@]{4,408}))`,
    ),
    accept: (found, text, start) => (isLogin(found, text, start) ? 0 : found.length),
  },
  { type: 'AWS_ACCESS_KEY', score: 0.99, pattern: /\bA[KS]IA[A-Z0-9]{16}\b/g, accept: unlessFiller },
  // Forty characters of base64 are a key only after its name, or after the access key in a downloaded CSV.
  {
    type: 'AWS_SECRET_KEY',
    score: 0.9,
    pattern: re('i', r`secret(?:[ _-]?access)?[ _-]?key[^\w/+]{1,8}`, SECRET_KEY),
    accept: unlessFiller,
  },
  { type: 'AWS_SECRET_KEY', score: 0.9, pattern: re('', r`A[KS]IA\w{16}"?[,;\t]"?`, SECRET_KEY) },
  {
    type: IBAN,
    score: 0.99,
    // Each country has groups of its own.
    pattern: /\b[a-z]{2}\d\d(?:[ -]?[a-z\d]){11,30}\b/gi,
    accept: ibanLength,
  },
  {
    type: 'CREDIT_DEBIT_NUMBER',
    score: 0.95,
    pattern: re(
      '',
      r`\b[1-6]\d{3}(?<!(?:\d[.-]|\w{2}-|\+)\d{4})`,
      r`(?:\d{8,15}|${GAP}\d{6}${GAP}\d{4,5}|(?:${GAP}\d{4}){3}(?:${GAP}\d{3})?|(?:${GAP}\d{4}){2}${GAP}\d{2,3}|(?:\.\d{4}){3}|\.\d{6}\.\d{5})${NUMBER_END}`,
    ),
    accept: acceptCard,
  },
  {
    type: 'SSN',
    score: 0.85,
    pattern: re('', r`-(?!00)\d\d-(?!0000)\d{4}${NUMBER_END}(?<=${NUMBER_START}(${SSN_AREA}.{8}))`),
  },
  {
    // As a spreadsheet shows it.
    type: 'CREDIT_DEBIT_NUMBER',
    score: 0.9,
    pattern: re('', r`,\d{3},\d{3}(?![\d,])(?<=(?:^|[^\d,])((?:\d,)?(?:\d{3},){4}\d{3}))`),
    accept: (found, text, start) =>
      /[\t"]/.test(text.charAt(start - 1) + text.charAt(start + found.length))
        ? acceptCard(found, text, start)
        : 0,
  },
  {
    type: 'IP_ADDRESS',
    score: 0.9,
    pattern: re(
      '',
      r`\.(?:${OCTET}\.){2}${OCTET}(?!\w|\.\d|[+~]\w)(?<=(?<![\w.]|(?:[Vv]ersion|Office)\W{1,3}|(?<![\w/.])[A-Z][A-Za-z]{1,30}/)(?!0)((?:${OCTET}\.){3}${OCTET}))`,
    ),
  },
  {
    type: 'IP_ADDRESS',
    score: 0.9,
    // Addresses in use start with four digits, which `a::b`, a time of day and a fingerprint do not.
    pattern: re(
      'i',
      r`:(?<=(?<!\w|\w:)[\da-f]{4}:)[\da-f]{0,4}(?::[\da-f]{0,4}){1,6}(?<=[\da-f]|::)(?!\w|:\w)`,
      r`(?<=\b([\da-f]{4}:[\da-f:]{1,35}))`,
    ),
    accept: (found) => (isIPv6(found) && /\d/.test(found) ? found.length : 0),
  },
  {
    type: 'PHONE',
    score: 0.9,
    pattern: re(
      '',
      r`\+(?<![\w+]\+)[1-9]\d{0,14}(?:${PHONE_GAP}?\(\d{1,4}\)\d{0,4})?(?:${ANY_GAP}\d{1,10}){0,5}${EXTENSION}${NUMBER_END}`,
    ),
    accept: acceptPhone(9, 15),
  },
  {
    // North American, and elsewhere with the trunk prefix 0.
    type: 'PHONE',
    score: UNLABELLED_PHONE,
    pattern: re(
      '',
      r`${NUMBER_START}(?:(?:(?:00)?1${PHONE_GAP})?(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])\d{3}${PHONE_GAP}\d{4}`,
      r`|(?<!\d[ :])(?:\(0[1-9]\d{0,3}\) ?\d{2,4}|0[1-9]\d{0,3})(?:${PHONE_GAP}\d{2,8}){1,4}(?! \d|:))${EXTENSION}${NUMBER_END}`,
    ),
    accept: acceptPhone(10, 13),
  },
  {
    // Not in a row of other numbers, which looks the same.
    type: 'PHONE',
    score: UNLABELLED_PHONE,
    pattern: re(
      'i',
      r` [2-9]\d\d \d{4}(?!\w|[ .-]\d)(?<=(?:^|[^\d\s] |[\t\r\n"'(<>,;])((?:1 )?[2-9][0-8]\d .{8}))`,
    ),
  },
  {
    // Any other shape needs a word before it that says so.
    type: 'PHONE',
    score: 0.7,
    pattern: re(
      'i',
      r`(?:phone(?<![a-z](?<!tele|mobile|cell|home|work|contact|customer|user)phone)|(?<![a-z])(?:tel(?:efon[eo]?|efoon)?\b|tél|teléfono|mobil|handy\b|cell\b|fax|call (?:me|us|at|on)|(?:text|reach|contact) (?:me|us)|whatsapp|sms))`,
      r`[^\d+(]{1,24}${NUMBER_START}(${ANY_PHONE})`,
    ),
    accept: (found, text, start) =>
      isCellBelow(text.charAt(start - 1), text.slice(start + found.length, start + found.length + 8))
        ? 0
        : acceptPhone(7, found.startsWith('00') ? 15 : 13)(found),
  },
];
