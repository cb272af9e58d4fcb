import { CustomPatterns } from '../../../../inspect/engines/text/custom-patterns';

const found = (regex, text) =>
  new CustomPatterns([{ type: 'CUSTOM_ID', regex }])
    .find(text)
    .map(({ start, end }) => text.slice(start, end));

test('a match is found once, wherever a window ends', () => {
  for (let lead = 4080; lead < 4100; lead++)
    expect(found('\\bE\\d{6}\\b', `${' '.repeat(lead)}E204711 XE204712 E204713`)).toEqual([
      'E204711',
      'E204713',
    ]);
});

// A backtracking engine would not return from either.
test.each(['(a+)+b', '(a|aa)*c'])('%s ends on a long run of letters', (regex) => {
  expect(found(regex, 'a'.repeat(50_000))).toEqual([]);
});
