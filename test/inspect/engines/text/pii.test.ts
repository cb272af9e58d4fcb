import fc from 'fast-check';
import { valuesIn as found } from '../../../support/found-values';

// Assembled here, so that secret scanners leave this file alone. Both are AWS's documented examples.
const ACCESS_KEY = ['AKIA', 'IOSFODNN7EXAMPLE'].join('');
const SECRET_KEY = ['wJalrXUtnFEMI/K7MDENG', 'bPxRfiCYEXAMPLEKEY'].join('/');

const ENTITIES = Object.entries({
  EMAIL: ['jo@example.com', "o'neil+tag@mail.example.co.uk", 'josé.n@example.es'],
  PHONE: [
    '(202) 555-0143',
    '202.555.0143 x12',
    '+44 (0)20 7946 0958',
    '+12025550143',
    '020 7946 0958',
    '01 23 45 67 89',
    '415 255 0132',
    '+49 30/1234567',
  ],
  CREDIT_DEBIT_NUMBER: [
    '4111111111111111',
    '5555-5555-5555-4444',
    '3782 822463 10005',
    '3782 8224 6310 005',
    '4111\u00a01111\u00a01111\u00a01111',
  ],
  INTERNATIONAL_BANK_ACCOUNT_NUMBER: [
    'GB82 WEST 1234 5698 7654 32',
    'de89370400440532013000',
    'BE68 5390 0754 7034',
    'IT60 X 05428 11101 000000123456',
  ],
  SSN: ['078-05-1120'],
  IP_ADDRESS: ['192.0.2.17', '2001:db8::8a2e:370:abcd', 'fe80::1', '2001:0db8:0000:0000:0000:ff00:0042:8329'],
  AWS_ACCESS_KEY: [ACCESS_KEY],
}).flatMap(([type, values]) => values.map((value) => [type, value]));

test.each(ENTITIES)('%s %s is found in prose, CSV, JSON and brackets', (type, value) => {
  for (const [before, after] of [
    ['', ''],
    ['It is ', ' from now.'],
    ['See ', '.'],
    ['7,', ',8'],
    ['{"a":"', '"}'],
    ['<', '>'],
  ])
    expect(found(before + value + after)).toEqual([[type, value]]);
});

test.each([
  ['Phone: 9472 7916', 'PHONE', '9472 7916'],
  ['Tel. 0039/02/12345678', 'PHONE', '0039/02/12345678'],
  ['SSN: 536.22.8741', 'SSN', '536.22.8741'],
  ['Codice fiscale: RSSMRAURTMLARSNL', 'IT_FISCAL_CODE', 'RSSMRAURTMLARSNL'],
  [
    'to DE89 3704\n0044 0532 0130 00 by May',
    'INTERNATIONAL_BANK_ACCOUNT_NUMBER',
    'DE89 3704\n0044 0532 0130 00',
  ],
  ['a,"4,111,111,111,111,111"', 'CREDIT_DEBIT_NUMBER', '4,111,111,111,111,111'],
  ['SSN 078051120', 'SSN', '078051120'],
  ['my card is 4222222222222', 'CREDIT_DEBIT_NUMBER', '4222222222222'],
  ['in 2024 4111 1111 1111 1111 123', 'CREDIT_DEBIT_NUMBER', '4111 1111 1111 1111'],
  ['"to:\\njo@example.com"', 'EMAIL', 'jo@example.com'],
  ['from 192.0.2.17:8080', 'IP_ADDRESS', '192.0.2.17'],
  [`aws_secret_access_key = ${SECRET_KEY}`, 'AWS_SECRET_KEY', SECRET_KEY],
])('%j holds a %s', (text, type, value) => {
  expect(found(text)).toEqual([[type, value]]);
});

test('both keys of a downloaded credentials file are found', () => {
  expect(found(`${ACCESS_KEY},${SECRET_KEY}`).map(([type]) => type)).toEqual([
    'AWS_ACCESS_KEY',
    'AWS_SECRET_KEY',
  ]);
});

test.each([
  '4111111111111112',
  '0.4111111111111111',
  'barcode 4222222222222',
  'GB83 WEST 1234 5698 7654 32',
  '000-12-3456 and 666-12-3456 and 123-00-4567',
  '256.1.1.1 and 1.2.3.4.5 and Version=4.0.0.0 and 0.9.7.1 and 6.9.11.60+dfsg',
  'std::vector and face::add and 12:30:45 and 00:1a:2b:3c:4d:5e',
  'logo@2x.png and left-pad@1.3.0 and @handle',
  '2026-01-05 09:30:00 +0100 and 05.01.2026 09.30 and 05.01.26 09.30.00',
  'up +1234567.891 or 1 234 567 890',
  '550e8400-e29b-41d4-a716-446655440000',
  'call me in 2019-2020',
  'Chrome/120.0.0.0 and LibreOffice 7.4.7.2',
  'git clone git@github.com:example/shop.git and ssh://jo@example.org/a',
  'up +100 000 000 or +12.500.000.000',
  '100 415 255 0132 7',
  SECRET_KEY,
])('%j holds nothing', (text) => {
  expect(found(text)).toEqual([]);
});

test('no timestamp is taken for a card number', () => {
  const dates = fc.date({ min: new Date('2001-10-01'), max: new Date('2029-12-31'), noInvalidDate: true });
  fc.assert(
    fc.property(dates, fc.integer({ min: 100, max: 999 }), (date, micros) => {
      const [ms, digits] = [date.getTime(), date.toISOString().replace(/\D/g, '')];
      const dayFirst = digits.slice(6, 8) + digits.slice(4, 6) + digits.slice(0, 4) + digits.slice(8, 14);
      const forms = [
        ms,
        `${ms}${micros}`,
        `${ms}${micros}000`,
        digits,
        digits.slice(0, 14),
        `${digits.slice(2)}0`,
        dayFirst,
      ];
      expect(found(forms.join(' '))).toEqual([]);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test('any entities in a row are each found once', () => {
  const separator = fc.constantFrom(', ', '\n', '\r\n', '\t', ' and ', ';');
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...ENTITIES)), separator, (entities, between) => {
      expect(found(entities.map(([, value]) => value).join(between))).toEqual(entities);
    }),
    { seed: 1, numRuns: 500 },
  );
});
