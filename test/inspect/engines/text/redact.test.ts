import { redact } from '../../../../inspect/engines/text/redact';

const entity = (type, beginOffset, endOffset) => ({ type, beginOffset, endOffset });

test('replaces every entity, however many, and nothing else', () => {
  expect(redact('Nothing here. 🙂')).toBe('Nothing here. 🙂');
  expect(redact('🙂 jo@example.com, '.repeat(150))).toBe('🙂 [EMAIL], '.repeat(150));
});

test('replaces what is typed in full width', () => {
  expect(
    redact('カード：４１１１\u3000１１１１\u3000１１１１\u3000１１１１、ｊｏ＠ｅｘａｍｐｌｅ．ｃｏｍまで'),
  ).toBe('カード：[CREDIT_DEBIT_NUMBER]、[EMAIL]まで');
});

test("counts Comprehend's offsets in code points", () => {
  expect(redact('🙂🙂 Jo Bloggs paid.', [entity('NAME', 3, 12)])).toBe('🙂🙂 [NAME] paid.');
  expect(redact('🙂 Jo', [entity('NAME', 2, 9), entity('AGE', 20, 22)])).toBe('🙂 [NAME]');
});

test('leaves nothing of entities that overlap', () => {
  expect(redact('Jo jo@example.com Ltd.', [entity('NAME', 0, 5), entity('ADDRESS', 14, 21)])).toBe('[NAME].');
  expect(redact(`id=AKIA${'Q7'.repeat(8)};`, [entity('PASSWORD', 0, 8)])).toBe('[AWS_ACCESS_KEY];');
});
