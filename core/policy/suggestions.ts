// The valid word that someone who wrote an unknown one most likely meant.
import { closestMatch } from 'leven';
import { CONDITIONS, type Condition, splitCondition } from '../contract/conditions';
import { type Policy, policySchema } from '../contract/policy';
import { KINDS_OF_TEXT, TYPE_SPELLINGS } from './type-spellings';

/** What people may write, and the valid word for it. */
type Meaning = readonly [written: string, valid: string];

const COMPARED_CHARACTERS = 80;

const wordsOf = (text: string): string[] => text.split(/[^a-z\d]+/).filter(Boolean);
const lettersOf = (text: string): string => [...text].sort().join('');

/** The share of their words that two names have in common. A word counts for one that it abbreviates. */
function overlap(written: string, known: string): number {
  const [ours, theirs] = [wordsOf(written), wordsOf(known)];
  const shared = theirs.filter((word) => ours.some((our) => our.length > 2 && word.startsWith(our))).length;
  return shared / Math.max(1, ours.length + theirs.length - shared);
}

/** Edit distance alone finds slips of the hand, but takes any short word for a name that is only half right. */
function suggest(word: string, meanings: Meaning[]): string {
  const written = word.slice(0, COMPARED_CHARACTERS).toLowerCase();
  const valid = new Map(meanings.map(([each, meant]) => [each.toLowerCase(), meant]));
  const known = [...valid.keys()];
  const swapped = known.filter((each) => each[0] === written[0] && lettersOf(each) === lettersOf(written));
  const most = Math.max(...known.map((each) => overlap(written, each)));
  const related = known.filter((each) => overlap(written, each) === most);
  const match =
    closestMatch(written, swapped) ??
    closestMatch(written, known, { maxDistance: Math.min(2, Math.floor(written.length / 4)) }) ??
    closestMatch(written, related);
  return `Did you mean "${valid.get(match ?? '')}"?`;
}

const themselves = (valid: string[]): Meaning[] => valid.map((each) => [each, each]);

const synonyms = (table: Record<string, string>): Meaning[] =>
  Object.entries(table).flatMap(([valid, others]) =>
    others.split(' ').map((other): Meaning => [other, valid]),
  );

const KEYS = [
  ...themselves(Object.keys(policySchema.shape)),
  ...synonyms({
    allow_types: 'types accept extensions mime_types',
    max_bytes: 'size max_size limit',
    block: 'deny reject refuse forbid disallow fail_on',
    review: 'warn flag hold quarantine',
    ignore: 'skip permit except exclude',
  } satisfies Record<keyof Policy, string>),
];

const TYPES = [
  ...themselves([...TYPE_SPELLINGS.keys()]),
  ...synonyms({
    'image/*': 'image picture photo',
    'audio/*': 'audio sound music',
    'video/*': 'video movie',
    'font/*': 'font',
    docx: 'word document office',
    xlsx: 'excel spreadsheet',
    pptx: 'powerpoint presentation slides',
    zip: 'archive',
    eml: 'mail email',
    exe: 'executable program',
  }),
];

/** People leave out the kind, use the everyday word, or write a verdict or a scan type. */
const CONDITION_MEANINGS = [
  ...CONDITIONS.map((condition): Meaning => [condition.replace(/.*:/, ''), condition]),
  ...synonyms({
    'pii:CREDIT_DEBIT_NUMBER': 'card credit_card card_number credit_card_number debit_card',
    'pii:EMAIL': 'email_address',
    'pii:INTERNATIONAL_BANK_ACCOUNT_NUMBER': 'iban',
    'pii:IP_ADDRESS': 'ip',
    'pii:PASSPORT_NUMBER': 'passport',
    'pii:SSN': 'social_security_number',
    'nsfw:explicit_nudity': 'porn adult',
    'trait:executable': 'exe program binary',
    'trait:script': 'js javascript',
    'trait:macro': 'vba',
    'trait:archive': 'zip',
    'trait:location': 'gps exif',
    'failed:encrypted': 'locked password_protected',
  } satisfies Partial<Record<Condition, string>>).flatMap(([name, valid]): Meaning[] => [
    [name, valid],
    [`${splitCondition(valid)[0]}:${name}`, valid],
  ]),
  ...themselves(CONDITIONS),
  ...synonyms({ malware: 'virus infected' }),
];

/** A decision prints these as conditions, but a policy sets them with keys. */
const KEY_OF_REASON = new Map<string, keyof Policy>([
  ['type', 'allow_types'],
  ['size', 'max_bytes'],
]);

export const suggestName = (name: string, names: string[]): string => suggest(name, themselves(names));

export const suggestKey = (key: string): string =>
  /^allow(ed)?$/i.test(key)
    ? 'Did you mean "allow_types"? Conditions to allow go in "ignore".'
    : suggest(key, KEYS);

export const suggestType = (spelling: string): string =>
  KINDS_OF_TEXT.test(spelling)
    ? 'By its bytes that is plain text like any other. Did you mean "text"?'
    : suggest(spelling, TYPES);

export function suggestCondition(entry: string): string {
  const key = KEY_OF_REASON.get(splitCondition(entry)[0].toLowerCase());
  return key ? `Did you mean "${key}"? That is a key of the policy.` : suggest(entry, CONDITION_MEANINGS);
}
