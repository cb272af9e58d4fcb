import fc from 'fast-check';
import { redact } from '../../../../inspect/engines/text/redact';
import { TextPass } from '../../../../inspect/engines/text/text-pass';
import { checkText } from '../../../../inspect/text';
import { seededRandom } from '../../../chaos/random';
import { valuesIn } from '../../../support/found-values';
import { tokenOf } from '../../../support/made-up-secrets';

const VALUES = [
  ['CREDIT_DEBIT_NUMBER', '4111 1111 1111 1111'],
  ['CREDIT_DEBIT_NUMBER', '3782 822463 10005'],
  ['INTERNATIONAL_BANK_ACCOUNT_NUMBER', 'GB82 WEST 1234 5698 7654 32'],
  ['SSN', '536-22-8741'],
  ['PHONE', '+44 20 7946 0958'],
  ['EMAIL', 'josé.n@example.org'],
  ['GITHUB_TOKEN', tokenOf('GITHUB_TOKEN')],
];

const hex = (character, width) => character.charCodeAt(0).toString(16).padStart(width, '0');
const inScript = (zero) => (character) =>
  character.replace(/\d/, (digit) => String.fromCodePoint(zero + Number(digit)));
const eachUnit = (write) => (text) => text.split('').map(write).join('');
const asIs = (text) => text;
const DISGUISES = [asIs, inScript(0x660), inScript(0x966), inScript(0xff10), inScript(0x1d7ce)];
const UNSEEN = ['', '', '\u200b', '\u00ad', '\u2060\ufeff', '\x1b[1;31m', '\u{e0041}'];
const ESCAPINGS = [
  asIs,
  eachUnit((unit) => `\\u${hex(unit, 4)}`),
  (text) => [...Buffer.from(text)].map((byte) => `%${byte.toString(16).padStart(2, '0')}`).join(''),
  (text) => [...text].map((character) => `&#${character.codePointAt(0)};`).join(''),
];
const GAPS = [' ', '  ', '\u00a0', '    ', '\n', ' \r\n  '];

const writings = fc
  .constantFrom(...VALUES)
  .chain(([type, value]) =>
    fc
      .tuple(
        ...[...value].map((character, at) =>
          fc
            .tuple(
              fc.constantFrom(...(at ? UNSEEN : [''])),
              fc.constantFrom(...DISGUISES),
              fc.constantFrom(...GAPS),
              fc.constantFrom(...ESCAPINGS),
            )
            .map(([unseen, disguise, gap, escaping]) =>
              escaping(unseen + (character === ' ' ? gap : disguise(character))),
            ),
        ),
      )
      .map((pieces) => [type, pieces.join('')]),
  );

test('a value that is found plainly is found and wholly redacted however it is written', () =>
  fc.assert(
    fc.property(
      writings,
      fc.constantFrom('', '🙂 Here: ', 'one\\n', 'a%20', '\x1b[0m'),
      fc.constantFrom('', ', thanks', '\\n'),
      ([type, written], before, after) => {
        const text = before + written + after;
        expect(valuesIn(text)).toEqual([[type, written]]);
        expect(redact(text)).toBe(`${before}[${type}]${after}`);
      },
    ),
    { seed: 20_270_102, numRuns: 3000 },
  ));

test('JSON stays JSON, with the rest of its strings as they were', () =>
  fc.assert(
    fc.property(writings, ([type, written]) => {
      const json = JSON.stringify({
        note: `"Jo"\n${written}\nend`,
        card: 4_111_111_111_111_111,
        list: [written],
      });
      expect(JSON.parse(redact(json))).toEqual({
        note: `"Jo"\n[${type}]\nend`,
        card: '[CREDIT_DEBIT_NUMBER]',
        list: [`[${type}]`],
      });
    }),
    { seed: 20_270_103, numRuns: 500 },
  ));

test('text that was not searched is left out of JSON string by string', () => {
  const unchecked = [{ type: 'UNCHECKED', beginOffset: 9, endOffset: 99 }];
  expect(redact('{"a":"one two","b":[1]}', unchecked)).toBe(
    '{"a":"one[UNCHECKED]","[UNCHECKED]":["[UNCHECKED]"]}',
  );
});

test('offsets lead back to the written text wherever the blocks end', () =>
  fc.assert(
    fc.property(
      writings,
      fc.constantFrom('a ', '%20', '\u200b', '😀 '),
      fc.integer({ min: 65_000, max: 65_600 }),
      ([type, written], padding, length) => {
        const before = `${padding.repeat(length / padding.length)} `;
        const pass = new TextPass({ source: 0, firstPassage: 0, passagesWanted: 0 });
        pass.write(`${before}${written}, and more`);
        const beginOffset = [...before].length;
        const expected =
          type === 'GITHUB_TOKEN'
            ? []
            : [{ type, beginOffset, endOffset: beginOffset + [...written].length }];
        const { entities, counts } = pass.end().pii;
        expect([entities, counts]).toMatchObject([expected, [{ type, count: 1 }]]);
      },
    ),
    { seed: 20_270_104, numRuns: 60 },
  ));

test.each([
  ['card=4111+1111+1111+1111&a=b', '4111+1111+1111+1111'],
  ['q=my+card%3A+4111+1111+1111+1111', '4111+1111+1111+1111'],
  ['next=a%253D4111%25201111%25201111%25201111', '4111%25201111%25201111%25201111'],
  ['5%4111 1111 1111 1111', '4111 1111 1111 1111'],
  ['4111 - 1111 - 1111 - 1111', '4111 - 1111 - 1111 - 1111'],
  ['Card\t4111\t1111\t1111\t1111', '4111\t1111\t1111\t1111'],
])('%j holds a card', (text, card) => expect(valuesIn(text)).toEqual([['CREDIT_DEBIT_NUMBER', card]]));

test('a plus in an address or a key is no space', () => {
  const key = `wJalrXUtnFEMI+K7MDENG+bPxRfiCY${'EXAMPLEKEY'}`;
  expect(valuesIn(`to=jo+tag@example.org secret_key=${key}`)).toEqual([
    ['EMAIL', 'jo+tag@example.org'],
    ['AWS_SECRET_KEY', key],
  ]);
});

test.each(['  ', '\t', '\n'])('a table of numbers that are parted by %j holds no value', (gap) => {
  const random = seededRandom(1);
  const row = () => Array.from({ length: 4 }, () => 4000 + random.below('cell', 2000)).join(gap);
  expect(
    valuesIn(Array.from({ length: 300 }, (_, index) => `item${'abc'[index % 3]}: ${row()}`).join('\n')),
  ).toEqual([]);
});

test.each([' ', '\u200b', '. ', '7 '])('padding with %j hides no insult', async (padding) => {
  const check = { settings: { engine: 'builtin', model: false, budgetCharacters: 0 }, telemetry: undefined };
  const { analysis } = await checkText(`You idiot. ${padding.repeat(30_000)}`, check);
  expect(analysis.findings).toMatchObject([{ kind: 'toxic' }]);
});
