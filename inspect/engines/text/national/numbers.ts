// Of random digits, up to a tenth pass one of these checksums. So most numbers count only beside a label.

import { isIPv4 } from 'node:net';
import * as cpf from 'stdnum/lib/cjs/br/cpf';
import * as phn from 'stdnum/lib/cjs/ca/bc_bhn';
import * as sin from 'stdnum/lib/cjs/ca/sin';
import * as idnr from 'stdnum/lib/cjs/de/idnr';
import * as dni from 'stdnum/lib/cjs/es/dni';
import * as nie from 'stdnum/lib/cjs/es/nie';
import * as nir from 'stdnum/lib/cjs/fr/nir';
import * as nino from 'stdnum/lib/cjs/gb/nino';
import * as utr from 'stdnum/lib/cjs/gb/utr';
import * as aadhaar from 'stdnum/lib/cjs/in/aadhaar';
import * as epic from 'stdnum/lib/cjs/in/epic';
import * as pan from 'stdnum/lib/cjs/in/pan';
import * as fiscalCode from 'stdnum/lib/cjs/it/codicefiscale';
import * as bsn from 'stdnum/lib/cjs/nl/bsn';
import * as pesel from 'stdnum/lib/cjs/pl/pesel';
import { NATIONAL_NUMBER_TYPES } from '../../../../core/contract/vocabulary';
import { type Detector, NUMBER_END, NUMBER_START, r, re } from '../detector';
import { passesLuhn } from '../pii-checks';

export const CHECKED_TYPES = ['SSN', ...NATIONAL_NUMBER_TYPES] as const;
export type CheckedType = (typeof CHECKED_TYPES)[number];

export interface NationalNumber {
  /** A pattern for the number as people write it, in any letter case. */
  shape: string;
  /** Gets the number in upper case, without separators. */
  check(compact: string): boolean;
  /** What people call it. A space stands for any joint or none, and accents may be left out. */
  labels: string[];
  /** Its length, if it is all digits and a spreadsheet can strip zeros from its start. */
  paddedLength?: number;
}

const SEPARATOR = r`(?:[ ./\u2010-\u2013-]| [/\u2013-] )?`;
const spaced = (...parts: string[]) => parts.join(SEPARATOR);
const digits = (count: number) => r`\d(?:${SEPARATOR}\d){${count - 1}}`;
const L = '[A-Z]';
/** Italy tells people with the same code apart by putting letters in place of digits. */
const OMOCODE = r`[\dLMNP-V]`;

/** stdnum makes an Error for each number that fails, and its stack would cost more than the check. */
const by =
  ({ validate }: Pick<typeof bsn, 'validate'>) =>
  (compact: string): boolean => {
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    try {
      return validate(compact).isValid;
    } finally {
      Error.stackTraceLimit = stackTraceLimit;
    }
  };

/** The ten digits, weighted from 10 down to 1, add up to a multiple of 11. */
const isNhsNumber = (compact: string) =>
  [...compact].reduce((sum, digit, place) => sum + Number(digit) * (10 - place), 0) % 11 === 0;

/** Ontario's and British Columbia's have a check digit. Quebec's has a date of birth, with 50 added to a woman's month. */
const isHealthNumber = (compact: string) =>
  /^\d/.test(compact)
    ? passesLuhn(compact) || by(phn)(compact)
    : /^.{6}(?:[05][1-9]|[16][0-2])(?:0[1-9]|[12]\d|3[01])/.test(compact);

const TAX_ID = ['tax id', 'tax identification', 'tax number', 'taxpayer'];
const NATIONAL_ID = [
  'national id',
  'national identity',
  'national identification',
  'identity card',
  'id card',
];
const SPANISH_ID = [
  'nif',
  'n.i.f',
  'identificación fiscal',
  'documento de identidad',
  ...NATIONAL_ID,
  ...TAX_ID,
];

