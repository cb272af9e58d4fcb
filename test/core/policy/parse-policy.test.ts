import { CONDITIONS } from '../../../core/contract/conditions';
import { NATIONAL_NUMBER_TYPES, SCAN_TYPES } from '../../../core/contract/vocabulary';
import { BUILTIN_NAMES, refuseUnfindable } from '../../../core/policy/findable-conditions';
import { parsePolicy } from '../../../core/policy/parse';
import { DETECTORS } from '../../../inspect/engines/text/pii';
import { contentSettings, resolveSettings } from '../../../lib/settings';

test.each([
  [{ blok: [] }, 'the key "blok" is unknown. Did you mean "block"?'],
  [{ allowTypes: [] }, 'Did you mean "allow_types"?'],
  [JSON.parse('{"__proto__": {}}'), 'the key "__proto__" is unknown'],
  [
    { block: ['trait:macros'] },
    'block has the unknown condition "trait:macros". Did you mean "trait:macro"?',
  ],
  [{ block: ['macro'] }, 'Did you mean "trait:macro"?'],
  [{ block: ['secrets'] }, 'Did you mean "secret"?'],
  [{ block: ['virus'] }, 'Did you mean "malware"?'],
  [{ block: ['malware:'] }, 'Did you mean "malware"?'],
  [{ review: ['pii:email'] }, 'Did you mean "pii:EMAIL"?'],
  [{ block: ['x'.repeat(10 ** 6)] }, `"${'x'.repeat(80)}…"`],
  [{ allow_types: ['pfd'] }, 'allow_types has the unknown type "pfd". Did you mean'],
  [{ allow_types: ['docxx'] }, 'Did you mean "docx"?'],
  [{ allow_types: ['images/*'] }, 'Did you mean "image/*"?'],
  [{ allow_types: ['application/pdff'] }, 'Did you mean "application/pdf"?'],
  [{ allow_types: ['.CSV'] }, 'plain text like any other. Did you mean "text"?'],
  [{ allow_types: [] }, 'allow_types is empty'],
  [{ block: ['pii'], ignore: ['pii'] }, '"pii" is in both block and ignore.'],
  [{ review: ['malware'] }, 'malware always blocks'],
  [{ ignore: ['malware:Some.Name'] }, 'malware always blocks'],
  [{ ignore: ['failed:encrypted'] }, 'lowered to review only'],
  [{ ignore: ['gap:virus'] }, 'needs at least review'],
  [{ block: 'pii' }, 'block must be a list of strings.'],
  [{ review: [null] }, 'review must be a list of strings.'],
  ...[0, -1, 1.5, '10', null].map((max_bytes) => [
    { max_bytes },
    'max_bytes must be a whole number above 0.',
  ]),
  ...[1000, 100_000].map((length) => [
    { block: Array.from({ length }, (_, index) => `malware:${index}`) },
    'longer than 8 KB',
  ]),
])('refusal %#', (policy, cause) => {
  expect(() => parsePolicy(policy)).toThrow(cause);
});

test.each([
  ...Object.entries({ allow: 'allow_types', deny: 'block', max_size: 'max_bytes', warn: 'review' }).map(
    ([key, meant]) => [{ [key]: [] }, meant],
  ),
  ...Object.entries({
    image: 'image/*',
    images: 'image/*',
    videos: 'video/*',
    Word: 'docx',
    excel: 'xlsx',
    pfd: 'pdf',
    jepg: 'jpeg',
  }).map(([type, meant]) => [{ allow_types: [type] }, meant]),
  ...Object.entries({
    'pii:CREDIT_CARD': 'pii:CREDIT_DEBIT_NUMBER',
    'credit-cards': 'pii:CREDIT_DEBIT_NUMBER',
    'pii:PHONE_NUMBER': 'pii:PHONE',
    'pii:EMAIL_ADDRESS': 'pii:EMAIL',
    'pii:IBAN': 'pii:INTERNATIONAL_BANK_ACCOUNT_NUMBER',
    'pii:PASSPORT': 'pii:PASSPORT_NUMBER',
    'trait:exe': 'trait:executable',
    'trait:embedded': 'trait:embedded_file',
    'toxic:hate': 'toxic:HATE_SPEECH',
    'nsfw:nudity': 'nsfw:explicit_nudity',
    type: 'allow_types',
    'type:exe': 'allow_types',
    size: 'max_bytes',
  }).map(([condition, meant]) => [{ block: [condition] }, meant]),
])('%j suggests %s', (policy, meant) => {
  expect(() => parsePolicy(policy)).toThrow(`Did you mean "${meant}"?`);
});

