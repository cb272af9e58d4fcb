import fc from 'fast-check';
import { NATIONAL_NUMBER_TYPES } from '../../../../core/contract/vocabulary';
import { redact } from '../../../../inspect/engines/text/redact';
import { TextPass } from '../../../../inspect/engines/text/text-pass';
import { xlsx } from '../../../support/content-samples';
import { valuesIn as found } from '../../../support/found-values';
import { withInspector } from '../../../support/inspector';

const typesIn = (text) => found(text).map(([type]) => type);

// Specimens and made-up numbers: a type, labels, ways to write it, and one that fails its check.
const NUMBERS = [
  ['BR_CPF', ['CPF', 'tax id'], ['390.533.447-05', '390533447/05'], '390.533.447-06'],
  ['CA_HEALTH_NUMBER', ['health card', 'OHIP'], ['9876-543-217', '9876-543-217-AB'], '9876-543-219'],
  ['CA_HEALTH_NUMBER', ['PHN'], ['9698 658 215'], '9698 658 216'],
  ['CA_HEALTH_NUMBER', ['assurance maladie'], ['TREM 8552 1412'], 'TREM 8542 1412'],
  ['CA_SOCIAL_INSURANCE_NUMBER', ['SIN', 'assurance sociale'], ['046 454 286', '130-692-544'], '046 454 287'],
  [
    'DE_TAX_ID',
    ['Steuer ID', 'IdNr', 'Steueridentifikationsnummer', 'tax id'],
    ['36 574 261 809'],
    '36574261808',
  ],
  ['ES_DNI', ['DNI', 'NIF', 'national id'], ['54362315-K', '54.362.315 K'], '54362315-Z'],
  ['ES_NIE', ['NIE', 'identidad de extranjero'], ['X-2482300-W', 'X 2482300 W'], 'X2482300A'],
  [
    'FR_NIR',
    ['NIR', 'sécurité sociale', 'securite sociale', 'sécurité sociale'.normalize('NFD'), 'social security'],
    ['2 95 10 99 126 111 93', '2.53.07.2A.073.004.43'],
    '2 95 10 99 126 111 92',
  ],
  ['IN_AADHAAR', ['Aadhaar', 'आधार'], ['2341 2341 2346', '2341-2341-2346'], '2341 2341 2347'],
  ['IN_NREGA', ['NREGA', 'job card'], ['RJ-27-001-002-003/123'], 'RJ-27-001'],
  ['IN_PERMANENT_ACCOUNT_NUMBER', ['PAN', 'permanent account'], ['ACUPA 7085 R'], 'ACUXA7085R'],
  ['IN_VOTER_NUMBER', ['voter id', 'EPIC'], ['WKH 1186253'], 'WKH1186254'],
  [
    'IT_FISCAL_CODE',
    ['codice fiscale', 'C.F.'],
    ['RCC MNL 83S18 D969H', 'RCCMNL83S18D96VW'],
    'RCCMNL83S18D969A',
  ],
  ['NL_BSN', ['BSN', 'burgerservicenummer'], ['1112.22.333', '111 222 333', '12345672'], '111222334'],
  ['PL_PESEL', ['PESEL', 'national id'], ['440514 01359'], '44051401358'],
  ['UK_NATIONAL_HEALTH_SERVICE_NUMBER', ['NHS'], ['943 476 5919', '943-476-5919'], '943 476 5918'],
  ['UK_NATIONAL_INSURANCE_NUMBER', ['national insurance', 'NI number'], ['AB 12 34 56 C'], 'GB 12 34 56 C'],
  ['UK_UNIQUE_TAXPAYER_REFERENCE_NUMBER', ['UTR', 'taxpayer reference'], ['19558 39661'], '29558 39661'],
];

const key = (label) => label.toLowerCase().replaceAll(' ', '_');
const PLACES = [
  (label, value) => `${label}: ${value}`,
  (label, value) => `${label.toUpperCase()}\r\n${value}\r\n`,
  (label, value) => `my ${label.toLowerCase()} number is ${value}, thanks.`,
  (label, value) => `${value} (${label})`,
  (label, value) => `{"id":7,"customer_${key(label)}":"${value}","total":12.5}`,
  (label, value) => `<customer${label[0].toUpperCase()}${label.slice(1).replaceAll(' ', '')}>${value}</x>`,
  ...[',', ';', '\t', ' | ', '    '].map(
    (mark) => (label, value) =>
      [
        ['name', label, 'note'],
        ['Jo', '-', 'word '.repeat(20)],
        ['Al', value, 'x'],
      ]
        .map((row) => row.join(mark))
        .join('\n'),
  ),
];

test('every type has a sample', () => {
  expect(new Set(NUMBERS.map(([type]) => type))).toEqual(new Set(NATIONAL_NUMBER_TYPES));
});

test.each(NUMBERS)('%s is found by %j, however it is written', (type, labels, forms, wrong) => {
  const values = forms.flatMap((form) => [
    form,
    form.toLowerCase(),
    form.replace(/\W/g, ''),
    form.replaceAll(' ', '\u00a0'),
  ]);
  for (const label of labels) {
    for (const place of PLACES) {
      for (const value of values) {
        const text = place(label, value);
        expect([text, found(text)]).toEqual([text, [[type, value]]]);
      }
      expect(typesIn(place(label, wrong))).not.toContain(type);
    }
  }
});