/** Where a label names several, the first that fits wins. */
export const CHECKED_NUMBERS: Record<CheckedType, NationalNumber> = {
  SSN: {
    shape: spaced(r`\d{3}`, r`\d\d`, r`\d{4}`),
    check: (compact) => /^(?!000|666|9)\d{3}(?!00)\d\d(?!0000)/.test(compact),
    labels: ['ssn', 'social security', 'soc sec'],
    paddedLength: 9,
  },
  BR_CPF: {
    shape: digits(11),
    check: by(cpf),
    labels: ['cpf', 'c.p.f', 'cadastro de pessoa física', 'cadastro de pessoas físicas', ...TAX_ID],
    paddedLength: 11,
  },
  CA_HEALTH_NUMBER: {
    // Ontario's may end in a version code.
    shape: r`${digits(10)}(?:-?${L}{2})?|${spaced(`${L}{4}`, digits(8))}`,
    check: isHealthNumber,
    labels: [
      ...['health card', 'health number', 'health insurance number', 'health service number', 'care card'],
      ...['ohip', 'phn', 'ramq', 'assurance maladie', 'carte santé', 'carte soleil'],
    ],
  },
  CA_SOCIAL_INSURANCE_NUMBER: {
    shape: digits(9),
    check: by(sin),
    labels: ['sin', 's.i.n', 'social insurance', 'nas', 'assurance sociale'],
  },
  DE_TAX_ID: {
    shape: digits(11),
    check: by(idnr),
    labels: [
      ...['steuer id', 'steuer identifikation', 'steuer ident', 'identifikationsnummer', 'identifikationsnr'],
      ...['idnr', 'id-nr', 'steuernummer', 'tin', ...TAX_ID],
    ],
  },
  ES_DNI: {
    shape: spaced(digits(8), L),
    check: by(dni),
    labels: ['dni', 'd.n.i', 'documento nacional', ...SPANISH_ID],
  },
  ES_NIE: {
    shape: spaced('[XYZ]', digits(7), L),
    check: by(nie),
    labels: [
      'nie',
      'n.i.e',
      'dni',
      'identidad de extranjero',
      'de extranjero',
      'foreigner id',
      'foreigner identity',
      ...SPANISH_ID,
    ],
  },
  FR_NIR: {
    shape: spaced('[1-478]', digits(5), r`[\dAB]`, digits(8)),
    check: by(nir),
    labels: [
      ...['nir', 'insee', 'sécurité sociale', 'sécu', 'carte vitale', 'social security', 'ssn', 'nss'],
      ...['n° ss', 'num ss', 'numéro ss', 'immatriculation'],
    ],
  },
  IN_AADHAAR: {
    shape: digits(12),
    check: by(aadhaar),
    labels: ['aadhaar', 'aadhar', 'adhaar', 'adhar', 'uidai', 'आधार'],
  },
  IN_NREGA: {
    // The state, the codes of the district, block and village, and the household's number. There is no checksum.
    shape: r`${L}{2}(?:[/-]?\d){12,18}`,
    check: () => true,
    labels: ['nrega', 'mgnrega', 'mnrega', 'job card', 'नरेगा', 'मनरेगा'],
  },
  IN_PERMANENT_ACCOUNT_NUMBER: {
    shape: spaced(`${L}{5}`, r`\d{4}`, L),
    check: by(pan),
    labels: ['pan', 'permanent account', 'पैन', ...TAX_ID],
  },
  IN_VOTER_NUMBER: {
    shape: spaced(`${L}{3}`, r`\d{7}`),
    check: by(epic),
    labels: ['voter', 'epic', 'elector', 'election card', 'मतदाता'],
  },
  IT_FISCAL_CODE: {
    shape: spaced(`${L}{3}`, `${L}{3}`, `${OMOCODE}{2}`, L, `${OMOCODE}{2}`, `${L}${OMOCODE}{3}`, L),
    check: by(fiscalCode),
    labels: ['codice fiscale', 'cod fiscale', 'cod fisc', 'c.f', 'fiscal code', 'tax code', ...TAX_ID],
  },
  NL_BSN: {
    // Older ones have eight digits, as a date has.
    shape: r`${digits(9)}|(?!(?:19|20)\d\d[01]\d[0-3]|[0-3]\d[01]\d(?:19|20))\d{8}`,
    check: by(bsn),
    labels: ['bsn', 'burger service', 'sofi nummer', 'citizen service'],
  },
  PL_PESEL: {
    shape: digits(11),
    check: by(pesel),
    labels: ['pesel', 'peselu', 'peselem', ...NATIONAL_ID],
    paddedLength: 11,
  },
  UK_NATIONAL_HEALTH_SERVICE_NUMBER: {
    shape: digits(10),
    check: isNhsNumber,
    labels: ['nhs', 'national health service'],
  },
  UK_NATIONAL_INSURANCE_NUMBER: {
    shape: spaced(`${L}{2}`, digits(6), '[A-D]'),
    check: by(nino),
    labels: ['national insurance', 'nino', 'ni number', 'ni no', 'ni:', 'n.i'],
  },
  UK_UNIQUE_TAXPAYER_REFERENCE_NUMBER: {
    shape: `${digits(10)}K?`,
    check: (compact) => by(utr)(compact.slice(0, 10)),
    labels: ['utr', 'taxpayer reference', 'tax reference'],
  },
};

/** A date with more digits after it, a decimal number, or one digit over and over. */
const OTHER_NUMBER = /^(?:\d{4}[./-]\d\d[./-]\d\d |\d\d[./-]\d\d[./-]\d{4} |\d+\.\d{1,2}$|(\d)(?:\1|\W)*$)/;

/** `written` has the type's shape. */
export const isValid = (type: CheckedType, written: string): boolean =>
  !OTHER_NUMBER.test(written) &&
  CHECKED_NUMBERS[type].check(written.replace(/\W/g, '').toUpperCase()) &&
  !isIPv4(written);

/** The search starts from `anchor`, which is the end of `whole`. */
const unmistakable = (type: CheckedType, flags: string, anchor: string, whole: string): Detector => ({
  type,
  score: 0.9,
  pattern: re(flags, `${anchor}${NUMBER_END}(?<=${NUMBER_START}(${whole}))`),
  accept: (found) => (isValid(type, found) ? found.length : 0),
});

/** Ways to write a number that nothing else has, and that need no label. */
export const UNMISTAKABLE_NUMBERS: Detector[] = [
  unmistakable('BR_CPF', '', r`\.\d{3}-\d\d`, r`\d{3}\.\d{3}\.\d{3}-\d\d`),
  unmistakable('ES_DNI', '', r`\.\d{3}\.\d{3}-[A-Z]`, r`\d\d\.\d{3}\.\d{3}-[A-Z]`),
  unmistakable(
    'FR_NIR',
    '',
    r`\d{3} \d{3}(?: | ?/ ?)\d\d`,
    r`[12](?: \d\d){2} \d[\dAB] \d{3} \d{3}\D{1,3}\d\d`,
  ),
  unmistakable(
    'IT_FISCAL_CODE',
    'i',
    r`[a-ehlmprst][0-7]\d ?[a-mz]\d{3} ?[a-z]`,
    r`[a-z]{3} ?[a-z]{3} ?\w{5} ?\w{4} ?[a-z]`,
  ),
  unmistakable('UK_NATIONAL_INSURANCE_NUMBER', '', r`\d\d \d\d [A-D]`, r`[A-Z]{2}(?: \d\d){3} [A-D]`),
];