test.each(['', ':', '😀', 'qqqqqqqq', 'constructor'])('even %j gets a valid suggestion', (word) => {
  for (const policyWith of [(entry) => ({ block: [entry] }), (entry) => ({ allow_types: [entry] })]) {
    let meant;
    try {
      parsePolicy(policyWith(word));
    } catch (error) {
      meant = /Did you mean "(.+)"\?$/.exec(error.message)[1];
    }
    expect(() => parsePolicy(policyWith(meant))).not.toThrow();
  }
});

test('every condition fits in one policy', () => {
  expect(parsePolicy({ block: CONDITIONS }).block).toHaveLength(CONDITIONS.length);
});

test('the usual spellings of a type are one entry', () => {
  const written = ['jpg', '.JPEG', '*.jpg', 'image/jpg', ' PDF ', 'Text/Plain; charset=utf-8', 'IMAGE/*'];
  expect(parsePolicy({ allow_types: written }).allow_types).toEqual(['image/*', 'jpeg', 'pdf', 'text/plain']);
});

describe('a condition that nothing could find', () => {
  const check =
    (condition, props, scanTypes = SCAN_TYPES) =>
    () =>
      refuseUnfindable({ review: [condition] }, scanTypes, contentSettings(resolveSettings(props)));

  test.each([
    ['secret', {}, ['virus'], 'scan_types leaves out "nsfw"'],
    ['gap:text', {}, ['virus'], 'scan_types leaves out "nsfw"'],
    ['gap:budget', {}, ['virus'], 'scan_types leaves out "nsfw"'],
    ['gap:unsupported_format', {}, ['virus'], 'scan_types leaves out "nsfw"'],
    ['gap:unsupported_language', { textEngine: 'off' }, undefined, 'has textEngine off'],
    ['pii:EMAIL', { textEngine: 'off' }, undefined, 'has textEngine off'],
    ['nsfw', { imageEngine: 'off' }, undefined, 'has imageEngine off'],
    ['gap:too_large', { imageEngine: 'off', textEngine: 'off' }, undefined, 'imageEngine and textEngine off'],
    ['nsfw:suggestive', { flaggedCategories: ['explicit_nudity'] }, undefined, 'flaggedCategories'],
    [
      'nsfw:graphic_violence',
      { imageEngine: 'builtin' },
      undefined,
      'finds only explicit_nudity, suggestive',
    ],
    ['pii:AGE', { textEngine: 'builtin' }, undefined, 'built-in textEngine finds only'],
  ])('%s under %j and %j is refused', (condition, props, scanTypes, cause) => {
    expect(check(condition, props, scanTypes)).toThrow(cause);
  });

  test("is none with AWS's engines, and traits and failures need only the malware scan", () => {
    for (const condition of CONDITIONS) expect(check(condition, {})).not.toThrow();
    for (const condition of CONDITIONS.filter((each) => /^(trait(?!:hidden_text)|failed|gap$)/.test(each)))
      expect(check(condition, { textEngine: 'off' }, ['virus'])).not.toThrow();
  });

  test('a language gap may be listed wherever text is analysed', () => {
    const { review } = parsePolicy({ review: ['gap:unsupported_language'] });
    expect(check(review[0], { textEngine: 'builtin', imageEngine: 'off' })).not.toThrow();
  });

  test('the built-in types of personal data are those of the patterns', () => {
    expect(new Set(BUILTIN_NAMES.pii)).toEqual(
      new Set([...DETECTORS.map(({ type }) => type), ...NATIONAL_NUMBER_TYPES]),
    );
  });
});