test.each([
  ['BR_CPF', '390.533.447-05'],
  ['ES_DNI', '54.362.315-K'],
  ['FR_NIR', '2 95 10 99 126 111 93'],
  ['FR_NIR', '2 53 07 2A 073 004 / 43'],
  ['IT_FISCAL_CODE', 'RCCMNL83S18D969H'],
  ['IT_FISCAL_CODE', 'rcc mnl 83s18 d969h'],
  ['UK_NATIONAL_INSURANCE_NUMBER', 'AB 12 34 56 C'],
])('%s %s needs no label', (type, value) => {
  expect(found(`It is ${value}.`)).toEqual([[type, value]]);
});

test.each([
  '111222333 39053344705 54362315K X2482300W 295109912611193 234123412346 AB123456C ACUPA7085R',
  'BSN missing for order 111222333',
  'bsn=none batch=111222333',
  '{"bsn":null,"batch":111222333}',
  'BSN 000000000',
  'BSN 0.111222333 and BSN 111222333.50 and BSN 111222333444',
  'BSN checked on 20260114',
  'absnt 111222333, using 046454286',
  'una empresa sin deudas y con 130692544 euros',
  'sin(130692544)',
  'frying pan;12.50;ACUPA7085R',
  'Nie wysłano X2482300W',
  'Aadhaar VID 2341 2341 2346 1234',
  `BSN ${'word '.repeat(20)}111222333`,
])('%j holds nothing', (text) => {
  expect(found(text)).toEqual([]);
});

test('a line may break between a label and its number', () => {
  expect(redact('Dear Jo, your BSN is\n111222333, as you know.')).toBe(
    'Dear Jo, your BSN is\n[NL_BSN], as you know.',
  );
  expect(redact('batch,BSN\n123456782,111222333')).toBe('batch,BSN\n123456782,[NL_BSN]');
});

test('a label covers a list, and not what follows it', () => {
  expect(redact('BSNs: 111222333, 123456782 and 12345672. Batch 111222333.')).toBe(
    'BSNs: [NL_BSN], [NL_BSN] and [NL_BSN]. Batch 111222333.',
  );
  expect(redact('{"bsn": 111222333.0}')).toBe('{"bsn": "[NL_BSN]"}');
  expect(redact('CPF39053344705 DNI/NIE nº54362315K')).toBe('CPF[BR_CPF] DNI/NIE nº[ES_DNI]');
});

describe('a table', () => {
  const count = (text) => {
    const pass = new TextPass({ source: 0, firstPassage: 0, passagesWanted: 0 });
    pass.write(text);
    return Object.fromEntries(pass.end().pii.counts.map(({ type, count }) => [type, count]));
  };

  test('is read to its end across blocks, and only in the named columns', () => {
    const notes = fc.constantFrom('', 'x', '"Doe, ""Jo"""', '"two\nlines"', '😀', 'word '.repeat(200));
    fc.assert(
      fc.property(fc.array(notes, { minLength: 1 }), fc.constantFrom('\n', '\r\n', '\r'), (some, lineEnd) => {
        const row = (_, at) => `${some[at % some.length]},123456782,111222333,44051401359`;
        const rows = ['Staff', '', 'note,batch,"BSN",PESEL', ...Array.from({ length: 4000 }, row)];
        expect(count(rows.join(lineEnd))).toEqual({ NL_BSN: 4000, PL_PESEL: 4000 });
      }),
      { seed: 1, numRuns: 12 },
    );
  });

  test('keeps its numbers through a spreadsheet', () => {
    const cells = ['2070803628', "'02070803628", '="02070803628"', '44051401359.0'];
    expect(count(['name;PESEL', ...cells.map((cell) => `Jo;${cell}`)].join('\n'))).toEqual({ PL_PESEL: 4 });
  });

  test('may be a workbook, which keeps its headings apart from its numbers', () =>
    withInspector({}, async (inspector) => {
      const cell = (string) => `<c t="s"><v>${string}</v></c>`;
      const rows = `</row><row>${cell(2)}<c><v>111222333</v></c><c><v>12.5</v></c>`.repeat(100);
      const file = xlsx(['Name', 'BSN', 'Jo Bloggs'], cell(0) + cell(1) + rows);
      expect((await inspector.text(file)).piiCounts).toEqual({ NL_BSN: 100 });
    }));

  test('may come one cell to a line', () => {
    expect(count(`Name\nBSN\nTown\n${'Jo Bloggs\n111222333\nDelft\n'.repeat(50)}`)).toEqual({ NL_BSN: 50 });
  });

  test('ends where its column holds something else', () => {
    expect(count(`name,bsn\nJo,111222333\n${'pen,12\n'.repeat(20)}ink,111222333\n`)).toEqual({ NL_BSN: 1 });
  });
});

describe("a passport's machine-readable lines", () => {
  // ICAO's specimen.
  const NAME = 'P<UTOERIKSSON<<ANNA<MARIA'.padEnd(44, '<');
  const DATA = 'L898902C36UTO7408122F1204159ZE184226B<<<<<10';

  test.each([DATA, `${NAME}\r\n${DATA}`, NAME + DATA, `${NAME}\\n${DATA}`, DATA.replace('<<<', '<')])(
    '%j is one entity',
    (lines) => expect(redact(`Seen: ${lines}\nOK`)).toBe('Seen: [PASSPORT_NUMBER]\nOK'),
  );

  test.each([9, 19, 27, 43])('a wrong check digit at %i is none', (at) => {
    expect(found(`${NAME}\n${DATA.slice(0, at)}5${DATA.slice(at + 1)}`)).toEqual([]);
  });
});
